// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "base/units.h"
#include "doctor/checks.h"
#include "tests/runs.h"

namespace kcmping {

/// A link between two cards, for the faults that no software device can have.
class ModelLink : public Fabric {
public:
    std::string transport = "roce_v2";
    bool other_version_only = false; ///< Only the GID at index 1 reaches the server.
    bool silent = false;
    bool refuses = false; ///< ICMP says that the UDP port is closed.
    std::string dropped_tos = "none";
    std::string damaged_tos = "none";
    bool has_counters = true;
    EachWay<double> rate{12e9, 12e9};
    EachWay<double> loss;
    EachWay<double> late;        ///< The share of packets that others overtake.
    uint64_t others_gaps = 0;    ///< Those that the local port has with other peers, in each run.
    uint64_t round_trips = 1500; ///< Those that there is time for.
    double late_twice = 1;       ///< The share of the late packets that also arrive again.
    int held_up_streams = 0;     ///< The first so many streams have a tenth of the rate.
    int runs_until_timeout = 100'000;
    Port port{.gids = {{0, "::1", "RoCE v2"}, {1, "::1", "RoCE v1"}},
              .link = LinkRate{12'500'000'000},
              .card = {.pcie = Pcie{}}};

    std::vector<Run> run(const std::vector<Probe>& probes) override
    {
        if (--runs_until_timeout < 0)
            throw OutOfTime();
        std::vector<Run> runs;
        for (const Probe& probe : probes)
            runs.push_back(answer(probe.cm, probe.settings));
        return runs;
    }
    double seconds() const override { return 0; }
    std::optional<Port> local_port(const Run& /*run*/) override { return port; }
    bool answers_ip(const Run& /*run*/) override { return true; }
    bool refuses_roce(const Run& /*run*/) override { return refuses; }
    std::optional<std::string> dead_cm(const std::string& /*address*/,
                                       const std::string& /*device*/) override
    {
        return std::nullopt;
    }

private:
    Run answer(const std::string& cm, Settings settings)
    {
        const bool reaches = !silent && settings["tos"] != dropped_tos &&
                             (!other_version_only || settings["gid_index"] == "1");
        Run run = reaches ? carry(settings) : failed_run("timeout", "error.phase \"connect\"");
        run.snapshot.set("cm", cm);
        run.snapshot.set("local.address", std::string("::1"));
        run.path.set("transport", settings["gid_index"] == "1" ? "roce_v1" : transport);
        run.path.set("path.sgid", std::string("::1"));
        run.path.set("path.mtu", parse_count(settings["mtu"]).value_or(4096));
        return run;
    }

    Run carry(Settings& settings)
    {
        if (settings["tos"] == damaged_tos)
            return failed_run("corrupt");
        const Way way = settings["reverse"] == "1" ? Way::back : Way::out;
        const double lost = settings["workload"] == "lat" ? loss.out + loss.back : loss[way];
        if (settings["retry_count"] == "0" && lost > 0)
            return failed_run("peer_gone", "peer_cm \"ib_cm\"");
        Run run = passed_run("peer_cm \"ib_cm\"\nbytes 4096\nelapsed_ns 1000000000");
        run.snapshot.set("ops", round_trips);
        if (settings["workload"] != "bw" || settings.contains("verify"))
            return run;

        const double bytes = rate[way] / (held_up_streams-- > 0 ? 10 : 1);
        const auto packets = [bytes](double share) {
            return static_cast<uint64_t>(bytes / 4096 * share);
        };
        run.snapshot.set("bytes", static_cast<uint64_t>(bytes));
        if (!has_counters)
            return run;
        const uint64_t gaps = packets(loss[way] + late[way]);
        Record sender;
        Record receiver;
        sender.set("packet_seq_err", gaps);
        receiver.set("out_of_sequence", 20 * gaps);
        receiver.set("duplicate_request", packets(late[way] * late_twice));
        run.counters = way == Way::out ? sender : receiver;
        run.counters.set("packet_seq_err", run.counters.count("packet_seq_err") + others_gaps);
        run.snapshot.set_section("peer_counters", way == Way::out ? receiver : sender);
        return run;
    }
};

} // namespace kcmping
