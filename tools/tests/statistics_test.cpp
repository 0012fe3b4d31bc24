// SPDX-License-Identifier: GPL-2.0-only
#include "result/statistics.h"
#include "tests/runs.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace kcmping {
namespace {

constexpr size_t table_rows = 8;

/// Times as a busy host gives them. The load of a round affects both sides, each has skewed noise
/// of its own, and now and then one is held up for up to a hundred times as long.
class BusyHost {
public:
    BusyHost(double spread, double stall_chance) : noise_(0, spread), stalls_(stall_chance) {}

    double load() { return load_(random_); }

    double time(double usual)
    {
        return usual * noise_(random_) * (stalls_(random_) ? stall_(random_) : 1);
    }

    Ratio paired(size_t rounds, double factor)
    {
        std::vector<double> before;
        std::vector<double> after;
        while (before.size() < rounds) {
            const double usual = load();
            before.push_back(time(usual));
            after.push_back(time(usual * factor));
        }
        return paired_ratio(before, after, table_rows);
    }

    Ratio unpaired(size_t repeats, double factor)
    {
        std::vector<double> before;
        std::vector<double> after;
        while (before.size() < repeats) {
            before.push_back(time(1));
            after.push_back(time(factor));
        }
        return unpaired_ratio(median(after) / median(before), before, after, table_rows);
    }

private:
    std::mt19937 random_{1};
    std::lognormal_distribution<> load_{0, 0.5};
    std::lognormal_distribution<> noise_;
    std::bernoulli_distribution stalls_;
    std::uniform_real_distribution<> stall_{2, 100};
};

template <typename Event>
double share_of(int trials, Event happens)
{
    int count = 0;
    for (int trial = 0; trial < trials; ++trial)
        count += happens() ? 1 : 0;
    return static_cast<double>(count) / trials;
}

/// The share of tables in which any row differs.
template <typename Draw>
double alarms(Draw row)
{
    return share_of(2000, [&] {
        return share_of(table_rows, [&] { return verdict_of(row()) == Verdict::differs; }) > 0;
    });
}

/// The share of rows that differ, and in the right direction.
template <typename Draw>
double finds(double factor, Draw row)
{
    return share_of(2000, [&] {
        const Ratio ratio = row();
        return verdict_of(ratio) == Verdict::differs && (ratio.value > 1) == (factor > 1);
    });
}

// compare takes 10 rounds at the least, 16 for two seconds and 30 by default.
TEST(Statistics, AtMostOneTableInTwentyHasAFalseAlarm)
{
    for (const size_t rounds : {10, 16, 30}) {
        for (BusyHost host : {BusyHost(0.3, 0.05), BusyHost(1.5, 0.3)})
            EXPECT_LE(alarms([&] { return host.paired(rounds, 1); }), 0.05) << rounds;
    }
}

TEST(Statistics, ATwofoldDifferenceIsFoundNineteenTimesInTwenty)
{
    for (const double factor : {0.5, 2.0}) {
        BusyHost busy(0.35, 0.05);
        EXPECT_GE(finds(factor, [&] { return busy.paired(30, factor); }), 0.95);
        BusyHost calmer(0.25, 0.02);
        EXPECT_GE(finds(factor, [&] { return calmer.paired(16, factor); }), 0.95);
    }
}

TEST(Statistics, SamenessIsFoundWhereItIsSoAndOnlyThere)
{
    BusyHost host(0.05, 0.02);
    const auto same = [&](double factor) {
        return share_of(2000, [&] { return verdict_of(host.paired(30, factor)) == Verdict::same; });
    };
    EXPECT_GE(same(1), 0.8);
    EXPECT_LE(same(1.11), table_risk / table_rows);
}

TEST(Statistics, SeparateRepeatsKeepTheSamePromises)
{
    for (const size_t repeats : {2, 3, 5}) {
        BusyHost host(0.3, 0.05);
        EXPECT_LE(alarms([&] { return host.unpaired(repeats, 1); }), 0.05) << repeats;
    }
    BusyHost calm(0.15, 0);
    EXPECT_GE(finds(2, [&] { return calm.unpaired(5, 2); }), 0.95);
}

TEST(Statistics, TheIntervalEndsAtTheRanksOfTheSignTest)
{
    std::vector<double> values(20);
    std::iota(values.begin(), values.end(), 1);
    // Five heads or fewer in 20 have a chance of 2.1%, and three or fewer of 0.13%.
    for (const auto& [rows, rank] : {std::pair<size_t, int>{1, 6}, {table_rows, 4}}) {
        const Interval interval = *paired_ratio(std::vector(20, 1.0), values, rows).interval;
        EXPECT_EQ(interval.low, rank);
        EXPECT_EQ(interval.high, 21 - rank);
    }
}

TEST(Statistics, StudentsLimitsAreThoseOfTheTables)
{
    for (const auto& [freedom, limit] :
         {std::pair{1, 12.706}, {2, 4.303}, {5, 2.571}, {30, 2.042}, {1000, 1.962}})
        EXPECT_NEAR(t_limit(freedom, 0.05), limit, 1e-3) << freedom;
    EXPECT_NEAR(t_limit(4, 0.001), 8.610, 1e-3);
}

} // namespace
} // namespace kcmping
