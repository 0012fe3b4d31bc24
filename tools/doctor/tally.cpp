// SPDX-License-Identifier: GPL-2.0-only
#include "doctor/tally.h"

#include <algorithm>
#include <span>

namespace kcmping {
namespace {

/// The names that rxe, mlx5, mlx4, bnxt_re, hfi1, irdma, cxgb4 and TcpTracker use.
constexpr std::array senders_counters{"rcvd_seq_err",      "packet_seq_err", "sq_num_oos",
                                      "seq_err_naks_rcvd", "SeqNak",         "tcpRetransSegs",
                                      "ip4RetransSegs",    "ip6RetransSegs", "tcp_resent"};
constexpr std::array receivers_counters{"out_of_seq_request", "out_of_sequence", "rq_num_oos",
                                        "RcSeqNak", "tcp_gaps"};

uint64_t sum_of(const Record& counters, std::span<const char* const> names)
{
    uint64_t sum = 0;
    for (const char* name : names)
        sum += counters.count(name);
    return sum;
}

} // namespace

void LossTally::add(Way way, const Run& stream)
{
    const bool out = way == Way::out;
    const Record& local = stream.counters;
    const Record peer = stream.snapshot.section("peer_counters");
    const Record& receiver = out ? peer : local;
    const uint64_t at_sender = sum_of(out ? local : peer, senders_counters);
    const uint64_t at_receiver = sum_of(receiver, receivers_counters);

    // Some cards count each packet behind a gap, and a port's counters include its other traffic.
    const uint64_t agreed = std::min(at_sender, at_receiver);
    const uint64_t found = agreed > 0 ? agreed : at_sender + at_receiver;
    seen_by_both += agreed;
    gaps += found;
    lost += found - std::min(found, receiver.count("duplicate_request"));

    // An iWARP card does not tell the size of its segments.
    constexpr uint64_t usual_segment = 1460;
    packets += local.number(out ? "tcp_sent" : "tcp_received")
                   .value_or(stream.snapshot.count("bytes") /
                             stream.path.number("path.mtu").value_or(usual_segment));
    counted = std::ranges::any_of(senders_counters,
                                  [&local](const char* name) { return local.has(name); });
}

double LossTally::share(uint64_t count) const
{
    return static_cast<double>(count) / static_cast<double>(std::max<uint64_t>(1, packets + count));
}

} // namespace kcmping
