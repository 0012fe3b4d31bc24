// SPDX-License-Identifier: GPL-2.0-only
#include "result/histogram.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace kcmping {
namespace {

uint64_t middle(const Bucket& bucket)
{
    return (bucket.lowest + bucket.highest) / 2;
}

} // namespace

uint64_t total_count(const Histogram& histogram)
{
    uint64_t total = 0;
    for (const Bucket& bucket : histogram)
        total += bucket.count;
    return total;
}

void add(Histogram& sum, const Histogram& other)
{
    for (const Bucket& bucket : other) {
        const auto slot = std::ranges::lower_bound(sum, bucket.lowest, {}, &Bucket::lowest);
        if (slot != sum.end() && slot->lowest == bucket.lowest)
            slot->count += bucket.count;
        else
            sum.insert(slot, bucket);
    }
}

void add_time(Histogram& histogram, uint64_t ns)
{
    // There are 64 buckets to each power of two, so a time keeps its first seven bits.
    const uint64_t width = std::max<uint64_t>(std::bit_floor(ns) / 64, 1);
    const uint64_t lowest = ns - ns % width;
    add(histogram, {{lowest, lowest + width - 1, 1}});
}

uint64_t count_up_to(const Histogram& histogram, uint64_t ns)
{
    uint64_t total = 0;
    for (const Bucket& bucket : histogram)
        total += middle(bucket) <= ns ? bucket.count : 0;
    return total;
}

uint64_t percentile(const Histogram& histogram, unsigned per_mille)
{
    const uint64_t rank = (total_count(histogram) * per_mille + 999) / 1000;
    uint64_t seen = 0;
    for (const Bucket& bucket : histogram) {
        seen += bucket.count;
        if (seen >= rank)
            return middle(bucket);
    }
    return 0;
}

Histogram coarsen(const Histogram& histogram, size_t buckets)
{
    if (histogram.empty())
        return {};
    // Rows as narrow as the module's buckets would show gaps that are not in the data.
    constexpr double least_growth = 1.05;
    const uint64_t last = histogram.back().highest;
    const double first = std::max(1.0, static_cast<double>(histogram.front().lowest));
    const double span = static_cast<double>(last + 1) / first;
    const double growth = std::max(least_growth, std::pow(span, 1 / static_cast<double>(buckets)));

    Histogram rows;
    double edge = first;
    for (uint64_t lowest = histogram.front().lowest; lowest <= last;) {
        edge *= growth;
        const auto highest = std::clamp(static_cast<uint64_t>(std::ceil(edge)), lowest, last);
        rows.push_back({lowest, highest, 0});
        lowest = highest + 1;
    }
    for (const Bucket& bucket : histogram)
        std::ranges::lower_bound(rows, middle(bucket), {}, &Bucket::highest)->count += bucket.count;
    return rows;
}

} // namespace kcmping
