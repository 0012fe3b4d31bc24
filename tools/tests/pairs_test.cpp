// SPDX-License-Identifier: GPL-2.0-only
#include "output/pairs.h"
#include "output/repeats.h"
#include "run/schedule.h"
#include "tests/runs.h"

#include <fmt/format.h>

namespace kcmping {
namespace {

using testing::ContainsRegex;

/// Whether the function gives each place once, for the arguments from 0 to hosts - 1.
template <typename Function>
bool gives_each_place_once(size_t hosts, Function place_of)
{
    std::vector<char> seen(hosts);
    for (size_t index = 0; index < hosts; ++index)
        if (const size_t place = place_of(index); place >= hosts || seen[place]++ != 0)
            return false;
    return true;
}

/// Checks the sources and the rounds that are a multiple of the step, and the last of each.
void check_schedule(size_t hosts, size_t step)
{
    for (size_t index = 0; index < hosts; ++index) {
        if (index % step != 0 && index != hosts - 1)
            continue;
        ASSERT_TRUE(gives_each_place_once(hosts,
                                          [=](size_t round) {
                                              return round == 0 ? index
                                                                : destination_in_round(index, round,
                                                                                       hosts);
                                          }))
            << "source " << index << " of " << hosts << " does not send to every other host";
        ASSERT_TRUE(
            index == 0 ||
            gives_each_place_once(
                hosts, [=](size_t source) { return destination_in_round(source, index, hosts); }))
            << "in round " << index << " of " << hosts << " a host has two sources";
    }
}

// All of every schedule would be 333 million steps.
TEST(Schedule, HasEveryPairOnceAndOneSourceForEachHostInARound)
{
    for (size_t hosts = 2; hosts <= 1000 && !HasFailure(); ++hosts)
        check_schedule(hosts, hosts <= 100 || hosts == 256 || hosts >= 999 ? 1 : 97);
}

std::vector<ListedHost> three_listed_hosts()
{
    return {{"a", {"192.0.2.1"}}, {"unknown", {}}, {"c", {"2001:db8::3", "192.0.2.3"}}};
}

std::string place_error(const std::vector<ListedHost>& hosts, const OwnAddresses& own)
{
    const Failure failure = failure_of([&] { find_place(hosts, own); });
    EXPECT_EQ(failure.reason, "usage");
    return failure.message;
}

TEST(Place, IsFoundByAnyAddress)
{
    EXPECT_EQ(find_place(three_listed_hosts(), {{"127.0.0.1", "192.0.2.3"}}), 2U);
    EXPECT_EQ(find_place(three_listed_hosts(), {{"192.0.2.1"}, {"198.51.100.1"}}), 0U);
}

TEST(Place, MustBeInTheListOnce)
{
    EXPECT_THAT(place_error(three_listed_hosts(), {{"192.0.2.9"}}), HasSubstr("not in the list"));
    OwnAddresses own{{"192.0.2.1", "192.0.2.3"}};
    EXPECT_THAT(place_error(three_listed_hosts(), own), HasSubstr("twice, as a and as c"));
    own.chosen = {"192.0.2.3"};
    EXPECT_EQ(find_place(three_listed_hosts(), own), 2U);
}

TEST(Place, IsRefusedIfAnotherHostIsListedTwice)
{
    auto hosts = three_listed_hosts();
    hosts.push_back({"unknown", {}});
    EXPECT_THAT(place_error(hosts, {{"192.0.2.1"}}), HasSubstr("unknown is in the list twice"));
    hosts.back() = {"alias", {"192.0.2.3"}};
    EXPECT_THAT(place_error(hosts, {{"192.0.2.1"}}), HasSubstr("c and alias are the same host"));
}

std::string bw_facts(const std::string& host, unsigned size = 4096)
{
    return fmt::format("workload \"bw\"\ncm \"rdma_cm\"\npeer.name \"{}\"\nsize {}\n", host, size);
}

Run bw_at(const std::string& host, unsigned mbits, const std::string& lines = "",
          unsigned size = 4096)
{
    return passed_run(fmt::format("{}bytes {}\nelapsed_ns 8000000000\n{}", bw_facts(host, size),
                                  mbits * 1000000, lines));
}

std::string summary_at_a(const std::vector<Run>& sent, const std::vector<Run>& received = {})
{
    return all_pairs_summary({"a", {"a", "b", "c", "d"}}, sent, received);
}

TEST(AllPairsSummary, GoodLinksNameNoSuspect)
{
    const auto text =
        summary_at_a({bw_at("b", 100), bw_at("c", 90), bw_at("d", 110)}, {bw_at("c", 95)});
    EXPECT_THAT(text, HasSubstr("a has 3 good links of 3: bandwidth at 4 KiB"));
    EXPECT_THAT(text, ContainsRegex("c +rdma_cm +90.0 Mbit/s +95.0 Mbit/s\n"));
    EXPECT_THAT(text, Not(HasSubstr("suspect")));
}

TEST(AllPairsSummary, OneGoodLinkClearsThisHost)
{
    const auto text =
        summary_at_a({bw_at("b", 100), bw_at("c", 100), failed_run("timeout", bw_facts("d"))},
                     {bw_at("b", 100), bw_at("c", 10)});
    EXPECT_THAT(text, ContainsRegex("c +rdma_cm [^\n]* SLOW from it\n"));
    EXPECT_THAT(text, ContainsRegex("d +rdma_cm +- +- +timeout\n"));
    EXPECT_THAT(text, ContainsRegex("suspect +c, d, and not a,"));
}

TEST(AllPairsSummary, BlamesThisHostIfAllItsLinksAreBad)
{
    const auto text =
        summary_at_a({bw_at("b", 10), bw_at("c", 10), bw_at("d", 10)}, {bw_at("b", 100)});
    EXPECT_THAT(text, HasSubstr("SLOW to it"));
    EXPECT_THAT(text, ContainsRegex("suspect +a itself"));
}

TEST(AllPairsSummary, DoesNotBlameThisHostForFaultsThatDiffer)
{
    const auto text =
        summary_at_a({bw_at("b", 10), bw_at("c", 100)}, {bw_at("b", 100), bw_at("c", 10)});
    EXPECT_THAT(text, ContainsRegex("suspect +b, c or a: only the other"));
}

TEST(AllPairsSummary, BlamesNobodyForAnOverlapOrALateStart)
{
    const auto text = summary_at_a(
        {bw_at("b", 100), bw_at("c", 10, "overlapped true"), failed_run("late", bw_facts("d"))});
    EXPECT_THAT(text, ContainsRegex("- +overlapped\n.*- +late\n"));
    EXPECT_THAT(text, Not(HasSubstr("suspect")));
}

TEST(AllPairsSummary, JudgesASweepAtItsLargestSize)
{
    const auto text = summary_at_a({bw_at("b", 1, "", 64), bw_at("b", 100), bw_at("c", 1, "", 64),
                                    failed_run("timeout", bw_facts("c"))});
    EXPECT_THAT(text, ContainsRegex("b +rdma_cm +100 Mbit/s +-\n"));
    EXPECT_THAT(text, ContainsRegex("c +rdma_cm +- +- +timeout\n +d +- +- +- +not tried\n"));
}

TEST(RepeatsSummary, HasTheRangeOfEachTestWithoutItsFailures)
{
    const auto text =
        repeats_summary({bw_at("b", 110, "repeat 1"), bw_at("b", 5, "repeat 1", 64),
                         bw_at("b", 90, "repeat 2"), failed_run("timeout", bw_facts("b", 64)),
                         bw_at("b", 100, "repeat 3"), failed_run("cancelled", bw_facts("b", 64))});
    EXPECT_THAT(text, HasSubstr("bandwidth over 3 repeats"));
    EXPECT_THAT(text, ContainsRegex("4 KiB +3 of 3 +90.0 Mbit/s +100 Mbit/s +110 Mbit/s +20%\n"));
    EXPECT_THAT(text, ContainsRegex("64 B +1 of 2 +5.00 Mbit/s"));
}

} // namespace
} // namespace kcmping
