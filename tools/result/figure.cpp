// SPDX-License-Identifier: GPL-2.0-only
#include "result/figure.h"

#include <algorithm>
#include <fmt/format.h>

namespace kcmping {

std::vector<Figure> figures_of(const Run& run)
{
    const Record& facts = run.snapshot;
    const std::string workload = facts.text("workload");
    std::vector<Figure> figures;
    const auto add = [&](std::string name, Unit unit, double value) {
        if (value > 0)
            figures.push_back({std::move(name), unit, value});
    };
    const auto add_latency = [&] {
        add("p50", Unit::ns, facts.real("rtt_ns.p50"));
        add("p99", Unit::ns, facts.real("rtt_ns.p99"));
    };

    // At a set rate, the latency is what tells one link from another.
    if (!has_bandwidth(facts) || has_set_rate(run))
        add_latency();
    if (is_io(facts))
        add("IOPS", Unit::per_second, per_second(run, "ops"));
    if (has_bandwidth(facts))
        add("bandwidth", Unit::bytes_per_second, per_second(run, "bytes"));
    if (is_io(facts) && !has_set_rate(run))
        add_latency();
    if (is_mixed(facts)) {
        add("read mean", Unit::ns, facts.real("reads.rtt_ns.mean"));
        add("write mean", Unit::ns, facts.real("writes.rtt_ns.mean"));
    }
    if (workload == "reg")
        add("rate", Unit::per_second, per_second(run, "ops"));
    if (workload == "connect" && !figures.empty())
        for (const char* phase : connection_phases)
            add(fmt::format("{} mean", phase), Unit::ns,
                facts.real(fmt::format("phases_ns.{}", phase)));
    return figures;
}

std::optional<Figure> main_figure(const Run& run)
{
    const auto figures = figures_of(run);
    return figures.empty() ? std::nullopt : std::optional(figures.front());
}

std::optional<Figure> find_figure(const Run& run, std::string_view name)
{
    const auto figures = figures_of(run);
    const auto figure = std::ranges::find(figures, name, &Figure::name);
    return figure == figures.end() ? std::nullopt : std::optional(*figure);
}

bool completed(const Run& run)
{
    return !run.failure || run.failure->reason == "gate";
}

double slowdown(Unit unit, double value, double reference)
{
    return unit == Unit::ns ? value / reference : reference / value;
}

} // namespace kcmping
