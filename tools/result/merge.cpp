// SPDX-License-Identifier: GPL-2.0-only
#include "result/merge.h"

#include <algorithm>
#include <cmath>

namespace kcmping {
namespace {

using Part = Record Run::*;

bool is_total(std::string_view key)
{
    return key.ends_with("ops") || key.ends_with("bytes") || key == "elapsed_ns" ||
           key.starts_with("peer_counters.") || key.ends_with(".omitted") ||
           key.starts_with("failures.") || (key.starts_with("cpu.") && key.ends_with("_ns"));
}

/// How many values one of a round's means stands for. A round trip's are the operations of its own
/// section. The connect workload has a phase for each operation, and others have one in a round.
double weight_of(const Run& round, std::string_view key)
{
    if (const size_t rtt = key.find("rtt_ns."); rtt != std::string_view::npos)
        return std::max(1.0, round.snapshot.real(std::string(key.substr(0, rtt)) + "ops"));
    const bool per_op = round.snapshot.text("workload") == "connect";
    return per_op ? std::max(1.0, round.snapshot.real("ops")) : 1;
}

uint64_t overall_mean(const std::vector<Run>& rounds, Part part, std::string_view key)
{
    double total = 0;
    double weights = 0;
    for (const Run& round : rounds) {
        const double weight = weight_of(round, key);
        total += (round.*part).real(key) * weight;
        weights += (round.*part).has(key) ? weight : 0;
    }
    return std::llround(total / weights);
}

Record merge_records(const std::vector<Run>& rounds, Part part)
{
    Record merged;
    for (const Run& round : rounds) {
        const Record& facts = round.*part;
        for (const auto& [key, value] : facts) {
            if (key.find(".p50") != std::string::npos || key.find(".p99") != std::string::npos)
                continue;
            if (!merged.has(key))
                merged.set(key, key.ends_with(".mean") || key.starts_with("phases_ns.")
                                    ? overall_mean(rounds, part, key)
                                    : value);
            else if (part == &Run::counters || is_total(key))
                merged.set(key, merged.count(key) + facts.count(key));
            else if (key.ends_with(".min"))
                merged.set(key, std::min(merged.count(key), facts.count(key)));
            else if (key.ends_with(".max") || key == "peak_depth")
                merged.set(key, std::max(merged.count(key), facts.count(key)));
        }
    }
    return merged;
}

/// Percentiles cannot be combined, only taken afresh from a histogram. The phases have none, and
/// reads or writes have one only if they are all that there is.
void add_percentiles(Run& run)
{
    const auto least = run.snapshot.number("rtt_ns.min");
    const auto most = run.snapshot.number("rtt_ns.max");
    if (run.histogram.empty() || !least || !most)
        return;
    for (const auto& [key, per_mille] :
         {std::pair{"rtt_ns.p50", 500U}, {"rtt_ns.p99", 990U}, {"rtt_ns.p999", 999U}})
        run.snapshot.set(key, std::clamp(percentile(run.histogram, per_mille), *least, *most));
    for (const std::string direction : io_directions)
        if (run.snapshot.number(direction + ".ops") == run.snapshot.count("ops"))
            run.snapshot.set_section(direction + ".rtt_ns", run.snapshot.section("rtt_ns"));
}

} // namespace

Run merge(const std::vector<Run>& rounds)
{
    Run merged = rounds.front();
    if (rounds.size() == 1)
        return merged;

    for (const Part part : {&Run::snapshot, &Run::phases, &Run::counters})
        merged.*part = merge_records(rounds, part);
    merged.histogram.clear();
    for (const Run& round : rounds) {
        add(merged.histogram, round.histogram);
        // An end is only known to have had no errors if its counters were read in every round.
        for (const char* end : {"counted.local", "counted.peer"})
            if (round.snapshot.section(end).empty())
                merged.snapshot.erase(end);
        if (outranks(exit_status(round), exit_status(merged))) {
            merged.failure = round.failure;
            merged.timeline = round.timeline;
            merged.snapshot.set("state", round.snapshot.text("state"));
        }
    }
    add_percentiles(merged);
    return merged;
}

} // namespace kcmping
