// SPDX-License-Identifier: GPL-2.0-only
#include "report/junit_output.h"

#include "output/junit.h"
#include "report/gate_table.h"

#include <algorithm>
#include <fmt/format.h>

namespace kcmping::report {
namespace {

using Outcome = JunitTest::Outcome;

constexpr const char* junit_title = "kcmping report";

JunitTest test_for(std::string suite, std::string name, Outcome outcome, const Failure& failure)
{
    JunitTest test{std::move(suite), std::move(name), outcome,
                   fmt::format("{} ({})", failure.message, failure.reason)};
    if (!failure.hint.empty())
        test.details.push_back("try: " + failure.hint);
    return test;
}

/// An undecided test is an error, since a skipped one would leave a job that did not pass all
/// green.
Outcome outcome_of(Ruling ruling)
{
    if (ruling >= Ruling::missing)
        return Outcome::failure;
    if (ruling == Ruling::cannot_tell)
        return Outcome::error;
    return ruling == Ruling::passed ? Outcome::passed : Outcome::skipped;
}

std::vector<JunitTest> gate_tests(const Gate& gate)
{
    const bool undecided = gate.failure && gate.failure->reason == undecided_reason;
    std::vector<JunitTest> tests;
    for (const GateTest& one : gate.tests) {
        JunitTest test{"gate", one.name, outcome_of(one.ruling), one.message};
        for (const Change& change : one.changes)
            test.details.push_back(change.figure + ": " + describe(change, gate.percent));
        if (undecided && one.ruling == Ruling::cannot_tell)
            test.details.push_back("try: " + gate.failure->hint);
        tests.push_back(std::move(test));
    }
    if (undecided && std::ranges::count(tests, Outcome::error, &JunitTest::outcome) == 0)
        tests.push_back(test_for("gate", "comparison", Outcome::error, *gate.failure));
    return tests;
}

std::vector<JunitTest> result_tests(const Survey& survey, const Findings& findings)
{
    std::vector<JunitTest> tests;
    for (const BadHost& host : findings.bad_hosts)
        tests.push_back({"hosts", host.name.name, Outcome::failure, describe_faults(host.faults),
                         host.evidence});
    for (const auto& row : findings.slow_links.rows)
        tests.push_back({"links", row.at(1).text + ", " + row.front().text, Outcome::failure,
                         row.back().text + " than the median link"});
    for (const Problem& problem : findings.problems)
        tests.push_back(test_for("runs", problem.subject, Outcome::failure, problem.failure));
    for (const Problem& problem : findings.unsupported)
        tests.push_back(test_for("runs", problem.subject, Outcome::skipped, problem.failure));
    for (const Measurement& one : survey.measurements)
        if (!one.whole().failure)
            tests.push_back({"runs", name_of(one) + in_file(one.dataset, survey)});
    return tests;
}

} // namespace

std::string junit_of(const Survey& survey, const Findings& findings)
{
    return to_junit(junit_title,
                    findings.gate ? gate_tests(*findings.gate) : result_tests(survey, findings));
}

std::string junit_of(const Failure& failure)
{
    return to_junit(junit_title, {test_for("input", "results", Outcome::error, failure)});
}

} // namespace kcmping::report
