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

bool has_slow_host(const Link& link, const HostResults& hosts)
{
    return hosts.at(link.source).sending.is_slow || hosts.at(link.destination).receiving.is_slow;
}

LinkResult judge(const Measurement& measurement, const Matrix& matrix)
{
    const Run& run = measurement.whole();
    const Link& link = measurement.link;
    if (is_unsupported(run))
        return {Health::unsupported, "unsupported"};
    if (is_late(run))
        return {.health = Health::late, .value = "late", .of_host = true};
    if (run.failure)
        return {.health = Health::failed,
                .value = run.failure->reason,
                .remark = "FAILED",
                .of_host = matrix.hosts.at(link.source).sending.fails ||
                           matrix.hosts.at(link.destination).receiving.fails};
    const auto figure = main_figure(run);
    if (!figure)
        return {Health::good, "passed"};
    const std::string value = format_value(figure->unit, figure->value);
    const auto& median = matrix.median;
    const double factor = median ? slowdown(figure->unit, figure->value, median->value) : 1;
    if (overlapped(run))
        return {Health::overlapped, value, "overlapped", factor};
    if (factor < slow_factor || !crosses_fabric(measurement))
        return {Health::good, value, "", factor};
    return {Health::slow, value, describe_slowdown(factor), factor,
            has_slow_host(link, matrix.hosts)};
}

Matrix matrix_of(const Selection& selection, const Selection& earlier_failures,
                 const std::set<Endpoint>& absent)
{
    const Measurement& first = *selection.front();
    Matrix matrix{fmt::format("{}, {}", name_of(first.test), first.cm)};
    // A sweep stops at its first failure, so a bad link would be missing from the larger sizes.
    Selection links;
    for (const Selection* part : {&selection, &earlier_failures})
        for (const Measurement* measurement : *part)
            if (matrix.links.try_emplace(measurement->link).second)
                links.push_back(measurement);
    matrix.hosts = hosts_of(links, absent);

    Selection usual = selection;
    std::erase_if(usual,
                  [&](const Measurement* one) { return has_slow_host(one->link, matrix.hosts); });
    matrix.median = median_of(usual.empty() ? selection : usual);
    for (const Measurement* measurement : links) {
        LinkResult& result = matrix.links.at(measurement->link) = judge(*measurement, matrix);
        result.measurement = measurement;
        matrix.sources.insert(measurement->link.source);
        matrix.destinations.insert(measurement->link.destination);
    }
    return matrix;
}

/// The hosts that were to run this workload with --all-pairs, and of which no run is known. One
/// whose runs are only in another matrix, as when its settings differ, has not been absent.
std::set<Endpoint> absent_hosts(const std::string& workload, const Layer& layer,
                                const Survey& survey)
{
    std::set<Endpoint> roster;
    for (const size_t dataset : layer.datasets) {
        const auto& rosters = survey.datasets[dataset].rosters;
        if (const auto found = rosters.find(workload); found != rosters.end())
            roster.insert(found->second.begin(), found->second.end());
    }
    for (const Measurement& one : survey.measurements)
        if (!roster.empty() && one.test.workload == workload &&
            layer.datasets.contains(one.dataset))
            roster.erase(one.link.source);
    return roster;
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
    for (const auto& [name, host] : matrix.hosts)
        if (host.absent && matrix.sources.insert(name).second)
            matrix.failed_sources.emplace(name, "no results");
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
    const auto absent =
        absent_hosts(layer.by_size.begin()->second.front()->test.workload, layer, survey);
    Selection failures;
    for (const auto& [size, selection] : layer.by_size) {
        const Test& test = selection.front()->test;
        Matrix matrix = matrix_of(selection, failures, absent);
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
    for (const auto& [health, word] : {std::pair{Health::failed, "failed"},
                                       {Health::slow, "slow"},
                                       {Health::unsupported, "unsupported"},
                                       {Health::late, "late"},
                                       {Health::overlapped, "overlapped"}})
        if (const size_t count = count_links(matrix, health); count > 0)
            items.push_back(fmt::format("{} {}", count, word));
    if (!matrix.failed_sources.empty())
        items.push_back(format_count(matrix.failed_sources.size(), "host") + " ran nothing");
    return join(items, ", ");
}

} // namespace kcmping::report
