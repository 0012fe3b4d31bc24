// SPDX-License-Identifier: GPL-2.0-only
#include "report/plots.h"

#include "base/units.h"
#include "output/progress.h"
#include "report/figure.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

namespace kcmping::report {
namespace {

constexpr size_t most_lines = 64;
constexpr size_t most_bars = 16;

/// One file, link and CM, at each of its sizes.
struct Series {
    std::string label;
    Selection sizes;
};

using Filter = std::function<bool(const Measurement&)>;
using Reading = std::function<double(const Run&)>;

/// The measurements that have figures and pass the filter, for each family of tests.
std::map<Test, Selection> families_of(const Survey& survey, const Filter& wanted)
{
    std::map<Test, Selection> families;
    for (const Measurement& one : survey.measurements)
        if (completed(one.whole()) && main_figure(one.whole()) && wanted(one))
            families[family_of(one.test)].push_back(&one);
    return families;
}

std::map<Test, Selection> by_size(const Selection& selection)
{
    std::map<Test, Selection> sizes;
    for (const Measurement* measurement : selection)
        sizes[measurement->test].push_back(measurement);
    return sizes;
}

/// If there are more than can be told apart, the slowest come first.
std::vector<Series> series_of(const Selection& selection, const Survey& survey, size_t distinct)
{
    const auto labels = labels_of(selection, survey);
    std::map<std::tuple<size_t, Link, bool, std::string>, Series> sorted;
    for (size_t index = 0; index < selection.size(); ++index) {
        const Measurement* one = selection[index];
        Series& series = sorted[{one->dataset, one->link, one->cm != rdma_cm, one->cm}];
        series.label = labels[index];
        series.sizes.push_back(one);
    }
    std::vector<std::pair<double, Series>> ranked;
    for (auto& entry : sorted) {
        const Selection& sizes = entry.second.sizes;
        const Measurement* telling = sizes[0]->test.workload == "bw" ? sizes.back() : sizes[0];
        const Figure figure = main_figure(telling->whole()).value_or(Figure{});
        ranked.emplace_back(sorted.size() > distinct ? -slowdown(figure.unit, figure.value, 1) : 0,
                            std::move(entry.second));
    }
    std::ranges::stable_sort(ranked, {}, &std::pair<double, Series>::first);
    std::vector<Series> all;
    all.reserve(ranked.size());
    for (auto& entry : ranked)
        all.push_back(std::move(entry.second));
    return all;
}

/// The slowest few, and an even sample of the rest.
std::vector<Line> lines_of(const std::vector<Series>& all,
                           const std::function<std::vector<Point>(const Series&)>& points_of)
{
    std::vector<Line> lines;
    const size_t stride = all.size() / most_lines + 1;
    for (size_t index = 0; index < all.size(); index += index < distinct_styles ? 1 : stride)
        lines.push_back({points_of(all[index]), index});
    return lines;
}

Html line_legend(const std::vector<Series>& all)
{
    Html items;
    for (size_t index = 0; index < std::min(all.size(), distinct_styles); ++index)
        items += markup("<li>{}{}</li>", line_sample(index), all[index].label);
    if (all.size() > distinct_styles)
        items += markup("<li>{}{}</li>", line_sample(distinct_styles),
                        format_count(all.size() - distinct_styles, "faster result"));
    return markup("<ul class='legend'>{}</ul>\n", items);
}

Html panel(const std::string& title, const Html& legend, const Html& one, const Html& other = {})
{
    return markup("<div class='panel'><h3>{}</h3>\n{}<div class='plots'>{}{}</div></div>\n", title,
                  legend, one, other);
}

double time_at(uint64_t ns)
{
    return std::max(1.0, static_cast<double>(ns));
}

/// The share in each of the bins, which all the lines have in common, from foot to foot.
std::vector<Point> outline(const Histogram& histogram, Histogram bins)
{
    for (const Bucket& bucket : histogram)
        std::ranges::lower_bound(bins, (bucket.lowest + bucket.highest) / 2, {}, &Bucket::highest)
            ->count += bucket.count;
    while (bins.back().count == 0)
        bins.pop_back();
    bins.erase(bins.begin(), std::ranges::find_if(bins, &Bucket::count));

    const auto total = static_cast<double>(total_count(histogram));
    std::vector<Point> points{{time_at(bins.front().lowest), 0}};
    for (const Bucket& bin : bins)
        points.push_back({std::sqrt(time_at(bin.lowest) * time_at(bin.highest)),
                          static_cast<double>(bin.count) / total});
    points.push_back({time_at(bins.back().highest + 1), 0});
    return points;
}

/// Empty bins that span all the histograms, and are few enough for the smallest to fill.
Histogram common_bins(const Selection& selection)
{
    Bucket span{UINT64_MAX, 0, 0};
    uint64_t fewest = UINT64_MAX;
    for (const Measurement* one : selection) {
        const Histogram& histogram = one->whole().histogram;
        fewest = std::min(fewest, total_count(histogram));
        for (const Bucket& bucket : histogram)
            span = {std::min(span.lowest, bucket.lowest), std::max(span.highest, bucket.highest)};
    }
    return coarsen({span}, static_cast<size_t>(std::clamp(std::sqrt(fewest), 10.0, 48.0)));
}

/// For each time, the share that took at least as long.
std::vector<Point> tail(const Histogram& histogram)
{
    const uint64_t total = total_count(histogram);
    uint64_t left = total;
    std::vector<Point> points;
    for (const Bucket& bucket : histogram) {
        points.push_back({time_at((bucket.lowest + bucket.highest) / 2),
                          static_cast<double>(left) / static_cast<double>(total)});
        left -= bucket.count;
    }
    return points;
}

/// What the workload's rtt_ns times.
const char* time_title(const Test& test)
{
    if (test.workload == "io")
        return "latency";
    return test.workload == "connect" ? "whole cycle" : "whole round trip";
}

Html distribution_panel(Selection selection, const Survey& survey, Plotter& plotter)
{
    std::erase_if(selection, [](const Measurement* one) { return one->whole().histogram.empty(); });
    if (selection.empty())
        return {};
    const auto all = series_of(selection, survey, distinct_styles);
    const auto histogram_of = [](const Series& one) {
        return one.sizes.front()->whole().histogram;
    };
    const Histogram bins = common_bins(selection);

    const std::string noun = operation_noun(selection.front()->whole().snapshot);
    const Axis time{time_title(selection.front()->test), Quantity::ns, true};
    const LineChart shape{
        "Distribution",
        time,
        {fmt::format("share of {}s", noun), Quantity::share},
        lines_of(all, [&](const Series& one) { return outline(histogram_of(one), bins); })};
    const LineChart slowest{
        "Tail",
        time,
        {"share at least this slow", Quantity::share, true},
        lines_of(all, [&](const Series& one) { return tail(histogram_of(one)); })};
    const Html first = plotter.draw(shape);
    return panel(name_of(selection.front()->test), line_legend(all), first, plotter.draw(slowest));
}

LineChart against_size(const std::string& subject, Axis y, const std::vector<Series>& all,
                       const Reading& read)
{
    const bool of_ios = all.front().sizes.front()->test.workload == "io";
    LineChart chart{subject + " against size",
                    {of_ios ? "I/O size" : "message size", Quantity::bytes},
                    std::move(y)};
    chart.mark_points = true;
    chart.lines = lines_of(all, [&](const Series& series) {
        std::vector<Point> points;
        points.reserve(series.sizes.size());
        for (const Measurement* one : series.sizes)
            points.push_back(
                {std::max(1.0, static_cast<double>(one->test.size)), read(one->whole())});
        return points;
    });
    return chart;
}

Html latency_sweep_panel(const Test& family, const std::vector<Series>& all, Plotter& plotter)
{
    Html charts;
    for (const std::string name : {"p50", "p99"}) {
        const auto read = [&](const Run& run) {
            return std::max(1.0, run.snapshot.real("rtt_ns." + name));
        };
        charts +=
            plotter.draw(against_size(name, {time_title(family), Quantity::ns, true}, all, read));
    }
    return panel(name_of(family), line_legend(all), charts);
}

/// It shows means, since repeats that are merged have no percentiles of reads and writes apart.
Html mixed_sweep_panel(const Test& family, Selection selection, const Survey& survey,
                       Plotter& plotter)
{
    std::erase_if(selection,
                  [](const Measurement* one) { return !is_mixed(one->whole().snapshot); });
    if (selection.empty())
        return {};
    const auto all = series_of(selection, survey, distinct_styles);
    Html charts;
    for (const char* direction : io_directions) {
        const auto read = [&](const Run& run) {
            return time_at(run.snapshot.section(direction).count("rtt_ns.mean"));
        };
        charts += plotter.draw(against_size(fmt::format("Mean of {}", direction),
                                            {time_title(family), Quantity::ns, true}, all, read));
    }
    return panel(name_of(family), line_legend(all), charts);
}

double bits_per_second(const Run& run)
{
    return 8 * per_second(run, "bytes");
}

double ops_per_second(const Run& run)
{
    return per_second(run, "ops");
}

Html bandwidth_sweep_panel(const Test& family, const std::vector<Series>& all, Plotter& plotter)
{
    const Html bits = plotter.draw(against_size("Bandwidth", {"bit/s"}, all, bits_per_second));
    const LineChart ops = family.workload == "io"
                              ? against_size("IOPS", {"I/Os a second"}, all, ops_per_second)
                              : against_size("Message rate", {"messages/s"}, all, ops_per_second);
    return panel(name_of(family), line_legend(all), bits, plotter.draw(ops));
}

/// Keeps as many as a bar chart can hold, and says so in its title.
std::vector<Series> bar_series(const Selection& selection, const Survey& survey, BarChart& chart)
{
    auto all = series_of(selection, survey, most_bars);
    if (all.size() > most_bars) {
        chart.title += fmt::format(": the slowest {} of {}", most_bars, all.size());
        all.resize(most_bars);
    }
    return all;
}

Html rate_panel(const Selection& selection, const Survey& survey, Plotter& plotter)
{
    const std::string& workload = selection.front()->test.workload;
    const bool is_bandwidth = workload == "bw";
    BarChart chart = is_bandwidth       ? BarChart{"Bandwidth", {"bit/s"}}
                     : workload == "io" ? BarChart{"IOPS", {"I/Os a second"}}
                                        : BarChart{"Rate", {"registrations/s"}};
    for (const Series& series : bar_series(selection, survey, chart)) {
        const Run& run = series.sizes.front()->whole();
        const double value = is_bandwidth ? bits_per_second(run) : ops_per_second(run);
        chart.bars.push_back({series.label,
                              is_bandwidth ? format_bit_rate(value / 8) : format_number(value),
                              {value}});
    }
    return panel(name_of(selection.front()->test), {}, plotter.draw(chart));
}

Html phases_panel(const Selection& selection, const Survey& survey, Plotter& plotter)
{
    BarChart times{"Mean time in each phase", {"time for one connection", Quantity::ns}};
    BarChart shares{"Share of the whole", {"share of that time", Quantity::share}};
    for (const Series& series : bar_series(selection, survey, times)) {
        const Record phases = series.sizes.front()->whole().snapshot.section("phases_ns");
        Bar bar{series.label};
        double total = 0;
        for (const char* phase : connection_phases)
            total += bar.parts.emplace_back(phases.real(phase));
        times.bars.push_back({bar.label, format_time(total), bar.parts});
        for (double& part : bar.parts)
            part /= std::max(1.0, total);
        shares.bars.push_back(bar);
    }

    Html legend;
    for (size_t phase = 0; phase < connection_phases.size(); ++phase)
        legend += markup("<li>{}{}</li>", bar_sample(phase), connection_phases.at(phase));
    const Test& test = selection.front()->test;
    const Html first = plotter.draw(times);
    return panel(test.workload == "connect" ? "Phases of " + name_of(test)
                                            : "Phases of the connection made for " + name_of(test),
                 markup("<ul class='legend'>{}</ul>\n", legend), first, plotter.draw(shares));
}

} // namespace

Html latency_plots(const Survey& survey, Plotter& plotter)
{
    const auto has_round_trips = [](const Measurement& one) {
        return one.test.workload != "connect" && one.test.workload != "bw" &&
               one.whole().snapshot.has("rtt_ns.p50");
    };
    Html html;
    for (const auto& [family, selection] : families_of(survey, has_round_trips)) {
        auto sizes = by_size(selection);
        constexpr size_t most_distributions = 3;
        if (sizes.size() > 1) {
            html +=
                latency_sweep_panel(family, series_of(selection, survey, distinct_styles), plotter);
            html += mixed_sweep_panel(family, selection, survey, plotter);
        }
        if (sizes.size() > most_distributions)
            sizes.erase(std::next(sizes.begin()), sizes.end());
        for (const auto& size : sizes)
            html += distribution_panel(size.second, survey, plotter);
    }
    return html;
}

Html rate_plots(const Survey& survey, Plotter& plotter)
{
    const auto has_rate = [](const Measurement& one) {
        return has_bandwidth(one.whole().snapshot) || one.test.workload == "reg";
    };
    Html html;
    for (const auto& [family, selection] : families_of(survey, has_rate)) {
        const auto sizes = by_size(selection);
        if (family.workload != "reg" && sizes.size() > 1)
            html += bandwidth_sweep_panel(family, series_of(selection, survey, distinct_styles),
                                          plotter);
        else
            for (const auto& size : sizes)
                html += rate_panel(size.second, survey, plotter);
    }
    return html;
}

Html connection_plots(const Survey& survey, Plotter& plotter)
{
    Html html;
    const auto is_connect = [](const Measurement& one) { return one.test.workload == "connect"; };
    for (const auto& family : families_of(survey, is_connect)) {
        html += phases_panel(family.second, survey, plotter);
        html += distribution_panel(family.second, survey, plotter);
    }
    if (!html.empty())
        return html;

    // Every other test times its own connection, which is better than nothing.
    const auto others = families_of(survey, [](const Measurement& one) {
        return one.whole().snapshot.has("phases_ns.connect");
    });
    if (others.empty())
        return {};
    return phases_panel(by_size(others.begin()->second).begin()->second, survey, plotter);
}

} // namespace kcmping::report
