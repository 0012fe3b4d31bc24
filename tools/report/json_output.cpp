// SPDX-License-Identifier: GPL-2.0-only
#include "report/json_output.h"

#include "output/json.h"
#include "output/json_value.h"
#include "report/gate_table.h"

#include <cmath>
#include <fmt/format.h>

namespace kcmping::report {
namespace {

/// The interval of two wild repeats can reach beyond any integer.
int64_t whole_number(double value)
{
    return std::llround(std::min(value, 0x1p53));
}

OrderedJson figure_json(const std::optional<Figure>& figure)
{
    if (!figure)
        return {};
    return {{"name", figure->name}, {"unit", figure->unit}, {"value", whole_number(figure->value)}};
}

OrderedJson identity_json(const Measurement& one)
{
    return {{"test", name_of(one.test)},
            {"workload", one.test.workload},
            {"size", one.test.size},
            {"cm", text_or_null(one.cm)},
            {"link", name_of(one.link)},
            {"source", one.link.source.name},
            {"destination", one.link.destination.name}};
}

OrderedJson counts_json(const RunCounts& counts)
{
    return {{"runs", counts.runs},
            {"failed", counts.failed},
            {"unsupported", counts.unsupported},
            {"late", counts.late},
            {"overlapped", counts.overlapped}};
}

OrderedJson result_json(const Measurement& one, const Survey& survey)
{
    RunCounts counts;
    counts.add(one.rounds);
    const Run& run = one.whole();
    OrderedJson json = identity_json(one);
    json["file"] = survey.datasets[one.dataset].name;
    json.update(counts_json(counts));
    json["reason"] = run.failure ? OrderedJson(run.failure->reason) : OrderedJson();
    json["figures"] = OrderedJson::array();
    if (completed(run))
        for (const Figure& figure : figures_of(run))
            json["figures"].push_back(figure_json(figure));
    return json;
}

/// The words are for a change that is the same, and for one that differs for the better and for
/// the worse.
OrderedJson changes_json(const std::vector<Change>& changes,
                         const std::array<const char*, 3>& words)
{
    OrderedJson list = OrderedJson::array();
    for (const Change& change : changes) {
        const auto& interval = change.ratio.interval;
        const char* verdict = change.verdict == Verdict::same ? words[0]
                              : is_worse(change)              ? words[2]
                                                              : words[1];
        list.push_back(
            {{"name", change.figure},
             {"unit", change.unit},
             {"before", whole_number(change.before)},
             {"after", whole_number(change.after)},
             {"ratio_ppm", whole_number(change.ratio.value * ppm_in_one)},
             {"ratio_low_ppm",
              interval ? OrderedJson(whole_number(interval->low * ppm_in_one)) : OrderedJson()},
             {"ratio_high_ppm",
              interval ? OrderedJson(whole_number(interval->high * ppm_in_one)) : OrderedJson()},
             {"verdict", change.verdict == Verdict::cannot_tell ? "cannot_tell" : verdict}});
    }
    return list;
}

OrderedJson gate_json(const Gate& gate)
{
    OrderedJson tests = OrderedJson::array();
    for (const GateTest& test : gate.tests) {
        OrderedJson json{
            {"name", test.name},
            {"verdict", name_of(test.ruling)},
            {"message", text_or_null(test.message)},
            {"figures", changes_json(test.changes, {"passed", "passed", "regressed"})}};
        if (test.measurement != nullptr)
            json.update(identity_json(*test.measurement));
        tests.push_back(std::move(json));
    }
    const bool undecided = gate.failure && gate.failure->reason == undecided_reason;
    return {{"verdict", undecided      ? undecided_reason
                        : gate.failure ? "failed"
                                       : "passed"},
            {"max_regression_ppm", whole_number(gate.percent / 100 * ppm_in_one)},
            {"before", gate.before},
            {"after", gate.after},
            {"tests", std::move(tests)},
            {"notes", gate.notes}};
}

OrderedJson differences_json(const Survey& survey)
{
    const auto identities = [](const Selection& selection) {
        OrderedJson list = OrderedJson::array();
        for (const Measurement* one : selection)
            list.push_back(identity_json(*one));
        return list;
    };
    OrderedJson list = OrderedJson::array();
    for (const Pairing& pairing : pairings_of_files(survey)) {
        const size_t rows = count_judged(pairing.pairs);
        OrderedJson tests = OrderedJson::array();
        for (const Pair& pair : pairing.pairs) {
            tests.push_back(identity_json(*pair.after));
            tests.back()["figures"] =
                changes_json(changes_of(pair, rows), {"same", "better", "worse"});
        }
        list.push_back({{"before", survey.datasets[pairing.before].name},
                        {"after", survey.datasets[pairing.after].name},
                        {"tests", std::move(tests)},
                        {"missing", identities(pairing.missing)},
                        {"new", identities(pairing.added)}});
    }
    return list;
}

OrderedJson role_json(const HostRole& role)
{
    return {{"median", figure_json(role.median)},
            {"links", role.links},
            {"failed", role.failed},
            {"slow", role.slow},
            {"overlapped", role.overlapped}};
}

OrderedJson matrix_json(const Matrix& matrix)
{
    OrderedJson hosts = OrderedJson::array();
    for (const auto& [name, host] : matrix.hosts)
        hosts.push_back({{"name", name.name},
                         {"faults", faults_of(host)},
                         {"sending", role_json(host.sending)},
                         {"receiving", role_json(host.receiving)}});
    OrderedJson bad_links = OrderedJson::array();
    for (const auto& [link, result] : matrix.links) {
        if (result.health < Health::slow || result.of_host)
            continue;
        const bool slow = result.health == Health::slow;
        bad_links.push_back(identity_json(*result.measurement));
        bad_links.back()["fault"] = slow ? "slow" : "failed";
        bad_links.back()["slowdown_ppm"] =
            slow ? OrderedJson(whole_number(result.slowdown * ppm_in_one)) : OrderedJson();
    }
    return {{"name", matrix.title},
            {"links", matrix.links.size()},
            {"median", figure_json(matrix.median)},
            {"hosts", std::move(hosts)},
            {"bad_links", std::move(bad_links)}};
}

/// Builds one item at a time, since a tree of them all would take ten times the memory.
template <typename Items, typename Convert>
std::string list_text(const Items& items, Convert convert)
{
    std::string text = "[";
    for (const auto& item : items)
        text += (text.size() > 1 ? "," : "") + json_text(convert(item));
    return text += ']';
}

} // namespace

std::string json_of(const std::optional<Failure>& failure)
{
    return to_json({.command = "report", .failure = failure});
}

std::string json_of(const std::optional<Failure>& failure, const Survey& survey,
                    const Findings& findings)
{
    std::string text = json_of(failure);
    text.erase(text.rfind('}'));
    const auto add = [&text](std::string_view key, const std::string& value) {
        text.append(fmt::format(",\"{}\":", key)).append(value);
    };
    add("summary", json_text(findings.verdict.text));
    add("totals", json_text(counts_json(findings.counts)));
    add("gate", json_text(findings.gate ? gate_json(*findings.gate) : OrderedJson()));
    add("differences", json_text(findings.gate ? OrderedJson() : differences_json(survey)));
    add("bad_hosts", list_text(findings.bad_hosts, [](const BadHost& host) {
            return OrderedJson{
                {"name", host.name.name}, {"faults", host.faults}, {"evidence", host.evidence}};
        }));
    add("failures", list_text(findings.problems, [](const Problem& problem) {
            return OrderedJson{{"name", problem.subject},
                               {"reason", problem.failure.reason},
                               {"message", problem.failure.message}};
        }));
    add("matrices", list_text(findings.matrices, matrix_json));
    add("results", list_text(survey.measurements,
                             [&](const Measurement& one) { return result_json(one, survey); }));
    return text += "}\n";
}

} // namespace kcmping::report
