// SPDX-License-Identifier: GPL-2.0-only
#include "result/comparison.h"

#include "result/hint.h"

#include <algorithm>

namespace kcmping {
namespace {

struct Source {
    const char* name;
    const char* label;
    const char* workload;
    Record Run::*part; ///< Null for the bandwidth.
    const char* key;
};

constexpr std::array sources{
    Source{"resolve_addr", "resolve address", "connect", &Run::phases, "resolve_addr.p50"},
    Source{"resolve_route", "resolve route", "connect", &Run::phases, "resolve_route.p50"},
    Source{"create_qp", "create QP", "connect", &Run::phases, "create_qp.p50"},
    Source{"connect", "connect", "connect", &Run::phases, "connect.p50"},
    Source{"disconnect", "disconnect", "connect", &Run::phases, "disconnect.p50"},
    Source{"cycle", "whole connection", "connect", &Run::snapshot, "rtt_ns.p50"},
    Source{"ping", "ping round trip", "ping", &Run::snapshot, "rtt_ns.p50"},
    Source{"write_bandwidth", "WRITE bandwidth", "bw", nullptr, "bytes"},
};

/// One value for each round, up to the first that has none.
std::vector<double> values_of(const Source& source, const std::vector<Run>& runs, const char* cm)
{
    std::vector<double> values;
    for (const Run& run : select(runs, cm, source.workload)) {
        if (run.failure || (source.part != nullptr && !(run.*source.part).has(source.key)))
            break;
        values.push_back(source.part != nullptr ? (run.*source.part).real(source.key)
                                                : per_second(run, source.key));
    }
    return values;
}

/// A clock too coarse for a phase reads 0, which has no ratio.
std::vector<double> at_least_one(std::vector<double> values)
{
    for (double& value : values)
        value = std::max(1.0, value);
    return values;
}

Metric measure(const Source& source, const std::vector<Run>& runs)
{
    auto first = values_of(source, runs, rdma_cm);
    auto second = values_of(source, runs, ib_cm);
    // Unpaired rounds would make the columns disagree with their ratio.
    const size_t pairs = std::min(first.size(), second.size());
    if (pairs > 0) {
        first.resize(pairs);
        second.resize(pairs);
    }

    Metric metric{source.name, source.label, source.part == nullptr};
    metric.rounds = std::max(first.size(), second.size());
    if (!first.empty())
        metric.over_rdma_cm = median(first);
    if (!second.empty())
        metric.over_ib_cm = median(second);
    if (metric.over_rdma_cm >= 1 && metric.over_ib_cm >= 1)
        metric.ratio = paired_ratio(at_least_one(first), at_least_one(second), sources.size());
    return metric;
}

/// Each workload asks for a different QP, so only the same one can be compared.
Record path_of(const std::vector<Run>& runs, const char* cm)
{
    const auto rounds = select(runs, cm, "bw");
    return rounds.empty() ? Record{} : rounds.front().path;
}

std::vector<Attribute> attributes_of(const std::vector<Run>& runs)
{
    std::vector<Attribute> attributes;
    for (const auto& [key, value] : path_of(runs, rdma_cm))
        attributes.push_back({key, value});
    for (const auto& [key, value] : path_of(runs, ib_cm)) {
        auto known = std::ranges::find(attributes, key, &Attribute::name);
        if (known == attributes.end())
            known = attributes.insert(known, {key});
        known->over_ib_cm = value;
        // The flow label is a hash of the ports, so no two connections share it.
        known->differs =
            known->over_rdma_cm && known->over_rdma_cm != value && key != "path.flow_label";
    }
    return attributes;
}

} // namespace

std::vector<Run> select(const std::vector<Run>& runs, std::string_view cm,
                        std::string_view workload)
{
    std::vector<Run> chosen;
    for (const Run& run : runs)
        if (run.snapshot.text("cm") == cm && run.snapshot.text("workload") == workload)
            chosen.push_back(run);
    return chosen;
}

Comparison compare(const std::vector<Run>& runs)
{
    Comparison comparison{runs.empty() ? "" : runs.front().snapshot.text("peer.name")};
    for (const char* cm : {rdma_cm, ib_cm})
        comparison.rounds = std::max(comparison.rounds, values_of(sources.back(), runs, cm).size());
    for (const Source& source : sources)
        comparison.metrics.push_back(measure(source, runs));
    comparison.attributes = attributes_of(runs);
    comparison.diagnosis = diagnose_lone_failure(runs);
    return comparison;
}

} // namespace kcmping
