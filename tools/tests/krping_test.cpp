// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"
#include "cli/krping.h"
#include "cli/parser.h"
#include "cli/target.h"
#include "cli/values.h"
#include "tests/runs.h"

namespace kcmping {
namespace {

/// The command that the string comes to, which has to be a valid one.
std::string command(const std::string& text)
{
    const auto arguments = translate_krping(text).arguments;
    const Options options = parse_command_line(arguments).options;
    check_usage(options);
    parse_targets(options);
    return join(arguments, " ");
}

std::string client(const std::string& more)
{
    return command("client,addr=192.0.2.2," + more);
}

std::string notes(const std::string& text)
{
    return join(translate_krping(text).notes, "; ");
}

std::string refusal(const std::string& text)
{
    const Failure failure = failure_of([&] { translate_krping(text); });
    EXPECT_EQ(failure.reason, "usage") << text;
    return failure.message;
}

std::string line(const std::string& facts, bool server)
{
    Run run = passed_run("device \"rxe0\"\n" + facts);
    add_krping_counters(run, server);
    return krping_line(run);
}

TEST(Krping, ClientAndServer)
{
    EXPECT_EQ(client(""), "ping 192.0.2.2 -s 64 -i 0 -c 0 -q --wait event --reg per-io");
    EXPECT_EQ(command("server"), "serve --once --cm rdma_cm --reg per-io");
    EXPECT_THAT(refusal("addr=192.0.2.2"), HasSubstr("server or client"));
    EXPECT_THAT(refusal("client"), HasSubstr("needs addr="));
}

TEST(Krping, TheLastValueWinsAndEmptyItemsAreSkipped)
{
    EXPECT_EQ(command(",server,,size=9,addr6=::1,size=8,client,addr=192.0.2.2\n"),
              client("size=8"));
}

TEST(Krping, RefusesWhatItDoesNotKnow)
{
    EXPECT_THAT(refusal("server,Verbose"), HasSubstr("\"Verbose\": krping has no such option"));
    EXPECT_THAT(refusal("server, verbose"), HasSubstr("\" verbose\""));
    EXPECT_THAT(refusal("server,validate=0"), HasSubstr("takes no value"));
    EXPECT_THAT(refusal("server,\033[2J"), HasSubstr("\\x1b"));
}

TEST(Krping, AddrAndAddr6)
{
    EXPECT_THAT(command("server,addr=0.0.0.0"), HasSubstr("--bind 0.0.0.0"));
    EXPECT_THAT(command("client,addr6=fe80::1%eth0"), HasSubstr("ping fe80::1%eth0 "));
    for (const char* item : {"addr", "addr=node2", "addr=::1", "addr=--json", "addr6=192.0.2.2"})
        EXPECT_THAT(refusal(std::string("client,") + item), HasSubstr("address"));
}

TEST(Krping, PortInAnyBase)
{
    for (const std::string port : {"9999", "0x270F", "023417"})
        EXPECT_THAT(command("server,port=" + port), testing::EndsWith("-p 9999"));
    for (const std::string port : {"", "0", "65536", "-1", "09", "0x", "9k"})
        EXPECT_THAT(refusal("server,port=" + port), HasSubstr("1 to 65535"));
}

TEST(Krping, Count)
{
    EXPECT_THAT(client("count=100"), HasSubstr("-c 100"));
    EXPECT_THAT(client("fr"), HasSubstr("-c 0"));
    EXPECT_THAT(client("bw,count=0"), Not(HasSubstr("-c ")));
    EXPECT_THAT(notes("client,addr=192.0.2.2,wlat"), HasSubstr("default length"));
    EXPECT_THAT(refusal("client,count=2147483648"), HasSubstr("2147483647"));
}

TEST(Krping, Size)
{
    EXPECT_THAT(client("size=131072"), HasSubstr("-s 131072"));
    EXPECT_THAT(client("bw"), HasSubstr("-s 64"));
    EXPECT_THAT(refusal("client,size=131073"), HasSubstr("1 to 131072"));
}

TEST(Krping, Verbose)
{
    EXPECT_THAT(client("verbose"), Not(HasSubstr("-q")));
    EXPECT_THAT(client("verbose,bw"), HasSubstr("-i 1"));
}

TEST(Krping, Validate)
{
    EXPECT_EQ(client("validate"), client(""));
    EXPECT_THAT(client("validate,bw"), HasSubstr("--verify"));
    EXPECT_THAT(notes("client,addr=192.0.2.2,fr,validate"), HasSubstr("no effect on fr"));
}

TEST(Krping, ServerInvAndReadInv)
{
    EXPECT_THAT(client("server_inv"), HasSubstr("--reg per-io --invalidate send"));
    EXPECT_THAT(client("rlat,read_inv"), HasSubstr("--reg per-io --invalidate read"));
    EXPECT_THAT(command("server,read_inv,server_inv"), HasSubstr("--invalidate both"));
    EXPECT_THAT(refusal("server,bw,read_inv"), HasSubstr("no READs"));
}

TEST(Krping, LocalDmaLkeyIsOwnedUpTo)
{
    EXPECT_THAT(notes("server,local_dma_lkey"), HasSubstr("local_dma_lkey is not applied"));
    EXPECT_EQ(client("local_dma_lkey"), client(""));
}

TEST(Krping, MemMode)
{
    EXPECT_THAT(client("mem_mode=dma"), Not(HasSubstr("per-io")));
    EXPECT_THAT(notes("server,mem_mode=dma"), HasSubstr("registered once"));
    EXPECT_THAT(client("bw,mem_mode=reg"), HasSubstr("--reg per-io"));
    EXPECT_THAT(client("bw"), Not(HasSubstr("per-io")));
    EXPECT_THAT(refusal("server,mem_mode=mw"), HasSubstr("dma or reg"));
    EXPECT_THAT(refusal("server,mem_mode=dma,server_inv"), HasSubstr("no key"));
}

TEST(Krping, Tos)
{
    EXPECT_THAT(client("tos=0x68"), HasSubstr("--tos 104"));
    EXPECT_EQ(client("tos=0"), client(""));
    EXPECT_THAT(refusal("client,tos=256"), HasSubstr("0 to 255"));
}

TEST(Krping, TxdepthInBothSpellings)
{
    EXPECT_THAT(client("bw"), HasSubstr("--depth 64"));
    EXPECT_THAT(client("bw,txdepth=8"), HasSubstr("--depth 8"));
    EXPECT_THAT(client("fr,tx-depth=8"), HasSubstr("--depth 4"));
    EXPECT_THAT(client("fr,txdepth=1"), HasSubstr("--depth 1"));
}

TEST(Krping, FrWlatRlatAndBw)
{
    EXPECT_EQ(client("fr,count=5"), "reg 192.0.2.2 -s 64 -i 0 -c 5 --depth 32");
    EXPECT_EQ(client("wlat,count=5"), "lat 192.0.2.2 -s 64 -i 0 -c 5 --op write --warmup 0");
    EXPECT_THAT(client("rlat"), testing::ContainsRegex("^lat .*--op read.*--wait event"));
    EXPECT_THAT(client("bw"), testing::ContainsRegex("^bw .*--op write"));
    EXPECT_THAT(refusal("server,bw,wlat"), HasSubstr("cannot be combined"));
}

TEST(Krping, PollAndDuplex)
{
    EXPECT_THAT(client("rlat,poll"), HasSubstr("--wait poll"));
    EXPECT_THAT(client("bw,duplex"), HasSubstr("--bidir"));
    EXPECT_THAT(refusal("server,duplex"), HasSubstr("needs bw"));
}

TEST(Krping, AServerSaysWhatOnlyItsClientCanChoose)
{
    EXPECT_EQ(notes("server,addr=192.0.2.2,port=9999,count=1,size=99,validate,server_inv"), "");
    EXPECT_THAT(notes("server,rlat,poll,size=8"), HasSubstr("decide poll, size for both ends"));
}

TEST(Krping, AServerFailsIfItsClientRanAnotherTest)
{
    const auto one_way = passed_run("workload \"bw\"\nop \"write\"\nrx_bytes 64");
    const auto message = [&](const char* text) {
        return wrong_test(translate_krping(text), one_way).value_or(Failure{}).message;
    };
    EXPECT_EQ(message("server,bw"), "");
    EXPECT_EQ(message("server"), "");
    EXPECT_EQ(message("server,bw,duplex"), "the client ran bw, and not bw,duplex");
    EXPECT_EQ(message("server,rlat"), "the client ran bw, and not rlat");
}

TEST(Krping, CountersAreOfLocalWorkRequestsOnly)
{
    const std::string pings = "workload \"ping\"\nops 100\ntx_bytes 6400\nrx_bytes 6400";
    EXPECT_EQ(line(pings, false), "1-rxe0 3200 200 3200 200 0 0 0 0\n");
    EXPECT_EQ(line(pings, true), "1-rxe0 3200 200 3200 200 6400 100 6400 100\n");
    EXPECT_EQ(line("op \"read\"\nsize 8\nrx_bytes 80", false), "1-rxe0 0 0 0 0 0 0 80 10\n");
    EXPECT_EQ(line("op \"read\"\nsize 8\ntx_bytes 80", true), "1-rxe0 0 0 0 0 0 0 0 0\n");
    EXPECT_EQ(line("op \"write\"\nsize 8\ntx_bytes 80\nrx_bytes 160", false),
              "1-rxe0 0 0 0 0 80 10 0 0\n");
    EXPECT_EQ(krping_line(failed_run("no_route")), "");
}

} // namespace
} // namespace kcmping
