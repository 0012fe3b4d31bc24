// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"
#include "report/json_output.h"
#include "report/junit_output.h"
#include "report/page.h"
#include "report/tests/results.h"

#include <nlohmann/json.hpp>

namespace kcmping::report {
namespace {

/// A mesh as --all-pairs saves it. The list has nodeN as nN, and the dead host leaves nothing.
template <typename Change>
std::string all_pairs(int hosts, int dead, Change change)
{
    std::vector<std::string> names;
    for (int host = 1; host <= hosts; ++host)
        names.push_back(fmt::format(R"("n{}")", host));
    std::string text;
    mesh(hosts, [&](Result& result) {
        change(result);
        if (result.to == dead)
            result.reason = "timeout";
        if (result.from == dead || result.from == result.to)
            return;
        text += replaced(replaced(result.json(), R"("peer":{)",
                                  fmt::format(R"("peer":{{"name":"n{}",)", result.to)),
                         R"("runs")",
                         fmt::format(R"("all_pairs":{{"self":"n{}","hosts":[{}]}},"runs")",
                                     result.from, join(names, ",")));
    });
    return text;
}

/// Each bad host with its faults, and then each slow link and each failure.
std::vector<std::string> blamed(const std::string& text)
{
    const Survey survey = survey_of_texts({text});
    const Findings findings = findings_of(survey);
    std::vector<std::string> items;
    for (const BadHost& host : findings.bad_hosts)
        items.push_back(host.name.name + ": " + describe_faults(host.faults));
    for (const auto& row : findings.slow_links.rows)
        items.push_back(row.front().text);
    for (const Problem& problem : findings.problems)
        items.push_back(problem.subject);
    return items;
}

void slow_if(bool slow, Result& result)
{
    result.ns = slow ? 8000 : 2000;
}

TEST(ReportHosts, ABadHostIsOneFindingAtAnySize)
{
    for (const int hosts : {3, 4, 12}) {
        EXPECT_THAT(blamed(mesh(hosts, [](Result& one) { slow_if(one.from == 2, one); })),
                    ElementsAre("node2: slow sending"));
        EXPECT_THAT(blamed(mesh(hosts, [](Result& one) { slow_if(one.to == 2, one); })),
                    ElementsAre("node2: slow receiving"));
        EXPECT_THAT(
            blamed(mesh(hosts, [](Result& one) { slow_if(one.from == 2 || one.to == 2, one); })),
            ElementsAre("node2: slow sending, slow receiving"));
        EXPECT_THAT(
            blamed(mesh(hosts, [](Result& one) { one.reason = one.to == 2 ? "busy" : ""; })),
            ElementsAre("node2: fails receiving"));
        EXPECT_THAT(
            blamed(mesh(hosts, [](Result& one) { one.reason = one.from == 2 ? "no_route" : ""; })),
            ElementsAre("node2: fails sending"));
        EXPECT_THAT(blamed(all_pairs(hosts, 2, [](Result&) {})), ElementsAre("n2: dead"));
    }
}

// Guests that share two cores scatter by a factor of two, as in the first of these.
TEST(ReportHosts, NoiseAmongTheOthersDoesNotShiftTheBlame)
{
    using Times = std::array<std::array<uint64_t, 4>, 3>;
    for (const Times& times : {Times{{{0, 2440, 1280}, {2370, 0, 2840}, {422'000, 555'000, 0}}},
                               Times{{{0, 1000, 1000}, {1900, 0, 1000}, {422'000, 555'000, 0}}}}) {
        const auto hosts = blamed(all_pairs(4, 4, [&](Result& one) {
            one.ns = one.from < 4 ? times.at(one.from - 1).at(one.to - 1) : 0;
        }));
        EXPECT_THAT(hosts,
                    AllOf(testing::Contains("node3: slow sending"),
                          Not(testing::Contains(testing::ContainsRegex("node[12]:|node3 ->")))));
    }
}

TEST(ReportHosts, ABadLinkBlamesNeitherOfItsHosts)
{
    for (const int hosts : {3, 4, 12})
        EXPECT_THAT(blamed(mesh(hosts, [](Result& one) { slow_if(one.from + one.to == 3, one); })),
                    ElementsAre("node1 -> node2", "node2 -> node1"));
}

TEST(ReportHosts, ABadLinkIsStillFoundBesideBadHosts)
{
    EXPECT_THAT(blamed(all_pairs(8, 1,
                                 [](Result& one) {
                                     slow_if(one.from == 2 || (one.from == 3 && one.to == 4), one);
                                     one.reason = one.from == 2 && one.to == 5 ? "timeout" : "";
                                 })),
                ElementsAre("n1: dead", "node2: slow sending", "node3 -> node4",
                            "lat 64 B, node2 -> node5, rdma_cm"));
}

TEST(ReportHosts, AHostThatWasBadForPartOfTheTimeIsOneFinding)
{
    EXPECT_THAT(blamed(mesh(16, [](Result& one) { slow_if(one.from == 16 && one.to <= 5, one); })),
                ElementsAre("node16: slow sending"));
}

TEST(ReportHosts, APathBetweenTwoGroupsBlamesNoHost)
{
    const auto between = [](Result& one) { slow_if(one.from <= 4 && one.to > 8, one); };
    EXPECT_THAT(blamed(mesh(12, between)), AllOf(SizeIs(16), testing::Each(HasSubstr(" -> "))));
}

TEST(ReportHosts, WhenEveryLinkFailsNoHostIsBlamed)
{
    EXPECT_THAT(blamed(mesh(3, [](Result& one) { one.reason = "no_listener"; })),
                AllOf(SizeIs(6), testing::Each(HasSubstr(" -> "))));
}

TEST(ReportHosts, OneSlowAndOneDeadOfFourAreShownEverywhere)
{
    const Survey survey = survey_of_texts(
        {all_pairs(4, 4, [](Result& one) { slow_if(one.from == 3 || one.to == 3, one); })});
    const Findings findings = findings_of(survey);
    EXPECT_EQ(findings.verdict.text, "3 runs failed; 2 bad hosts");
    EXPECT_THAT(lines_of(hosts_table(findings.matrices.at(0))),
                ElementsAre("n4|-|-|-|3/3|dead", "node1|2.00 us|1/3|2.00 us|0/2|",
                            "node2|2.00 us|1/3|2.00 us|0/2|",
                            "node3|8.00 us|1/3|8.00 us|0/2|slow sending, slow receiving"));
    for (const auto& shown : {terminal_summary(findings), page_of(survey, findings)})
        EXPECT_THAT(shown, AllOf(HasSubstr("as receiver"),
                                 HasSubstr("no results, and 3 of 3 links to it failed (timeout)"),
                                 HasSubstr("median 8.00 us against 2.00 us")));

    const auto json = nlohmann::json::parse(json_of({}, survey, findings));
    EXPECT_EQ(json["bad_hosts"][0]["faults"][0], "dead");
    EXPECT_EQ(json["matrices"][0]["hosts"][3]["receiving"]["median"]["value"], 8000);
    EXPECT_THAT(json["matrices"][0]["bad_links"], IsEmpty());
    EXPECT_THAT(junit_of(survey, findings), HasSubstr(R"(tests="8" failures="2")"));
}

TEST(ReportHosts, AHostIsOneFindingAcrossTests)
{
    const auto sized = [](uint64_t size) {
        return all_pairs(4, 4, [size](Result& one) { one.size = size; });
    };
    EXPECT_THAT(blamed(sized(64) + sized(128)), ElementsAre("n4: dead"));
    EXPECT_THAT(blamed(sized(64) + Result{.cm = "ib_cm"}.json()), ElementsAre("n4: dead"));
}

TEST(ReportHosts, AHostWhoseResultsAreLostIsAbsentAndNotDead)
{
    EXPECT_THAT(blamed(replaced(all_pairs(3, 3, [](Result&) {}),
                                R"("failed","error":{"reason":"timeout","message":"it broke"})",
                                R"("passed")")),
                ElementsAre("n3: absent"));
}

TEST(ReportHosts, ALateRunBlamesItsPeerAndNoLink)
{
    const std::string text = all_pairs(
        4, 0, [](Result& one) { one.reason = one.to == 2 && one.from != 1 ? "late" : ""; });
    EXPECT_THAT(blamed(text), ElementsAre("node2: late"));
    EXPECT_EQ(findings_of(survey_of_texts({text})).verdict.text, "2 runs missed; 1 bad host");
}

TEST(ReportHosts, AHostThatMissedAllOthersIsTheLateOne)
{
    const std::string text =
        all_pairs(4, 0, [](Result& one) { one.reason = one.from == 2 ? "late" : ""; });
    EXPECT_THAT(blamed(replaced(text, R"("late")", R"("late","side":"local")")),
                ElementsAre("node2: late"));
}

TEST(ReportHosts, ARunThatOverlappedIsMarkedAndBlamesNoLink)
{
    const std::string text = all_pairs(4, 0, [](Result& one) {
        one.overlapped = one.from == 1 && one.to == 2;
        slow_if(one.overlapped, one);
    });
    EXPECT_THAT(blamed(text), IsEmpty());
    const Survey survey = survey_of_texts({text});
    EXPECT_THAT(terminal_summary(findings_of(survey)),
                AllOf(HasSubstr("1 run overlapped"), HasSubstr("8.00 us (overlapped)")));
    EXPECT_THAT(lines_of(result_tables(survey).at(0)).at(0), testing::EndsWith("|overlapped"));

    // Nor does it count where the link has a repeat that did not overlap.
    EXPECT_THAT(blamed(text + text + all_pairs(4, 0, [](Result&) {})), IsEmpty());
}

TEST(ReportHosts, OverlapsExcuseAHostOnlyAsFarAsTheyCanExplainIt)
{
    const auto taking = [](uint64_t ns) {
        return all_pairs(4, 0, [ns](Result& one) {
            one.overlapped = one.from == 1;
            one.ns = one.overlapped ? ns : 2000;
        });
    };
    EXPECT_THAT(blamed(taking(4000)), IsEmpty());
    EXPECT_THAT(blamed(taking(20000)), ElementsAre("node1: slow sending"));
}

TEST(ReportHosts, HostsOfOneNameAreKnownByTheirNamesInTheList)
{
    std::string text = all_pairs(3, 0, [](Result& one) { slow_if(one.to == 2, one); });
    for (const char* name : {"node1", "node2", "node3"})
        text = replaced(text, name, "localhost");
    EXPECT_THAT(blamed(text), ElementsAre("n2: slow receiving"));
}

TEST(ReportHosts, TheTerminalHasTheWorstOfMany)
{
    const Survey survey =
        survey_of_texts({mesh(21, [](Result& one) { one.ns += one.from == 17 ? 500 : 0; })});
    EXPECT_THAT(terminal_summary(findings_of(survey)),
                testing::ContainsRegex("the worst 5 of 21\n[^\n]*\n  node17 +2.50 us"));
}

} // namespace
} // namespace kcmping::report
