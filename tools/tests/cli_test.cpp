// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"
#include "cli/parser.h"
#include "cli/target.h"
#include "cli/values.h"
#include "tests/runs.h"

namespace kcmping {
namespace {

Options parse(const std::string& line)
{
    return parse_command_line(split(line, ' ')).options;
}

Target target_of(const std::string& line)
{
    return parse_targets(parse(line)).at(0);
}

/// What the tool says of a command line before it asks the module. selftests/tool.sh has the rest.
std::string complaint(const std::string& line)
{
    const Failure failure = failure_of([&] {
        const Options options = parse(line);
        check_usage(options);
        if (options.option("cm") != nullptr)
            parse_targets(options);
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

TEST(Parser, SaysWhatIsWrongWithAnOption)
{
    EXPECT_EQ(complaint("ping h -c"), "-c needs a value");
    EXPECT_EQ(complaint("ping h --count"), "--count needs a value");
    EXPECT_EQ(complaint("ping h --json=0"), "--json takes no value");
    EXPECT_EQ(complaint("bw h --veri"), "bw has no option --veri; did you mean --verify?");
    EXPECT_EQ(parse("ping h -c -5").get("count"), "-5");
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
        for (const OptionSpec& option : options_of(command))
            EXPECT_THAT(help, HasSubstr(option.names)) << command.name;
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

TEST(Usage, AGidStandsInForHostAndImpliesIbCm)
{
    EXPECT_EQ(complaint("ping --dgid fe80::2 --pkey 0x8001 --device ib0"), "");
    EXPECT_THAT(chosen_cms(parse("compare --dgid fe80::2")), ElementsAre("ib_cm"));
    EXPECT_THAT(complaint("ping h --dgid fe80::2"), HasSubstr("exclude"));
    EXPECT_THAT(complaint("ping --dgid fe80::2 --cm both"), HasSubstr("rdma_cm needs HOST"));
    EXPECT_THAT(complaint("ping --dgid fe80::2 -I 192.0.2.1"), HasSubstr("--device"));
}

TEST(Targets, EachGetsTheOptionsToItself)
{
    const auto hosts = parse_targets(parse("bw a -t 1 b --bidir c"));
    ASSERT_EQ(hosts.size(), 3U);
    EXPECT_EQ(hosts[1].name(), "b");
    EXPECT_EQ(hosts[2].options.get("duration"), "1");
    EXPECT_EQ(parse_targets(parse("ping --dgid ::1 --dgid ::2")).at(1).name(), "::2");
}

TEST(Targets, AreAllCheckedBeforeTheFirstRuns)
{
    EXPECT_THAT(complaint("ping a 192.0.2"), HasSubstr("HOST \"192.0.2\""));
    EXPECT_THAT(complaint("ping a 0.0.0.0"), HasSubstr("HOST \"0.0.0.0\""));
    EXPECT_THAT(complaint("ping 192.0.2.2 ::1 -I 192.0.2.1"), HasSubstr("same family as ::1"));
    for (const char* line : {"bw a b -t 0", "bw a b", "ping a b", "connect a b --hold -t 0"})
        EXPECT_EQ(complaint(line), "") << line;
}

TEST(Usage, NamesAMalformedValue)
{
    EXPECT_THAT(complaint("ping 192.0.2"), HasSubstr("HOST \"192.0.2\""));
    EXPECT_THAT(complaint("ping h -I \033x"), HasSubstr(R"(-I/--source "\x1bx")"));
    EXPECT_THAT(complaint("serve --name ../x"), HasSubstr("--name"));
}

TEST(Usage, TakesWordsInAnyCaseAndWithEitherDash)
{
    EXPECT_EQ(complaint("bw h --op WRITE --reg PER_IO --cm IB-CM --depth auto"), "");
    EXPECT_THAT(chosen_cms(parse("ping h --cm IB-cm")), ElementsAre("ib_cm"));
}

TEST(Sweep, RefusesWhatCouldNotFinish)
{
    EXPECT_THAT(complaint("lat h -s 8:64 --op atomic"), HasSubstr("one size"));
    EXPECT_THAT(complaint("ping h -s 64:128"), HasSubstr("range"));
}

TEST(GateOptions, NeedAUnitWhereThereIsDoubt)
{
    EXPECT_THAT(complaint("bw h --min-rate 10G"), HasSubstr("unit"));
    EXPECT_THAT(complaint("lat h --max-p99 50"), HasSubstr("unit"));
    EXPECT_THAT(complaint("connect h --min-rate 1Gbit"), HasSubstr("per second"));
    EXPECT_EQ(chosen_gates(parse("connect h --min-rate 500")).min_rate->per_second, 500);
}

TEST(Habits, HelpAndVersionAreCommandsToo)
{
    EXPECT_EQ(parse_command_line({"help"}).help, parse_command_line({"--help"}).help);
    EXPECT_THAT(parse_command_line({"help", "bw"}).help, HasSubstr("--bidir"));
    EXPECT_TRUE(parse_command_line({"version"}).version);
    EXPECT_TRUE(parse_command_line({"-V"}).version);
}

TEST(Habits, AnUnknownOptionIsNoOperand)
{
    for (const char* line : {"ping h -5", "ping -5 h", "ping -q5 h", "stop -5"})
        EXPECT_THAT(complaint(line), HasSubstr("has no option -5")) << line;
    EXPECT_THAT(complaint("ping -- -x"), HasSubstr("HOST \"-x\""));
    EXPECT_EQ(complaint("ping -4qc1 h"), "");
}

TEST(Habits, WhatWasMeantIsSuggested)
{
    const std::vector<std::pair<const char*, const char*>> cases{
        {"pign h", "mean \"ping\""},           {"server", "mean \"serve\""},
        {"conn h", "mean \"connect\""},        {"ib_read_bw h", "mean \"bw --op read\""},
        {"help comapre", "mean \"compare\""},  {"--verison", "mean \"version\""},
        {"bw h -d mlx5_0", "mean --device"},   {"bw h -n 5", "mean -c"},
        {"bw h -q 4", "mean --qps"},           {"bw h -a", "mean -s 2:8M"},
        {"bw h --tx-depth=4", "mean --depth"}, {"bw h --dpeth 4", "mean --depth"},
        {"bw h -size 4", "mean --size"},       {"bw h --retry_count 1", "mean --retry-count"},
        {"bw h -F", "leave it out"},           {"bw h -I 64", "--inline"},
        {"bw h -c UD", "always uses RC"},      {"ping h -Q 8", "mean --tos"},
        {"ping h --bidir", "it is for bw"}};
    for (const auto& [line, advice] : cases)
        EXPECT_THAT(complaint(line), HasSubstr(advice)) << line;
    for (const char* line : {"frobnicate", "bw h --frobnicate", "bw h -Z"})
        EXPECT_THAT(complaint(line), Not(HasSubstr("mean"))) << line;
}

TEST(Targets, AHostMayHaveAPort)
{
    const auto parts = [](const std::string& host) {
        const Target found = target_of("ping " + host);
        return found.host + ' ' + found.host_port.value_or("0");
    };
    EXPECT_EQ(parts("node2:9000"), "node2 9000");
    EXPECT_EQ(parts("[2001:db8::2]:9000"), "2001:db8::2 9000");
    EXPECT_EQ(parts("[fe80::1%lo]:9"), "fe80::1%lo 9");
    EXPECT_EQ(parts("2001:db8::2:9000"), "2001:db8::2:9000 0");
    EXPECT_EQ(target_of("serve --bind :9000").host_port, "9000");
    EXPECT_EQ(complaint("ping a:9000 b -p 8000"), "");
}

TEST(Targets, EverySpellingIsOneAddress)
{
    for (const char* text : {"::ffff:192.0.2.2", "::FFFF:C000:202", "[::ffff:192.0.2.2]"}) {
        EXPECT_EQ(target_of(std::string("ping ") + text).host, "192.0.2.2");
        EXPECT_EQ(complaint(std::string("ping -4 -I 192.0.2.1 ") + text), "");
        EXPECT_EQ(complaint(std::string("ping 192.0.2.1 -I ") + text), "");
    }
    EXPECT_EQ(target_of("serve --bind [2001:0DB8:0:0:0:0:0:2]").host, "2001:db8::2");
    EXPECT_EQ(target_of("ping FE80::1%1").host, "fe80::1%1");
    for (const char* text : {"[::]", "0:0::0", "::ffff:0.0.0.0"})
        EXPECT_THAT(complaint(std::string("ping ") + text), HasSubstr("every address")) << text;
}

TEST(Targets, ASourceIsAnAddressAnInterfaceOrBoth)
{
    for (const char* line : {"ping h -I lo -I 192.0.2.1", "ping h -I 192.0.2.1%lo",
                             "ping 192.0.2.2%lo -I 192.0.2.1", "ping 192.0.2.2%1 -I 192.0.2.1"}) {
        EXPECT_EQ(target_of(line).source, "192.0.2.1") << line;
        EXPECT_EQ(target_of(line).interface, "lo") << line;
    }
}

TEST(Targets, AmbiguityIsRefusedWithItsCause)
{
    const std::vector<std::pair<const char*, const char*>> cases{
        {"ping 2001:db8::2:17174", "[2001:db8::2]:17174"},
        {"ping fe80::1%lo:7174", "[fe80::1%lo]:7174"},
        {"ping h -4 -6", "exclude"},
        {"ping -6 ::ffff:192.0.2.2", "is an IPv4 address, and -6"},
        {"ping -4 h -I ::1", "is an IPv6 address, and -4"},
        {"ping h -I 192.0.2.1:9", "neither a port"},
        {"ping --dgid fe80::2 -6", "no IP"},
        {"serve --allow fe80::1%lo", "scope"},
        {"serve --allow=", "no address"},
        {"serve --allow []", "no address"}};
    for (const auto& [line, cause] : cases)
        EXPECT_THAT(complaint(line), HasSubstr(cause)) << line;
}

TEST(Usage, AJobsNameCannotLeaveTheDirectoryOrReachTheTerminal)
{
    for (const std::string name : {"", "..", "../x", "a/b", "/abs", "a\nb", "\033[2J", "\xff"})
        EXPECT_THAT(complaint("serve --name=" + name), HasSubstr("printable")) << name;
    EXPECT_NO_THROW(
        check_usage(parse_command_line({"serve", "--name", "rack 7.n\u0153ud"}).options));
}

TEST(Refusal, SpeaksOfOptionsAndGoesByCodesAlone)
{
    const Options options =
        target_of("bw h -s 9M --invalidate send --ib-port 0 --fault swap").options;
    const auto said = [&](const std::string& setting, const std::string& more = "") {
        const std::string lines = "setting \"" + setting + "\"\nmessage \"run: reg=x\"\n" + more;
        return refused(options, Record::parse(lines)).failure().message;
    };
    EXPECT_EQ(said("size"), "-s/--size \"9M\": run: reg=x");
    EXPECT_EQ(said("device_port"), "--ib-port \"0\": run: reg=x");
    EXPECT_EQ(said("address"), "HOST \"h\": run: reg=x");
    EXPECT_EQ(said("novelty"), "novelty: run: reg=x");
    EXPECT_EQ(said("invalidate", "code \"needs\"\nother \"reg\"\nother_value \"per-io\""),
              "--invalidate \"send\": needs --reg per-io");
    EXPECT_EQ(said("invalidate", "code \"excludes\"\nother \"op\"\nother_value \"send\""),
              "--invalidate \"send\": does not go with --op send");
    EXPECT_EQ(said("fault", "code \"needs\"\nother \"verify\"\nother_value \"1\""),
              "--fault \"swap\": needs --verify");
}

} // namespace
} // namespace kcmping
