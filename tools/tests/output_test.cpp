// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"
#include "output/conditions.h"
#include "output/explanation.h"
#include "output/progress.h"
#include "output/summary.h"
#include "output/timeline.h"
#include "tests/runs.h"

namespace kcmping {
namespace {

std::vector<std::string> diagram_of(std::vector<Event> events, const char* transport = "roce_v2")
{
    auto run = passed_run("cm \"ib_cm\"\npeer_cm \"rdma_cm\"");
    run.path.set("transport", std::string(transport));
    run.timeline = {std::move(events)};
    return split(timeline_diagram(run), '\n');
}

TEST(Timeline, DrawsEachMessageLeavingAndArriving)
{
    EXPECT_THAT(diagram_of({{1000, true, "req_sent"},
                            {20000, false, "req_received"},
                            {30000, false, "qp_init"},
                            {40000, false, "rep_sent"},
                            {1500000, true, "rep_received"}}),
                ElementsAre("     ms  local (ib_cm)                          peer (rdma_cm)",
                            "  0.001       req_sent  |-- REQ -->          |",
                            "  0.020                 |          -- REQ -->|  req_received",
                            "  0.030                 |                    |  qp_init",
                            "  0.040                 |          <-- REP --|  rep_sent",
                            "  1.500   rep_received  |<-- REP --          |"));
}

TEST(Timeline, ShowsTheLocalEndAloneWithItsStatus)
{
    const auto lines =
        diagram_of({{0, true, "req_sent"}, {9, true, "rej_received", -111}}, "iwarp");
    ASSERT_EQ(lines.size(), 3U);
    EXPECT_THAT(lines[0], HasSubstr("no events"));
    EXPECT_THAT(lines[2], HasSubstr("rej_received (status -111)  |<-- MPA REJ --"));
}

TEST(Summary, HalvesOnlyAPingPong)
{
    const std::string facts = "workload \"lat\"\nops 1\nrtt_ns.p50 9000\nop ";
    EXPECT_THAT(summary(passed_run(facts + "\"write\"")), HasSubstr("4.50 us"));
    EXPECT_THAT(summary(passed_run(facts + "\"send\"")), HasSubstr("what perftest prints"));
    EXPECT_THAT(summary(passed_run(facts + "\"read\"")), HasSubstr("9.00 us"));
    EXPECT_THAT(summary(passed_run(facts + "\"read\"")), Not(HasSubstr("half")));
}

TEST(Summary, GivesBandwidthInAllThreeUnits)
{
    auto run = passed_run("workload \"bw\"\nops 2048\nbytes 2147483648\nelapsed_ns 2000000000\n"
                          "device \"rxe0\"\ncpu.peer.thread_ns 100000000\n"
                          "cpu.peer.system_ns 200000000\n"
                          "cpu.peer.elapsed_ns 400000000\ncpu.peer.cpus 8");
    run.counters = Record::parse("quiet 0\nretries 3");
    const std::string text = summary(run);
    EXPECT_THAT(text, HasSubstr("8.59 Gbit/s, 1024 MiB/s, 1024 messages/s"));
    EXPECT_THAT(text, HasSubstr("25% of one CPU in the test's threads, host 6% of 8"));
    EXPECT_THAT(text, HasSubstr("rxe0: retries +3\n"));
}

TEST(Summary, ShowsASettingThatItHasNeverHeardOf)
{
    auto run = passed_run("workload \"bw\"");
    run.settings =
        Record::parse("novel 3\ntimeout_ns 9\nwait \"auto\"\nqps 2\nrnr_retry 7\ndepth 4");
    EXPECT_THAT(summary(run), HasSubstr("settings    depth 4, qps 2, wait auto, novel 3\n"));
}

TEST(Summary, GivesASlowRateInSmallUnits)
{
    const auto run = passed_run("workload \"bw\"\nsize 64\nops 1\nbytes 625000\ntx_bytes 624000\n"
                                "rx_bytes 1000\nelapsed_ns 1000000000");
    EXPECT_THAT(summary(run), HasSubstr("5.00 Mbit/s, 610 KiB/s"));
    EXPECT_THAT(summary(run), HasSubstr("4.99 Mbit/s out, 8.00 kbit/s in"));
    EXPECT_THAT(sweep_row(run), testing::ContainsRegex("5.00 Mbit/s +610 KiB/s"));
    EXPECT_THAT(sweep_header(run), Not(HasSubstr("Gbit")));
}

std::string counted_at(const std::string& side, const char* device = "true",
                       const char* cm = "true")
{
    const std::string name = side == "local" ? "device \"a0\"" : "peer_device \"b0\"";
    return name + "\npeer_cm \"ib_cm\"\ncounted." + side + ".device " + device + "\ncounted." +
           side + ".cm " + cm + '\n';
}

TEST(Counters, NothingIsSaidOfWhatWasNotLookedAt)
{
    const auto lines = [](const std::string& facts) { return counters_line(passed_run(facts)); };
    EXPECT_EQ(lines(counted_at("local") + counted_at("peer")),
              "  counters    a0: no retries or errors\n"
              "              server's b0: no retries or errors\n");
    EXPECT_THAT(lines(counted_at("local")), HasSubstr("server: not known"));
    EXPECT_THAT(lines("device \"a0\"\n" + counted_at("peer")), HasSubstr("a0: not known"));
    EXPECT_THAT(lines(counted_at("local", "false") + counted_at("peer", "false", "false")),
                Not(HasSubstr("no retries")));
    EXPECT_EQ(lines(""), "");
}

TEST(Counters, ARiseAtEitherEndShowsAlsoAfterAFailure)
{
    const std::string both = counted_at("local") + counted_at("peer");
    EXPECT_EQ(summary(failed_run("timeout", both + "peer_counters.seq 2\ncounted.peer.omitted 3")),
              "  counters    a0: none rose\n"
              "              server's b0: seq +2, and 3 more\n");
    EXPECT_THAT(summary(failed_run("timeout", both + "counters.cm_tx_retries_req 1")),
                HasSubstr("a0: cm_tx_retries_req +1\n"));
}

TEST(Counters, CongestionIsShownAndIsNoError)
{
    const std::string both = counted_at("local") + counted_at("peer");
    const auto run = passed_run(both + "counters.port_xmit_wait 9\npeer_counters.RxECNMrkd 2\n"
                                       "peer_counters.np_cnp_sent 1");
    EXPECT_EQ(exit_status(run), ExitStatus::passed);
    EXPECT_EQ(counters_line(run), "  counters    a0: no retries or errors\n"
                                  "              server's b0: no retries or errors\n"
                                  "  congestion  a0: port_xmit_wait +9\n"
                                  "              server's b0: RxECNMrkd +2, np_cnp_sent +1\n");
    EXPECT_THAT(risen_counters(run, "local"), ElementsAre("port_xmit_wait +9"));
    for (const char* error : {"counted.peer.omitted 1", "counters.missing_resp 1",
                              "counters.PioCurrentFreeCntParityErr 1"})
        EXPECT_THAT(counters_line(passed_run(both + "peer_counters.np_cnp_sent 1\n" + error)),
                    Not(HasSubstr("no retries")));
}

TEST(Verdict, AServerExcusesOnlyTheStopOfAnEndlessClient)
{
    EXPECT_EQ(exit_status(failed_run("cancelled", "error.endless true")), ExitStatus::passed);
    EXPECT_EQ(exit_status(failed_run("cancelled")), ExitStatus::interrupted);
}

TEST(Summary, ShowsAnInfiniBandPathEvenIfNothingCameOverIt)
{
    auto run = failed_run("timeout");
    run.path = Record::parse("transport \"infiniband\"\npath.slid 1\npath.dlid 20\npath.sl 3\n"
                             "path.mtu 2048\npath.rate 2500\npath.pkey 32769\n"
                             "path.packet_life_time 18");
    EXPECT_EQ(summary(run), "  path        LID 1 to 20, SL 3, MTU 2048, 2.5 Gbit/s, P_Key 0x8001,\n"
                            "              packet lifetime 1.07 s\n");
    run.failure.reset();
    EXPECT_THAT(summary(run), HasSubstr("LID 1 to 20"));
    run.path.set("transport", std::string("roce_v2"));
    EXPECT_THAT(summary(run), Not(HasSubstr("LID")));
}

TEST(Summary, DoesNotDivideByAnEmptyRun)
{
    for (const std::string workload : {"ping", "lat", "bw", "connect", "reg"}) {
        const std::string text = summary(passed_run("workload \"" + workload + '"'));
        EXPECT_THAT(text, HasSubstr("in 0 ns"));
        EXPECT_THAT(text, Not(testing::ContainsRegex("nan|inf")));
    }
}

TEST(Summary, AnOutlierShowsInTheHistogram)
{
    const auto lines = split(histogram_chart({{100, 100, 1000000}, {9000, 9063, 1}}), '\n');
    EXPECT_THAT(lines.back(), testing::EndsWith(" 1  #"));
}

TEST(Summary, GivesEachHostItsVerdict)
{
    const std::vector runs{passed_run("peer.name \"a\""), passed_run("peer.name \"bb\""),
                           failed_run("timeout", "peer.name \"bb\"\ncm \"ib_cm\"")};
    EXPECT_THAT(split(verdicts({"a", "bb", "c"}, runs), '\n'),
                ElementsAre("--- 1 of 3 hosts passed ---", "  a   passed",
                            "  bb  timeout over ib_cm", "  c   not tried"));
    EXPECT_EQ(verdicts({"a"}, runs), "");
    EXPECT_THAT(verdicts({"a", "bb"}, {runs[2], runs[2]}),
                testing::EndsWith("bb  timeout over ib_cm\n"));
    EXPECT_THAT(verdicts({"a", "c"}, {failed_run("cancelled", "peer.name \"a\"\ncm \"ib_cm\"")}),
                HasSubstr("  a  interrupted\n"));
}

TEST(Progress, AnIntervalCountsOnlyItsOwnShare)
{
    const std::string line =
        sample_line(Record::parse("workload \"bw\""), {0, 1'000'000'000, 10, 1000},
                    {1, 3'000'000'000, 30, 250'001'000}, false);
    EXPECT_THAT(line, testing::ContainsRegex("1.00 to +3.00 s +1.00 Gbit/s .* 10.0 messages/s"));
}

TEST(Explanation, GivesThePhaseTheSideTheCodeAndAHint)
{
    auto run =
        failed_run("completion", "cm \"ib_cm\"\nerror.phase \"transfer\"\nerror.side \"peer\"\n"
                                 "error.status 12\nerror.status_kind \"wc\"\n"
                                 "error.status_name \"retries\"\nerror.vendor_err 129");
    run.failure->hint = "this";
    const std::string text = explain(run);
    for (const char* part : {"over ib_cm: it broke", "transfer phase, found by the peer",
                             "completion status 12 (retries), vendor error 0x81", "try:    this"})
        EXPECT_THAT(text, HasSubstr(part));
}

TEST(Explanation, AWarningIsAllThereIsToSayOfAGoodRun)
{
    EXPECT_EQ(explain(passed_run()), "");
    EXPECT_EQ(explain(passed_run("cm \"ib_cm\"\nwarning \"no DREP\"")),
              "kcmping: warning: ib_cm: no DREP\n");
}

} // namespace
} // namespace kcmping
