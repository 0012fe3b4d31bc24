// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options.h"

#include "base/text.h"

#include <algorithm>
#include <array>

namespace kcmping {
namespace {

constexpr OperandSpec host_names{
    "HOST", SIZE_MAX, "One or more servers: node2, node2:9000, [2001:db8::2]:9000, fe80::1%eth0",
    "dgid"};
constexpr OperandSpec optional_host{
    "HOST", 1, "A server; without one, each local port is tested against itself", "dgid", true};
constexpr OperandSpec far_end{
    "HOST", 1, "A server, to diagnose the link to it; without one, check this host", "dgid", true};
constexpr OperandSpec awaited_jobs{"NAME", SIZE_MAX, "A job, or the --name of a server"};
constexpr OperandSpec job_names{"NAME", SIZE_MAX, "A job, or the --name of a server", "all"};
constexpr OperandSpec krping_string{"STRING", 1,
                                    "krping's options, with commas between them:\n"
                                    "server client addr= addr6= port= count= size=\n"
                                    "verbose validate server_inv read_inv tos= txdepth=\n"
                                    "local_dma_lkey mem_mode= fr wlat rlat bw poll duplex"};

// clang-format off
constexpr auto commands = std::to_array<CommandSpec>({
    {serve_command, "serve", {}, "Listen for clients, which choose the tests",
     "  kcmping serve                      both CMs, every address, until Ctrl-C\n"
     "  kcmping serve --detach             the same in the background, until \"stop server\"\n"
     "  kcmping serve --cm ib_cm -p 9000 --once --allow 192.0.2.0/24"},
    {ping_command, "ping", host_names, "Exchange verified data, once a second; also with \"rping -s\"",
     "  kcmping ping node2\n"
     "  kcmping ping -4 node2:9000 --device mlx5_0 -i 100ms\n"
     "  kcmping ping node2 --cm ib_cm -c 1 --timeline\n"
     "  kcmping ping --dgid fe80::2:c903:0:1 --device mlx5_0 --pkey 0x8001\n"
     "  kcmping ping node2 -c 100000 -i 0 -q -s 4k"},
    {lat_command, "lat", host_names, "Measure latency",
     "  kcmping lat node2\n"
     "  kcmping lat node2 --op read -s 8:64k\n"
     "  kcmping lat node2 -t 10 --max-p99 50us"},
    {bw_command, "bw", host_names, "Measure bandwidth and message rate",
     "  kcmping bw node2 node3 node4\n"
     "  kcmping bw node2 --op read -s 64:1M -t 1\n"
     "  kcmping bw node2 --qps 4 --bidir --verify --min-rate 10Gbit"},
    {io_command, "io", host_names, "Measure I/Os as NVMe-oF or NFS would do them, with no storage",
     "  kcmping io node2\n"
     "  kcmping io node2 --profile nfs --read 0 -s 4k:1M -t 1\n"
     "  kcmping io node2 --read 70 --qps 16 --srq --min-rate 500kIOPS\n"
     "  kcmping io node2 --rate 10k --verify --max-p99 200us"},
    {connect_command, "connect", host_names, "Time the making and closing of connections",
     "  kcmping connect node2 --cm both\n"
     "  kcmping connect node2 -c 2000 --parallel 16 --hold"},
    {reg_command, "reg", host_names, "Measure the rate of fast memory registrations",
     "  kcmping reg node2\n"
     "  kcmping reg node2 -s 1M --offset 512 -t 2"},
    {compare_command, "compare", host_names, "Measure rdma_cm and ib_cm side by side",
     "  kcmping compare node2\n"
     "  kcmping compare node2 -t 60 --json"},
    {conform_command, "conform", optional_host, "Check a driver's kernel verbs and CMs against the rules",
     "  kcmping conform\n"
     "  kcmping conform node2 --device mlx5_0 --junit conform.xml\n"
     "  kcmping conform --case srq --list"},
    {watch_command, "watch", host_names, "Keep pinging through outages, and time each one",
     "  kcmping watch node2 -i 10ms\n"
     "  kcmping watch node2 node3 node4 -t 1h --json\n"
     "  kcmping watch node2 --textfile /var/lib/prometheus/node-exporter/kcmping.prom"},
    {list_command, "list", {}, "Show this host's jobs", "  kcmping list"},
    {stop_command, "stop", job_names, "Cancel and remove jobs",
     "  kcmping stop server                server-rdma_cm and server-ib_cm\n"
     "  kcmping stop --all && rmmod kcmping"},
    {wait_command, "wait", awaited_jobs, "Sleep until jobs have ended, and exit with their verdict",
     "  kcmping wait myjob\n"
     "  kcmping wait server --timeout 10m"},
    {doctor_command, "doctor", far_end, "Find what is wrong with this host, or with the link to a server",
     "  kcmping doctor\n"
     "  kcmping doctor node2\n"
     "  kcmping doctor node2 --device mlx5_1 --tos 106 --json"},
    {report_command, "report", {}, "Sum up saved --json results, plot them, or fail on a regression", ""},
    {krping_command, "krping", krping_string, "Run a test given as one of krping's option strings",
     "  kcmping krping server,addr=192.0.2.2,port=9999\n"
     "  kcmping krping client,addr=192.0.2.2,port=9999,count=100,validate"},
});
// clang-format on

/// Keeps the short names out of the way in a unity build.
namespace option_table {

constexpr unsigned serve = serve_command;
constexpr unsigned ping = ping_command;
constexpr unsigned lat = lat_command;
constexpr unsigned bw = bw_command;
constexpr unsigned io = io_command;
constexpr unsigned connect = connect_command;
constexpr unsigned reg = reg_command;
constexpr unsigned compare = compare_command;
constexpr unsigned conform = conform_command;
constexpr unsigned watch = watch_command;
constexpr unsigned doctor = doctor_command;
constexpr unsigned workloads = workload_commands;
constexpr unsigned clients = workloads | compare;
constexpr unsigned callers = clients | conform | watch | doctor; ///< All that can connect.

constexpr const char* test = "Test";
constexpr const char* server = "Server";
constexpr const char* connection = "Connection";
constexpr const char* output = "Output";
constexpr const char* tuning = "Tuning";
constexpr const char* raw = "ib_cm only";
constexpr const char* faults = "Faults on purpose";

using enum Use;

// clang-format off
constexpr auto options = std::to_array<OptionSpec>({
    {"-h,--help", "help", tool, "", ~0U, "Options", "Print this help"},
    {"--all", "all", tool, "", stop_command, "Options", "Every job, whoever started it"},
    {"--timeout", "timeout", tool, "SECS", wait_command, "Options",
     "Fail if a job is still running by then"},

    {"--op", "op", job, "send|write|read|atomic", lat | bw, test,
     "The operation; by default send for lat and write for bw"},
    {"--profile", "profile", job, "nvme|nfs", io, test,
     "The protocol whose work requests to issue (default nvme)"},
    {"-s,--size", "size", job, "SIZE", ping | reg | watch, test,
     "Bytes in each buffer, such as 64, 4k or 1M"},
    {"-s,--size", "size", tool, "SIZE", lat | bw, test,
     "Bytes in a message: 4k, a list 64,1k, or a range 64:1M that doubles"},
    {"-s,--size", "size", tool, "SIZE", io, test,
     "Bytes in an I/O: 4k, a list 4k,64k, or a range 4k:1M that doubles"},
    {"--read", "read", job, "PERCENT", io, test,
     "The share of reads (default 100); the rest are writes"},
    {"-c,--count", "count", job, "N", workloads, test,
     "End after N operations, such as 10k, per size and over all QPs"},
    {"-t,--time", "duration", job, "SECS", workloads, test,
     "End after this long, such as 10, 500ms or 2m, per size"},
    {"-t,--time", "duration", tool, "SECS", compare, test,
     "Time to measure for, over all rounds (default 6)"},
    {"-t,--time", "duration", tool, "SECS", watch, test, "End after this long, and not at Ctrl-C"},
    {"-i,--interval", "interval", tool, "SECS", watch, test, "Time between pings (default 1)"},
    {"--repeat", "repeat", tool, "N", lat | bw | io | connect, test,
     "Run the test N times, so that \"report\" can judge a change"},
    {"--all-pairs", "all_pairs", tool, "", lat | bw | io | connect, test,
     "Run this on every HOST at once, to test from each to each"},
    {"-i,--interval", "interval", job, "SECS", ping, test,
     "Time between pings (default 1); 0 runs flat out"},
    {"--depth", "depth", job, "N", bw | reg, test, "Operations in flight on each QP"},
    {"--depth", "depth", job, "N", compare, test, "WRITEs or I/Os in flight (default 16)"},
    {"--depth", "depth", job, "N", io, test, "I/Os in flight on each queue (default 32)"},
    {"--qps", "qps", job, "N", lat | bw, test, "Connections, each with its own thread"},
    {"--qps", "qps", job, "N", io, test, "Queues, each with its own connection"},
    {"--srq", "srq", job, "", io, test, "The server's queues share their receives"},
    {"--rate", "rate", job, "IOPS", io, test,
     "Offer this many I/Os a second over all queues, such as 10k"},
    {"--bidir", "bidir", job, "", bw, test, "Both ends post the operations"},
    {"--reverse", "reverse", job, "", bw, test, "The server posts the operations"},
    {"--verify", "verify", job, "", lat | bw | io, test, "Check every byte"},
    {"--reg", "reg", job, "once|per-io", ping | lat | bw, test, "When to register memory"},
    {"--parallel", "parallel", job, "N", connect, test, "Connections to set up at once"},
    {"--hold", "hold", job, "", connect, test, "Keep all open until the last is up, then for -t"},
    {"--min-rate", "min_rate", tool, "RATE", ping | lat | bw, test,
     "Fail below this: 10Gbit, 500MiB/s, 1Mmsg/s"},
    {"--min-rate", "min_rate", tool, "RATE", io, test,
     "Fail below this: 100kIOPS, 10Gbit, 500MiB/s"},
    {"--min-rate", "min_rate", tool, "RATE", connect | reg, test,
     "Fail below this many a second: 500, 20k/s"},
    {"--max-p99", "max_p99", tool, "TIME", ping | lat | io | connect, test,
     "Fail if the p99 is above this: 50us, 2ms"},
    {"--case", "cases", job, "PATTERN", conform, test,
     "Only these cases: a name, a group, or with * and ?; may be repeated", true},
    {"--case-timeout", "case_timeout", job, "SECS", conform, test,
     "The longest that a case waits for any one thing (default 3)"},
    {"--list", "list", tool, "", conform, test, "Show each case's rule and source, and run none"},

    {"--bind", "address", tool, "ADDR", serve, server, "Listen on this address, and not on all"},
    {"--detach", "detach", tool, "", serve, server, "Return once listening, and leave it running"},
    {"--name", "name", tool, "NAME", serve, server,
     "Call the jobs NAME-rdma_cm and NAME-ib_cm (default server)"},
    {"--once", "once", job, "", serve, server, "End after one client, with its verdict"},
    {"--max-clients", "max_clients", job, "N", serve, server, "Clients served at once"},
    {"--max-memory", "max_memory", job, "SIZE", serve, server,
     "The most kernel memory for all clients together"},
    {"--idle-timeout", "idle_timeout", job, "SECS", serve, server,
     "Drop a client that has not started by then"},
    {"--allow", "allow", job, "CIDR", serve, server, "Refuse all others; may be repeated", true},
    {"--notify", "notify", job, "both|event|receive|off", serve, server,
     "What may stand in for a lost RTU"},

    {"--cm", "cm", tool, "rdma_cm|ib_cm|both", workloads | watch, connection,
     "The local connection manager (default rdma_cm)"},
    {"--cm", "cm", tool, "rdma_cm|ib_cm|both", serve | compare | doctor, connection,
     "The local connection managers (default both)"},
    {"--cm", "cm", tool, "rdma_cm|ib_cm", conform, connection,
     "The CM for all but the CM cases, which use both (default rdma_cm)"},
    {"-p,--port", "port", tool, "PORT", serve | clients | watch | doctor, connection,
     "Default 7174, or 7175 for ib_cm; with both, ib_cm takes PORT+1"},
    {"-p,--port", "port", tool, "PORT", conform, connection, "Default 7174, or 7175 for ib_cm"},
    {"-4,--ipv4", "ipv4", tool, "", serve | callers, connection, "Use only IPv4"},
    {"-6,--ipv6", "ipv6", tool, "", serve | callers, connection, "Use only IPv6"},
    {"-I,--source", "source", tool, "SOURCE", callers, connection,
     "The local address or interface, which also picks the device", true},
    {"--device", "device", job, "NAME", serve | callers, connection, "Use only this RDMA device"},
    {"--ib-port", "device_port", job, "N", callers, connection, "Use only this port of the device"},
    {"--gid-index", "gid_index", job, "N", callers, connection, "The source GID"},
    {"--timeout", "timeout", job, "SECS", serve | callers, connection,
     "The longest single wait on the peer"},

    {"-i,--interval", "interval", job, "SECS", lat | bw | io | connect | reg, output,
     "Report this often, 0 for never; the default is 1 for bw and io"},
    {"-q,--quiet", "quiet", tool, "", ping | watch, output, "Print only the summary"},
    {"-q,--quiet", "quiet", tool, "", conform, output, "Print only the failures and the totals"},
    {"-v,--verbose", "verbose", tool, "", conform, output, "Show the rule of each pass too"},
    {"--junit", "junit", tool, "FILE", conform, output, "Also write the results as JUnit XML"},
    {"--timeline", "timeline", tool, "", clients, output, "Show both ends' CM and QP events"},
    {"--json", "json", tool, "",
     (callers & ~watch) | list_command | wait_command | krping_command, output,
     "Print one JSON document"},
    {"--json", "json", tool, "", watch, output, "Print a line of JSON for each event"},
    {"--textfile", "textfile", tool, "FILE", watch, output,
     "Keep metrics there for Prometheus's node exporter"},
    {"--json", "json", tool, "", serve, output, "Print a line of JSON for each client"},

    {"--wait", "wait", job, "auto|poll|event|softirq|workqueue", clients, tuning,
     "How both ends learn of completions"},
    {"--warmup", "warmup", job, "SECS", lat | bw | io | compare, tuning,
     "Time to run before measuring"},
    {"--max-memory", "max_memory", job, "SIZE", callers, tuning,
     "The most kernel memory for the test"},
    {"--cpus", "cpus", job, "LIST", serve | clients | watch | doctor, tuning, "Pin threads to these, as in 2,4-7"},
    {"--reg", "reg", job, "once|per-io", serve, tuning,
     "With per-io, register for each ping even if the client does not ask"},
    {"--invalidate", "invalidate", job, "local|send|read|both", serve | ping | lat | bw, tuning,
     "How --reg per-io invalidates"},
    {"--offset", "offset", job, "BYTES", ping | lat | bw | io | reg, tuning,
     "Where each buffer starts in its page"},
    {"--inline", "inline", job, "BYTES", lat | bw, tuning, "The largest message sent inline"},
    {"--chain", "chain", job, "N", lat | bw, tuning, "Work requests posted in one call"},
    {"--signal", "signal", job, "N", lat | bw, tuning, "Operations per signalled completion"},
    {"--tos", "tos", job, "N", clients | watch | doctor, tuning, "The type of service"},
    {"--mtu", "mtu", job, "BYTES", clients | watch | doctor, tuning, "A path MTU below the path's own"},
    {"--retry-count", "retry_count", job, "N", clients, tuning, "Retries after an ACK timeout"},
    {"--rnr-retry", "rnr_retry", job, "N", clients, tuning,
     "Retries after an RNR NAK; 7 is for ever"},
    {"--rnr-timer", "rnr_timer", job, "CODE", clients, tuning,
     "The RNR NAK delay, in InfiniBand's encoding"},
    {"--ack-timeout", "ack_timeout", job, "N", clients, tuning, "4.096 us * 2^N"},

    {"--cm-timeout", "cm_timeout", ib_cm_job, "N", clients, raw,
     "The CM response timeout, 4.096 us * 2^N"},
    {"--cm-retries", "cm_retries", ib_cm_job, "N", clients, raw, "Repeats of a CM message"},
    {"--dgid", "dgid", ib_cm_job, "GID", clients | watch, raw,
     "In place of HOST, on InfiniBand; implies --cm ib_cm; may be repeated", true},
    {"--dgid", "dgid", ib_cm_job, "GID", conform | doctor, raw,
     "In place of HOST, on InfiniBand; implies --cm ib_cm"},
    {"--pkey", "pkey", ib_cm_job, "PKEY", callers, raw, "The InfiniBand partition, such as 0x8001"},
    {"--service-id", "service_id", ib_cm_job, "ID", serve | callers, raw,
     "In place of 0x1060000 + PORT"},

    {"--fault", "fault", job,
     "none|corrupt|stale|shift|swap|no-rtu|delay-rtu|no-drep|delay-accept|reject", clients, faults,
     "Damage a message, or disturb the CM's exchange"},
    {"--fault-at", "fault_at", job, "N", clients, faults, "The message to damage, from 0"},
    {"--fault-delay", "fault_delay", job, "SECS", clients, faults, "The length of a delay"},
});
// clang-format on

} // namespace option_table

} // namespace

std::span<const CommandSpec> command_specs()
{
    return commands;
}

std::vector<OptionSpec> options_of(const CommandSpec& command)
{
    std::vector<OptionSpec> options;
    for (const OptionSpec& option : option_table::options)
        if ((option.commands & command.command) != 0)
            options.push_back(option);
    return options;
}

const OptionSpec* find_option(const CommandSpec& command, const std::string& name)
{
    for (const OptionSpec& option : option_table::options)
        if ((option.commands & command.command) != 0 &&
            std::ranges::count(split(option.names, ','), name) > 0)
            return &option;
    return nullptr;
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
    for (const OptionSpec& option : option_table::options)
        if (option.key == key && is_any_of(option.commands))
            return &option;
    return nullptr;
}

} // namespace kcmping
