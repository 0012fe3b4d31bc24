// SPDX-License-Identifier: GPL-2.0-only
#include "output/comparison_table.h"

#include "base/units.h"
#include "output/conditions.h"
#include "output/layout.h"
#include "output/progress.h"
#include "result/merge.h"

#include <algorithm>
#include <fmt/core.h>

namespace kcmping {
namespace {

std::string quantity(const Metric& metric, std::optional<double> value)
{
    if (!value)
        return "-";
    return metric.is_rate ? format_number(*value / bytes_per_gbit) + " Gbit/s"
                          : format_time(*value);
}

std::string verdict(const Metric& metric)
{
    if (!metric.difference || !metric.over_rdma_cm || *metric.over_rdma_cm == 0)
        return {};
    const auto [mean, margin] = *metric.difference;
    const std::string interval =
        fmt::format("({} to {})", format_change((mean - margin) / *metric.over_rdma_cm),
                    format_change((mean + margin) / *metric.over_rdma_cm));
    if (!differs_from_zero(*metric.difference))
        return "no difference " + interval;
    return fmt::format("{}{} {}", mean > 0 ? "+" : "", quantity(metric, mean), interval);
}

std::string metrics_table(const Comparison& comparison)
{
    const auto rows = metric_rows(comparison);
    if (rows.size() == 1)
        return {};
    return fmt::format("\n{}\n  Times are medians. Each figure is the mean of {}.\n",
                       table(rows, "lrrl"), format_count(comparison.rounds, "round"));
}

std::string sizes_line(const std::vector<Run>& runs)
{
    const auto writes =
        std::ranges::find_if(runs, [](const Run& run) { return run.settings.has("depth"); });
    if (writes == runs.end())
        return {};
    return fmt::format("  WRITEs are {} each, with {} in flight.\n",
                       format_size(writes->snapshot.number("size").value_or(0)),
                       writes->settings.text("depth"));
}

std::string text_of(std::string_view name, const std::optional<Record::Value>& value)
{
    if (!value)
        return "-";
    Record holder;
    holder.set("value", *value);
    if (name == "path.pkey")
        return fmt::format("{:#06x}", holder.number("value").value_or(0));
    if (name == "path.rate")
        return fmt::format("{:g} Gbit/s", holder.real("value") / 1000);
    return holder.text("value");
}

std::string attributes_table(const Comparison& comparison)
{
    if (comparison.attributes.empty())
        return {};
    return '\n' + table(attribute_rows(comparison), "lrrl");
}

std::vector<Run> connected_over(const std::vector<Run>& runs, std::string_view cm)
{
    std::vector<Run> chosen;
    for (const Run& run : runs)
        if (run.snapshot.text("cm") == cm && connected(run))
            chosen.push_back(run);
    return chosen;
}

} // namespace

std::vector<Row> metric_rows(const Comparison& comparison)
{
    std::vector<Row> rows{{"", rdma_cm, ib_cm}};
    if (std::ranges::any_of(comparison.metrics, [](auto& m) { return m.difference.has_value(); }))
        rows.front().emplace_back("ib_cm - rdma_cm (95% interval)");
    for (const Metric& metric : comparison.metrics)
        if (metric.over_rdma_cm || metric.over_ib_cm)
            rows.push_back({metric.label, quantity(metric, metric.over_rdma_cm),
                            quantity(metric, metric.over_ib_cm), verdict(metric)});
    return rows;
}

std::vector<Row> attribute_rows(const Comparison& comparison)
{
    std::vector<Row> rows{{"negotiated", rdma_cm, ib_cm}};
    for (const Attribute& attribute : comparison.attributes)
        rows.push_back({attribute.name, text_of(attribute.name, attribute.over_rdma_cm),
                        text_of(attribute.name, attribute.over_ib_cm),
                        attribute.differs ? "<- differs" : ""});
    return rows;
}

std::string comparison_table(const Comparison& comparison, const std::vector<Run>& runs)
{
    std::string headings;
    std::vector<Run> wholes;
    for (const char* cm : {rdma_cm, ib_cm}) {
        if (const auto chosen = connected_over(runs, cm); !chosen.empty()) {
            wholes.push_back(merge(chosen));
            Record ends = wholes.back().snapshot;
            ends.set("workload", std::string("compare"));
            ends.erase("op");
            ends.erase("size");
            headings += heading(ends);
        }
    }
    if (wholes.empty())
        return {};
    const std::string counters = counters_line(merge(wholes));
    return headings + metrics_table(comparison) + sizes_line(runs) + attributes_table(comparison) +
           (counters.empty() ? "" : '\n' + counters);
}

} // namespace kcmping
