// SPDX-License-Identifier: GPL-2.0-only
// Whether packets are lost.
#include "doctor/checks.h"
#include "doctor/tally.h"

#include <algorithm>
#include <fmt/format.h>

namespace kcmping {
namespace {

/// Small packets, of which a slow link carries more in the time.
Settings small_packets(const Exam& exam, Way way)
{
    Settings settings{{"duration", "1"}, {"ack_timeout", "16"}};
    if (!exam.is_iwarp())
        settings["mtu"] = "256";
    return writes(way, 4096, settings);
}

LossTally count_gaps(Exam& exam, Way way)
{
    constexpr int most_streams = 5;
    LossTally tally;
    tally.add(way, measure_stream(exam, way));
    for (int stream = 1; stream < most_streams && !tally.is_settled(); ++stream)
        tally.add(way, exam.run(small_packets(exam, way)));
    return tally;
}

/// For a device with no counter of gaps. A QP that may not retry fails at its first loss.
bool fails_without_retries(Exam& exam, Way way)
{
    Settings settings = small_packets(exam, way);
    settings["retry_count"] = "0";
    settings["ack_timeout"] = "18";
    for (int attempt = 0; attempt < 3; ++attempt)
        if (!exam.run(settings).failure)
            return false;
    return true;
}

/// Whether one of a series of single packets is lost, in either direction. No other can overtake
/// it, and the port's other traffic plays no part. Nothing, if too few were sent to tell.
std::optional<bool> loses_single_packets(Exam& exam)
{
    constexpr double shortest_tcp_timeout_ns = 200e6;
    const Run run = exam.run({{"workload", "lat"},
                              {"op", "read"},
                              {"count", std::to_string(enough_packets / 2)},
                              {"duration", "3"},
                              {"warmup", "0"},
                              {"retry_count", "0"},
                              {"ack_timeout", "18"}});
    if (run.failure ||
        (exam.is_iwarp() && run.snapshot.real("rtt_ns.max") >= shortest_tcp_timeout_ns))
        return true;
    return run.snapshot.count("ops") >= enough_packets / 6 ? std::optional(false) : std::nullopt;
}

bool loses_packets(Exam& exam, Way way, const EachWay<LossTally>& tallies)
{
    const LossTally& tally = tallies[way];
    if (!tally.has_many_gaps())
        return !tally.counted && !exam.is_iwarp() && fails_without_retries(exam, way);
    if (tally.is_proof())
        return true;
    // Single packets would be lost in the other direction, and so tell nothing of this one.
    if (tallies[way == Way::out ? Way::back : Way::out].is_lossy())
        return tally.is_lossy();
    return loses_single_packets(exam).value_or(tally.lost == tally.gaps);
}

std::string loss_phrase(const LossTally& tally, Way way)
{
    const char* where = direction_phrase({way == Way::out, way == Way::back});
    if (!tally.has_many_gaps())
        return fmt::format("packets {} are lost, so that a QP with no retries fails", where);
    return fmt::format("about {:.2g}% of the packets {} are lost", 100 * tally.share(tally.gaps),
                       where);
}

Finding lost_packets(const EachWay<LossTally>& tallies, const EachWay<bool>& lossy)
{
    Finding finding{"loss", lossy};
    for (const Way way : both_ways) {
        const std::string name = name_of(way);
        if (lossy[way])
            finding.message +=
                (finding.message.empty() ? "" : ", and ") + loss_phrase(tallies[way], way);
        finding.evidence.set(name + ".packets", tallies[way].packets);
        finding.evidence.set(name + ".gaps", tallies[way].gaps);
        finding.evidence.set(name + ".late", tallies[way].gaps - tallies[way].lost);
    }
    finding.hint = "look for errors and discards on each port that they pass (\"ethtool -S\", "
                   "\"perfquery\", the switches): errors point to a cable or an optic, and "
                   "discards to congestion without PFC or ECN";
    return finding;
}

void report_no_loss(Exam& exam, const EachWay<LossTally>& tallies)
{
    const auto& [out, back] = tallies;
    const std::string packets =
        fmt::format("{} packets out and {} back", out.packets, back.packets);
    if (exam.is_iwarp() && !out.counted)
        exam.warn("this device does not tell what TCP sends again",
                  "look for discards on each port of the path");
    else if (std::min(out.packets, back.packets) < enough_packets)
        exam.warn(packets + " are too few to rule out a small loss",
                  "see the counters of a longer \"kcmping bw\"");
    else if (std::max(out.gaps, back.gaps) >= least_gaps)
        exam.warn(
            fmt::format("{} had {} and {} gaps in their sequence", packets, out.gaps, back.gaps),
            "packets may overtake each other, under 0.1% may be lost, or these may be of "
            "the port's other traffic");
    else
        exam.pass("none to speak of in " + packets);
}

} // namespace

void check_loss(Exam& exam)
{
    exam.begin("loss");
    const EachWay<LossTally> tallies{count_gaps(exam, Way::out), count_gaps(exam, Way::back)};
    EachWay<bool> lossy;
    for (const Way way : both_ways) {
        const LossTally& tally = tallies[way];
        lossy[way] = loses_packets(exam, way, tallies);
        exam.loss[way] = lossy[way] ? std::max(least_loss, tally.share(tally.gaps)) : 0;
        exam.facts.set(fmt::format("{}.packets", name_of(way)), tally.packets);
        exam.facts.set(fmt::format("{}.gaps", name_of(way)), tally.gaps);
    }
    if (lossy.out || lossy.back)
        exam.find(lost_packets(tallies, lossy));
    else
        report_no_loss(exam, tallies);
}

} // namespace kcmping
