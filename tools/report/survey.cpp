// SPDX-License-Identifier: GPL-2.0-only
#include "report/survey.h"

#include "base/text.h"
#include "output/progress.h"
#include "report/directory.h"
#include "report/figure.h"
#include "report/settings.h"
#include "result/merge.h"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <map>
#include <span>

namespace kcmping::report {
namespace {

/// Adds the input's data sets, and returns the one of each document. A host's results under its
/// second kernel are in the second, so that ">>" before and after a reboot gives a comparison.
std::vector<size_t> add_datasets(const Input& input, const Directory& directory,
                                 std::vector<Dataset>& datasets)
{
    const size_t first = datasets.size();
    std::map<std::string, std::map<std::string, size_t>> kernels_by_host;
    std::vector<size_t> places;
    for (const Document& document : input.documents) {
        const Endpoint host = directory.author_of(document);
        auto& kernels = kernels_by_host[host.name];
        places.push_back(first +
                         kernels.try_emplace(document.kernel, kernels.size()).first->second);
        if (places.back() == datasets.size())
            datasets.push_back({fmt::format("{} [{}]", input.name, document.kernel)});

        Dataset& dataset = datasets[places.back()];
        dataset.hosts.insert(host);
        dataset.kernels.insert(document.kernel);
        dataset.versions.insert(document.version);
        dataset.commands.insert(document.command);
        dataset.notes.insert(document.notes.begin(), document.notes.end());
        for (const Run& run : document.runs)
            if (const auto start = run.snapshot.number("start_time_ns"); start > 0U)
                dataset.start_times_ns.insert(*start);
        if (document.all_pairs)
            for (const auto& name : document.all_pairs->hosts)
                dataset.rosters[document.command].insert(directory.listed_as(name));
    }
    if (datasets.size() == first)
        datasets.emplace_back();
    if (input.events > 0) {
        datasets[first].commands.insert("watch");
        datasets[first].notes.insert(
            fmt::format("The report leaves out {} of watch.", format_count(input.events, "event")));
    }
    if (datasets.size() == first + 1)
        datasets.back().name = input.name;
    datasets.at(first).strays = input.strays;
    return places;
}

Measurement measurement_of(const Document& document, Run run, size_t dataset, Link link)
{
    const Record& facts = run.snapshot;
    const bool served = seen_by_server(document, run);
    // A copy has no spare capacity, which adds up over the runs of a large fabric.
    const Record conditions = conditions_of(run);
    run.settings = Record(conditions);
    run.snapshot = Record(run.snapshot);
    Measurement measurement{{facts.has("workload") ? facts.text("workload") : "unknown test",
                             facts.text("op"), load_of(run), served ? "at the server" : "",
                             facts.number("size").value_or(0)},
                            dataset,
                            std::move(link),
                            facts.text("cm")};
    measurement.from_compare = !document.comparisons.empty();
    measurement.rounds.push_back(std::move(run));
    return measurement;
}

/// A run whose HOST has no address knows only its workload. If the others of that workload are all
/// of one family, it was meant to be their first test, and belongs in their matrix.
void complete_tests(std::span<Measurement> singles)
{
    std::map<Test, std::set<Test>> by_workload;
    for (const Measurement& single : singles)
        if (single.test.size > 0)
            by_workload[{single.test.workload, "", "", single.test.variant}].insert(single.test);
    for (Measurement& single : singles) {
        const auto known = by_workload.find(single.test);
        if (known != by_workload.end() && single.rounds.front().failure &&
            known->second.begin()->op == known->second.rbegin()->op &&
            known->second.begin()->load == known->second.rbegin()->load)
            single.test = *known->second.begin();
    }
}

bool comes_before(const Measurement& one, const Measurement& other)
{
    // rdma_cm before ib_cm.
    return std::tie(one.test, one.dataset, one.link, other.cm) <
           std::tie(other.test, other.dataset, other.link, one.cm);
}

/// The settings in which runs differ that would otherwise be merged, for each family of tests.
std::map<Test, std::set<std::string>> varied_settings(const std::vector<Measurement>& sorted)
{
    std::map<Test, std::set<std::string>> varied;
    const Run* model = nullptr;
    for (size_t index = 0; index < sorted.size(); ++index) {
        const Run& run = sorted[index].rounds.front();
        if (index == 0 || comes_before(sorted[index - 1], sorted[index]))
            model = &run;
        varied[family_of(sorted[index].test)].merge(unlike_settings(*model, run));
        // A run that failed early says less of itself, and would hide how later ones differ.
        if (!knows_all_settings(*model) && !run.settings.empty())
            model = &run;
    }
    return varied;
}

/// The settings that change from size to size in one command's sweep. Nobody chose their values:
/// the module derived them from the size.
std::set<std::string> derived_settings(std::span<const Measurement> command)
{
    std::set<std::string> keys;
    std::map<std::tuple<Test, Link, std::string>, const Run*> first_of_sweep;
    for (const Measurement& one : command) {
        const Run& run = one.rounds.front();
        const Run& first =
            *first_of_sweep.try_emplace({family_of(one.test), one.link, one.cm}, &run)
                 .first->second;
        if (first.snapshot.number("size") != run.snapshot.number("size"))
            keys.merge(unlike_settings(first, run));
    }
    return keys;
}

/// Adds to each test's name the settings that tell it from others, apart from those to leave out.
void name_variants(std::vector<Measurement>& singles, const std::set<std::string>& left_out)
{
    std::ranges::stable_sort(singles, comes_before);
    auto varied = varied_settings(singles);
    for (Measurement& single : singles) {
        const Record& settings = single.rounds.front().settings;
        std::string& variant = single.test.variant;
        for (const auto& key : varied[family_of(single.test)])
            if (!left_out.contains(key) && settings.has(key))
                variant += fmt::format("{}{} {}", variant.empty() ? "" : ", ", setting_name(key),
                                       setting_value(settings, key));
    }
}

/// Merges all but the rounds that would only mislead, unless those are all that there are.
Run merge_telling(std::vector<Run> rounds)
{
    const auto drop = [&rounds](auto misleads) {
        if (!std::ranges::all_of(rounds, misleads))
            std::erase_if(rounds, misleads);
    };
    drop(is_late);
    drop([](const Run& run) { return overlapped(run) && !run.failure; });
    return merge(rounds);
}

std::vector<Measurement> merge_repeats(std::vector<Measurement> singles)
{
    std::ranges::stable_sort(singles, comes_before);
    std::vector<Measurement> merged;
    for (Measurement& single : singles) {
        if (merged.empty() || comes_before(merged.back(), single)) {
            merged.push_back(std::move(single));
            continue;
        }
        merged.back().rounds.push_back(std::move(single.rounds.front()));
        merged.back().from_compare &= single.from_compare;
    }
    for (Measurement& measurement : merged)
        if (measurement.rounds.size() > 1)
            measurement.merged = std::make_unique<Run>(merge_telling(measurement.rounds));
    return merged;
}

/// Moves the document's runs into the survey.
void add_document(Document& document, size_t dataset, const Directory& directory, Survey& survey)
{
    for (const auto& entry : document.comparisons) {
        const auto run = std::ranges::find_if(document.runs, [&](const Run& candidate) {
            return entry.first.empty() || candidate.snapshot.text("peer.name") == entry.first;
        });
        if (run != document.runs.end())
            survey.contests.push_back({dataset, directory.link_of(document, *run), entry.second});
    }
    if (document.failure)
        survey.command_failures.push_back(
            {dataset, directory.author_of(document), document.command, *document.failure});
    for (Run& run : document.runs) {
        Link link = directory.link_of(document, run);
        survey.measurements.push_back(
            measurement_of(document, std::move(run), dataset, std::move(link)));
    }
    complete_tests(std::span(survey.measurements).last(document.runs.size()));
}

} // namespace

std::strong_ordering Endpoint::operator<=>(const Endpoint& other) const
{
    // This is much the faster test, and sorting a fabric's links often meets the same host.
    if (name == other.name)
        return std::strong_ordering::equal;
    return strverscmp(name.c_str(), other.name.c_str()) <=> 0;
}

Survey survey_of(std::vector<Input> inputs)
{
    const Directory directory(inputs);
    Survey survey;
    std::set<std::string> derived;
    for (Input& input : inputs) {
        const auto datasets = add_datasets(input, directory, survey.datasets);
        for (size_t index = 0; index < datasets.size(); ++index) {
            Document document = std::move(input.documents[index]);
            add_document(document, datasets[index], directory, survey);
            derived.merge(
                derived_settings(std::span(survey.measurements).last(document.runs.size())));
        }
    }
    complete_tests(survey.measurements);
    // A derived setting in a name would break a sweep into pieces, so it is named only where the
    // others leave unlike runs together.
    name_variants(survey.measurements, derived);
    name_variants(survey.measurements, {});
    survey.measurements = merge_repeats(std::move(survey.measurements));

    // Hosts answer in any order.
    std::ranges::stable_sort(survey.contests, {},
                             [](const Contest& one) { return std::tie(one.dataset, one.link); });
    std::ranges::stable_sort(survey.command_failures, {}, [](const CommandFailure& one) {
        return std::tie(one.dataset, one.host);
    });
    return survey;
}

Test family_of(Test test)
{
    test.size = 0;
    return test;
}

std::string name_of(const Test& test)
{
    Record facts;
    facts.set("workload", test.workload);
    facts.set("size", test.size);
    if (!test.op.empty())
        facts.set("op", test.op);
    std::vector parts{test_name(facts), test.load, test.variant};
    std::erase(parts, "");
    return join(parts, ", ");
}

std::string name_of(const Link& link)
{
    std::string hosts = link.source.name + " -> " + link.destination.name;
    if (link.from.empty() && link.to.empty())
        return hosts;
    return fmt::format("{} ({}{}to {})", hosts, link.from, link.from.empty() ? "" : " ",
                       link.to.empty() ? "unknown" : link.to);
}

std::string name_of(const Measurement& measurement)
{
    return fmt::format("{}, {}, {}", name_of(measurement.test), name_of(measurement.link),
                       measurement.cm);
}

std::string name_of(const CommandFailure& failed)
{
    return fmt::format("{} on {}", failed.command.empty() ? "kcmping" : failed.command,
                       failed.host.name);
}

std::string in_file(size_t dataset, const Survey& survey)
{
    return survey.datasets.size() > 1 ? ", in " + survey.datasets[dataset].name : "";
}

std::vector<std::string> labels_of(const Selection& selection, const Survey& survey)
{
    std::set<size_t> datasets;
    std::set<Link> links;
    std::set<std::pair<size_t, Link>> both;
    for (const Measurement* measurement : selection) {
        datasets.insert(measurement->dataset);
        links.insert(measurement->link);
        both.emplace(measurement->dataset, measurement->link);
    }
    std::vector<std::string> labels;
    labels.reserve(selection.size());
    for (const Measurement* measurement : selection) {
        std::vector<std::string> parts;
        if (datasets.size() > 1 && both.size() > links.size())
            parts.push_back(survey.datasets[measurement->dataset].name);
        if (links.size() > 1)
            parts.push_back(name_of(measurement->link));
        parts.push_back(measurement->cm);
        labels.push_back(join(parts, ", "));
    }
    return labels;
}

void RunCounts::add(const std::vector<Run>& more)
{
    runs += more.size();
    failed += count_failed(more);
    unsupported += std::ranges::count_if(more, is_unsupported);
    late += std::ranges::count_if(more, is_late);
    overlapped += std::ranges::count_if(more, report::overlapped);
}

size_t count_failed(const std::vector<Run>& runs)
{
    return std::ranges::count_if(runs, has_failed);
}

} // namespace kcmping::report
