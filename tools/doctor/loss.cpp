// SPDX-License-Identifier: GPL-2.0-only
// Whether packets are lost.
//
// A stream of WRITEs has nearly all its packets in one direction. The receiver notices each gap in
// their sequence and tells the sender, and both count that. A host that is merely busy makes no
// gaps, though it may cause timeouts, so those are not counted.
#include "doctor/checks.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace kcmping {
namespace {

/// At a loss of 0.5%, this many packets have fewer than least_losses once in 5000 times.
constexpr uint64_t enough_packets = 3000;
constexpr uint64_t least_losses = 4;
constexpr double least_loss = 0.001;
constexpr int most_streams = 5;

/// What rxe, mlx5, mlx4, bnxt_re, hfi1, irdma, cxgb4 and TcpTracker call these.
constexpr std::array senders_counters{"rcvd_seq_err",      "packet_seq_err", "sq_num_oos",
                                      "seq_err_naks_rcvd", "SeqNak",         "tcpRetransSegs",
                                      "ip4RetransSegs",    "ip6RetransSegs", "tcp_resent"};
constexpr std::array receivers_counters{"out_of_seq_request", "out_of_sequence", "rq_num_oos",
                                        "RcSeqNak", "tcp_gaps"};

template <typename Names>
uint64_t sum_of(const Record& counters, const Names& names)
{
    uint64_t sum = 0;
    for (const char* name : names)
        sum += counters.count(name);
    return sum;
}

/// The streams of one direction.
struct LossTally {
    uint64_t packets = 0;
    uint64_t at_sender = 0;
    uint64_t at_receiver = 0;
    bool counted = false; ///< This end has a counter for its part.

    /// Some cards count each packet behind a gap, and a port's counters include other traffic.
    uint64_t lost() const
    {
        return ends_agree() ? std::min(at_sender, at_receiver) : std::max(at_sender, at_receiver);
    }
    bool ends_agree() const { return std::min(at_sender, at_receiver) >= least_losses; }
    double share() const
    {
        return static_cast<double>(lost()) / std::max(1.0, static_cast<double>(packets + lost()));
    }
    bool is_lossy() const { return lost() >= least_losses && share() >= least_loss; }
    bool is_settled() const { return packets >= enough_packets || lost() >= 3 * least_losses; }
};

void add_stream(LossTally& tally, Way way, const Run& run)
{
    // An iWARP card does not tell the size of its segments.
    constexpr uint64_t usual_segment = 1460;
    const bool out = way == Way::out;
    const Record& local = run.counters;
    const Record peer = run.snapshot.section("peer_counters");
    tally.at_sender += sum_of(out ? local : peer, senders_counters);
    tally.at_receiver += sum_of(out ? peer : local, receivers_counters);
    tally.packets += local.number(out ? "tcp_sent" : "tcp_received")
                         .value_or(run.snapshot.count("bytes") /
                                   run.path.number("path.mtu").value_or(usual_segment));
    tally.counted = std::ranges::any_of(senders_counters,
                                        [&local](const char* name) { return local.has(name); });
}

/// Small packets, of which a slow link carries more in the time.
Settings small_packets(const Exam& exam, Way way)
{
    Settings settings{{"duration", "1"}, {"ack_timeout", "16"}};
    if (!exam.is_iwarp())
        settings["mtu"] = "256";
    return writes(way, 4096, settings);
}

/// A QP that may not retry fails at its first loss. That needs no counter, and is about this
/// connection alone.
bool fails_without_retries(Exam& exam, Way way, LossTally& tally)
{
    Settings settings = small_packets(exam, way);
    settings["retry_count"] = "0";
    settings["ack_timeout"] = "19";
    settings["count"] = std::to_string(enough_packets * 256 / 4096 + 1);
    for (int attempt = 0; attempt < 3; ++attempt)
        if (!exam.run(settings).failure) {
            tally = {tally.packets};
            return false;
        }
    return true;
}

bool loses_packets(Exam& exam, Way way, LossTally& tally)
{
    add_stream(tally, way, measure_stream(exam, way));
    for (int stream = 1; stream < most_streams && !tally.is_settled(); ++stream)
        add_stream(tally, way, exam.run(small_packets(exam, way)));
    if (exam.is_iwarp() || tally.ends_agree() || (tally.counted && !tally.is_lossy()))
        return tally.is_lossy();
    return fails_without_retries(exam, way, tally);
}

std::string loss_phrase(const LossTally& tally, Way way)
{
    const char* where = direction_phrase({way == Way::out, way == Way::back});
    if (!tally.is_lossy())
        return fmt::format("packets {} are lost, so that a QP with no retries fails", where);
    return fmt::format("about {:.2g}% of the packets {} are lost", 100 * tally.share(), where);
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
        finding.evidence.set(name + ".lost", tallies[way].lost());
    }
    finding.hint = "look for errors and discards on each port that they pass (\"ethtool -S\", "
                   "\"perfquery\", the switches): errors point to a cable or an optic, and "
                   "discards to congestion without PFC or ECN";
    return finding;
}

void report_no_loss(Exam& exam, const EachWay<LossTally>& tallies)
{
    const std::string seen =
        fmt::format("{} of {} packets lost out, and {} of {} back", tallies.out.lost(),
                    tallies.out.packets, tallies.back.lost(), tallies.back.packets);
    if (exam.is_iwarp() && !tallies.out.counted)
        exam.warn("this device does not tell what TCP sends again",
                  "look for discards on each port of the path");
    else if (std::min(tallies.out.packets, tallies.back.packets) < enough_packets)
        exam.warn(seen + ", which are too few to rule out a small loss",
                  "watch the counters of a longer \"kcmping bw\"");
    else if (std::max(tallies.out.lost(), tallies.back.lost()) >= least_losses)
        exam.warn(seen, "that is under 0.1%, but a lossless fabric should lose none");
    else
        exam.pass(seen);
}

} // namespace

void check_loss(Exam& exam)
{
    exam.begin("loss");
    EachWay<LossTally> tallies;
    EachWay<bool> lossy;
    for (const Way way : both_ways) {
        lossy[way] = loses_packets(exam, way, tallies[way]);
        exam.loss[way] = lossy[way] ? std::max(least_loss, tallies[way].share()) : 0;
        exam.facts.set(fmt::format("{}.packets", name_of(way)), tallies[way].packets);
        exam.facts.set(fmt::format("{}.lost", name_of(way)), tallies[way].lost());
    }
    if (lossy.out || lossy.back)
        exam.find(lost_packets(tallies, lossy));
    else
        report_no_loss(exam, tallies);
}

} // namespace kcmping
