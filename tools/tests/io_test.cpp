// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"
#include "cli/parser.h"
#include "cli/values.h"
#include "output/comparison_table.h"
#include "output/json.h"
#include "output/progress.h"
#include "output/summary.h"
#include "result/merge.h"
#include "tests/io_runs.h"

#include <nlohmann/json.hpp>

namespace kcmping {
namespace {

using testing::ContainsRegex;

Options io_options(const std::string& words)
{
    return parse_command_line(split("io h " + words, ' ')).options;
}

std::string io_complaint(const std::string& words)
{
    return failure_of([&] { check_usage(io_options(words)); }).message;
}

nlohmann::json json_of(const Run& run)
{
    return nlohmann::json::parse(to_json({.runs = {run}})).at("runs").at(0);
}

TEST(IoOptions, TakeAShareOrARateWithItsUnit)
{
    for (const std::string share : {"70", "70%"})
        EXPECT_EQ(bare_value(io_options("--read " + share), "read"), "70");
    for (const std::string rate : {"10k", "10kIOPS", "10kiops", "10k/s"})
        EXPECT_EQ(bare_value(io_options("--rate " + rate), "rate"), "10k");
    EXPECT_EQ(bare_value(io_options("--read %"), "read"), "%");
    EXPECT_EQ(bare_value(io_options("--rate 10%"), "rate"), "10%");
}

TEST(IoOptions, RefuseWhatDoesNotApplyAndSuggestWhatDoes)
{
    const std::vector<std::pair<const char*, const char*>> cases{
        {"-c 1 -t 1", "exclude"},         {"--bidir", "it is for bw"},
        {"--op write", "mean --read"},    {"--rwmixread=70", "mean --read"},
        {"--rate_iops=5", "mean --rate"}, {"--iodepth 4", "mean --depth"},
        {"-a", "mean -s 512:1M"},         {"--min-rate 100k", "100kIOPS"}};
    for (const auto& [words, advice] : cases)
        EXPECT_THAT(io_complaint(words), HasSubstr(advice)) << words;
}

TEST(IoGates, JudgeIopsBandwidthAndLatency)
{
    const auto misses = [](const std::string& words) {
        auto run = io_run(3000, 1000);
        apply(chosen_gates(io_options(words)), run);
        return run.failure.has_value();
    };
    EXPECT_FALSE(misses("--min-rate 4kIOPS --max-p99 90us"));
    EXPECT_FALSE(misses("--min-rate 15MiB/s"));
    EXPECT_TRUE(misses("--min-rate 4001iops"));
    EXPECT_TRUE(misses("--min-rate 16MiB/s"));
    EXPECT_TRUE(misses("--max-p99 89us"));
}

TEST(IoSummary, GivesReadsAndWritesApart)
{
    const std::string text = summary(io_run(3000, 1000));
    EXPECT_THAT(text, HasSubstr("rate        4000 IOPS, 131 Mbit/s, 15.6 MiB/s\n"
                                "  reads       3000 IOPS, 98.3 Mbit/s, 11.7 MiB/s\n"
                                "  writes      1000 IOPS,"));
    EXPECT_THAT(text, ContainsRegex("reads( +10.0 us){6}\n  writes( +90.0 us){6}\n  all +10.0 us"));
    EXPECT_THAT(text, HasSubstr("profile nvme, 75% reads\n"));
    EXPECT_THAT(text, Not(ContainsRegex("offered|due")));

    const std::string writes = summary(io_run(0, 1000));
    EXPECT_THAT(writes, HasSubstr(", 0% reads"));
    EXPECT_THAT(writes, Not(ContainsRegex("\n  (reads|all) ")));
}

TEST(IoSummary, SaysWhetherTheOfferedLoadWasMet)
{
    auto run = io_run(3000, 0);
    run.settings.set("rate", uint64_t{5000});
    EXPECT_THAT(summary(run), HasSubstr("5000 IOPS, all sent"));
    EXPECT_THAT(sweep_footer({run}), Not(HasSubstr("NOT MET")));

    auto behind = run;
    behind.snapshot.set("unsent_ops", uint64_t{2000});
    EXPECT_THAT(summary(behind), HasSubstr("5000 IOPS, NOT MET: 2000 I/Os fell due"));
    EXPECT_THAT(sweep_row(behind), testing::EndsWith(" 2000\n"));
    EXPECT_THAT(sweep_footer({behind, run}), HasSubstr("5000 IOPS was NOT MET"));
}

TEST(IoSummary, GivesOnlyTheHostsCpu)
{
    auto run = io_run(1, 0);
    run.snapshot.set_section("cpu.local", Record::parse("thread_ns 1\nsystem_ns 500000000\n"
                                                        "elapsed_ns 1000000000\ncpus 2"));
    EXPECT_THAT(summary(run), HasSubstr("local CPU   host 25% of 2\n"));
}

TEST(IoSummary, ASweepHasItsFiguresUnderTheirHeadings)
{
    const auto run = io_run(0, 1000);
    EXPECT_THAT(sweep_header(run) + sweep_row(run),
                testing::EndsWith(
                    "     size     IOPS        bytes  read p50  read p99 write p50 write p99\n"
                    "    4 KiB     1000   3.91 MiB/s         -         -   90.0 us   90.0 us\n"));
}

TEST(IoProgress, LeadsWithIops)
{
    EXPECT_THAT(sample_line(io_run(1, 0).snapshot, {}, {0, 500'000'000, 256, 1 << 20, 7}, false),
                ContainsRegex("0.50 s +512 IOPS +16.8 Mbit/s +2.00 MiB/s\n"));
}

TEST(IoJson, HasReadsAndWritesEvenIfThereWereNone)
{
    const auto json = json_of(io_run(5, 0));
    EXPECT_EQ(json.at("reads").at("bytes"), 5 * 4096);
    EXPECT_EQ(json.at("reads").at("rtt_ns").at("p99"), 10000);
    EXPECT_EQ(json.at("writes").at("ops"), 0);
    EXPECT_TRUE(json.at("writes").at("rtt_ns").at("p99").is_null());
    for (const char* key : {"reads", "writes", "unsent_ops"})
        EXPECT_TRUE(json_of(passed_run()).at(key).is_null()) << key;
}

TEST(IoMerge, WeighsEachMeanByItsOwnIos)
{
    auto slow = io_run(1, 3);
    slow.snapshot.set("reads.rtt_ns.mean", uint64_t{50000});
    slow.snapshot.set("unsent_ops", uint64_t{2});
    const Record merged = merge({io_run(6, 1), slow, slow}).snapshot;
    EXPECT_EQ(merged.number("reads.ops"), 8U);
    EXPECT_EQ(merged.number("reads.rtt_ns.mean"), 20000U);
    EXPECT_EQ(merged.number("unsent_ops"), 4U);
}

TEST(IoMerge, HasPercentilesOfOneKindOnlyIfThereIsNoOther)
{
    EXPECT_EQ(merge({io_run(0, 1), io_run(0, 2)}).snapshot.number("writes.rtt_ns.p99"), 90000U);
    const Record mixed = merge({io_run(0, 1), io_run(2, 0)}).snapshot;
    EXPECT_EQ(mixed.number("rtt_ns.p50"), 10000U);
    EXPECT_FALSE(mixed.has("reads.rtt_ns.p50") || mixed.has("writes.rtt_ns.p50"));
}

TEST(IoComparison, HasARowOfIops)
{
    EXPECT_THAT(metric_rows(compare({io_run(3000, 0)})).at(1),
                ElementsAre("NVMe-oF reads", "3000/s", "-", ""));
}

TEST(IoComparison, StandsWithoutIo)
{
    const auto comparison =
        compare({passed_run("cm \"rdma_cm\"\nworkload \"bw\"\nbytes 1\nelapsed_ns 1"),
                 failed_run("no_listener", "cm \"ib_cm\"\nworkload \"connect\""),
                 failed_run("unsupported", "cm \"rdma_cm\"\nworkload \"io\"")});
    const auto rows = metric_rows(comparison);
    ASSERT_EQ(rows.size(), 3U);
    EXPECT_THAT(rows.back(), ElementsAre("NVMe-oF reads", "unsupported", "unsupported", ""));
    EXPECT_EQ(comparison.rounds, 1U);
    EXPECT_THAT(comparison.diagnosis, HasSubstr("Only ib_cm failed"));
}

TEST(LatencyUnderLoad, IsNamedAsSuchAndNeverHalved)
{
    const std::string facts = "workload \"bw\"\nop \"write\"\nops 1\n";
    const std::string text =
        summary(passed_run(facts + "rtt_ns.p50 9000\nrtt_ns.p99 12000\nrtt_ns.max 15000"));
    EXPECT_THAT(text, HasSubstr("latency     under load: p50 9.00 us, p99 12.0 us, max 15.0 us\n"));
    EXPECT_THAT(text, Not(ContainsRegex("half|round trip")));
    EXPECT_THAT(summary(passed_run(facts)), Not(HasSubstr("latency")));
}

} // namespace
} // namespace kcmping
