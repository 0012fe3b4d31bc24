// SPDX-License-Identifier: GPL-2.0-only
#include "report/page.h"

#include "base/text.h"
#include "base/units.h"
#include "output/explanation.h"
#include "report/differences.h"
#include "report/matrix_html.h"
#include "report/plots.h"
#include "report/style.h"

#include <algorithm>
#include <ctime>

namespace kcmping::report {
namespace {

/// More than these start out folded.
constexpr size_t most_open_items = 6;
constexpr size_t most_open_rows = 60;

struct Section {
    const char* id;
    const char* title;
    Html body;
};

Html tables_html(const std::vector<Table>& tables, const std::string& note = {})
{
    Html html;
    if (!tables.empty() && !note.empty())
        html += markup("<p class='note'>{}</p>\n", note);
    for (size_t index = 0; index < tables.size(); ++index)
        html += table_html(tables[index],
                           index < most_open_items && tables[index].rows.size() <= most_open_rows);
    return html;
}

Html problem_html(const Problem& problem)
{
    // The terminal's explanation: the message, and then lines of "label: text".
    const auto lines = split(explain(problem.failure), '\n');
    Html details;
    for (auto line = lines.begin() + 1; line != lines.end(); ++line) {
        const std::string_view text = trim(*line);
        const size_t colon = text.find(':');
        details +=
            markup("<dt>{}</dt><dd>{}</dd>", text.substr(0, colon), trim(text.substr(colon + 1)));
    }
    return markup("<div class='problem'><h3>{}</h3><p>{}</p><dl>{}</dl></div>\n", problem.subject,
                  problem.failure.message, details);
}

Html problems_html(const std::vector<Problem>& problems, const char* noun)
{
    Html first;
    Html rest;
    for (size_t index = 0; index < std::min(problems.size(), most_listed); ++index)
        (index < most_open_items ? first : rest) += problem_html(problems[index]);
    rest += left_out_html(problems.size());
    if (!rest.empty())
        first += folded(Html(format_count(problems.size() - most_open_items, noun)), rest, false);
    return first;
}

Html hosts_html(const Findings& findings)
{
    Html html;
    if (!findings.bad_hosts.empty())
        html = table_html(bad_hosts_table(findings.bad_hosts), true);
    std::vector<Table> tables;
    for (const Matrix& matrix : findings.matrices)
        if (Table table = hosts_table(matrix); matrix.leading && !table.rows.empty())
            tables.push_back(std::move(table));
    return html += tables_html(tables, "Each figure is the median of a host's links. The sender is "
                                       "the client, whichever way the data went.");
}

Html links_html(const Findings& findings)
{
    Html html = matrices_html(findings.matrices);
    if (!findings.slow_links.rows.empty())
        html += tables_html({findings.slow_links});
    return html;
}

std::string minute_of(uint64_t ns)
{
    const auto seconds = static_cast<std::time_t>(ns / 1'000'000'000);
    std::tm parts{};
    std::array<char, 32> text{};
    std::strftime(text.data(), text.size(), "%F %R", gmtime_r(&seconds, &parts));
    return text.data();
}

Cell listed(const std::set<std::string>& names)
{
    std::vector<std::string> items(names.begin(), names.end());
    std::erase(items, "");
    return {join(items, ", ")};
}

Cell hosts_cell(const std::set<Endpoint>& hosts)
{
    if (hosts.size() < 2)
        return {hosts.empty() ? "" : hosts.begin()->name};
    return {
        fmt::format("{} from {} to {}", hosts.size(), hosts.begin()->name, hosts.rbegin()->name)};
}

Html sources_html(const Survey& survey)
{
    Table files{
        "Files", "llllll", {"file", "hosts", "kernel", "kcmping", "commands", "from (UTC)"}};
    Table strays{"Lines that were skipped", "lrl", {"file", "line", "text"}};
    for (const Dataset& dataset : survey.datasets) {
        const auto& times = dataset.start_times_ns;
        files.rows.push_back({{dataset.name},
                              hosts_cell(dataset.hosts),
                              listed(dataset.kernels),
                              listed(dataset.versions),
                              listed(dataset.commands),
                              {times.empty() ? "" : minute_of(*times.begin())}});
        for (const auto& note : dataset.notes)
            files.notes.push_back(fmt::format("{}: {}", dataset.name, note));
        for (const StrayLine& stray : dataset.strays)
            strays.rows.push_back({{dataset.name}, {std::to_string(stray.number)}, {stray.text}});
    }
    return strays.rows.empty() ? tables_html({files}) : tables_html({files, strays});
}

std::vector<Section> sections_of(const Survey& survey, const Findings& findings)
{
    const std::string caution = fmt::format(
        "A figure is called better, worse or the same only if both sides were repeated. With "
        "{:.0f}% confidence, all the intervals of a table hold at once.",
        100 * (1 - table_risk));
    const bool only_contests = findings.between_cms.size() <= survey.contests.size();
    Plotter plotter;
    return {{"hosts", "Hosts", hosts_html(findings)},
            {"links", "Links", links_html(findings)},
            {"failures", "Failures", problems_html(findings.problems, "more failure")},
            {"unsupported", "Unsupported", problems_html(findings.unsupported, "more test")},
            {"latency", "Latency", latency_plots(survey, plotter)},
            {"throughput", "Throughput", rate_plots(survey, plotter)},
            {"connections", "Connections", connection_plots(survey, plotter)},
            {"differences", "Differences",
             tables_html(findings.between_files, findings.gate ? "" : caution)},
            {"cms", "rdma_cm and ib_cm",
             tables_html(findings.between_cms, only_contests ? "" : caution)},
            {"results", "All results", tables_html(result_tables(survey))},
            {"sources", "Sources", sources_html(survey)}};
}

} // namespace

std::string page_of(const Survey& survey, const Findings& findings)
{
    Html contents;
    Html body;
    for (const Section& section : sections_of(survey, findings)) {
        if (section.body.empty())
            continue;
        contents += markup("<a href='#{}'>{}</a>\n", section.id, section.title);
        body += markup("<section id='{}'><h2>{}</h2>\n{}</section>\n", section.id, section.title,
                       section.body);
    }
    return markup(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>kcmping report: {0}</title>
<style>{1}</style>
</head>
<body>
<header>
<h1>kcmping report</h1>
<p>{0}</p>
<p class="verdict {2}">{3}</p>
<nav>
{4}</nav>
</header>
<main>
{5}</main>
<footer>Made by kcmping {6}, with plots by gnuplot.</footer>
</body>
</html>
)",
                  findings.scope, Html::trusted(style_sheet), class_of(findings.verdict.tone),
                  findings.verdict.text, contents, body, KCMPING_VERSION)
        .str();
}

} // namespace kcmping::report
