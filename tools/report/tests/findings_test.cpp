// SPDX-License-Identifier: GPL-2.0-only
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
    EXPECT_EQ(row("bw-sweep.json"), "bw write 4 KiB|rdma_cm|passed|276|0.0256 Gbit/s|780/s");
    EXPECT_EQ(row("reg.json"), "reg 64 KiB|rdma_cm|passed|2048|10020/s");
    EXPECT_THAT(lines_of(findings_in({saved("compare.json")}).between_cms.at(0)),
                Contains("connect|41.2 ms|48.4 ms|no difference (-72% to +107%)"));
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
    EXPECT_THAT(differences(Result{}.json(), Result{.ns = 3000}.json()),
                ElementsAre("lat 64 B, rdma_cm|p50|2.00 us|3.00 us|+50% worse",
                            "|p99|2.00 us|3.00 us|+50% worse"));
    EXPECT_THAT(
        differences(Result{.workload = "bw"}.json(), Result{.workload = "bw", .ns = 1000}.json()),
        ElementsAre("bw 64 B, rdma_cm|bandwidth|0.256 Gbit/s|0.512 Gbit/s|+100% better"));
    EXPECT_THAT(differences(Result{}.json(), Result{.ns = 2100}.json()),
                Contains("|p99|2.00 us|2.10 us|+5%"));
}

TEST(ReportDifferences, AChangeWithinTheScatterOfRepeatsIsNoise)
{
    const auto repeats = [](uint64_t middle, uint64_t spread) {
        return Result{.ns = middle - spread}.json() + Result{.ns = middle}.json() +
               Result{.ns = middle + spread}.json();
    };
    EXPECT_THAT(differences(repeats(2000, 900), repeats(3000, 900)).at(0),
                HasSubstr("+50% within noise"));
    EXPECT_THAT(differences(repeats(2000, 10), repeats(3000, 10)).at(0), HasSubstr("+50% worse"));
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
    EXPECT_EQ(name_of(survey.measurements[0].test), "lat 64 B, depth 1");
    EXPECT_THAT(survey.measurements[0].rounds, SizeIs(2));
    EXPECT_THAT(findings_in({shallow, deep}).between_files.at(0).notes,
                Contains("The settings of lat differ: depth 16 against 1."));
}

TEST(ReportDifferences, TheCmsAreSideBySideFromOneFileOrTwo)
{
    const std::string one = Result{}.json();
    const std::string other = Result{.cm = "ib_cm", .ns = 1000}.json();
    for (const Findings& findings : {findings_in({one + other}), findings_in({other, one})})
        EXPECT_EQ(lines_of(findings.between_cms.at(0)).at(0),
                  "lat 64 B|p50|2.00 us|1.00 us|-50% better");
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

TEST(ReportMatrix, HostsOfTheSameNameAreToldApartByAddress)
{
    const auto matrices =
        findings_in({Result{1, 2}.json() + replaced(Result{2, 1}.json(), "node2", "node1")})
            .matrices;
    EXPECT_EQ(link(matrices.at(0), "node1 192.0.2.1", "node1 192.0.2.2").value, "2.00 us");
}

} // namespace
} // namespace kcmping::report
