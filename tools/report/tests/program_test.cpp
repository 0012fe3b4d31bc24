// SPDX-License-Identifier: GPL-2.0-only
// The command line, and kcmping-report as kcmping runs it.
#include "base/text.h"
#include "report/child.h"
#include "report/options.h"
#include "report/tests/results.h"

namespace kcmping::report {
namespace {

Request request_for(const std::string& line)
{
    return parse_request(split(line, ' '));
}

/// Runs a script in an empty directory, with kcmping in $k and a file of results in $results.
/// Returns all that it printed, and then its exit status.
std::string shell(const std::string& script)
{
    const std::string wrapped = R"sh(k=$0 results=$1 dir=$(mktemp -d) && cd "$dir" || exit
        (eval "$2") 2>&1; echo "status $?"; rm -r "$dir")sh";
    return run_child({"sh", "-c", wrapped, KCMPING_PROGRAM, saved_path("reg.json"), script}).output;
}

TEST(ReportOptions, FileNamesAreTakenAsTheyAre)
{
    const Request request = request_for("- a,b -o - c -- -o");
    EXPECT_THAT(request.files, ElementsAre("-", "a,b", "c", "-o"));
    EXPECT_EQ(request.page, "-");
    EXPECT_EQ(request_for("a").page, "report.html");
    for (const char* line : {"a -opage", "--output page a", "a --output=page", "a -output page"})
        EXPECT_EQ(request_for(line).page, "page") << line;
}

TEST(ReportOptions, AMistakeIsNamed)
{
    for (const auto& [line, message] :
         {std::pair{"", "FILE is required"},
          {"a -5", "report has no option -5"},
          {"-xyz a", "report has no option -xyz"},
          {"a --jason", "report has no option --jason; did you mean --json?"},
          {"a b --max-regression", "--max-regression needs a PERCENT"},
          {"a --junit", "--junit needs the name of the FILE"},
          {"a --junit -", "--junit takes the name of a file, and not -"},
          {"a --json -o -", "--json and -o - cannot both have standard output"},
          {"a --ouput b", "report has no option --ouput; did you mean --output?"},
          {"a -o", "-o/--output needs the name of the PAGE"}}) {
        const Failure failure = failure_of([line = line] { request_for(line); });
        EXPECT_EQ(failure.reason, "usage") << line;
        EXPECT_EQ(failure.message, message);
    }
}

TEST(ReportOptions, AGateTakesAPercentageAndTwoFiles)
{
    for (const std::string value : {" 2.5", " 2.5%", "=2.50"})
        EXPECT_EQ(request_for("a b --max-regression" + value).max_regression, 2.5);
    for (const std::string value : {"", "%", "-5", "5%%", "5x", "nan", "inf", "1e9", "0x5"})
        EXPECT_THAT(failure_of([&] { request_for("a b --max-regression=" + value); }).message,
                    HasSubstr("takes a percentage"))
            << value;
    for (const std::string files : {"a", "a b c"})
        EXPECT_THAT(failure_of([&] { request_for(files + " --max-regression 5"); }).message,
                    HasSubstr("takes two files"));
}

/// With five quiet repeats in "old", slower ones in "slow", and no gnuplot on PATH.
std::string gate_shell(const std::string& script)
{
    return shell(
        fmt::format(R"(echo '{}' >old; echo '{}' >slow; r() {{ PATH= "$k" report "$@"; }}; {})",
                    five({}), five({.ns = 3000}), script));
}

TEST(ReportProgram, TheGateHasItsStatusesAndNeedsNoGnuplot)
{
    using testing::EndsWith;
    EXPECT_THAT(gate_shell("r slow old --max-regression 5 && echo *"),
                EndsWith("\nold slow\nstatus 0\n"));
    EXPECT_THAT(gate_shell("r old slow --max-regression 5"),
                EndsWith("kcmping: 1 test regressed by more than 5%\nstatus 1\n"));
    EXPECT_THAT(gate_shell(R"(r "$results" "$results" --max-regression 5)"),
                EndsWith("--repeat 5\nstatus 4\n"));
    EXPECT_THAT(gate_shell("r old slow --json --junit xml && echo *"),
                EndsWith("}\nold slow xml\nstatus 0\n"));
    EXPECT_THAT(gate_shell("r old slow --max-regression 5 -o page"),
                AllOf(HasSubstr("none on PATH"), EndsWith("status 1\n")));
}

TEST(ReportProgram, JsonAndJunitTellOfAFailureToRead)
{
    EXPECT_THAT(
        gate_shell(": >new; echo stale >xml; r old new --max-regression 5 --json --junit xml; "
                   "echo status $?; cat xml"),
        AllOf(StartsWith(R"({"schema":1,"command":"report","ok":false,"error":{"reason":)"
                         R"("bad_input","message":"new holds no results")"),
              HasSubstr("}\nstatus 1\n<?xml"), HasSubstr("<error message=\"new holds no")));
    EXPECT_THAT(gate_shell("r --json --max-regression"),
                AllOf(StartsWith("{"), testing::EndsWith("}\nstatus 2\n")));
}

TEST(ReportProgram, JunitNeverTakesThePlaceOfAnotherFile)
{
    for (const std::string words : {"--junit ./old", "--junit a.json", "--junit x -o ./x"})
        EXPECT_THAT(gate_shell("r old " + words), testing::EndsWith("status 2\n")) << words;
}

TEST(ReportProgram, EachWayOfAskingGivesItsHelp)
{
    for (const char* script : {R"("$k" report --help)", R"("$k" report a -h)",
                               R"("$k" help report)", R"("$k" --help report)"})
        EXPECT_EQ(shell(script), help_text + std::string("status 0\n")) << script;
}

TEST(ReportProgram, IsFoundBesideKcmpingAndOnlyThere)
{
    EXPECT_THAT(shell(R"(ln -s "$k" link && ./link report "$results")"),
                testing::EndsWith("Wrote report.html\nstatus 0\n"));
    EXPECT_THAT(shell(R"(cp "$k" . && PATH=${k%/*}:$PATH ./kcmping report "$results")"),
                AllOf(StartsWith("kcmping: cannot run /"),
                      HasSubstr("/kcmping-report: No such file or directory\n"),
                      testing::EndsWith("the same directory as kcmping\nstatus 4\n")));
}

TEST(ReportProgram, ExitsWithTheStatusesOfTheManual)
{
    using testing::EndsWith;
    EXPECT_THAT(shell(R"("$k" report absent)"), EndsWith("directory\nstatus 1\n"));
    EXPECT_THAT(shell(R"("$k" report "$results" -o - >/dev/full)"), EndsWith("device\nstatus 1\n"));
    EXPECT_THAT(shell(R"("$k" report)"), EndsWith("--help\nstatus 2\n"));
    EXPECT_THAT(shell(R"(PATH=$PWD "$k" report "$results")"), EndsWith("has it\nstatus 4\n"));
}

TEST(ReportProgram, ASignalEndsAWaitForInput)
{
    // Opening the pipe returns once the program has opened it too. Closing it ends a program that
    // has missed the signal, with another status.
    for (const std::string name : {"INT", "TERM"})
        EXPECT_EQ(shell(R"(mkfifo in; "$k" report in & exec 3>in; kill -)" + name +
                        " $!; exec 3>&-; wait $!"),
                  "status 130\n");
}

TEST(ReportChild, TakesAndGivesMoreThanAPipeHolds)
{
    const std::string text(1 << 20, 'x');
    const ChildResult result = run_child({"sh", "-c", "cat; echo oops >&2; exit 3"}, text);
    EXPECT_TRUE(result.output == text);
    EXPECT_EQ(result.errors, "oops\n");
    EXPECT_FALSE(result.succeeded);
    EXPECT_EQ(run_child({"/absent"}).error, ENOENT);
}

} // namespace
} // namespace kcmping::report
