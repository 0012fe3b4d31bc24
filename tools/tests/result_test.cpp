// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"
#include "cli/parser.h"
#include "result/gates.h"
#include "result/report.h"
#include "run/hint.h"
#include "tests/runs.h"

#include <set>

namespace kcmping {
namespace {

ExitStatus status_of(std::initializer_list<const char*> reasons)
{
    Report report;
    report.runs.push_back(passed_run());
    for (const char* reason : reasons)
        report.runs.push_back(failed_run(reason));
    return exit_status(report);
}

TEST(Record, ReadsEachKindOfValue)
{
    const Record record = Record::parse("a 18446744073709551615\nb -110\nc true\n"
                                        "d \"say \\\"hi\\\" \\\\ \\u001b\"\n");
    EXPECT_EQ(record.number("a"), UINT64_MAX);
    EXPECT_EQ(record.text("b"), "-110");
    EXPECT_EQ(record.number("b"), std::nullopt);
    EXPECT_EQ(record.text("c"), "yes");
    EXPECT_EQ(record.text("d"), R"(say "hi" \ \x1b)");
}

TEST(Record, SkipsWhatItCannotRead)
{
    const Record record = Record::parse("bare\nlist [1]\nopen \"x\nreal 1.5\nops 3");
    EXPECT_EQ(std::distance(record.begin(), record.end()), 1);
    EXPECT_EQ(record.number("ops"), 3U);
}

TEST(Record, ASectionEndsAtADot)
{
    Record record = Record::parse("peer.port 1\npeer_ops 2");
    EXPECT_EQ(record.section("peer").number("port"), 1U);
    EXPECT_FALSE(record.section("peer").has("ops"));
    record.erase("peer");
    EXPECT_FALSE(record.has("peer.port"));
    EXPECT_TRUE(record.has("peer_ops"));
}

TEST(Lists, SortsTheTimelineAndIgnoresNewColumns)
{
    const auto events = parse_timeline({{"0", "10", "local", "req_sent", "0"},
                                        {"1", "30", "local", "rej_received", "28", "new"},
                                        {"2", "-5", "peer", "req_received", "0"}});
    ASSERT_EQ(events.size(), 3U);
    EXPECT_EQ(events[0].ns, -5);
    EXPECT_FALSE(events[0].local);
    EXPECT_EQ(events[2].status, 28);
}

TEST(ExitStatus, TheFirstOfCorruptFailedInterruptedAndCannotRunWins)
{
    EXPECT_EQ(status_of({}), ExitStatus::passed);
    EXPECT_EQ(status_of({"unsupported"}), ExitStatus::cannot_run);
    EXPECT_EQ(status_of({"unsupported", "cancelled"}), ExitStatus::interrupted);
    EXPECT_EQ(status_of({"cancelled", "no_route", "unsupported"}), ExitStatus::failed);
    EXPECT_EQ(status_of({"timeout", "corrupt", "cancelled"}), ExitStatus::corrupt);
}

TEST(ExitStatus, OnlyAPassedJobPasses)
{
    EXPECT_EQ(status_of({"a_reason_of_the_future"}), ExitStatus::failed);
    EXPECT_EQ(status_of({"lease_expired"}), ExitStatus::failed);
    EXPECT_EQ(exit_status(run_from(Record::parse("state \"failed\""))), ExitStatus::failed);
    EXPECT_EQ(exit_status(run_from({})), ExitStatus::failed);
}

TEST(ExitStatus, FailedCyclesOutrankAnInterruption)
{
    EXPECT_EQ(failed_run("cancelled", "failures.timeout 2").failure->reason, "timeout");
}

TEST(ExitStatus, CtrlCPassesOnlyAnEndlessRunThatWasWorking)
{
    const auto after_signal = [](const char* reason, const char* facts, const char* settings) {
        auto run = failed_run(reason, facts);
        run.settings = Record::parse(settings);
        excuse_interruption(run);
        return exit_status(run);
    };
    const char* endless = "count 0\nduration_ns 0";
    EXPECT_EQ(after_signal("cancelled", "ops 1", endless), ExitStatus::passed);
    EXPECT_EQ(after_signal("cancelled", "ops 0", endless), ExitStatus::interrupted);
    EXPECT_EQ(after_signal("cancelled", "ops 1", "count 9\nduration_ns 0"),
              ExitStatus::interrupted);
    EXPECT_EQ(after_signal("cancelled", "ops 1", "count 0\nduration_ns 9"),
              ExitStatus::interrupted);
    EXPECT_EQ(after_signal("cancelled", "ops 1", ""), ExitStatus::interrupted);
    EXPECT_EQ(after_signal("lease_expired", "ops 1", endless), ExitStatus::failed);
}

std::string gate_message(const Gates& gates, const std::string& facts)
{
    auto run = passed_run(facts);
    apply(gates, run);
    EXPECT_EQ(run.snapshot.text("state"), run.failure ? "failed" : "passed");
    return run.failure ? run.failure->reason + ": " + run.failure->message : "";
}

TEST(Gates, PassAtTheLimitAndFailBeyondIt)
{
    const std::string facts = "ops 2000\nbytes 250000000\nelapsed_ns 2000000000\nrtt_ns.p99 50000";
    EXPECT_EQ(gate_message({parse_rate("1Gbit"), parse_time("50us")}, facts), "");
    EXPECT_EQ(gate_message({parse_rate("1kmsg/s")}, facts), "");
    EXPECT_THAT(gate_message({parse_rate("1.01Gbit")}, facts), HasSubstr("gate: the rate of 1.00"));
    EXPECT_THAT(gate_message({parse_rate("1001/s")}, facts), HasSubstr("1000/s"));
    EXPECT_THAT(gate_message({{}, parse_time("49us")}, facts), HasSubstr("p99 of 50.0 us"));
}

TEST(Gates, FailWhatWasNotMeasured)
{
    EXPECT_THAT(gate_message({{}, parse_time("1s")}, ""), HasSubstr("gate"));
    EXPECT_THAT(gate_message({parse_rate("1/s")}, ""), HasSubstr("gate"));
}

TEST(Gates, DoNotHideAFailure)
{
    auto run = failed_run("corrupt");
    apply({parse_rate("1/s")}, run);
    EXPECT_EQ(run.failure->reason, "corrupt");
}

TEST(Histogram, CoarseningKeepsEveryCountAndLeavesNoGap)
{
    const Histogram fine{
        {1000, 1007, 5}, {1008, 1015, 90}, {20224, 20479, 4}, {999424, 1007615, 1}};
    const Histogram rows = coarsen(fine, 12);
    ASSERT_EQ(rows.size(), 12U);
    EXPECT_EQ(total_count(rows), 100U);
    EXPECT_EQ(rows.front().count, 95U);
    EXPECT_EQ(rows.back().count, 1U);
    EXPECT_EQ(rows.back().highest, 1007615U);
    for (size_t row = 1; row < rows.size(); ++row)
        EXPECT_EQ(rows[row].lowest, rows[row - 1].highest + 1);
    EXPECT_EQ(coarsen({{0, 0, 3}}, 12), (Histogram{{0, 0, 3}}));
}

Target target_for(const std::string& line)
{
    Target target = parse_targets(parse_command_line(split(line, ' ')).options).at(0);
    target.default_port = 7174;
    return target;
}

std::string hint_for(Run run, const std::string& line = "ping h")
{
    add_hint(run, target_for(line));
    return run.failure->hint;
}

TEST(Hints, EveryReasonOfTheModuleHasItsOwn)
{
    std::set<std::string> seen;
    for (const char* reason :
         {"no_route",        "no_scope",      "bad_address",  "bad_gid",     "address_in_use",
          "no_listener",     "wrong_address", "rejected",     "busy",        "limit",
          "denied",          "version",       "mtu_mismatch", "unsupported", "timeout",
          "not_established", "peer_gone",     "protocol",     "completion",  "corrupt",
          "device_removed",  "port_down",     "no_memory",    "local_error", "lease_expired",
          "no_sm",           "no_path",       "sa_timeout",   "device_error"}) {
        const std::string hint = hint_for(failed_run(reason));
        EXPECT_THAT(hint, Not(IsEmpty())) << reason;
        EXPECT_TRUE(seen.insert(hint).second) << reason;
    }
    EXPECT_THAT(hint_for(failed_run("cancelled")), IsEmpty());
}

TEST(Hints, BlameTheDeviceOfTheEndThatFoundTheFault)
{
    const std::string at_peer = "error.side \"peer\"";
    EXPECT_EQ(exit_status(failed_run("device_error")), ExitStatus::failed);
    EXPECT_THAT(hint_for(failed_run("device_error", at_peer)), HasSubstr("on the peer"));
    EXPECT_THAT(hint_for(failed_run("device_error", "error.phase \"accept\""), "serve"),
                HasSubstr("on this host"));

    auto refused = failed_run("unsupported", at_peer);
    EXPECT_EQ(exit_status(refused), ExitStatus::cannot_run);
    EXPECT_THAT(hint_for(refused), HasSubstr("a server whose device"));
    refused.failure->message = "mlx5_0 does not support atomics";
    EXPECT_THAT(hint_for(refused), HasSubstr("--op read"));
}

TEST(Hints, AdviseAnUpgradeOnlyOfAServerThatRefusesIo)
{
    const auto hint = [](const std::string& workload, const std::string& side) {
        return hint_for(
            failed_run("unsupported", "workload \"" + workload + "\"\nerror.side \"" + side + '"'));
    };
    EXPECT_THAT(hint("io", "peer"), HasSubstr("too old for io, upgrade"));
    EXPECT_THAT(hint("io", "local"), Not(HasSubstr("upgrade")));
    EXPECT_THAT(hint("bw", "peer"), Not(HasSubstr("upgrade")));
}

TEST(Hints, FollowThePhaseAndNameThePeer)
{
    const std::string peer = "peer.address \"192.0.2.9\"\npeer.port 7174\n";
    const auto hint = hint_for(failed_run("timeout", peer + "error.phase \"connect\""));
    EXPECT_THAT(hint, HasSubstr("192.0.2.9"));
    EXPECT_THAT(hint, HasSubstr("4791"));
    EXPECT_THAT(hint_for(failed_run("timeout", peer + "error.phase \"transfer\"")),
                HasSubstr("MTU"));
}

TEST(Hints, AdviseOnlyWhatCanBeDone)
{
    const auto unheard = failed_run("no_listener", "cm \"ib_cm\"\npeer.port 9001");
    EXPECT_THAT(hint_for(unheard), HasSubstr("\"kcmping serve -p 9000\""));
    const auto unrouted = failed_run("no_route", "peer.address \"fe80::1%ib0\"");
    EXPECT_THAT(hint_for(unrouted), HasSubstr("\"ip route get fe80::1 oif ib0\""));

    for (const char* phase : {"error.phase \"connect\"", "error.phase \"transfer\""}) {
        auto iwarp = failed_run("timeout", phase);
        iwarp.path = Record::parse("transport \"iwarp\"");
        EXPECT_THAT(hint_for(iwarp), Not(testing::ContainsRegex("4791|--mtu")));
    }
}

TEST(Hints, TakeTheCommandLineAndTheSettingsIntoAccount)
{
    const auto unsupported =
        failed_run("unsupported", "cm \"ib_cm\"\nerror.phase \"resolve_addr\"");
    EXPECT_THAT(hint_for(unsupported, "ping h --cm ib_cm --pkey 1"), HasSubstr("leave out --pkey"));
    EXPECT_THAT(hint_for(failed_run("no_device", "error.side \"local\""), "ping --dgid ::1"),
                HasSubstr("--dgid needs"));
    EXPECT_THAT(hint_for(failed_run("no_route"), "ping ::2:7174"), HasSubstr("write [::2]:7174"));
    EXPECT_THAT(hint_for(failed_run("limit"), "bw h"), HasSubstr("lower -s or --qps, or raise"));
    EXPECT_THAT(hint_for(failed_run("busy", "error.phase \"accept\""), "serve"),
                HasSubstr("client advises"));
    EXPECT_THAT(second_server_hint(target_for("serve --name it's")),
                HasSubstr(R"(stop 'it'\''s')"));

    auto damaged = failed_run("corrupt");
    damaged.settings = Record::parse("fault \"swap\"\nfault_at 1");
    EXPECT_THAT(hint_for(damaged), HasSubstr("leave out --fault swap"));
    damaged.settings = Record::parse("fault \"no_rtu\"");
    EXPECT_THAT(hint_for(damaged), Not(HasSubstr("--fault")));
}

TEST(Hints, ASweepSuspectsTheMtuOnlyOfSilenceBelowIt)
{
    auto silent = failed_run("timeout", "peer_cm \"ib_cm\"");
    silent.path = Record::parse("path.mtu 4096");
    EXPECT_THAT(sweep_hint(silent, 1024), HasSubstr("1 KiB got through"));
    EXPECT_THAT(sweep_hint(silent, 4096), IsEmpty());
    EXPECT_THAT(sweep_hint(failed_run("limit", "peer_cm \"ib_cm\""), 1024), IsEmpty());
}

} // namespace
} // namespace kcmping
