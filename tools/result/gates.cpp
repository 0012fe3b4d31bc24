// SPDX-License-Identifier: GPL-2.0-only
#include "result/gates.h"

#include "base/text.h"

#include <fmt/core.h>

namespace kcmping {
namespace {

std::string describe(double rate, Rate::Unit unit)
{
    if (unit != Rate::Unit::bytes)
        return format_number(rate) + "/s";
    return fmt::format("{} ({} MiB/s)", format_bit_rate(rate), format_number(rate / bytes_per_mib));
}

std::optional<std::string> rate_miss(const Rate& least, const Run& run)
{
    const double rate = per_second(run, least.unit == Rate::Unit::bytes ? "bytes" : "ops");
    if (rate >= least.per_second)
        return std::nullopt;
    return fmt::format("the rate of {} is below the --min-rate of {}", describe(rate, least.unit),
                       describe(least.per_second, least.unit));
}

std::optional<std::string> p99_miss(double most, const Run& run)
{
    if (!run.snapshot.has("rtt_ns.p99"))
        return "no round trip was measured for --max-p99";
    const double p99 = run.snapshot.real("rtt_ns.p99");
    if (p99 <= most)
        return std::nullopt;
    return fmt::format("the p99 of {} is above the --max-p99 of {}", format_time(p99),
                       format_time(most));
}

} // namespace

void apply(const Gates& gates, Run& run)
{
    if (run.failure)
        return;
    std::vector<std::string> misses;
    if (auto miss = gates.min_rate ? rate_miss(*gates.min_rate, run) : std::nullopt)
        misses.push_back(*miss);
    if (auto miss = gates.max_p99_ns ? p99_miss(*gates.max_p99_ns, run) : std::nullopt)
        misses.push_back(*miss);
    if (misses.empty())
        return;
    run.failure = Failure{"gate", join(misses, ", and "),
                          "look for retries in the device's counters, and for a busy CPU"};
    run.snapshot.set("state", std::string("failed"));
}

} // namespace kcmping
