// SPDX-License-Identifier: GPL-2.0-only
#include "report/gate_table.h"
#include "report/json_output.h"
#include "report/junit_output.h"
#include "report/tests/results.h"

#include <nlohmann/json.hpp>

namespace kcmping::report {
namespace {

const std::string failed_command =
    R"({"schema":1,"command":"lat","host":{"name":"node1","kernel":"6.1"},"runs":[],)"
    R"("error":{"reason":"no_module","message":"no <module> & \"more\"\u0001"}})";

Failure failure_between(const std::string& before, const std::string& after, double percent = 5)
{
    return gate_of(survey_of_texts({before, after}), percent).failure.value_or(Failure{"passed"});
}

std::string reason_between(const std::string& before, const std::string& after, double percent = 5)
{
    return failure_between(before, after, percent).reason;
}

TEST(ReportGate, LongerTimesAndLowerRatesRegress)
{
    for (const char* workload : {"lat", "bw"}) {
        const auto taking = [&](uint64_t ns) { return five({.workload = workload, .ns = ns}); };
        EXPECT_EQ(reason_between(taking(2000), taking(2000)), "passed");
        EXPECT_EQ(reason_between(taking(2000), taking(2060)), "passed");
        EXPECT_EQ(reason_between(taking(2000), taking(2200)), "regression");
        EXPECT_EQ(reason_between(taking(2000), taking(2200), 15), "passed");
        EXPECT_EQ(reason_between(taking(2000), taking(500), 0), "passed");
    }
}

TEST(ReportGate, TooFewOrNoisyRunsCannotTellAndSayWhatToDo)
{
    const Failure few = failure_between(five({}), Result{.ns = 9000}.json());
    EXPECT_EQ(few.reason, "cannot_tell");
    EXPECT_THAT(few.message, testing::EndsWith("too few"));
    EXPECT_EQ(few.hint, "run both sides with --repeat 5");
    const Failure noisy = failure_between(five({}, 300), five({}, 300));
    EXPECT_EQ(noisy.reason, "cannot_tell");
    EXPECT_THAT(noisy.hint, HasSubstr("a higher --repeat"));
}

TEST(ReportGate, ARegressionOutranksADoubt)
{
    const std::string once = Result{.workload = "bw"}.json();
    EXPECT_EQ(reason_between(five({}) + once, five({}) + once), "cannot_tell");
    EXPECT_EQ(reason_between(five({}) + once, five({.ns = 3000}) + once), "regression");
}

TEST(ReportGate, ATailCountsOnceItHasSurelyGotWorse)
{
    const auto tails = [](uint64_t least, uint64_t step) {
        std::string text;
        for (uint64_t repeat = 0; repeat < 5; ++repeat)
            text += Result{.p99 = least + repeat * step}.json();
        return text;
    };
    EXPECT_EQ(reason_between(tails(4000, 500), tails(4000, 500)), "passed");
    EXPECT_EQ(reason_between(tails(4000, 40), tails(4220, 40)), "cannot_tell");
    EXPECT_EQ(reason_between(tails(4000, 500), tails(12000, 500)), "regression");
}

TEST(ReportGate, AnyFailureAfterTheChangeFailsIt)
{
    for (const std::string& more :
         {Result{.reason = "timeout"}.json(), Result{.reason = "gate"}.json(),
          Result{.reason = "late"}.json(), Result{.size = 128, .reason = "timeout"}.json(),
          failed_command})
        EXPECT_EQ(reason_between(five({}), five({}) + more), "failed_run") << more;
    EXPECT_EQ(failure_between(five({}), failed_command).message,
              "1 test failed; 1 test went missing");
}

TEST(ReportGate, AFailureBeforeTheChangeDoesNot)
{
    const std::string broken = Result{.workload = "bw", .reason = "timeout"}.json();
    EXPECT_EQ(reason_between(five({}) + broken, five({}) + five({.workload = "bw"})), "passed");
    EXPECT_EQ(reason_between(five({}) + Result{.reason = "timeout"}.json(), five({.ns = 3000})),
              "regression");
    EXPECT_EQ(failure_between(failed_command, five({})).message,
              "no test has figures in both files");
}

TEST(ReportGate, ALostTestFailsAndANewOneDoesNot)
{
    const std::string bw = five({.workload = "bw"});
    EXPECT_EQ(reason_between(five({}) + bw, five({})), "missing_test");
    EXPECT_EQ(reason_between(five({}), bw), "missing_test");
    EXPECT_EQ(reason_between(five({}), saved("list.json")), "missing_test");
    EXPECT_EQ(reason_between(five({}), five({.ns = 0})), "missing_test");
    EXPECT_EQ(reason_between(five({}), five({}) + bw), "passed");
}

TEST(ReportGate, AnUnsupportedTestFailsOnlyIfItUsedToRun)
{
    const std::string lacking = Result{.workload = "bw", .reason = "unsupported"}.json();
    const std::string bw = five({.workload = "bw"});
    EXPECT_EQ(reason_between(five({}) + lacking, five({}) + lacking), "passed");
    EXPECT_EQ(reason_between(five({}) + lacking, five({}) + bw), "passed");
    EXPECT_EQ(reason_between(five({}) + bw, five({}) + lacking), "missing_test");
    EXPECT_EQ(reason_between(lacking, lacking), "cannot_tell");
}

TEST(ReportGate, RunsThatOverlappedAreNoEvidence)
{
    const std::string shared = five({.ns = 4000, .overlapped = true});
    EXPECT_EQ(reason_between(five({}), five({}) + shared), "passed");
    EXPECT_EQ(reason_between(five({}), shared), "cannot_tell");
}

TEST(ReportGate, AFileWithTwoKernelsIsRefused)
{
    EXPECT_EQ(reason_between(five({}), five({.kernel = "6.12"})), "passed");
    EXPECT_THAT(
        failure_of([] { reason_between(five({}), five({}) + five({.kernel = "6.12"})); }).message,
        HasSubstr("several kernels: a, b [6.1], b [6.12]"));
}

TEST(ReportGate, TheTerminalJsonAndJunitAgree)
{
    const Survey survey =
        survey_of_texts({five({}) + five({.workload = "bw"}) + Result{.size = 128}.json(),
                         five({}) + five({.workload = "bw", .ns = 2500}) +
                             Result{.size = 128}.json() + five({.size = 256}) + failed_command});
    const Findings findings = findings_of(survey, 5);
    EXPECT_THAT(terminal_summary(findings),
                AllOf(HasSubstr("The gate fails: 1 test regressed by more than 5%; 1 test failed."),
                      HasSubstr("256 Mbit/s  205 Mbit/s  worse by over 5%: -20.0% (")));

    const auto json = nlohmann::json::parse(json_of(findings.gate->failure, survey, findings));
    EXPECT_EQ(json["ok"], false);
    EXPECT_EQ(json["error"]["reason"], "regression");
    std::vector<std::string> verdicts;
    for (const auto& test : json["gate"]["tests"])
        verdicts.push_back(test["verdict"]);
    EXPECT_THAT(verdicts,
                ElementsAre("failed", "regressed", "passed", "cannot_tell", "not_compared"));
    EXPECT_EQ(json["gate"]["tests"][1]["figures"][0]["ratio_ppm"], 800'000);

    EXPECT_THAT(junit_of(survey, findings),
                AllOf(HasSubstr(R"(tests="5" failures="2" errors="1" skipped="1")"),
                      HasSubstr(R"(no &#60;module&#62; &#38; &#34;more&#34;\x01)")));
}

TEST(ReportJson, HasTheDifferencesWithoutAGate)
{
    const Survey survey =
        survey_of_texts({five({}) + five({.workload = "bw"}), five({.ns = 3000})});
    const auto json = nlohmann::json::parse(json_of({}, survey, findings_of(survey)));
    EXPECT_EQ(json["ok"], true);
    EXPECT_EQ(json["gate"], nullptr);
    EXPECT_EQ(json["differences"][0]["tests"][0]["figures"][0]["verdict"], "worse");
    EXPECT_EQ(json["differences"][0]["missing"][0]["test"], "bw 64 B");
    EXPECT_EQ(json["results"][0]["figures"][0]["value"], 32'000'000);
}

} // namespace
} // namespace kcmping::report
