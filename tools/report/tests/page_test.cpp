// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"
#include "output/saving.h"
#include "report/chart.h"
#include "report/gnuplot.h"
#include "report/page.h"
#include "report/report.h"
#include "report/tests/results.h"

#include <filesystem>
#include <fstream>
#include <regex>
#include <sys/stat.h>

namespace kcmping::report {
namespace {

namespace fs = std::filesystem;

size_t occurrences(std::string_view text, std::string_view part)
{
    size_t count = 0;
    for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1))
        ++count;
    return count;
}

std::string page_for(const std::vector<std::string>& texts)
{
    const Survey survey = survey_of_texts(texts);
    return page_of(survey, findings_of(survey));
}

/// The labels along the foot of a plot of two values, from left to right.
std::vector<std::string> tick_labels(Axis axis, double least, double most)
{
    const LineChart chart{"", std::move(axis), {}, {{{{least, 0}, {most, 1}}}}};
    const std::string svg = Plotter().draw(chart).str();
    const std::regex centred(R"(text-anchor="middle">\s*<text>([^<]+)<)");
    std::vector<std::string> labels;
    for (std::sregex_iterator match(svg.begin(), svg.end(), centred), end; match != end; ++match)
        labels.push_back((*match)[1]);
    return labels;
}

TEST(ReportAxis, TicksHaveTheirUnitsAndAreFew)
{
    EXPECT_THAT(tick_labels({"", Quantity::share}, 0.1, 0.23),
                ElementsAre("0%", "5%", "10%", "15%", "20%", "25%"));
    EXPECT_THAT(tick_labels({"", Quantity::ns, true}, 1800, 2400),
                ElementsAre("0", "500 ns", "1 us", "1.5 us", "2 us", "2.5 us"));
    EXPECT_THAT(tick_labels({"", Quantity::ns, true}, 900, 3e6),
                ElementsAre("100 ns", "1 us", "10 us", "100 us", "1 ms", "10 ms"));
    EXPECT_THAT(tick_labels({"", Quantity::bytes}, 4096, 16384),
                ElementsAre("4 KiB", "8 KiB", "16 KiB"));
    EXPECT_THAT(tick_labels({"", Quantity::count}, 1, 97e9),
                ElementsAre("0", "20G", "40G", "60G", "80G", "100G"));
}

TEST(ReportPage, EachKindOfSavedResultGetsItsPlots)
{
    const std::string page =
        page_for({saved("lat.json") + saved("bw-sweep.json") + saved("connect.json") +
                  saved("reg.json") + saved("serve.jsonl")});
    for (const char* title :
         {"Distribution", "Tail", "Bandwidth against size", "Rate", "Mean time in each phase"})
        EXPECT_THAT(page, HasSubstr(fmt::format("<svg role='img' aria-label='{}'", title)));
    EXPECT_THAT(page, HasSubstr(">16 KiB<"));
    EXPECT_THAT(page, Not(HasSubstr("~")));
}

TEST(ReportPage, BandwidthIsPlottedInBits)
{
    EXPECT_THAT(
        page_for({Result{.workload = "bw", .ns = 2'200'000}.json()}),
        AllOf(HasSubstr("<text>bit/s<"), HasSubstr("<text>250k<"), HasSubstr("<text>233 kbit/s<")));
    EXPECT_THAT(page_for({Result{.workload = "bw", .ns = 22}.json()}),
                AllOf(HasSubstr("<text>25G<"), HasSubstr("<text>23.3 Gbit/s<")));
}

TEST(ReportPage, NeedsNothingElseAndHasEachIdOnce)
{
    const std::string page = page_for({saved("compare.json")});
    for (const char* outside : {"<script", "<link", "<img", "src=", "@import"})
        EXPECT_THAT(page, Not(HasSubstr(outside)));
    EXPECT_EQ(occurrences(page, "href="), occurrences(page, "href='#"));
    EXPECT_GT(occurrences(page, "gnuplot_canvas"), 1);
    EXPECT_EQ(occurrences(page, "plot1-gnuplot_canvas"), 1);
}

TEST(ReportPage, FilesAreOverlaid)
{
    const std::string page = page_for({Result{}.json(), Result{.ns = 4000}.json()});
    EXPECT_EQ(occurrences(page, "aria-label='Tail'"), 1);
    EXPECT_THAT(page, AllOf(HasSubstr(">a, rdma_cm</li>"), HasSubstr(">b, rdma_cm</li>"),
                            HasSubstr(">cannot tell: +100% (not repeated)<")));
}

TEST(ReportPage, BadLinksHaveSignsInSmallAndLargeMatrices)
{
    const auto spoil = [](Result& result) {
        result.ns = result.from == 3 && result.to == 1 ? 6000 : 2000;
        result.reason = result.from == 2 && result.to == 1 ? "timeout" : "";
    };
    EXPECT_THAT(page_for({mesh(3, spoil)}),
                AllOf(HasSubstr("<b>\u25b2 3.0x slower</b><span>6.00 us"),
                      HasSubstr("<b>\u2715 FAILED</b><span>timeout")));
    const std::string large = page_for({mesh(12, spoil)});
    EXPECT_EQ(occurrences(large, "\u25b2</td>"), 1);
    EXPECT_EQ(occurrences(large, "\u2715</td>"), 1);
    // The slowest of many lines comes first in the legend.
    EXPECT_LT(large.find("node3 \u2192 node1, rdma_cm</li>"), large.find("rdma_cm</li>"));
}

TEST(ReportPage, TheSmallestAndLargestNumbersCanBeDrawn)
{
    for (const char* workload : {"lat", "bw"}) {
        const auto json = [&](uint64_t size, uint64_t ns) {
            return Result{.workload = workload, .size = size, .ns = ns}.json();
        };
        EXPECT_THAT(page_for({json(0, 0) + json(1, 1) + json(1ULL << 52, 1'000'000'000'000'000)}),
                    HasSubstr("against size"));
    }
}

TEST(ReportGnuplot, AnErrorHalfWayIsNoPicture)
{
    const Failure failure = failure_of([] { run_gnuplot("set terminal svg\nplot x\nplot y"); });
    EXPECT_THAT(failure.message, AllOf(StartsWith("gnuplot failed: "), HasSubstr("undefined")));
}

/// Works in an empty directory, and may change PATH and HOME.
class ReportCommand : public testing::Test {
protected:
    void SetUp() override
    {
        std::string name = testing::TempDir() + "kcmping-XXXXXX";
        ASSERT_NE(mkdtemp(name.data()), nullptr);
        directory = name;
        fs::current_path(directory);
        write("in", Result{}.json());
    }

    void TearDown() override
    {
        setenv("PATH", path.c_str(), 1);
        setenv("HOME", home.c_str(), 1);
        fs::current_path(origin);
        fs::remove_all(directory);
    }

    static void write(const std::string& name, const std::string& text)
    {
        std::ofstream(name, std::ios::binary) << text;
    }

    /// What it prints. A failure is thrown, whether or not the results had been read by then.
    static std::string make(const std::vector<std::string>& files, const std::string& output)
    {
        const Answer answer = report::make({files, output});
        if (answer.failure)
            throw Fatal(*answer.failure);
        return answer.text;
    }

    static Failure failure(const std::vector<std::string>& files, const std::string& output)
    {
        return failure_of([&] { make(files, output); });
    }

    /// With this file as standard input.
    template <typename Action>
    static auto reading(const char* name, Action action)
    {
        const Descriptor original(dup(STDIN_FILENO));
        dup2(Descriptor(open(name, O_RDONLY)).get(), STDIN_FILENO);
        auto result = action();
        dup2(original.get(), STDIN_FILENO);
        return result;
    }

    const fs::path origin = fs::current_path();
    const std::string path = getenv("PATH");
    const std::string home = getenv("HOME") != nullptr ? getenv("HOME") : "/";
    fs::path directory;
};

TEST_F(ReportCommand, WritesThePageAndSaysSo)
{
    EXPECT_EQ(make({"in"}, "page"),
              "1 run over node1 -> 192.0.2.2. Every run passed.\n\nWrote page\n");
    EXPECT_THAT(read_input("page"), StartsWith("<!DOCTYPE html>"));
    EXPECT_EQ(make({"in"}, "-"), read_input("page"));
    EXPECT_THAT(list_directory("."), ElementsAre("in", "page"));
}

TEST_F(ReportCommand, ReadsStandardInputOnce)
{
    EXPECT_THAT(reading("in", [] { return make({"-"}, "-"); }), HasSubstr(">standard input<"));
    EXPECT_EQ(failure({"-", "-"}, "page").reason, "usage");
}

TEST_F(ReportCommand, ReadsUtf16)
{
    std::string wide = "\xff\xfe";
    for (const char letter : Result{}.json())
        wide += {letter, '\0'};
    write("wide", wide);
    EXPECT_EQ(read_input("wide"), Result{}.json());
    std::string big_endian = wide;
    swab(wide.data(), big_endian.data(), std::ssize(wide));
    write("wide", big_endian);
    EXPECT_EQ(read_input("wide"), Result{}.json());
    write("wide", wide + 'x');
    EXPECT_EQ(failure({"wide"}, "page").message, "wide:2:1: damaged UTF-16");
}

TEST_F(ReportCommand, TextStaysTextEverywhere)
{
    // Stands in front of gnuplot, and keeps its input.
    write("gnuplot", fmt::format("#!/bin/sh\nPATH='{}'\ntee -a script | gnuplot \"$@\"\n", path));
    chmod("gnuplot", S_IRWXU);
    setenv("PATH", directory.c_str(), 1);

    const std::string odd = R"(<i>'\"`Q`@Q^_{~0~%s&\n\u001b)";
    const std::string name = "<i>'\"`Q`\n\033";
    std::string text = mesh(2, [](Result& result) { result.workload = "bw"; });
    text += Result{.cm = odd, .reason = odd, .kernel = odd}.json();
    write(name, replaced(replaced(text, "node2", odd), "it broke", odd));
    const std::string summary = make({name, "in"}, "page");

    const std::string page = read_input("page");
    EXPECT_THAT(page, AllOf(Not(HasSubstr("<i>")), Not(HasSubstr("\033"))));
    const std::string escaped = R"(&#60;i&#62;&#39;&#34;`Q`@Q^_{~0~%s&#38;)";
    EXPECT_THAT(page, HasSubstr("<text>" + escaped));
    EXPECT_THAT(page, HasSubstr("<p>" + escaped + R"(\x0a\x1b</p>)"));
    EXPECT_THAT(summary, AllOf(HasSubstr(R"(<i>'"`Q`\x0a\x1b)"), Not(HasSubstr("\033"))));
    EXPECT_THAT(read_input("script"), HasSubstr("boxxyerror"));
    EXPECT_EQ(read_input("script").find_first_of("Q`@<\""), std::string::npos);
}

TEST_F(ReportCommand, TheUsersGnuplotSettingsAreNotRead)
{
    const std::string usual = make({"in"}, "-");
    write(".gnuplot", "set title 'mine'\n");
    setenv("HOME", directory.c_str(), 1);
    EXPECT_EQ(make({"in"}, "-"), usual);
}

TEST_F(ReportCommand, AFailureLeavesTheOldPage)
{
    write("page", "old");
    write("damaged", "{");
    EXPECT_EQ(failure({"in", "damaged"}, "page").message, "damaged:1:2: the result is cut short");
    EXPECT_EQ(failure({"absent"}, "page").message, "cannot read absent: No such file or directory");
    EXPECT_EQ(failure({"."}, "page").message, "cannot read .: Is a directory");
    EXPECT_EQ(failure({"in"}, "no/page").message,
              "cannot write no/page: No such file or directory");

    setenv("PATH", directory.c_str(), 1);
    EXPECT_EQ(failure({"in"}, "page").reason, "no_gnuplot");
    EXPECT_THAT(failure({"in"}, "page").hint, HasSubstr("gnuplot-nox"));
    EXPECT_EQ(read_input("page"), "old");
    EXPECT_THAT(list_directory("."), ElementsAre("damaged", "in", "page"));
}

TEST_F(ReportCommand, ResultsAreNeverOverwritten)
{
    fs::create_symlink("in", "soft");
    fs::create_hard_link("in", "hard");
    for (const char* output : {"in", "./in", "soft", "hard", "first.json"})
        EXPECT_EQ(failure({"in"}, output).reason, "usage") << output;
    EXPECT_EQ(reading("in", [] { return failure({"-"}, "in"); }).reason, "usage");
    EXPECT_EQ(read_input("in"), Result{}.json());
}

TEST_F(ReportCommand, TheOutputKeepsItsModeAndKind)
{
    write("page", "old");
    chmod("page", 0640);
    fs::create_symlink("page", "link");
    replace_file("link", "new");
    EXPECT_EQ(read_input("page"), "new");
    EXPECT_EQ(fs::status("page").permissions(), static_cast<fs::perms>(0640));

    ASSERT_EQ(mkfifo("pipe", 0600), 0);
    const Descriptor reader(open("pipe", O_RDONLY | O_NONBLOCK));
    replace_file("pipe", "through");
    EXPECT_EQ(read_all(reader), "through");
}

} // namespace
} // namespace kcmping::report
