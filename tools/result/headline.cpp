// SPDX-License-Identifier: GPL-2.0-only
#include "result/headline.h"

#include <algorithm>

namespace kcmping {

std::optional<Headline> headline_of(const Run& run)
{
    Headline headline{"p50", Unit::ns, run.snapshot.real("rtt_ns.p50")};
    // At a set rate, the latency is what tells one run from another.
    if (is_io(run.snapshot) && !has_set_rate(run))
        headline = {"IOPS", Unit::per_second, per_second(run, "ops")};
    else if (run.snapshot.text("workload") == "bw")
        headline = {"bandwidth", Unit::bytes_per_second, per_second(run, "bytes")};
    if (headline.value <= 0 || (run.failure && run.failure->reason != "gate"))
        return std::nullopt;
    return headline;
}

std::optional<Headline> median_headline(std::vector<Headline> headlines)
{
    if (headlines.empty())
        return std::nullopt;
    std::ranges::sort(headlines, {}, &Headline::speed);
    return headlines[headlines.size() / 2];
}

} // namespace kcmping
