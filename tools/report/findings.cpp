// SPDX-License-Identifier: GPL-2.0-only
#include "report/findings.h"

#include "base/text.h"
#include "base/units.h"
#include "report/differences.h"

#include <algorithm>
#include <fmt/format.h>

namespace kcmping::report {
namespace {

void add_problems(const Survey& survey, Findings& findings)
{
    const auto file = [&](size_t dataset) {
        return survey.datasets.size() > 1 ? ", in " + survey.datasets[dataset].name : "";
    };
    for (const CommandFailure& one : survey.command_failures)
        findings.problems.push_back(
            {fmt::format("{} on {}{}", one.command.empty() ? "kcmping" : one.command, one.host.name,
                         file(one.dataset)),
             one.failure});
    for (const Measurement& one : survey.measurements) {
        if (!one.whole().failure)
            continue;
        std::string subject = fmt::format("{}, {}, {}{}", name_of(one.test), name_of(one.link),
                                          one.cm, file(one.dataset));
        if (is_unsupported(one.whole())) {
            findings.unsupported.push_back({subject, *one.whole().failure});
            continue;
        }
        if (one.rounds.size() > 1)
            subject += fmt::format(" ({} of {} runs)", count_failed(one.rounds), one.rounds.size());
        findings.problems.push_back({subject, *one.whole().failure});
    }
}

Table slow_links_of(const std::vector<Matrix>& matrices)
{
    Table table{"Slow links", "llrrl", {"link", "test", "result", "median link", ""}};
    for (const Matrix& matrix : matrices)
        for (const auto& [link, result] : matrix.links)
            if (result.health == Health::slow && matrix.median)
                table.rows.push_back({{name_of(link)},
                                      {matrix.title},
                                      {result.value},
                                      {format_value(matrix.median->unit, matrix.median->value)},
                                      {result.remark, Tone::warning}});
    return table;
}

/// The worse figures, and the missing tests.
std::pair<size_t, size_t> count_warnings(const std::vector<Table>& tables)
{
    size_t worse = 0;
    size_t missing = 0;
    for (const Table& table : tables)
        for (const auto& row : table.rows)
            if (row.back().tone == Tone::warning)
                ++(row.back().text == missing_verdict ? missing : worse);
    return {worse, missing};
}

/// Two files from the same hosts are likely to have been meant as a before and an after.
bool share_no_test(const Survey& survey, const Findings& findings)
{
    return survey.datasets.size() == 2 && survey.datasets[0].hosts == survey.datasets[1].hosts &&
           !survey.measurements.empty() && findings.between_files.empty() &&
           findings.between_cms.size() <= survey.contests.size();
}

std::vector<std::string> outcomes_of(size_t runs, size_t failed, size_t unsupported)
{
    if (runs == 0)
        return {"No test was run"};
    std::vector<std::string> items;
    if (failed > 0)
        items.push_back(format_count(failed, "run") + " failed");
    else if (unsupported < runs)
        items.emplace_back(unsupported > 0 ? "Every supported run passed" : "Every run passed");
    if (unsupported > 0)
        items.push_back(format_count(unsupported, "run") + " unsupported");
    return items;
}

void sum_up(const Survey& survey, Findings& findings)
{
    size_t runs = 0;
    size_t failed = 0;
    size_t unsupported = 0;
    std::set<Link> links;
    for (const Measurement& measurement : survey.measurements) {
        runs += measurement.rounds.size();
        failed += count_failed(measurement.rounds);
        unsupported += std::ranges::count_if(measurement.rounds, is_unsupported);
        links.insert(measurement.link);
    }
    findings.scope = fmt::format("{} over {}", format_count(runs, "run"),
                                 links.size() == 1 ? name_of(*links.begin())
                                                   : format_count(links.size(), "link"));

    std::set<std::string> slow;
    for (const auto& row : findings.slow_links.rows)
        slow.insert(row.front().text);
    const auto [worse, missing] = count_warnings(findings.between_files);
    auto items = outcomes_of(runs, failed, unsupported);
    if (!survey.command_failures.empty())
        items.push_back(format_count(survey.command_failures.size(), "command") + " failed");
    if (!slow.empty())
        items.push_back(format_count(slow.size(), "slow link"));
    if (worse > 0)
        items.push_back(format_count(worse, "worse figure"));
    if (missing > 0)
        items.push_back(format_count(missing, "test") + " missing");
    if (share_no_test(survey, findings))
        items.emplace_back("the two files have no test in common");
    findings.verdict = {join(items, "; "), !findings.problems.empty()                ? Tone::bad
                                           : items.size() > 1 || runs == unsupported ? Tone::warning
                                                                                     : Tone::good};
}

/// Failed connections, a load that was not met, retries and warnings.
std::string remarks_on(const Run& run)
{
    std::vector<std::string> items;
    const Record failures = run.snapshot.section("failures");
    for (const auto& fact : failures)
        items.push_back(failures.text(fact.key) + ' ' + fact.key);
    if (const uint64_t unsent = run.snapshot.count("unsent_ops"); unsent > 0)
        items.push_back(fmt::format("rate not met: {} unsent", format_count(unsent, "I/O")));
    for (const auto& fact : run.counters)
        items.push_back(fmt::format("{} +{}", fact.key, run.counters.text(fact.key)));
    const Record at_server = run.snapshot.section("peer_counters");
    for (const auto& fact : at_server)
        items.push_back(fmt::format("server's {} +{}", fact.key, at_server.text(fact.key)));
    if (run.snapshot.has("warning"))
        items.push_back(run.snapshot.text("warning"));
    return join(items, ", ");
}

using Column = std::pair<std::string, Cell>;

std::vector<Column> time_columns(const Test& test, const Record& facts)
{
    std::vector<Column> columns;
    const auto add = [&](const std::string& name, const std::string& key) {
        columns.emplace_back(name, Cell{facts.has(key) ? format_time(facts.real(key)) : ""});
    };
    if (test.workload == "bw") {
        for (const std::string name : {"p50", "p99"})
            add(name + " under load", "rtt_ns." + name);
    } else if (test.workload == "io") {
        for (const std::string kind : {"read", "write"})
            for (const char* name : {"p50", "p99", "mean"})
                add(fmt::format("{} {}", kind, name), fmt::format("{}s.rtt_ns.{}", kind, name));
    } else {
        for (const std::string name : time_statistics)
            add(name == "p999" ? "p99.9" : name, "rtt_ns." + name);
    }
    return columns;
}

std::vector<Column> columns_of(const Measurement& measurement, const Survey& survey)
{
    const Run& run = measurement.whole();
    const Record& facts = run.snapshot;
    const auto bandwidth = find_figure(run, "bandwidth");
    const double rate =
        facts.has("rtt_ns.p50") && !has_bandwidth(facts) ? 0 : per_second(run, "ops");

    std::vector<Column> columns{
        {"test", {name_of(measurement.test)}},
        {"file", {survey.datasets[measurement.dataset].name}},
        {"link", {name_of(measurement.link)}},
        {"CM", {measurement.cm}},
        {"result", run.failure ? failure_cell(run) : Cell{facts.text("state")}},
        {"count", {facts.text("ops")}},
        {"bandwidth", {bandwidth ? format_value(bandwidth->unit, bandwidth->value) : ""}},
        {"rate", {rate > 0 ? format_value(Unit::per_second, rate) : ""}}};
    std::ranges::move(time_columns(measurement.test, facts), std::back_inserter(columns));
    columns.emplace_back("remarks", Cell{remarks_on(run)});
    return columns;
}

/// Leaves out the columns that are empty, and moves a file or link that all share to the title.
Table result_table(const std::string& workload, const std::vector<std::vector<Column>>& rows)
{
    Table table{workload};
    table.rows.resize(rows.size());
    for (size_t column = 0; column < rows.front().size(); ++column) {
        const std::string& name = rows.front()[column].first;
        const std::string& first = rows.front()[column].second.text;
        const bool uniform = std::ranges::all_of(
            rows, [&](const auto& row) { return row[column].second.text == first; });
        const bool is_origin = name == "file" || name == "link";
        if (uniform && is_origin)
            table.title += ", " + first;
        if (uniform && (is_origin || first.empty()))
            continue;
        const bool is_text =
            is_origin || name == "test" || name == "CM" || name == "result" || name == "remarks";
        table.alignment += is_text ? 'l' : 'r';
        table.header.push_back(name);
        for (size_t row = 0; row < rows.size(); ++row)
            table.rows[row].push_back(rows[row][column].second);
    }
    return table;
}

} // namespace

Findings findings_of(const Survey& survey)
{
    Findings findings;
    add_problems(survey, findings);
    findings.matrices = matrices_of(survey);
    findings.slow_links = slow_links_of(findings.matrices);
    findings.between_files = differences_between_files(survey);
    findings.between_cms = differences_between_cms(survey);
    sum_up(survey, findings);
    return findings;
}

std::vector<Table> result_tables(const Survey& survey)
{
    std::map<std::string, std::vector<std::vector<Column>>> by_workload;
    for (const Measurement& measurement : survey.measurements)
        by_workload[measurement.test.workload].push_back(columns_of(measurement, survey));
    std::vector<Table> tables;
    tables.reserve(by_workload.size());
    for (const auto& [workload, rows] : by_workload)
        tables.push_back(result_table(workload, rows));
    return tables;
}

} // namespace kcmping::report
