// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace kcmping {

/// How many times fell from lowest to highest nanoseconds, both included.
struct Bucket {
    uint64_t lowest = 0;
    uint64_t highest = 0;
    uint64_t count = 0;

    bool operator==(const Bucket&) const = default;
};

/// In ascending order.
using Histogram = std::vector<Bucket>;

uint64_t total_count(const Histogram& histogram);
/// Both must use the module's buckets.
void add(Histogram& sum, const Histogram& other);
/// Counts one time, in the bucket that the module would.
void add_time(Histogram& histogram, uint64_t ns);
/// How many times are in the buckets whose middle is at most this.
uint64_t count_up_to(const Histogram& histogram, uint64_t ns);
/// The middle of the bucket that holds the value of that rank. This is only for merged histograms:
/// the module gives the percentiles of each single run, by the same rule.
uint64_t percentile(const Histogram& histogram, unsigned per_mille);
/// At most this many buckets, of equal width on a logarithmic scale. Empty ones are kept.
Histogram coarsen(const Histogram& histogram, size_t buckets);

} // namespace kcmping
