// SPDX-License-Identifier: GPL-2.0-only
#include "report/figure.h"

#include "base/units.h"

#include <algorithm>
#include <fmt/core.h>

namespace kcmping::report {

std::vector<Figure> figures_of(const Run& run)
{
    const Record& facts = run.snapshot;
    const std::string workload = facts.text("workload");
    std::vector<Figure> figures;
    const auto add = [&](std::string name, Unit unit, double value) {
        if (value > 0)
            figures.push_back({std::move(name), unit, value});
    };

    add("p50", Unit::ns, facts.real("rtt_ns.p50"));
    add("p99", Unit::ns, facts.real("rtt_ns.p99"));
    if (workload == "bw")
        add("bandwidth", Unit::bytes_per_second, per_second(run, "bytes"));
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

std::string format_value(Unit unit, double value)
{
    if (unit == Unit::ns)
        return format_time(value);
    if (unit == Unit::bytes_per_second)
        return format_bit_rate(value);
    return format_number(value) + "/s";
}

} // namespace kcmping::report
