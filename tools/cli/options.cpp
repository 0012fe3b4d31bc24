// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options.h"

#include <algorithm>
#include <array>

namespace kcmping {
namespace {

constexpr auto commands = std::to_array<CommandSpec>({
    {serve_command, "serve", "Listen for clients, which choose the tests",
     "  kcmping serve                      both CMs, every address, until Ctrl-C\n"
     "  kcmping serve --detach             the same in the background, until \"stop server\"\n"
     "  kcmping serve --cm ib_cm -p 9000 --once --allow 192.0.2.0/24"},
    {ping_command, "ping", "Exchange verified data, once a second; also with \"rping -s\"",
     "  kcmping ping node2\n"
     "  kcmping ping -4 node2:9000 --device mlx5_0 -i 100ms\n"
     "  kcmping ping node2 --cm ib_cm -c 1 --timeline\n"
     "  kcmping ping --dgid fe80::2:c903:0:1 --device mlx5_0 --pkey 0x8001\n"
     "  kcmping ping node2 -c 100000 -i 0 -q -s 4k"},
    {lat_command, "lat", "Measure latency",
     "  kcmping lat node2\n"
     "  kcmping lat node2 --op read -s 8:64k\n"
     "  kcmping lat node2 -t 10 --max-p99 50us"},
    {bw_command, "bw", "Measure bandwidth and message rate",
     "  kcmping bw node2 node3 node4\n"
     "  kcmping bw node2 --op read -s 64:1M -t 1\n"
     "  kcmping bw node2 --qps 4 --bidir --verify --min-rate 10Gbit"},
    {connect_command, "connect", "Time the making and closing of connections",
     "  kcmping connect node2 --cm both\n"
     "  kcmping connect node2 -c 2000 --parallel 16 --hold"},
    {reg_command, "reg", "Measure the rate of fast memory registrations",
     "  kcmping reg node2\n"
     "  kcmping reg node2 -s 1M --offset 512 -t 2"},
    {compare_command, "compare", "Measure rdma_cm and ib_cm side by side",
     "  kcmping compare node2\n"
     "  kcmping compare node2 -t 60 --json"},
    {list_command, "list", "Show this host's jobs", "  kcmping list"},
    {stop_command, "stop", "Cancel and remove jobs",
     "  kcmping stop server                server-rdma_cm and server-ib_cm\n"
     "  kcmping stop --all && rmmod kcmping"},
    {doctor_command, "doctor", "Show the RDMA ports, and what would keep a test from running",
     "  kcmping doctor\n"
     "  kcmping doctor --json"},
    {report_command, "report", "Make one HTML page, with plots, from saved --json results",
     "  kcmping report results.json\n"
     "  kcmping report before.json after.json -o change.html"},
    {krping_command, "krping", "Run a test given as one of krping's option strings",
     "  kcmping krping server,addr=192.0.2.2,port=9999\n"
     "  kcmping krping client,addr=192.0.2.2,port=9999,count=100,validate"},
});

/// Keeps the short names out of the way in a unity build.
namespace option_table {

constexpr unsigned serve = serve_command;
constexpr unsigned ping = ping_command;
constexpr unsigned lat = lat_command;
constexpr unsigned bw = bw_command;
constexpr unsigned connect = connect_command;
constexpr unsigned reg = reg_command;
constexpr unsigned compare = compare_command;
constexpr unsigned workloads = ping | lat | bw | connect | reg;
constexpr unsigned clients = workloads | compare;

constexpr const char* test = "Test";
constexpr const char* server = "Server";
constexpr const char* connection = "Connection";
constexpr const char* output = "Output";
constexpr const char* tuning = "Tuning";
constexpr const char* raw = "ib_cm only";
constexpr const char* faults = "Faults on purpose";

constexpr Target tool = Target::tool;
constexpr Target job = Target::job;
constexpr Target ib_job = Target::ib_cm_job;
using enum Syntax;

// clang-format off
constexpr auto options = std::to_array<OptionSpec>({
    {"--op", "op", job, word, "send|write|read|atomic", lat | bw, test,
     "The operation; by default send for lat and write for bw"},
    {"-s,--size", "size", job, size, "SIZE", ping | reg, test,
     "Bytes in each buffer, such as 64, 4k or 1M"},
    {"-s,--size", "size", tool, sizes, "SIZE", lat | bw, test,
     "Bytes in a message: 4k, a list 64,1k, or a range 64:1M that doubles"},
    {"-c,--count", "count", job, count, "N", workloads, test,
     "End after N operations, such as 10k, per size and over all QPs"},
    {"-t,--time", "duration", job, seconds, "SECS", workloads, test,
     "End after this long, such as 10, 500ms or 2m, per size"},
    {"-t,--time", "duration", tool, seconds, "SECS", compare, test,
     "Time to measure for, over all rounds (default 6)"},
    {"-i,--interval", "interval", job, seconds, "SECS", ping, test,
     "Time between pings (default 1); 0 runs flat out"},
    {"--depth", "depth", job, count, "N", bw | reg, test, "Operations in flight on each QP"},
    {"--depth", "depth", job, count, "N", compare, test, "WRITEs in flight (default 16)"},
    {"--qps", "qps", job, count, "N", lat | bw, test, "Connections, each with its own thread"},
    {"--bidir", "bidir", job, flag, "", bw, test, "Both ends post the operations"},
    {"--reverse", "reverse", job, flag, "", bw, test, "The server posts the operations"},
    {"--verify", "verify", job, flag, "", lat | bw, test, "Check every byte"},
    {"--reg", "reg", job, word, "once|per-io", ping | lat | bw, test, "When to register memory"},
    {"--parallel", "parallel", job, count, "N", connect, test, "Connections to set up at once"},
    {"--hold", "hold", job, flag, "", connect, test, "Keep all open until the last is up, then for -t"},
    {"--min-rate", "min_rate", tool, text, "RATE", ping | lat | bw, test,
     "Fail below this: 10Gbit, 500MiB/s, 1Mmsg/s"},
    {"--min-rate", "min_rate", tool, text, "RATE", connect | reg, test,
     "Fail below this many a second: 500, 20k/s"},
    {"--max-p99", "max_p99", tool, text, "TIME", ping | lat | connect, test,
     "Fail if the p99 is above this: 50us, 2ms"},

    {"--bind", "address", tool, host, "ADDR", serve, server, "Listen on this address, and not on all"},
    {"--detach", "detach", tool, flag, "", serve, server, "Return once listening, and leave it running"},
    {"--name", "name", tool, text, "NAME", serve, server,
     "Call the jobs NAME-rdma_cm and NAME-ib_cm (default server)"},
    {"--once", "once", job, flag, "", serve, server, "End after one client, with its verdict"},
    {"--max-clients", "max_clients", job, count, "N", serve, server, "Clients served at once"},
    {"--max-memory", "max_memory", job, size, "SIZE", serve, server,
     "The most kernel memory for all clients together"},
    {"--idle-timeout", "idle_timeout", job, seconds, "SECS", serve, server,
     "Drop a client that has not started by then"},
    {"--allow", "allow", job, texts, "CIDR", serve, server, "Refuse all others; may be repeated"},
    {"--notify", "notify", job, word, "both|event|receive|off", serve, server,
     "What may stand in for a lost RTU"},

    {"--cm", "cm", tool, word, "rdma_cm|ib_cm|both", workloads, connection,
     "The local connection manager (default rdma_cm)"},
    {"--cm", "cm", tool, word, "rdma_cm|ib_cm|both", serve | compare, connection,
     "The local connection managers (default both)"},
    {"-p,--port", "port", tool, count, "PORT", serve | clients, connection,
     "Default 7174, or 7175 for ib_cm; with both, ib_cm takes PORT+1"},
    {"-4,--ipv4", "ipv4", tool, flag, "", serve | clients, connection, "Use only IPv4"},
    {"-6,--ipv6", "ipv6", tool, flag, "", serve | clients, connection, "Use only IPv6"},
    {"-I,--source", "source", tool, texts, "SOURCE", clients, connection,
     "The local address or interface, which also picks the device"},
    {"--device", "device", job, text, "NAME", serve | clients, connection, "Use only this RDMA device"},
    {"--ib-port", "device_port", job, count, "N", clients, connection, "Use only this port of the device"},
    {"--gid-index", "gid_index", job, count, "N", clients, connection, "The source GID"},
    {"--timeout", "timeout", job, seconds, "SECS", serve | clients, connection,
     "The longest single wait on the peer"},

    {"-i,--interval", "interval", job, seconds, "SECS", lat | bw | connect | reg, output,
     "Report this often, 0 for never; bw's default is 1"},
    {"-q,--quiet", "quiet", tool, flag, "", ping, output, "Print only the summary"},
    {"--timeline", "timeline", tool, flag, "", clients, output, "Show both ends' CM and QP events"},
    {"--json", "json", tool, flag, "", clients | list_command | doctor_command | krping_command, output,
     "Print one JSON document"},
    {"--json", "json", tool, flag, "", serve, output, "Print a line of JSON for each client"},
    {"-o,--output", "output", tool, text, "PAGE", report_command, "Options",
     "The file to write (default report.html); - is standard output"},
    {"--all", "all", tool, flag, "", stop_command, "Options", "Every job, whoever started it"},

    {"--wait", "wait", job, word, "auto|poll|event|softirq|workqueue", clients, tuning,
     "How both ends learn of completions"},
    {"--warmup", "warmup", job, seconds, "SECS", lat | bw | compare, tuning,
     "Time to run before measuring"},
    {"--max-memory", "max_memory", job, size, "SIZE", clients, tuning,
     "The most kernel memory for the test"},
    {"--cpus", "cpus", job, text, "LIST", serve | clients, tuning, "Pin threads to these, as in 2,4-7"},
    {"--reg", "reg", job, word, "once|per-io", serve, tuning,
     "With per-io, register for each ping even if the client does not ask"},
    {"--invalidate", "invalidate", job, word, "local|send|read|both", serve | ping | lat | bw, tuning,
     "How --reg per-io invalidates"},
    {"--offset", "offset", job, size, "BYTES", ping | lat | bw | reg, tuning,
     "Where each buffer starts in its page"},
    {"--inline", "inline", job, size, "BYTES", lat | bw, tuning, "The largest message sent inline"},
    {"--chain", "chain", job, count, "N", lat | bw, tuning, "Work requests posted in one call"},
    {"--signal", "signal", job, count, "N", lat | bw, tuning, "Operations per signalled completion"},
    {"--tos", "tos", job, count, "N", clients, tuning, "The type of service"},
    {"--mtu", "mtu", job, size, "BYTES", clients, tuning, "A path MTU below the path's own"},
    {"--retry-count", "retry_count", job, count, "N", clients, tuning, "Retries after an ACK timeout"},
    {"--rnr-retry", "rnr_retry", job, count, "N", clients, tuning,
     "Retries after an RNR NAK; 7 is for ever"},
    {"--rnr-timer", "rnr_timer", job, count, "CODE", clients, tuning,
     "The RNR NAK delay, in InfiniBand's encoding"},
    {"--ack-timeout", "ack_timeout", job, count, "N", clients, tuning, "4.096 us * 2^N"},

    {"--cm-timeout", "cm_timeout", ib_job, count, "N", clients, raw,
     "The CM response timeout, 4.096 us * 2^N"},
    {"--cm-retries", "cm_retries", ib_job, count, "N", clients, raw, "Repeats of a CM message"},
    {"--dgid", "dgid", ib_job, texts, "GID", clients, raw,
     "In place of HOST, on InfiniBand; implies --cm ib_cm; may be repeated"},
    {"--pkey", "pkey", ib_job, text, "PKEY", clients, raw, "The InfiniBand partition, such as 0x8001"},
    {"--service-id", "service_id", ib_job, text, "ID", serve | clients, raw,
     "In place of 0x1060000 + PORT"},

    {"--fault", "fault", job, word,
     "none|corrupt|stale|shift|swap|no-rtu|delay-rtu|no-drep|delay-accept|reject", clients, faults,
     "Damage a message, or upset the CM's exchange"},
    {"--fault-at", "fault_at", job, count, "N", clients, faults, "The message to damage, from 0"},
    {"--fault-delay", "fault_delay", job, seconds, "SECS", clients, faults, "The length of a delay"},
});
// clang-format on

} // namespace option_table

} // namespace

std::span<const CommandSpec> command_specs()
{
    return commands;
}

std::span<const OptionSpec> option_specs()
{
    return option_table::options;
}

const CommandSpec* find_command(std::string_view name)
{
    const auto* found = std::ranges::find(commands, name, &CommandSpec::name);
    return found == commands.end() ? nullptr : found;
}

std::string Options::get(const std::string& key, const std::string& otherwise) const
{
    return has(key) ? values.at(key) : otherwise;
}

const OptionSpec* Options::option(std::string_view key) const
{
    const auto* found = std::ranges::find_if(option_table::options, [&](const OptionSpec& entry) {
        return entry.key == key && (entry.commands & command()) != 0;
    });
    return found == option_table::options.end() ? nullptr : found;
}

} // namespace kcmping
