// SPDX-License-Identifier: GPL-2.0-only
#include "watch/news.h"

#include <algorithm>

namespace kcmping::watch {

std::optional<double> availability(const Tally& tally)
{
    if (!tally.up || tally.watched <= 0s)
        return std::nullopt;
    return std::max(0.0, 1 - std::chrono::duration<double>(tally.down) / tally.watched);
}

std::optional<double> loss(const Tally& tally)
{
    if (tally.answered + tally.lost == 0)
        return std::nullopt;
    return static_cast<double>(tally.lost) / static_cast<double>(tally.answered + tally.lost);
}

Record rtt_statistics(const Tally& tally)
{
    Record times;
    const uint64_t count = total_count(tally.rtts);
    if (count == 0)
        return times;

    const uint64_t least = tally.least_rtt.count();
    const uint64_t most = tally.most_rtt.count();
    times.set("min", least);
    for (const auto& [key, per_mille] : {std::pair{"p50", 500}, {"p99", 990}, {"p999", 999}})
        times.set(key, std::clamp(percentile(tally.rtts, per_mille), least, most));
    times.set("max", most);
    times.set("mean", static_cast<uint64_t>(tally.total_rtt.count()) / count);
    return times;
}

} // namespace kcmping::watch
