// SPDX-License-Identifier: GPL-2.0-only
// The gate's promises, on seeded noise.
#include "result/statistics.h"

#include <cmath>
#include <gtest/gtest.h>
#include <random>

namespace kcmping {
namespace {

/// A link whose repeats scatter by a share, and of which some are held up for up to ten times as
/// long. The scatter is normal in the logarithm, or exponential if it is skewed.
struct Noise {
    double spread = 0;
    bool skewed = false;
    double outliers = 0;
};

struct Trial {
    Noise noise;
    size_t repeats = 5;
    size_t rows = 1;
    double worse_percent = 0; ///< The true change in the first row.
    bool every_row = false;
    bool higher_is_better = false;
    size_t repeats_before = repeats;
};

/// The shares of comparisons that a limit of 5% fails and passes.
struct Shares {
    double failed = 0;
    double passed = 0;
};

std::vector<double> draw(const Trial& trial, size_t count, double worse_percent,
                         std::mt19937& random)
{
    std::normal_distribution<> normal;
    std::exponential_distribution<> exponential;
    std::uniform_real_distribution<> uniform;
    std::vector<double> values(count);
    for (double& value : values) {
        const Noise& noise = trial.noise;
        double time =
            std::exp(noise.spread * (noise.skewed ? exponential(random) : normal(random)));
        if (uniform(random) < noise.outliers)
            time *= 1 + 9 * uniform(random);
        value = trial.higher_is_better ? (1 - worse_percent / 100) / time
                                       : (1 + worse_percent / 100) * time;
    }
    return values;
}

Shares shares_of(const Trial& trial)
{
    const int comparisons = trial.rows > 1 ? 200 : 1000;
    const Limit limit{5, trial.higher_is_better};
    std::mt19937 random(1);
    Shares shares;
    for (int count = 0; count < comparisons; ++count) {
        bool failed = false;
        bool passed = true;
        for (size_t row = 0; row < trial.rows; ++row) {
            const auto before = draw(trial, trial.repeats_before, 0, random);
            const auto after = draw(trial, trial.repeats,
                                    row == 0 || trial.every_row ? trial.worse_percent : 0, random);
            const Verdict verdict =
                verdict_of(limited_ratio(before, after, trial.rows, limit), limit);
            failed |= verdict == Verdict::differs;
            passed &= verdict == Verdict::same;
        }
        shares.failed += failed ? 1.0 / comparisons : 0;
        shares.passed += passed ? 1.0 / comparisons : 0;
    }
    return shares;
}

constexpr Noise quiet{0.01};
constexpr std::array noises{quiet, Noise{0.1}, Noise{0.1, true}, Noise{0.02, true, 0.1}};

// A change of exactly the limit is the worst case, and anything less raises fewer alarms.
TEST(Limit, AtMostOneComparisonInTwentyIsAFalseAlarm)
{
    for (const Noise& noise : noises)
        for (const size_t repeats : {2, 3, 5, 10})
            for (const double change : {0, 5})
                for (const bool rate : {false, true})
                    EXPECT_LE(shares_of({noise, repeats, 1, change, true, rate}).failed, 0.05)
                        << noise.spread << ' ' << repeats << ' ' << change << ' ' << rate;
}

TEST(Limit, ManyRowsAtTheLimitRaiseNoMoreAlarms)
{
    for (const Noise& noise : noises)
        for (const size_t repeats : {5, 10})
            EXPECT_LE(shares_of({noise, repeats, 50, 5, true}).failed, 0.05)
                << noise.spread << ' ' << repeats;
}

TEST(Limit, UnequalRepeatsRaiseNoMoreAlarms)
{
    for (const Noise& noise : noises)
        for (const auto& [before, after] :
             {std::pair<size_t, size_t>{3, 20}, {20, 3}, {10, 5}, {5, 10}})
            EXPECT_LE(shares_of({noise, after, 1, 5, true, false, before}).failed, 0.05)
                << noise.spread << ' ' << before << ' ' << after;
}

TEST(Limit, ARegressionJustBeyondItSeldomPasses)
{
    for (const Noise& noise : noises)
        for (const bool rate : {false, true})
            EXPECT_LE(shares_of({noise, 5, 1, 5.1, true, rate}).passed, 0.05) << noise.spread;
}

TEST(Limit, FiveRepeatsDecideOnAQuietLink)
{
    for (const size_t rows : {1, 20}) {
        for (const bool rate : {false, true}) {
            EXPECT_GE(shares_of({quiet, 5, rows, 0, false, rate}).passed, 0.95) << rows;
            EXPECT_GE(shares_of({quiet, 5, rows, 10, false, rate}).failed, 0.9) << rows;
        }
    }
}

TEST(Limit, MoreRepeatsOvercomeOutliers)
{
    const Noise stalls{0.01, true, 0.05};
    EXPECT_GE(shares_of({stalls, 15, 1, 10}).failed, 0.95);
    EXPECT_GE(shares_of({stalls, 15, 1, 0}).passed, 0.95);
}

TEST(Limit, RoundingAloneCannotCarryAFigureOverIt)
{
    const Limit limit{5, false, 1.0 / 64};
    const auto verdict = [&](double after) {
        return verdict_of(limited_ratio({2000, 2000}, {after, after}, 1, limit), limit);
    };
    EXPECT_EQ(verdict(2100), Verdict::same);
    EXPECT_EQ(verdict(2112), Verdict::cannot_tell);
    EXPECT_EQ(verdict(2144), Verdict::differs);
}

} // namespace
} // namespace kcmping
