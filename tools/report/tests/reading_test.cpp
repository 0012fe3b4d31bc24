// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"
#include "output/json.h"
#include "report/tests/results.h"

namespace kcmping::report {
namespace {

/// All that the results come to, as text.
std::string meaning(const std::string& text)
{
    const Survey survey = survey_of_texts({text});
    std::string all = terminal_summary(findings_of(survey));
    for (const Table& table : result_tables(survey))
        all += join(lines_of(table), "\n");
    return all;
}

std::string complaint(const std::string& text)
{
    const Failure failure = failure_of([&] { parse_input("f", text); });
    EXPECT_EQ(failure.reason, "bad_input");
    return failure.message;
}

std::string indented(const std::string& json)
{
    return replaced(replaced(replaced(json, "{", "{\n  "), ",", ",\n  "), "}", "\n}");
}

const std::string first = Result{1, 2}.json();
const std::string second = Result{.from = 2, .to = 1, .ns = 9000}.json();
const std::string clean = first + second;

TEST(ReportReading, WhatThisReleasePrintsIsReadBack)
{
    auto run = failed_run("timeout", "cm \"ib_cm\"\nworkload \"lat\"\nrtt_ns.p99 1234\n"
                                     "peer.address \"192.0.2.2\"\nerror.status -110\n");
    run.histogram = {{1200, 1215, 7}};
    const Document document =
        parse_input("f", to_json({.command = "lat", .runs = {run}})).documents.at(0);
    EXPECT_FALSE(document.failure);
    const auto& read = document.runs.at(0);
    for (const auto& fact : run.snapshot)
        EXPECT_EQ(read.snapshot.text(fact.key), run.snapshot.text(fact.key)) << fact.key;
    EXPECT_EQ(read.histogram, run.histogram);
    EXPECT_EQ(read.failure->reason, "timeout");
    EXPECT_EQ(read.failure->detail.text("status"), "-110");
}

TEST(ReportReading, EachWayOfSavingReadsTheSame)
{
    const std::string mark = "\xef\xbb\xbf";
    const std::string expected = meaning(clean);
    ASSERT_THAT(expected, HasSubstr("SLOW 9.00 us"));
    for (const std::string& text : {
             mark + first + mark + second,
             replaced(clean, "\n", "\r\n"),
             replaced(clean, "\n", "\r"),
             replaced(clean, "\n", ""),
             "\n  \n" + first + "\n\n" + second,
             indented(clean),
             mark + replaced(indented(clean), "\n", "\r\n"),
             "[\n" + first + ",\n" + second + "]",
             "node1: " + first + "root@fe80::2%eth0: " + second,
             " 9: " + first + "10: " + second,
             "login: node[1-2]: " + second + "login: node1:" + first,
             "-------\nnode1\n-------\n" + first + "-------\nnode2\n-------\n" + second,
             replaced(clean, "2000000", "2e+06"),
             replaced(clean, R"("size")", R"("later":{"keys":[1.5,-1,"}"]},"size")"),
         }) {
        EXPECT_EQ(meaning(text), expected) << text;
    }
}

TEST(ReportReading, LinesOfHostsMayAlternateWithEachOtherAndWithStandardError)
{
    const auto one = split(indented(first), '\n');
    const auto other = split(indented(second), '\n');
    std::string text = "[sudo] password:\n";
    for (size_t line = 0; line < one.size(); ++line) {
        text += "node1: " + one[line] + "\nnode2: " + other.at(line) + '\n';
        if (line == 3)
            text += "node1: tput failed\nnode2: [  12.5] rxe0: \"up\"\nclush: node3: exited\n";
    }
    EXPECT_EQ(meaning(text), meaning(clean));
    const Input input = parse_input("f", text);
    EXPECT_THAT(input.strays, SizeIs(4));
    EXPECT_THAT(stray_warnings(input),
                HasSubstr("f:12: skipped, as it is not a result: clush: node3: exited\n"));
}

TEST(ReportReading, DamageIsPlacedInTheFileAndNotInTheDocument)
{
    EXPECT_THAT(complaint(first + "node2: {\nnode1: {\nnode2:   \"schema\": 1 x\nnode2: }\n"),
                StartsWith("f:4:22: damaged JSON"));
    EXPECT_THAT(complaint("{\"schema\" 1\n}"), StartsWith("f:1:11: damaged JSON"));
    EXPECT_EQ(complaint(first + "{\"schema\":1,\"ru"), "f:2:16: the result is cut short");
    EXPECT_EQ(complaint("{\"schema\":1,\r\n" + first), "f:1:13: the result is cut short");
    EXPECT_THAT(complaint(first + second.substr(20)), StartsWith("f:2:1: this is only part of"));
    EXPECT_THAT(complaint(first + "Password" + second), StartsWith("f:2:1: this is only part of"));
    EXPECT_THAT(complaint(replaced(first, "node1", "n\xe9ud")), StartsWith("f:1:47: damaged JSON"));
}

TEST(ReportReading, NoCutThroughAResultGoesUnnoticed)
{
    for (size_t length = 1; length < first.size() - 1; ++length) {
        EXPECT_THAT(complaint(first.substr(0, length) + '\n' + second), StartsWith("f:1:"));
        EXPECT_THAT(complaint(first + first.substr(length)), StartsWith("f:2:")) << length;
    }
}

TEST(ReportReading, AWrongValueIsNamedAndPlaced)
{
    const auto with_size = [](const std::string& size) {
        return complaint("{\"schema\": 1, \"runs\": [{\"state\": \"passed\"},\n"
                         " {\"a\": [{}, \"\\\"\"], \"state\": \"passed\", \"size\": " +
                         size + "}]}");
    };
    EXPECT_EQ(with_size("\"64\""), "f:2:47: .runs[1].size must be a number, not a string");
    EXPECT_EQ(with_size("[]"), "f:2:47: .runs[1].size must be a number, not an array");
    for (const char* size : {"-1", "0.5", "1e300", "99999999999999999999999"})
        EXPECT_THAT(with_size(size), AllOf(StartsWith("f:2:47: .runs[1].size is "),
                                           HasSubstr("must be a whole number from 0 to")));
    EXPECT_EQ(with_size("1e999"), "f:2:47: the number is too large");
    EXPECT_EQ(complaint(R"({"schema":1,"runs":[{}]})"), "f:1:21: .runs[0] has no \"state\"");
    EXPECT_EQ(complaint(R"({"schema":1,"runs":7})"),
              "f:1:20: .runs must be an array, not a number");
}

TEST(ReportReading, AWrongValueIsPlacedAmongTheLinesOfOtherHosts)
{
    EXPECT_EQ(
        complaint("a: {\"schema\": 1,\nb: " + second + "a: tput failed\na: \"runs\":\na:   7}"),
        "f:5:6: .runs must be an array, not a number");
}

TEST(ReportReading, FiguresThatContradictEachOtherAreRefused)
{
    EXPECT_THAT(complaint(replaced(first, "\"min\":2000", "\"min\":2001")),
                HasSubstr(".runs[0].rtt_ns has a min above its max"));
    EXPECT_THAT(complaint(replaced(first, "\"highest_ns\":2000", "\"highest_ns\":1")),
                HasSubstr(".runs[0].histogram[0] is out of order"));
    EXPECT_THAT(complaint(replaced(first, "passed", "failed")), HasSubstr("has no error"));
}

TEST(ReportReading, DeepNestingIsRefused)
{
    EXPECT_EQ(complaint(std::string(100'000, '[')), "f:1:100001: the result is cut short");
    EXPECT_EQ(complaint(std::string(100'000, '[') + std::string(100'000, ']')),
              "f:1:1: nested too deeply to be a result");
}

TEST(ReportReading, ANewerSchemaIsRefusedBeforeAnythingElseInIt)
{
    EXPECT_EQ(complaint(R"({"runs":0,"schema":2})"),
              "f:1:20: .schema is 2, and this kcmping reads only 1");
}

TEST(ReportReading, OtherFilesAreNotTakenForResults)
{
    EXPECT_EQ(complaint(""), "f holds no results");
    EXPECT_EQ(complaint("\n64 bytes from\033[2J"),
              "f:2:1: no results, only text such as: 64 bytes from\\x1b[2J");
    EXPECT_THAT(complaint("{\"name\": 1}"), HasSubstr("is not a result of kcmping"));
}

TEST(ReportReading, WhatDoctorAndWatchPrintIsNotDamage)
{
    const std::string doctor = R"({"schema":1,"command":"doctor","runs":[],"findings":[{"cause":)"
                               R"("loss","direction":null,"evidence":{"share":0.5}}]})";
    const std::string event = R"({"event":"down","schema":1,"command":"watch","peer":"node2",)"
                              R"("error":{"reason":"timeout"}})";
    EXPECT_EQ(meaning(event + '\n' + doctor + '\n' + clean + event), meaning(clean));
    EXPECT_THAT(meaning(event), HasSubstr("No test was run"));
}

TEST(ReportReading, ADocumentIsHandedOverBeforeTheNextIsRead)
{
    size_t given = 0;
    std::vector<size_t> given_by_then;
    find_values(
        "f", [&] { return ++given <= 3 ? fmt::format("node{}: {}", given, first) : ""; },
        [&](const auto& /*json*/, const auto& /*locator*/) { given_by_then.push_back(given); });
    EXPECT_THAT(given_by_then, ElementsAre(1, 2, 3));
}

TEST(ReportReading, LongTextIsAbridgedBetweenLetters)
{
    EXPECT_EQ(abridge("abcdefghi", 9), "abcdefghi");
    EXPECT_EQ(abridge("ab\u00e9cdefghi", 9), "ab...ghi");
}

} // namespace
} // namespace kcmping::report
