// SPDX-License-Identifier: GPL-2.0-only
#include "output/json.h"
#include "report/page.h"
#include "report/tests/results.h"
#include "tests/io_runs.h"

namespace kcmping::report {
namespace {

std::string saved_io(std::vector<Run> runs)
{
    return to_json({.command = "io", .runs = std::move(runs)});
}

std::string page_of_text(const std::string& text)
{
    const Survey survey = survey_of_texts({text});
    return page_of(survey, findings_of(survey));
}

std::string main_figure_of(const Run& run)
{
    return main_figure(run).value().name;
}

TEST(ReportIo, ATableHasReadsAndWritesApartAndALoadThatWasNotMet)
{
    auto run = io_run(3000, 1000);
    run.settings.set("rate", uint64_t{5000});
    run.snapshot.set("unsent_ops", uint64_t{1000});
    EXPECT_THAT(lines_of(result_tables(survey_of_texts({saved_io({run})})).at(0)),
                ElementsAre("io 4 KiB, nvme, 75% reads, rate 5000|rdma_cm|passed|4000|131 Mbit/s|"
                            "4000/s|10.0 us|10.0 us|10.0 us|90.0 us|90.0 us|90.0 us|"
                            "rate not met: 1000 I/Os unsent"));
}

TEST(ReportIo, ASweepGetsItsPlots)
{
    const std::string mixed = page_of_text(saved_io({io_run(30, 10), io_run(3, 1, 65536)}));
    for (const char* title : {"IOPS", "Bandwidth", "p99", "Mean of reads", "Mean of writes"})
        EXPECT_THAT(mixed, HasSubstr(fmt::format("aria-label='{} against size'", title)));
    EXPECT_THAT(mixed, Not(testing::ContainsRegex("round trip|message size")));
    EXPECT_THAT(page_of_text(saved_io({io_run(30, 0), io_run(3, 0, 65536)})),
                AllOf(HasSubstr("p50 against size"), Not(HasSubstr("Mean of writes"))));
    EXPECT_THAT(page_of_text(saved_io({io_run(30, 0)})), HasSubstr("aria-label='IOPS'"));
}

TEST(ReportIo, UnlikeLoadsAreNeitherMergedNorCompared)
{
    const std::string plain = saved_io({io_run(9, 0)});
    EXPECT_THAT(survey_of_texts({plain + plain}).measurements, SizeIs(1));
    EXPECT_THAT(findings_of(survey_of_texts({plain, plain})).between_files, SizeIs(1));
    for (const auto& fact : Record::parse("profile \"nfs\"\nread 50\nsrq true\nrate 7")) {
        auto run = io_run(9, 0);
        run.settings.set(fact.key, fact.value);
        const std::string other = saved_io({run});
        EXPECT_THAT(survey_of_texts({plain + other}).measurements, SizeIs(2)) << fact.key;
        EXPECT_THAT(findings_of(survey_of_texts({plain, other})).between_files, IsEmpty())
            << fact.key;
    }
}

TEST(ReportIo, IsJudgedByItsIopsUnlessTheyWereSet)
{
    auto run = io_run(9, 0);
    EXPECT_EQ(main_figure_of(run), "IOPS");
    run.settings.set("rate", uint64_t{9});
    EXPECT_EQ(main_figure_of(run), "p50");
}

TEST(ReportIo, ItsRowOfAComparisonIsReadBack)
{
    const auto row_of = [](const kcmping::Run& run) {
        const std::string text = to_json({.runs = {passed_run()}, .comparisons = {compare({run})}});
        return lines_of(findings_of(survey_of_texts({text})).between_cms.at(0)).at(0);
    };
    EXPECT_EQ(row_of(io_run(3000, 0)), "NVMe-oF reads|3000/s|-|");
    EXPECT_EQ(row_of(failed_run("unsupported", "workload \"io\"")),
              "NVMe-oF reads|unsupported|unsupported|");
}

TEST(ReportLoad, BwWithALatencyIsStillABandwidthTest)
{
    const std::string text = replaced(Result{}.json(), R"("workload":"lat")", R"("workload":"bw")");
    const Survey survey = survey_of_texts({text});
    EXPECT_THAT(figures_of(survey.measurements.at(0).whole()),
                ElementsAre(testing::Field(&Figure::name, "bandwidth")));
    EXPECT_THAT(result_tables(survey).at(0).header,
                ElementsAre("test", "CM", "result", "count", "bandwidth", "rate", "p50 under load",
                            "p99 under load"));
    EXPECT_THAT(page_of_text(text), Not(HasSubstr("id='latency'")));
}

TEST(ReportUnsupported, IsNoFailure)
{
    const std::string text =
        mesh(2, [](Result& result) { result.reason = result.to == 1 ? "unsupported" : ""; });
    const Findings findings = findings_of(survey_of_texts({text}));
    EXPECT_EQ(findings.verdict.text, "Every supported run passed; 1 run unsupported");
    EXPECT_EQ(findings.verdict.tone, Tone::warning);
    for (const auto& shown : {terminal_summary(findings), page_of_text(text)})
        EXPECT_THAT(shown, AllOf(HasSubstr("Unsupported"), HasSubstr("it broke"),
                                 Not(testing::ContainsRegex("FAILED|Failures"))));

    const std::string refused = Result{.reason = "unsupported"}.json();
    const Findings twice = findings_of(survey_of_texts({refused, refused}));
    EXPECT_EQ(twice.verdict.text, "2 runs unsupported");
    EXPECT_THAT(lines_of(twice.between_files.at(0)).at(0), testing::EndsWith("neither can run"));
}

} // namespace
} // namespace kcmping::report
