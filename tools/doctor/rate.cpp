// SPDX-License-Identifier: GPL-2.0-only
// Whether a direction is much slower than the other, or than the card's link.
#include "base/text.h"
#include "base/units.h"
#include "doctor/checks.h"

#include <algorithm>
#include <fmt/format.h>

namespace kcmping {
namespace {

/// Two unlike hosts can differ by a factor of two with nothing wrong.
constexpr double lopsided_ratio = 3;
/// A bond of two ports has the sum of their rates, of which one QP gets nearly half.
constexpr double least_share_of_link = 0.4;
/// A busy host only ever lowers a rate, so a direction is slow only if its best stream is.
constexpr int most_rounds = 4;

/// The rate that the link should have. That of a software device is the CPU's, and is not known.
double card_rate(const Exam& exam, const Port& port)
{
    return port.card.pcie && exam.full_size && !exam.options.has("mtu")
               ? static_cast<double>(network_rate(port))
               : 0;
}

/// Loss slows a direction, and is then the cause to name.
EachWay<bool> slow_ways(const Exam& exam, double link_rate)
{
    const double least = std::max(std::max(exam.rate.out, exam.rate.back) / lopsided_ratio,
                                  link_rate * least_share_of_link);
    return {exam.loss.out == 0 && exam.rate.out < least,
            exam.loss.back == 0 && exam.rate.back < least};
}

Finding slow_link(const Exam& exam, const EachWay<bool>& slow, const Port& port)
{
    const double link_rate = card_rate(exam, port);
    Finding finding{"slow", slow};
    finding.message = fmt::format("data is slow {}: {} out and {} back", direction_phrase(slow),
                                  format_bit_rate(exam.rate.out), format_bit_rate(exam.rate.back));
    finding.hint = "look for a rate limit, pause frames or other traffic in that direction, and "
                   "at the server's link rate and PCIe in \"kcmping doctor\" there";
    for (const Way way : both_ways)
        finding.evidence.set(fmt::format("{}.bytes_per_second", name_of(way)),
                             static_cast<uint64_t>(exam.rate[way]));
    if (link_rate == 0)
        return finding;
    finding.message += ", on a link of " + format_bit_rate(link_rate);
    finding.evidence.set("link_bytes_per_second", network_rate(port));
    if (const auto limits = pcie_limits(port); !limits.empty())
        finding.hint = fmt::format("see to this card's PCIe first ({}); then {}",
                                   join(limits, "; "), finding.hint);
    return finding;
}

} // namespace

Run measure_stream(Exam& exam, Way way)
{
    Run run = exam.run(writes(way, stream_message_bytes, {{"duration", "1"}}));
    exam.rate[way] = std::max(exam.rate[way], per_second(run, "bytes"));
    exam.facts.set(fmt::format("{}.bytes_per_second", name_of(way)),
                   static_cast<uint64_t>(exam.rate[way]));
    return run;
}

void check_rate(Exam& exam)
{
    exam.begin("rate");
    const Port port = exam.fabric.local_port(exam.contact).value_or(Port{});
    EachWay<bool> slow = slow_ways(exam, card_rate(exam, port));
    // The check for loss has run the first round.
    for (int round = 1; round < most_rounds && (slow.out || slow.back); ++round) {
        for (const Way way : both_ways)
            if (slow[way])
                measure_stream(exam, way);
        slow = slow_ways(exam, card_rate(exam, port));
    }

    const std::string rates = fmt::format("{} out and {} back", format_bit_rate(exam.rate.out),
                                          format_bit_rate(exam.rate.back));
    if (slow.out || slow.back)
        exam.find(slow_link(exam, slow, port));
    else if (exam.has_loss())
        exam.warn(rates + ", which the loss holds down", "mend the loss, and run doctor again");
    else
        exam.pass(rates);
}

} // namespace kcmping
