#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Prints made-up results of --all-pairs as clush gives them, to measure kcmping report on.

Usage: make-fabric.py HOSTS lat|bw

Each run has all the keys of a saved one, and a histogram of 200 buckets. One host is dead, one is
slow as a sender, and one link between two others is slow.
"""

import json
import pathlib
import random
import sys

BUCKETS = 200
DEAD, SLOW, SLOW_LINK = 2, 4, (5, 6)


def name(host):
    return f"compute-rack{host // 32:02}-node{host:04}.storage.example.org"


def address(host):
    return f"198.18.{host // 200}.{host % 200 + 1}"


def histogram(least):
    """The module's buckets are a 64th of a power of two wide."""
    buckets = []
    while len(buckets) < BUCKETS:
        width = 1 << (least.bit_length() - 7)
        least -= least % width
        count = 1 + 30000 // (1 + (len(buckets) - 4) ** 2)
        buckets.append({"lowest_ns": least, "highest_ns": least + width - 1, "count": count})
        least += width
    return buckets


def run(model, source, destination):
    ends = {"local": {"address": address(source), "port": 50000},
            "peer": {"address": address(destination), "port": 7174, "name": name(destination)}}
    if destination == DEAD:
        return {**model, **ends, "state": "failed", "ops": 0, "bytes": 0, "rtt_ns": None,
                "histogram": None, "error": {"reason": "timeout", "message": "no answer"}}
    slow = source == SLOW or (source, destination) == SLOW_LINK
    ns = int(random.gauss(3000, 90)) * (3 if slow else 1)
    times = histogram(ns * 95 // 100)
    most = times[-1]["highest_ns"]
    ops = 10**9 // ns
    return {**model, **ends, "ops": ops, "bytes": ops * model["size"], "elapsed_ns": 10**9,
            "rtt_ns": {"min": times[0]["lowest_ns"], "p50": ns, "p99": 2 * ns, "p999": most,
                       "max": most, "mean": ns},
            "histogram": times}


def main():
    if len(sys.argv) != 3 or not sys.argv[1].isdigit() or sys.argv[2] not in ("lat", "bw"):
        sys.exit(__doc__)
    hosts = int(sys.argv[1])
    saved = {"lat": "lat.json", "bw": "bw-sweep.json"}[sys.argv[2]]
    document = json.loads((pathlib.Path(__file__).parent / "saved/0.1.0" / saved).read_text())
    model = document["runs"][0]
    random.seed(1)
    for source in range(hosts):
        if source == DEAD:
            continue
        document["host"]["name"] = name(source)
        document["all_pairs"] = {"self": name(source), "hosts": list(map(name, range(hosts)))}
        document["runs"] = [
            {**run(model, source, (source + turn) % hosts), "round": turn, "overlapped": False}
            for turn in range(1, hosts)]
        print(f"{name(source)}: {json.dumps(document, separators=(',', ':'))}")


main()
