// SPDX-License-Identifier: GPL-2.0-only
#include "output/comparison_table.h"
#include "result/comparison.h"
#include "result/merge.h"
#include "tests/runs.h"

#include <cmath>
#include <fmt/core.h>

namespace kcmping {
namespace {

std::string identity(const char* cm, const char* workload)
{
    return fmt::format("cm \"{}\"\nworkload \"{}\"\npeer.port 7175\n", cm, workload);
}

/// Rounds of ping with these medians.
std::vector<Run> pings(const std::vector<int>& over_rdma_cm, const std::vector<int>& over_ib_cm)
{
    std::vector<Run> runs;
    for (const char* cm : {rdma_cm, ib_cm})
        for (const int p50 : cm == rdma_cm ? over_rdma_cm : over_ib_cm)
            runs.push_back(
                passed_run(identity(cm, "ping") + fmt::format("ops 1\nrtt_ns.p50 {}", p50)));
    return runs;
}

Metric ping_metric(const std::vector<Run>& runs)
{
    const auto metrics = compare(runs).metrics;
    return *std::ranges::find(metrics, "ping", &Metric::name);
}

TEST(Statistics, AgreeWithStudentsSleepData)
{
    const auto result = estimate({1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4});
    ASSERT_TRUE(result);
    EXPECT_NEAR(result->mean - result->margin, 0.7001, 1e-3);
    EXPECT_NEAR(result->mean + result->margin, 2.4599, 1e-3);
}

TEST(Statistics, UseTheRightQuantileBeyondTheTable)
{
    // Values of +1 and -1 have a standard error of 1 / sqrt(n - 1).
    for (const auto& [count, t] : {std::pair{12, 2.201}, {30, 2.045}, {50, 2.010}}) {
        std::vector<double> values(count, 1);
        std::fill_n(values.begin(), count / 2, -1);
        EXPECT_NEAR(estimate(values)->margin * std::sqrt(count - 1), t, 3e-3) << count;
    }
    EXPECT_FALSE(estimate({1}));
}

TEST(Comparison, PairingFindsASmallDifferenceUnderALargeDrift)
{
    const auto runs = pings({100, 200, 300, 400, 500}, {110, 211, 309, 410, 510});
    const Metric metric = ping_metric(runs);
    EXPECT_EQ(metric.over_rdma_cm, 300);
    EXPECT_EQ(metric.over_ib_cm, 310);
    EXPECT_TRUE(differs_from_zero(*metric.difference));
    EXPECT_THAT(comparison_table(compare(runs), runs), HasSubstr("310 ns  +10 ns (+3% to +4%)"));
}

TEST(Comparison, CallsNoiseNoDifference)
{
    const auto runs = pings({100, 100, 100, 100, 100}, {130, 80, 120, 75, 105});
    EXPECT_FALSE(differs_from_zero(*ping_metric(runs).difference));
    EXPECT_THAT(comparison_table(compare(runs), runs), HasSubstr("no difference"));
}

TEST(Comparison, LeavesOutUnpairedAndUnfinishedRounds)
{
    auto runs = pings({100, 100, 900}, {110, 112});
    runs.push_back(failed_run("cancelled", identity(ib_cm, "ping") + "rtt_ns.p50 5"));
    EXPECT_EQ(ping_metric(runs).over_rdma_cm, 100);
    EXPECT_EQ(ping_metric(runs).over_ib_cm, 111);

    const Metric alone = ping_metric(pings({100, 200}, {}));
    EXPECT_EQ(alone.over_rdma_cm, 150);
    EXPECT_FALSE(alone.over_ib_cm || alone.difference);
}

TEST(Comparison, MarksAttributesThatDifferButNotTheFlowLabel)
{
    std::vector runs{passed_run(identity(rdma_cm, "bw")), passed_run(identity(ib_cm, "bw"))};
    runs[0].path = Record::parse("path.mtu 1024\npath.flow_label 1\npath.sl 0");
    runs[1].path = Record::parse("path.mtu 512\npath.flow_label 2\npath.sl 0");
    std::vector<std::string> differing;
    for (const Attribute& attribute : compare(runs).attributes)
        if (attribute.differs)
            differing.push_back(attribute.name);
    EXPECT_THAT(differing, ElementsAre("path.mtu"));
}

TEST(Comparison, DiagnosesOnlyALoneFailure)
{
    auto runs = pings({100}, {});
    EXPECT_THAT(compare(runs).diagnosis, IsEmpty());
    runs.push_back(failed_run("no_listener", identity(ib_cm, "connect")));
    EXPECT_THAT(compare(runs).diagnosis, HasSubstr("Only ib_cm failed"));
    EXPECT_THAT(compare(runs).diagnosis, HasSubstr("listener on port 7175"));
    runs.push_back(failed_run("timeout", identity(rdma_cm, "bw")));
    EXPECT_THAT(compare(runs).diagnosis, IsEmpty());
}

TEST(Merge, AddsTotalsAndTakesPercentilesFromTheWholeHistogram)
{
    auto few = passed_run("size 64\nops 1\nbytes 10\nelapsed_ns 5\ncpu.local.cpus 2\n"
                          "rtt_ns.min 101\nrtt_ns.p50 101\nrtt_ns.max 101\nrtt_ns.mean 101");
    few.histogram = {{100, 104, 1}};
    few.counters.set("retries", uint64_t{2});
    auto many = passed_run("size 64\nops 3\nbytes 30\nelapsed_ns 7\ncpu.local.cpus 2\n"
                           "rtt_ns.min 10\nrtt_ns.p50 10\nrtt_ns.max 100\nrtt_ns.mean 41");
    many.histogram = {{10, 10, 2}, {100, 104, 1}};
    many.counters.set("retries", uint64_t{3});

    const auto merged = merge({few, many});
    const std::map<std::string, uint64_t> expected{
        {"size", 64},        {"ops", 4},           {"bytes", 40},       {"elapsed_ns", 12},
        {"rtt_ns.min", 10},  {"rtt_ns.p50", 10},   {"rtt_ns.p99", 101}, {"rtt_ns.max", 101},
        {"rtt_ns.mean", 56}, {"cpu.local.cpus", 2}};
    for (const auto& [key, value] : expected)
        EXPECT_EQ(merged.snapshot.number(key), value) << key;
    EXPECT_EQ(merged.histogram, (Histogram{{10, 10, 2}, {100, 104, 2}}));
    EXPECT_EQ(merged.counters.number("retries"), 5U);
}

TEST(Merge, KeepsAFailureOfAnyRound)
{
    const auto merged = merge({passed_run(), failed_run("timeout")});
    EXPECT_EQ(exit_status(merged), ExitStatus::failed);
    EXPECT_EQ(merged.snapshot.text("state"), "failed");
}

} // namespace
} // namespace kcmping
