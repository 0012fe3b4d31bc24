// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "base/units.h"
#include "result/run.h"
#include "result/statistics.h"

namespace kcmping {

/// Something measured over each CM. A CM's value is the median of its rounds.
struct Metric {
    std::string name;
    std::string label;
    Unit unit = Unit::ns;
    std::optional<double> over_rdma_cm;
    std::optional<double> over_ib_cm;
    std::optional<Ratio> ratio; ///< ib_cm to rdma_cm.
    size_t rounds = 0;          ///< Those that have both CMs, or if none has, those of the one.
    bool unsupported = false;   ///< It has no value, because one end cannot run its workload.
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

/// Whether it shows that one end cannot run io, which leaves the rest of a comparison standing.
bool lacks_io(const Run& run);

/// Pairs the Nth run of a workload over one CM with the Nth over the other.
Comparison compare(const std::vector<Run>& runs);

} // namespace kcmping
