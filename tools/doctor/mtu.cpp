// SPDX-License-Identifier: GPL-2.0-only
// Whether the ends agree on an MTU, and whether the path between them carries it.
#include "doctor/checks.h"

#include <algorithm>
#include <fmt/format.h>

namespace kcmping {
namespace {

constexpr uint64_t smallest_mtu = 256;
/// On iWARP the size of a message stands in for the MTU. This much fills a jumbo frame.
constexpr uint64_t largest_tcp_probe = 16384;

void compare_ends(Exam& exam)
{
    // A server of release 0.1.0 does not tell its MTU, and only refuses one that is too large.
    const uint64_t peer = exam.contact.snapshot.number("peer_mtu").value_or(exam.mtu);
    const uint64_t own = exam.path_mtu;
    if (peer == own || (peer > own && exam.options.has("mtu")))
        return;
    Finding finding{"mtu", {.out = own > peer, .back = own < peer}};
    finding.message = fmt::format("the ends disagree: this one has a path MTU of {} and the server "
                                  "{}, so connections {} fail, or lose their large packets",
                                  own, peer, own > peer ? "from here" : "from there");
    finding.hint = "give both interfaces the same MTU (\"ip link\")";
    finding.evidence.set("local_mtu", own);
    finding.evidence.set("peer_mtu", peer);
    finding.evidence.set("largest_mtu", std::min(own, peer));
    exam.find(finding);
}

bool carries(Exam& exam, Way way, uint64_t size)
{
    Settings settings{{"count", "1"}, {"verify", "1"}, {"ack_timeout", "15"}};
    if (!exam.is_iwarp())
        settings["mtu"] = std::to_string(size);
    // On iWARP a WRITE completes as TCP takes it, so only the end of the transfer is proof. What
    // is dropped after that is the server's report, which goes the other way.
    const Run run = exam.run(writes(way, size, settings));
    return !met_silence(run) || run.failure->detail.text("phase") == "finish";
}

/// A size counts as dropped only if it has failed twice, with a smaller one passing in between.
uint64_t largest_carried(Exam& exam, Way way, uint64_t most)
{
    if (carries(exam, way, most))
        return most;
    uint64_t largest = 0;
    for (uint64_t size = smallest_mtu; size <= most; size *= 2) {
        if (!carries(exam, way, size) && (size == most || !carries(exam, way, size)))
            break;
        largest = size;
    }
    return largest;
}

Finding dropped_packets(const Exam& exam, const EachWay<uint64_t>& largest, uint64_t most)
{
    const uint64_t least = std::min(largest.out, largest.back);
    Finding finding{"mtu", {largest.out < most, largest.back < most}};
    finding.message =
        fmt::format("the path drops large packets {}: ", direction_phrase(finding.direction));
    if (least == 0)
        finding.message += fmt::format("even {} bytes do not get through", smallest_mtu);
    else if (exam.is_iwarp())
        finding.message += fmt::format("a message of {} bytes gets through, and one of {} does not",
                                       least, 2 * least);
    else
        finding.message +=
            fmt::format("the largest path MTU that works is {}, and the ends use {}", least, most);
    finding.hint = "raise the MTU of the switches and routers on the path, or lower that of both "
                   "interfaces (\"ip link\")";
    finding.evidence.set("largest_mtu", least);
    finding.evidence.set("tried", most);
    for (const Way way : both_ways)
        finding.evidence.set(fmt::format("{}.largest_mtu", name_of(way)), largest[way]);
    return finding;
}

} // namespace

void check_mtu(Exam& exam)
{
    exam.begin("mtu");
    compare_ends(exam);

    const uint64_t most = exam.is_iwarp() ? largest_tcp_probe : exam.mtu;
    EachWay<uint64_t> largest;
    for (const Way way : both_ways)
        largest[way] = largest_carried(exam, way, most);
    const uint64_t least = std::min(largest.out, largest.back);
    if (least == most)
        exam.pass(exam.is_iwarp()
                      ? "full TCP segments pass in both directions"
                      : fmt::format("packets of {} bytes pass in both directions", most));
    else
        exam.find(dropped_packets(exam, largest, most));

    exam.full_size = least == most && exam.mtu == exam.path_mtu;
    exam.can_stream = exam.is_iwarp() ? least == most : least > 0;
    if (exam.is_iwarp() || least == 0)
        return;
    exam.mtu = least;
    exam.working["mtu"] = std::to_string(least);
    exam.facts.set("mtu", least);
}

} // namespace kcmping
