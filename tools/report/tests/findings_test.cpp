// SPDX-License-Identifier: GPL-2.0-only
#include "output/json.h"
#include "report/tests/results.h"

namespace kcmping::report {
namespace {

using testing::Contains;

Findings findings_in(const std::vector<std::string>& texts)
{
    return findings_of(survey_of_texts(texts));
}

std::vector<std::string> differences(const std::string& before, const std::string& after)
{
    return lines_of(findings_in({before, after}).between_files.at(0));
}

std::string repeats(Result result, uint64_t spread)
{
    std::string text = result.json();
    result.ns -= spread;
    text += result.json();
    result.ns += 2 * spread;
    return text + result.json();
}

std::vector<std::string> tests_in(const std::string& text)
{
    std::vector<std::string> names;
    for (const Measurement& measurement : survey_of_texts({text}).measurements)
        names.push_back(name_of(measurement.test));
    return names;
}

std::string run_with(const std::string& settings)
{
    return Result{.settings = settings}.json();
}

const LinkResult& link(const Matrix& matrix, const std::string& from, const std::string& to)
{
    return matrix.links.at({{from}, {to}});
}

TEST(ReportFindings, SavedResultsKeepTheirFigures)
{
    const auto row = [](const std::string& name) {
        return lines_of(result_tables(survey_of_texts({saved(name)})).at(0)).at(0);
    };
    EXPECT_EQ(row("lat.json"),
              "lat send 64 B|rdma_cm|passed|20|116 us|173 us|29.0 ms|29.0 ms|29.0 ms|5.70 ms");
    EXPECT_EQ(row("bw-sweep.json"), "bw write 4 KiB|rdma_cm|passed|276|25.6 Mbit/s|780/s");
    EXPECT_EQ(row("reg.json"), "reg 64 KiB|rdma_cm|passed|2048|10020/s");
}

TEST(ReportFindings, ASavedComparisonOfMeansHasNoIntervalBelowAHundredPercent)
{
    const Table table = findings_in({saved("compare.json")}).between_cms.at(0);
    EXPECT_THAT(lines_of(table),
                AllOf(Contains("resolve route|2.66 ms|26.4 us|cannot tell: -99.0% (at most +87%)"),
                      Not(Contains(testing::ContainsRegex("-[0-9]{3}")))));
    EXPECT_THAT(table.notes, Contains("Each figure is the mean of 6 rounds."));
}

TEST(ReportFindings, AComparisonIsReadBack)
{
    const Metric metric{"ping", "", Unit::ns, 200, 50, Ratio{0.25, Interval{0.2, 0.3}}, 16};
    const Table table =
        findings_in({to_json({.runs = {passed_run()}, .comparisons = {{"", 16, {metric}}}})})
            .between_cms.at(0);
    EXPECT_THAT(lines_of(table),
                ElementsAre("ping round trip|200 ns|50 ns|differs: -75% (-80% to -70%)"));
    EXPECT_THAT(table.notes, Contains("Each figure is the median of 16 rounds."));
}

TEST(ReportFindings, RetriesAtEitherEndAreRemarkedOn)
{
    const std::string json =
        replaced(Result{}.json(), R"("ops")",
                 R"("counters":{"resent":1},"peer_counters":{"resent":2},"ops")");
    EXPECT_THAT(lines_of(result_tables(survey_of_texts({json + json})).at(0)),
                ElementsAre(testing::EndsWith("|resent +2, server's resent +4")));
}

TEST(ReportFindings, FailedRunsAndCommandsAreEachToldOnce)
{
    const Findings findings = findings_in({saved("refused.json") + saved("usage.json")});
    EXPECT_EQ(findings.verdict.text, "1 run failed; 1 command failed");
    EXPECT_THAT(terminal_summary(findings),
                HasSubstr("  lat on guest: HOST is required (usage)\n"
                          "  ping 64 B, guest -> 192.0.2.2, rdma_cm: nobody listens on "
                          "192.0.2.2:9000 (no_listener)\n"));
    EXPECT_EQ(findings_in({saved("list.json")}).verdict.text, "No test was run");
}

TEST(ReportFindings, AServerSeesTheSameLinkFromTheOtherEnd)
{
    const std::string served = saved("serve.jsonl");
    for (const auto& text : {served, replaced(served, "\"serve\"", "\"krping\"")})
        EXPECT_EQ(findings_in({text}).problems.at(0).subject,
                  "ping 64 B, at the server, 192.0.2.1 -> guest, rdma_cm (1 of 2 runs)");
}

TEST(ReportDifferences, LongerIsWorseForTimesAndLowerIsWorseForRates)
{
    EXPECT_THAT(differences(repeats({}, 0), repeats({.ns = 3000}, 0)),
                ElementsAre("lat 64 B, rdma_cm|p50|2.00 us|3.00 us|worse: +50% (+50% to +50%)",
                            "|p99|2.00 us|3.00 us|worse: +50% (+50% to +50%)"));
    EXPECT_THAT(
        differences(repeats({.workload = "bw"}, 10), repeats({.workload = "bw", .ns = 1000}, 10)),
        ElementsAre(StartsWith("bw 64 B, rdma_cm|bandwidth|256 Mbit/s|512 Mbit/s|better: +100%")));
}

TEST(ReportDifferences, OneRunOnEitherSideGetsNoVerdict)
{
    for (const std::string& before : {Result{}.json(), repeats({}, 10)}) {
        const Findings findings = findings_in({before, Result{.ns = 6000}.json()});
        EXPECT_THAT(lines_of(findings.between_files.at(0)).at(0),
                    testing::EndsWith("|cannot tell: +200% (not repeated)"));
        EXPECT_EQ(findings.verdict.text, "Every run passed");
    }
}

TEST(ReportDifferences, WideScatterIsNotTakenForSameness)
{
    EXPECT_THAT(differences(repeats({}, 900), repeats({.ns = 4160}, 1900)).at(0),
                HasSubstr("|cannot tell: +108% ("));
    EXPECT_THAT(differences(repeats({}, 10), repeats({.ns = 2040}, 10)).at(0),
                HasSubstr("|same within 10%: +2% ("));
}

TEST(ReportDifferences, TestsThatOneFileLacksAreListed)
{
    const std::string lat = Result{}.json();
    const std::string bw = Result{.workload = "bw"}.json();
    for (const std::string& other : {bw, Result{.cm = "ib_cm"}.json(), Result{1, 3}.json()})
        EXPECT_EQ(findings_in({lat + other, lat}).verdict.text, "Every run passed; 1 test missing");
    EXPECT_THAT(differences(lat + bw, lat),
                Contains("bw 64 B, node1 -> 192.0.2.2, rdma_cm|result|passed|-|missing"));
    EXPECT_THAT(differences(lat, lat + bw),
                Contains("bw 64 B, node1 -> 192.0.2.2, rdma_cm|result|-|passed|new"));
    EXPECT_EQ(findings_in({lat + bw, lat, lat + bw}).verdict.text,
              "Every run passed; 1 test missing");
    EXPECT_EQ(findings_in({lat + bw, lat, bw}).verdict.text, "Every run passed");
    EXPECT_EQ(findings_in({lat, bw}).verdict.text,
              "Every run passed; the two files have no test in common");
}

TEST(ReportDifferences, ATestThatBeginsOrStopsFailingIsOne)
{
    const std::string failed = Result{.reason = "timeout"}.json();
    EXPECT_THAT(differences(Result{}.json(), failed),
                ElementsAre("lat 64 B, rdma_cm|result|passed|timeout|fails"));
    EXPECT_THAT(differences(failed, Result{}.json()),
                ElementsAre("lat 64 B, rdma_cm|result|timeout|passed|fixed"));
}

TEST(ReportDifferences, OnlyTheSameTestIsCompared)
{
    EXPECT_THAT(findings_in({Result{}.json(), Result{.size = 128}.json()}).between_files,
                IsEmpty());
    EXPECT_EQ(findings_in({Result{1, 2}.json(), Result{3, 4}.json()}).between_files.at(0).title,
              "b against a, node3 -> 192.0.2.4 against node1 -> 192.0.2.2");
}

TEST(ReportDifferences, OneFileWithTwoKernelsIsABeforeAndAnAfter)
{
    const Findings findings = findings_in({Result{}.json() + Result{.kernel = "6.12"}.json()});
    EXPECT_THAT(findings.between_files.at(0).title, StartsWith("a [6.12] against a [6.1]"));
}

TEST(ReportDifferences, RunsWithOtherSettingsAreNotMerged)
{
    const std::string shallow = Result{.settings = R"("depth":1,"chain":1)"}.json();
    const std::string deep = Result{.settings = R"("depth":16,"chain":4)"}.json();
    const Survey survey = survey_of_texts({shallow + deep + shallow});
    ASSERT_THAT(survey.measurements, SizeIs(2));
    EXPECT_EQ(name_of(survey.measurements[0].test), "lat 64 B, chain 1, depth 1");
    EXPECT_THAT(survey.measurements[0].rounds, SizeIs(2));
    EXPECT_THAT(findings_in({shallow, deep}).between_files.at(0).notes,
                Contains("The settings of lat differ: depth 16 against 1."));
}

TEST(ReportDifferences, AnySettingKeepsRunsApart)
{
    EXPECT_THAT(tests_in(run_with(R"("ack_timeout":12)") + run_with(R"("ack_timeout":18)")),
                ElementsAre("lat 64 B, ack_timeout 12", "lat 64 B, ack_timeout 18"));
    EXPECT_THAT(tests_in(run_with(R"("novel":{"x":0.5})") + run_with(R"("novel":{"x":[1]})")),
                ElementsAre("lat 64 B, novel.x 0.5", "lat 64 B, novel.x [1]"));
    EXPECT_THAT(tests_in(run_with(R"("warmup_ns":1000100)") + run_with(R"("warmup_ns":1000200)")),
                ElementsAre("lat 64 B, warmup 1.0001 ms", "lat 64 B, warmup 1.0002 ms"));
    EXPECT_THAT(tests_in(run_with(R"("qps":1)") + run_with(R"("qps":1,"tos":32)")),
                ElementsAre("lat 64 B", "lat 64 B, tos 32"));
    EXPECT_THAT(tests_in(run_with(R"("depth":1,"chain":1)") + run_with(R"("depth":8,"chain":2)") +
                         run_with(R"("depth":8,"chain":4)")),
                SizeIs(3));
    const auto with_mtu = [](const std::string& mtu) {
        return replaced(Result{}.json(), R"("ops")", R"("path":{"mtu":)" + mtu + R"(},"ops")");
    };
    EXPECT_THAT(tests_in(with_mtu("1024") + with_mtu("512")),
                ElementsAre("lat 64 B, path.mtu 1024", "lat 64 B, path.mtu 512"));
}

TEST(ReportDifferences, ASettingThatFollowsTheSizeLeavesASweepInOnePiece)
{
    const auto sweep = [](int depth, int small, int large) {
        const auto run = [&](int size, int novel) {
            return fmt::format(R"({{"state":"passed","workload":"bw","size":{},)"
                               R"("settings":{{"depth":{},"novel":{}}}}})",
                               size, depth, novel);
        };
        return fmt::format(R"({{"schema":1,"runs":[{},{}]}})", run(64, small), run(128, large));
    };
    EXPECT_THAT(tests_in(sweep(1, 2, 3) + sweep(8, 4, 5)),
                ElementsAre("bw 64 B, depth 1", "bw 128 B, depth 1", "bw 64 B, depth 8",
                            "bw 128 B, depth 8"));
    EXPECT_THAT(tests_in(sweep(1, 2, 3) + sweep(1, 4, 5)), SizeIs(4));
}

TEST(ReportDifferences, ARunThatFailedOnceConnectedHasAllItsSettings)
{
    const std::string failed = Result{.reason = "timeout", .settings = R"("qps":1)"}.json();
    const auto connected = [](const std::string& json) {
        return replaced(json, R"("state")", R"("peer_cm":"rdma_cm","state")");
    };
    EXPECT_THAT(tests_in(connected(failed + run_with(R"("qps":1,"mtu":512)"))),
                ElementsAre("lat 64 B", "lat 64 B, mtu 512"));
}

TEST(ReportDifferences, RunsThatFailedInOnePhaseDifferInASettingThatOneLacks)
{
    const std::string refused = saved("refused.json");
    const std::string with_tos = replaced(refused, R"("offset")", R"("tos":32,"offset")");
    EXPECT_THAT(tests_in(refused + with_tos), ElementsAre("ping 64 B", "ping 64 B, tos 32"));
}

TEST(ReportDifferences, ARepeatThatFailedEarlyOrHadLessMemoryIsStillARepeat)
{
    EXPECT_THAT(tests_in(Result{.reason = "timeout", .settings = R"("qps":1)"}.json() +
                         run_with(R"("qps":1,"novel":4,"max_memory":1000)") +
                         run_with(R"("qps":1,"novel":4,"max_memory":2000,"budget":"b")")),
                ElementsAre("lat 64 B"));
}

TEST(ReportDifferences, TheCmsAreSideBySideFromOneFileOrTwo)
{
    const std::string one = Result{}.json();
    const std::string other = Result{.cm = "ib_cm", .ns = 1000}.json();
    for (const Findings& findings : {findings_in({one + other}), findings_in({other, one})})
        EXPECT_EQ(lines_of(findings.between_cms.at(0)).at(0),
                  "lat 64 B|p50|2.00 us|1.00 us|cannot tell: -50% (not repeated)");
}

TEST(ReportDifferences, CompareHasATableForEachHost)
{
    const auto run = [](const char* name) {
        return fmt::format(R"({{"state":"passed","peer":{{"name":"{}"}}}})", name);
    };
    const Findings findings = findings_in({fmt::format(
        R"({{"schema":1,"host":{{"name":"w"}},"runs":[{},{}],"comparison":{{"diagnosis":"of x"}},)"
        R"("comparisons":[{{"peer":"x","diagnosis":"of x"}},{{"peer":"y","diagnosis":"of y"}}]}})",
        run("x"), run("y"))});
    ASSERT_THAT(findings.between_cms, SizeIs(2));
    EXPECT_EQ(findings.between_cms[1].title, "compare in a, w -> y");
    EXPECT_THAT(findings.between_cms[1].notes, ElementsAre("of y"));
}

TEST(ReportMatrix, SlowAndFailedLinksAreNamedInWords)
{
    const Findings findings = findings_in({mesh(3, [](Result& result) {
        result.ns = result.from == 1 && result.to == 3 ? 5000 : 2000;
        result.reason = result.from == 3 && result.to == 2 ? "timeout" : "";
    })});
    EXPECT_EQ(findings.verdict.text, "1 run failed; 1 slow link");
    EXPECT_THAT(terminal_summary(findings),
                HasSubstr("lat 64 B, rdma_cm: 6 links, median p50 2.00 us, 1 failed, 1 slow\n"
                          "  from \\ to    node1    node2         node3\n"
                          "  node1            -  2.00 us  SLOW 5.00 us\n"
                          "  node2      2.00 us        -       2.00 us\n"
                          "  node3      2.00 us   FAILED             -\n"));
    EXPECT_THAT(lines_of(findings.slow_links),
                ElementsAre("node1 -> node3|lat 64 B, rdma_cm|5.00 us|2.00 us|2.5x slower"));
}

TEST(ReportMatrix, AFileForEachHostMakesOneMatrixAndARepeatAnother)
{
    const std::string there = Result{9, 10}.json();
    const std::string back = Result{10, 9}.json();
    const auto matrices = findings_in({back, there, back + there}).matrices;
    ASSERT_THAT(matrices, SizeIs(2));
    EXPECT_EQ(matrices[0].title, "lat 64 B, rdma_cm, a and 1 other file");
    EXPECT_THAT(matrices[0].sources, ElementsAre(Endpoint{"node9"}, Endpoint{"node10"}));
    EXPECT_THAT(findings_in({there}).matrices, IsEmpty());
}

TEST(ReportMatrix, LoopbackDoesNotMakeTheFabricLookSlow)
{
    const Findings findings =
        findings_in({Result{.from = 1, .to = 1, .ns = 100}.json() +
                     Result{.from = 2, .to = 2, .ns = 100}.json() + Result{1, 2}.json()});
    EXPECT_EQ(link(findings.matrices.at(0), "node1", "node2").health, Health::good);
}

TEST(ReportMatrix, ALinkThatEndedItsSweepEarlyStaysFailed)
{
    const auto matrices =
        findings_in({Result{.workload = "bw", .reason = "timeout"}.json() +
                     Result{.from = 2, .to = 1, .workload = "bw"}.json() +
                     Result{.from = 2, .to = 1, .workload = "bw", .size = 128}.json()})
            .matrices;
    ASSERT_THAT(matrices, SizeIs(2));
    EXPECT_FALSE(matrices[0].leading);
    EXPECT_TRUE(matrices[1].leading);
    EXPECT_EQ(link(matrices[1], "node1", "node2").health, Health::failed);
}

TEST(ReportMatrix, AHostThatCouldNotRunHasARow)
{
    const auto matrices =
        findings_in({Result{}.json(), R"({"schema":1,"command":"lat","host":{"name":"node3"},)"
                                      R"("runs":[],"error":{"reason":"no_module"}})"})
            .matrices;
    EXPECT_EQ(matrices.at(0).failed_sources.at({"node3"}), "no_module");
}

TEST(ReportMatrix, AHostWithNoAddressHasAColumn)
{
    const std::string other_op = replaced(saved("lat.json"), "\"send\"", "\"read\"");
    const auto matrices = findings_in({saved("hosts.json") + other_op}).matrices;
    ASSERT_THAT(matrices, SizeIs(1));
    EXPECT_EQ(matrices[0].title, "lat send 64 B, rdma_cm");
    EXPECT_EQ(link(matrices[0], "guest", "nowhere.invalid").value, "unknown_host");

    const std::string alone = Result{.from = 3, .size = 0, .reason = "unknown_host"}.json();
    EXPECT_EQ(findings_in({alone, Result{}.json()}).matrices.at(0).title, "lat 64 B, rdma_cm");
}

TEST(ReportMatrix, AHostWithTwoAddressesHasOneRowAndOneColumn)
{
    const std::string second_rail =
        replaced(Result{.from = 1, .to = 2, .ns = 9000}.json() + Result{2, 1}.json(), "192.0.2.",
                 "198.51.100.");
    const Findings findings = findings_in({mesh(2, [](Result&) {}) + second_rail});
    EXPECT_THAT(terminal_summary(findings), HasSubstr("4 links, median p50 2.00 us, 1 slow\n"
                                                      "  from \\ to    node1         node2\n"
                                                      "  node1            -  SLOW 9.00 us\n"
                                                      "  node2      2.00 us             -\n\n"));
    EXPECT_THAT(lines_of(findings.slow_links),
                ElementsAre(StartsWith("node1 -> node2 (198.51.100.1 to 198.51.100.2)|")));
}

TEST(ReportMatrix, LinksBetweenHostsOfTheSameNameAreToldApartByAddress)
{
    const Findings findings =
        findings_in({Result{1, 2}.json() +
                     replaced(Result{.from = 2, .to = 1, .ns = 9000}.json(), "node2", "node1")});
    EXPECT_THAT(lines_of(findings.slow_links),
                ElementsAre(StartsWith("node1 -> node1 (192.0.2.2 to 192.0.2.1)|")));
}

} // namespace
} // namespace kcmping::report
