// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.h"
#include "cli/parser.h"
#include "cli/place.h"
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
    EXPECT_THAT(complaint("ping h --cm-timeout 9"), HasSubstr("--cm-timeout"));
    EXPECT_THAT(complaint("serve --cm rdma_cm --service-id 1"), HasSubstr("needs --cm ib_cm"));
    EXPECT_EQ(complaint("ping h --cm-timeout 9 --cm both"), "");
    EXPECT_EQ(complaint("ping h --device rxe0 --ib-port 1 --gid-index 1"), "");
    EXPECT_EQ(complaint("serve --cm rdma_cm --device rxe0"), "");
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
    for (const char* line : {"bw a b -t 0", "bw a b", "ping a b", "connect a b --hold -t 0"})
        EXPECT_EQ(complaint(line), "") << line;
}

TEST(Usage, NamesAMalformedValue)
{
    EXPECT_THAT(complaint("ping h -c ten"), HasSubstr("-c/--count \"ten\""));
    EXPECT_THAT(complaint("ping h -c -5"), HasSubstr("-c/--count \"-5\""));
    EXPECT_THAT(complaint("bw h -s 64:big"), HasSubstr("-s/--size"));
    EXPECT_THAT(complaint("bw h --op wirte"), HasSubstr("send, write, read, atomic"));
    EXPECT_THAT(complaint("ping h --timeout 1k"), HasSubstr("seconds"));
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

TEST(Sweep, TakesAListInItsOrder)
{
    EXPECT_THAT(chosen_sizes(parse("lat h -s 1k,64:128,0x40,8")),
                ElementsAre("1024", "64", "128", "8"));
    for (const char* sizes : {"64,", ",64", "64,,128", "1:2:4", "64,0"})
        EXPECT_THAT(complaint(std::string("lat h -s ") + sizes), HasSubstr("a list as in"))
            << sizes;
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

TEST(Habits, HelpAndVersionAreCommandsToo)
{
    EXPECT_EQ(parse_command_line({"help"}).help, parse_command_line({"--help"}).help);
    EXPECT_THAT(parse_command_line({"help", "bw"}).help, HasSubstr("--bidir"));
    EXPECT_TRUE(parse_command_line({"version"}).version);
    EXPECT_TRUE(parse_command_line({"-V"}).version);
}

TEST(Habits, UnitsAreGoneBeforeTheModuleSeesAValue)
{
    const Options ping = parse("ping h");
    EXPECT_EQ(module_value(ping, "count", "1k"), "1000");
    EXPECT_EQ(module_value(ping, "tos", "0x68"), "104");
    EXPECT_EQ(module_value(ping, "offset", "1k"), "1024");
    EXPECT_EQ(module_value(ping, "interval", "100ms"), "0.100000000");
    EXPECT_EQ(module_value(ping, "duration", "0.1ns"), "0.1ns");
    EXPECT_EQ(module_value(ping, "count", "auto"), "auto");
    EXPECT_EQ(module_value(ping, "device", "1k"), "1k");
    EXPECT_FALSE(is_endless(parse("ping h -c 1k")));
    EXPECT_TRUE(is_endless(parse("bw h -t 0s")));
}

TEST(Habits, AnUnknownOptionIsNoOperand)
{
    for (const char* line : {"ping h -5", "ping -5 h", "ping -q5 h", "stop -5", "report -5"})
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

TEST(Places, AHostMayHaveAPort)
{
    const auto place = [](const std::string& host) {
        const Place found = chosen_place(parse("ping " + host));
        return found.host + ' ' + std::to_string(found.port.value_or(0));
    };
    EXPECT_EQ(place("node2:9000"), "node2 9000");
    EXPECT_EQ(place("[2001:db8::2]:9000"), "2001:db8::2 9000");
    EXPECT_EQ(place("[fe80::1%lo]:9"), "fe80::1%lo 9");
    EXPECT_EQ(place("2001:db8::2:9000"), "2001:db8::2:9000 0");
    EXPECT_EQ(chosen_place(parse("serve --bind :9000")).port, 9000);
    EXPECT_EQ(complaint("ping a:9000 b -p 8000"), "");
}

TEST(Places, EverySpellingIsOneAddress)
{
    for (const char* text : {"::ffff:192.0.2.2", "::FFFF:C000:202", "[::ffff:192.0.2.2]"}) {
        EXPECT_EQ(chosen_place(parse(std::string("ping ") + text)).host, "192.0.2.2");
        EXPECT_EQ(complaint(std::string("ping -4 -I 192.0.2.1 ") + text), "");
        EXPECT_EQ(complaint(std::string("ping 192.0.2.1 -I ") + text), "");
    }
    EXPECT_EQ(chosen_place(parse("serve --bind [2001:0DB8:0:0:0:0:0:2]")).host, "2001:db8::2");
    EXPECT_EQ(chosen_place(parse("ping FE80::1%1")).host, "fe80::1%lo");
    EXPECT_EQ(allowed_prefixes(parse("serve --allow [2001:db8::]/64")), "2001:db8::/64");
    for (const char* text : {"[::]", "0:0::0", "::ffff:0.0.0.0"})
        EXPECT_THAT(complaint(std::string("ping ") + text), HasSubstr("every address")) << text;
}

TEST(Places, ASourceIsAnAddressAnInterfaceOrBoth)
{
    for (const char* line : {"ping h -I lo -I 192.0.2.1", "ping h -I 192.0.2.1%lo",
                             "ping 192.0.2.2%lo -I 192.0.2.1"}) {
        EXPECT_EQ(chosen_source(parse(line)).host, "192.0.2.1") << line;
        EXPECT_EQ(chosen_source(parse(line)).interface, "lo") << line;
    }
}

TEST(Places, AmbiguityIsRefusedWithItsCause)
{
    const std::vector<std::pair<const char*, const char*>> cases{
        {"ping 2001:db8::2:17174", "[2001:db8::2]:17174"},
        {"ping fe80::1%lo:7174", "[fe80::1%lo]:7174"},
        {"ping h:", "1 to 65535"},
        {"ping h:65536", "1 to 65535"},
        {"ping h:65535 --cm both", "PORT+1"},
        {"ping h:9000 -p 8000", "already names port 9000"},
        {"ping h -4 -6", "exclude"},
        {"ping -6 ::ffff:192.0.2.2", "is an IPv4 address, and -6"},
        {"ping -4 h -I ::1", "is an IPv6 address, and -4"},
        {"ping h -I 192.0.2.1:9", "neither a port"},
        {"ping --dgid fe80::2 -6", "no IP"},
        {"serve --allow fe80::1%lo", "scope"},
        {"serve --allow []", "no address"}};
    for (const auto& [line, cause] : cases)
        EXPECT_THAT(complaint(line), HasSubstr(cause)) << line;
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
