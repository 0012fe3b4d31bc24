// SPDX-License-Identifier: GPL-2.0-only
#include "report/matrix.h"

#include "base/text.h"
#include "base/units.h"

#include <algorithm>
#include <fmt/format.h>

namespace kcmping::report {
namespace {

/// Data sets that share no link, with their results of one family of tests over one CM.
struct Layer {
    std::set<size_t> datasets;
    std::set<Link> links;
    std::map<uint64_t, Selection> by_size;
};

std::vector<Layer> layers_of(const std::map<size_t, Selection>& by_dataset)
{
    std::vector<Layer> layers;
    for (const auto& entry : by_dataset) {
        auto layer = std::ranges::find_if(layers, [&](const Layer& candidate) {
            return std::ranges::none_of(entry.second, [&](const Measurement* measurement) {
                return candidate.links.contains(measurement->link);
            });
        });
        if (layer == layers.end())
            layer = layers.emplace(layer);
        layer->datasets.insert(entry.first);
        for (const Measurement* measurement : entry.second) {
            layer->links.insert(measurement->link);
            layer->by_size[measurement->test.size].push_back(measurement);
        }
    }
    return layers;
}

bool crosses_fabric(const Measurement& measurement)
{
    const Link& link = measurement.link;
    return link.source != link.destination || link.from != link.to;
}

/// Of two in the middle it takes the faster, so that one slow link of two still stands out.
std::optional<Figure> median_of(const Selection& selection)
{
    std::vector<Figure> figures;
    for (const Measurement* measurement : selection)
        if (const auto figure = main_figure(measurement->whole());
            figure && completed(measurement->whole()) && crosses_fabric(*measurement))
            figures.push_back(*figure);
    if (figures.empty())
        return std::nullopt;
    std::ranges::sort(figures, {},
                      [](const Figure& one) { return slowdown(one.unit, one.value, 1); });
    return figures[(figures.size() - 1) / 2];
}

LinkResult judge(const Measurement& measurement, const std::optional<Figure>& median)
{
    if (is_unsupported(measurement.whole()))
        return {Health::unsupported, "unsupported"};
    if (const auto& failure = measurement.whole().failure)
        return {Health::failed, failure->reason, "FAILED"};
    const auto figure = main_figure(measurement.whole());
    if (!figure)
        return {Health::good, "passed"};
    const std::string value = format_value(figure->unit, figure->value);
    const double factor = median ? slowdown(figure->unit, figure->value, median->value) : 1;
    if (factor < slow_factor || !crosses_fabric(measurement))
        return {Health::good, value, "", factor};
    return {Health::slow, value, fmt::format("{:.{}f}x slower", factor, factor < 10 ? 1 : 0),
            factor};
}

Matrix matrix_of(const Selection& selection, const Selection& earlier_failures)
{
    const Measurement& first = *selection.front();
    Matrix matrix{fmt::format("{}, {}", name_of(first.test), first.cm), median_of(selection)};
    // A sweep stops at its first failure, so a bad link would be missing from the larger sizes.
    for (const Selection* part : {&selection, &earlier_failures}) {
        for (const Measurement* measurement : *part) {
            matrix.links.emplace(measurement->link, judge(*measurement, matrix.median));
            matrix.sources.insert(measurement->link.source);
            matrix.destinations.insert(measurement->link.destination);
        }
    }
    return matrix;
}

void add_failed_sources(Matrix& matrix, const Test& test, const Layer& layer, const Survey& survey)
{
    for (const CommandFailure& failed : survey.command_failures) {
        const bool measured_elsewhere =
            !layer.datasets.contains(failed.dataset) &&
            std::ranges::find(survey.measurements, failed.dataset, &Measurement::dataset) !=
                survey.measurements.end();
        if ((failed.command == test.workload || failed.command == "compare") &&
            !measured_elsewhere && matrix.sources.insert(failed.host).second)
            matrix.failed_sources.emplace(failed.host, failed.failure.reason);
    }
}

std::string name_of(const Layer& layer, const Survey& survey)
{
    const std::string& first = survey.datasets[*layer.datasets.begin()].name;
    return layer.datasets.size() == 1
               ? first
               : fmt::format("{} and {}", first,
                             format_count(layer.datasets.size() - 1, "other file"));
}

void add_matrices(std::vector<Matrix>& matrices, const Layer& layer, const std::string& suffix,
                  const Survey& survey)
{
    Selection failures;
    for (const auto& [size, selection] : layer.by_size) {
        const Test& test = selection.front()->test;
        Matrix matrix = matrix_of(selection, failures);
        add_failed_sources(matrix, test, layer, survey);
        matrix.title += suffix;
        matrix.leading = size == (test.workload == "bw" ? layer.by_size.rbegin()->first
                                                        : layer.by_size.begin()->first);
        if (matrix.links.size() + matrix.failed_sources.size() > 1)
            matrices.push_back(std::move(matrix));
        for (const Measurement* measurement : selection)
            if (measurement->whole().failure)
                failures.push_back(measurement);
    }
}

} // namespace

std::vector<Matrix> matrices_of(const Survey& survey)
{
    std::map<std::tuple<Test, bool, std::string>, std::map<size_t, Selection>> families;
    for (const Measurement& one : survey.measurements)
        families[{family_of(one.test), one.cm != rdma_cm, one.cm}][one.dataset].push_back(&one);

    std::vector<Matrix> matrices;
    for (const auto& family : families) {
        const auto layers = layers_of(family.second);
        for (const Layer& layer : layers)
            add_matrices(matrices, layer, layers.size() > 1 ? ", " + name_of(layer, survey) : "",
                         survey);
    }
    return matrices;
}

const LinkResult* worst_between(const Matrix& matrix, const Link& hosts)
{
    const LinkResult* worst = nullptr;
    for (auto entry = matrix.links.lower_bound(hosts); entry != matrix.links.end(); ++entry) {
        const auto& [link, result] = *entry;
        if (link.source != hosts.source || link.destination != hosts.destination)
            break;
        if (worst == nullptr ||
            std::tie(result.health, result.slowdown) > std::tie(worst->health, worst->slowdown))
            worst = &result;
    }
    return worst;
}

size_t count_links(const Matrix& matrix, Health health)
{
    return std::ranges::count_if(matrix.links,
                                 [&](const auto& link) { return link.second.health == health; });
}

std::string describe(const Matrix& matrix)
{
    std::vector items{format_count(matrix.links.size(), "link")};
    if (const auto& median = matrix.median)
        items.push_back(
            fmt::format("median {} {}", median->name, format_value(median->unit, median->value)));
    if (const size_t failed = count_links(matrix, Health::failed); failed > 0)
        items.push_back(fmt::format("{} failed", failed));
    if (const size_t slow = count_links(matrix, Health::slow); slow > 0)
        items.push_back(fmt::format("{} slow", slow));
    if (const size_t unsupported = count_links(matrix, Health::unsupported); unsupported > 0)
        items.push_back(fmt::format("{} unsupported", unsupported));
    if (!matrix.failed_sources.empty())
        items.push_back(format_count(matrix.failed_sources.size(), "host") + " ran nothing");
    return join(items, ", ");
}

} // namespace kcmping::report
