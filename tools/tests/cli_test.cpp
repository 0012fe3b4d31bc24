// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"
#include "cli/parser.h"
#include "cli/values.h"
#include "tests/runs.h"

namespace kcmping {
namespace {

Options parse(const std::string& line)
{
    return parse_command_line(split(line, ' ')).options;
}

/// What the tool says of a command line when it cannot ask the module.
std::string complaint(const std::string& line)
{
    const Failure failure = failure_of([&] {
        check_usage(parse(line));
        check_syntax(parse(line));
    });
    EXPECT_EQ(failure.reason, failure.message.empty() ? "" : "usage");
    return failure.message;
}

TEST(Parser, KeepsOnlyWhatWasGivenAndAsTyped)
{
    const Options options = parse("bw node2 -s 64K --bidir --ib-port=2 -t 1 -t 2.5");
    EXPECT_EQ(options.command(), bw_command);
    EXPECT_THAT(options.operands, ElementsAre("node2"));
    const std::map<std::string, std::string> expected{
        {"size", "64K"}, {"bidir", "1"}, {"device_port", "2"}, {"duration", "2.5"}};
    EXPECT_EQ(options.values, expected);
}

TEST(Parser, CollectsWhatMayBeRepeated)
{
    EXPECT_EQ(parse("serve --allow 10.0.0.0/8 --allow ::1").get("allow"), "10.0.0.0/8,::1");
    EXPECT_THAT(parse("stop a b").operands, ElementsAre("a", "b"));
}

TEST(Parser, TakesFileNamesAsTheyAre)
{
    const Options options = parse("report - a,b -o - c");
    EXPECT_THAT(options.operands, ElementsAre("-", "a,b", "c"));
    EXPECT_EQ(options.get("output"), "-");
    EXPECT_THAT(complaint("report"), HasSubstr("FILE"));
}

TEST(Parser, TakesCommandNamesAsOperands)
{
    EXPECT_THAT(parse("ping list").operands, ElementsAre("list"));
    EXPECT_THAT(parse("stop ping serve").operands, ElementsAre("ping", "serve"));
}

TEST(Parser, EveryCommandHasHelpThatShowsItsOptions)
{
    for (const CommandSpec& command : command_specs()) {
        const std::string help = parse_command_line({command.name, "--help"}).help;
        EXPECT_THAT(help, HasSubstr(command.examples));
        for (const OptionSpec& option : option_specs())
            if ((option.commands & command.command) != 0) {
                EXPECT_THAT(help, HasSubstr(option.names)) << command.name;
            }
    }
}

TEST(Parser, EveryExampleIsValid)
{
    for (const CommandSpec& command : command_specs()) {
        for (const auto& line : split(command.examples, '\n')) {
            std::string example = line.substr(std::string("  kcmping ").size());
            example = example.substr(0, std::min(example.find("  "), example.find(" &&")));
            EXPECT_EQ(complaint(example), "") << example;
        }
    }
}

TEST(Usage, RefusesWhatIsMissingOrOutOfPlace)
{
    EXPECT_THAT(complaint(""), HasSubstr("command"));
    EXPECT_THAT(complaint("pong h"), HasSubstr("pong"));
    EXPECT_THAT(complaint("ping"), HasSubstr("HOST"));
    EXPECT_THAT(complaint("ping h --depth 4"), HasSubstr("--depth"));
    EXPECT_THAT(complaint("list other"), HasSubstr("other"));
    EXPECT_THAT(complaint("stop"), HasSubstr("--all"));
    EXPECT_THAT(complaint("stop a --all"), HasSubstr("--all"));
}

TEST(Usage, CountAndTimeExcludeEachOtherOnlyWhereTheyMeanTheSame)
{
    EXPECT_THAT(complaint("lat h -c 1 -t 1"), HasSubstr("exclude"));
    EXPECT_THAT(complaint("bw h -c 1 -t 1"), HasSubstr("exclude"));
    EXPECT_EQ(complaint("connect h -c 1 -t 1 --hold"), "");
}

TEST(Usage, IbCmSettingsNeedARunOverIbCm)
{
    EXPECT_THAT(complaint("ping h --gid-index 1"), HasSubstr("--gid-index"));
    EXPECT_THAT(complaint("serve --cm rdma_cm --device rxe0"), HasSubstr("needs --cm ib_cm"));
    EXPECT_EQ(complaint("ping h --gid-index 1 --cm both"), "");
    EXPECT_EQ(complaint("compare h --cm-retries 1"), "");
}

TEST(Usage, AGidStandsInForHostAndImpliesIbCm)
{
    EXPECT_EQ(complaint("ping --dgid fe80::2 --pkey 0x8001 --device ib0"), "");
    EXPECT_THAT(chosen_cms(parse("compare --dgid fe80::2")), ElementsAre("ib_cm"));
    EXPECT_THAT(complaint("ping h --dgid fe80::2"), HasSubstr("exclude"));
    EXPECT_THAT(complaint("ping --dgid 192.0.2.1"), HasSubstr("must be a GID"));
    EXPECT_THAT(complaint("ping --dgid fe80::2%ib0"), HasSubstr("must be a GID"));
    EXPECT_THAT(complaint("ping --dgid fe80::2 --cm both"), HasSubstr("rdma_cm needs HOST"));
    EXPECT_THAT(complaint("ping --dgid fe80::2 -I 192.0.2.1"), HasSubstr("--device"));
    EXPECT_THAT(complaint("ping h --pkey 1"), HasSubstr("needs --cm ib_cm"));
}

TEST(Targets, EachGetsTheOptionsToItself)
{
    const auto hosts = each_target(parse("bw a -t 1 b --bidir c"));
    ASSERT_EQ(hosts.size(), 3U);
    EXPECT_EQ(target_name(hosts[1]), "b");
    EXPECT_EQ(hosts[2].get("duration"), "1");
    EXPECT_EQ(target_name(each_target(parse("ping --dgid ::1 --dgid ::2")).at(1)), "::2");
}

TEST(Targets, AreAllCheckedBeforeTheFirstRuns)
{
    EXPECT_THAT(complaint("ping a 192.0.2"), HasSubstr("HOST \"192.0.2\""));
    EXPECT_THAT(complaint("ping a 0.0.0.0"), HasSubstr("HOST \"0.0.0.0\""));
    EXPECT_THAT(complaint("ping --dgid ::1 --dgid x"), HasSubstr("--dgid \"x\""));
    EXPECT_THAT(complaint("ping 192.0.2.2 ::1 -I 192.0.2.1"), HasSubstr("same family as ::1"));
    EXPECT_THAT(complaint("bw a b -t 0"), HasSubstr("needs an end"));
    for (const char* line : {"bw a -t 0", "bw a b", "ping a b", "connect a b --hold -t 0"})
        EXPECT_EQ(complaint(line), "") << line;
}

TEST(Usage, NamesAMalformedValue)
{
    EXPECT_THAT(complaint("ping h -c ten"), HasSubstr("-c/--count \"ten\""));
    EXPECT_THAT(complaint("ping h -c -5"), HasSubstr("-c/--count \"-5\""));
    EXPECT_THAT(complaint("bw h -s 64:big"), HasSubstr("-s/--size"));
    EXPECT_THAT(complaint("bw h --op wirte"), HasSubstr("send, write, read, atomic"));
    EXPECT_THAT(complaint("ping h --timeout 1s"), HasSubstr("seconds"));
    EXPECT_THAT(complaint("ping 192.0.2"), HasSubstr("HOST \"192.0.2\""));
    EXPECT_THAT(complaint("ping h -I \033x"), HasSubstr(R"(-I/--source "\x1bx")"));
    EXPECT_THAT(complaint("serve --name ../x"), HasSubstr("--name"));
}

TEST(Usage, TakesWordsInAnyCaseAndWithEitherDash)
{
    EXPECT_EQ(complaint("bw h --op WRITE --reg PER_IO --cm IB-CM --depth auto"), "");
    EXPECT_THAT(chosen_cms(parse("ping h --cm IB-cm")), ElementsAre("ib_cm"));
}

TEST(Sweep, DoublesUpToItsEnd)
{
    EXPECT_THAT(chosen_sizes(parse("lat h -s 256:1k")), ElementsAre("256", "512", "1024"));
    EXPECT_THAT(chosen_sizes(parse("lat h -s 3:20")), ElementsAre("3", "6", "12"));
    EXPECT_THAT(chosen_sizes(parse("lat h -s 4k")), ElementsAre("4k"));
    EXPECT_THAT(chosen_sizes(parse("lat h")), IsEmpty());
}

TEST(Sweep, RefusesWhatCouldNotFinish)
{
    EXPECT_THAT(complaint("lat h -s 1k:64"), HasSubstr("MIN"));
    EXPECT_THAT(complaint("lat h -s 8:64 --op atomic"), HasSubstr("always 8"));
    EXPECT_THAT(complaint("ping h -s 64:128"), HasSubstr("range"));
}

TEST(GateOptions, NeedAUnitWhereThereIsDoubt)
{
    EXPECT_THAT(complaint("bw h --min-rate 10G"), HasSubstr("unit"));
    EXPECT_THAT(complaint("lat h --max-p99 50"), HasSubstr("unit"));
    EXPECT_THAT(complaint("connect h --min-rate 1Gbit"), HasSubstr("per second"));
    EXPECT_EQ(chosen_gates(parse("connect h --min-rate 500")).min_rate->per_second, 500);
}

TEST(Refusal, SpeaksOfOptionsAndNotOfAttributes)
{
    const Options options = parse("bw h -s 9M --invalidate send --ib-port 0 --fault swap");
    const auto translated = [&](const char* text) {
        return translate_refusal(options, text).failure().message;
    };
    EXPECT_EQ(translated("size: must be a size from 1 to 8M"),
              "-s/--size \"9M\": must be a size from 1 to 8M");
    EXPECT_EQ(translated("invalidate: needs reg=per-io"),
              "--invalidate \"send\": needs --reg per-io");
    EXPECT_EQ(translated("device_port: must be 1 to 255"), "--ib-port \"0\": must be 1 to 255");
    EXPECT_EQ(translated("fault: needs verify"), "--fault \"swap\": needs --verify");
    EXPECT_EQ(translated("address: no such interface"), "HOST \"h\": no such interface");
    EXPECT_EQ(translated("novelty: is wrong"), "novelty: is wrong");
}

} // namespace
} // namespace kcmping
