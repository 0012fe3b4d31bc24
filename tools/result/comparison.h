// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/run.h"
#include "result/statistics.h"

namespace kcmping {

/// Something measured over each CM. A CM's value is the median of its rounds.
struct Metric {
    std::string name;
    std::string label;
    bool is_rate = false; ///< Bytes per second, and not nanoseconds.
    std::optional<double> over_rdma_cm;
    std::optional<double> over_ib_cm;
    std::optional<Ratio> ratio; ///< ib_cm to rdma_cm.
    size_t rounds = 0;          ///< Those that have both CMs, or if none has, those of the one.
};

/// A path or QP attribute, as each CM negotiated it.
struct Attribute {
    std::string name;
    std::optional<Record::Value> over_rdma_cm;
    std::optional<Record::Value> over_ib_cm;
    bool differs = false;
};

struct Comparison {
    std::string peer;  ///< HOST, as typed.
    size_t rounds = 0; ///< That either CM completed.
    std::vector<Metric> metrics;
    std::vector<Attribute> attributes;
    std::string diagnosis; ///< If only one CM failed, what that points to.
};

/// The runs of one CM and workload, in the order given.
std::vector<Run> select(const std::vector<Run>& runs, std::string_view cm,
                        std::string_view workload);

/// Pairs the Nth run of a workload over one CM with the Nth over the other.
Comparison compare(const std::vector<Run>& runs);

} // namespace kcmping
