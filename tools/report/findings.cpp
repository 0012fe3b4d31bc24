// SPDX-License-Identifier: GPL-2.0-only
#include "report/findings.h"

#include "base/text.h"
#include "base/units.h"
#include "report/differences.h"
#include "report/gate_table.h"

#include <algorithm>
#include <fmt/format.h>

namespace kcmping::report {
namespace {

/// The failed links that a bad host accounts for.
std::set<const Measurement*> failures_of_hosts(const std::vector<Matrix>& matrices)
{
    std::set<const Measurement*> failures;
    for (const Matrix& matrix : matrices)
        for (const auto& [link, result] : matrix.links)
            if (result.of_host && result.health != Health::slow)
                failures.insert(result.measurement);
    return failures;
}

void add_problems(const Survey& survey, Findings& findings)
{
    const auto of_hosts = failures_of_hosts(findings.matrices);
    for (const CommandFailure& one : survey.command_failures)
        findings.problems.push_back({name_of(one) + in_file(one.dataset, survey), one.failure});
    for (const Measurement& one : survey.measurements) {
        if (!one.whole().failure || of_hosts.contains(&one))
            continue;
        std::string subject = name_of(one) + in_file(one.dataset, survey);
        if (is_unsupported(one.whole())) {
            findings.unsupported.push_back({subject, *one.whole().failure});
            continue;
        }
        if (one.rounds.size() > 1)
            subject += fmt::format(" ({} of {} runs)", count_failed(one.rounds), one.rounds.size());
        if (overlapped(one.whole()))
            subject += " (overlapped)";
        findings.problems.push_back({subject, *one.whole().failure});
    }
}

Table slow_links_of(const std::vector<Matrix>& matrices)
{
    Table table{"Slow links", "llrrl", {"link", "test", "result", "median link", ""}};
    for (const Matrix& matrix : matrices)
        for (const auto& [link, result] : matrix.links)
            if (result.health == Health::slow && !result.of_host && matrix.median)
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

std::vector<std::string> outcomes_of(const RunCounts& counts)
{
    if (counts.runs == 0)
        return {"No test was run"};
    std::vector<std::string> items;
    if (counts.failed > 0)
        items.push_back(format_count(counts.failed, "run") + " failed");
    else if (counts.late == 0 && counts.unsupported < counts.runs)
        items.emplace_back(counts.unsupported > 0 ? "Every supported run passed"
                                                  : "Every run passed");
    for (const auto& [count, word] : {std::pair{counts.late, " missed"},
                                      {counts.unsupported, " unsupported"},
                                      {counts.overlapped, " overlapped"}})
        if (count > 0)
            items.push_back(format_count(count, "run") + word);
    return items;
}

void count_runs(const Survey& survey, Findings& findings)
{
    RunCounts& counts = findings.counts;
    std::set<Link> links;
    for (const Measurement& measurement : survey.measurements) {
        counts.add(measurement.rounds);
        links.insert(measurement.link);
    }
    findings.scope = fmt::format("{} over {}", format_count(counts.runs, "run"),
                                 links.size() == 1 ? name_of(*links.begin())
                                                   : format_count(links.size(), "link"));
}

void sum_up(const Survey& survey, Findings& findings)
{
    std::set<std::string> slow;
    for (const auto& row : findings.slow_links.rows)
        slow.insert(row.front().text);
    const auto [worse, missing] = count_warnings(findings.between_files);
    auto items = outcomes_of(findings.counts);
    if (!survey.command_failures.empty())
        items.push_back(format_count(survey.command_failures.size(), "command") + " failed");
    if (!findings.bad_hosts.empty())
        items.push_back(format_count(findings.bad_hosts.size(), "bad host"));
    if (!slow.empty())
        items.push_back(format_count(slow.size(), "slow link"));
    if (worse > 0)
        items.push_back(format_count(worse, "worse figure"));
    if (missing > 0)
        items.push_back(format_count(missing, "test") + " missing");
    if (share_no_test(survey, findings))
        items.emplace_back("the two files have no test in common");
    findings.verdict = {join(items, "; "), Tone::good};
    if (!findings.problems.empty() || !std::ranges::all_of(findings.bad_hosts, is_only_slow))
        findings.verdict.tone = Tone::bad;
    else if (items.size() > 1 || findings.counts.runs == findings.counts.unsupported)
        findings.verdict.tone = Tone::warning;
}

/// Overlaps, failed connections, a load that was not met, retries and warnings.
std::string remarks_on(const Measurement& measurement)
{
    const Run& run = measurement.whole();
    const auto& rounds = measurement.rounds;
    std::vector<std::string> items;
    if (const size_t count = std::ranges::count_if(rounds, overlapped); count > 0)
        items.push_back(count == rounds.size()
                            ? "overlapped"
                            : fmt::format("{} of {} runs overlapped", count, rounds.size()));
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
    columns.emplace_back("remarks", Cell{remarks_on(measurement)});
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

Findings findings_of(const Survey& survey, std::optional<double> max_regression)
{
    Findings findings;
    count_runs(survey, findings);
    findings.matrices = matrices_of(survey);
    findings.bad_hosts = bad_hosts_of(findings.matrices);
    add_problems(survey, findings);
    findings.slow_links = slow_links_of(findings.matrices);
    findings.between_cms = differences_between_cms(survey);
    if (max_regression) {
        const Gate& gate = findings.gate.emplace(gate_of(survey, *max_regression));
        findings.between_files = {gate_table(gate)};
        findings.verdict = verdict_of(gate);
    } else {
        findings.between_files = differences_between_files(survey);
        sum_up(survey, findings);
    }
    return findings;
}

std::vector<Table> result_tables(const Survey& survey)
{
    constexpr size_t most_results = 5000;
    std::map<std::string, Selection> by_workload;
    for (const Measurement& measurement : survey.measurements)
        by_workload[measurement.test.workload].push_back(&measurement);
    std::vector<Table> tables;
    for (const auto& [workload, selection] : by_workload) {
        if (selection.size() > most_results) {
            tables.push_back({.title = workload,
                              .notes = {fmt::format("{} results are too many for a page. "
                                                    "\"kcmping report --json\" has them all.",
                                                    selection.size())}});
            continue;
        }
        std::vector<std::vector<Column>> rows;
        for (const Measurement* measurement : selection)
            rows.push_back(columns_of(*measurement, survey));
        tables.push_back(result_table(workload, rows));
    }
    return tables;
}

} // namespace kcmping::report
