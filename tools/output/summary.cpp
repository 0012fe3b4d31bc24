// SPDX-License-Identifier: GPL-2.0-only
#include "output/summary.h"

#include "base/text.h"
#include "base/units.h"
#include "output/conditions.h"
#include "output/layout.h"
#include "output/progress.h"
#include "result/merge.h"

#include <algorithm>
#include <fmt/ranges.h>

namespace kcmping {
namespace {

constexpr const char* half_note = "  Half the round trip is what perftest prints.\n";
constexpr const char* due_note = "  Latency counts from when each I/O was due.\n";

std::string times_header()
{
    return fmt::format(" {:>8}", fmt::join({"min", "p50", "p99", "p99.9", "max", "mean"}, " "));
}

std::string times(const Record& statistics, double scale = 1)
{
    std::string line;
    for (const char* key : time_statistics)
        line += fmt::format(" {:>8}",
                            statistics.has(key) ? format_time(statistics.real(key) * scale) : "-");
    return line;
}

/// perftest halves a ping-pong, but not a READ or an atomic.
bool is_ping_pong(const Run& run)
{
    return run.snapshot.text("op") == "send" || run.snapshot.text("op") == "write";
}

std::string totals(const Run& run)
{
    const Record& facts = run.snapshot;
    std::string text = format_count(facts.count("ops"), operation_noun(facts));
    if (facts.text("workload") == "ping")
        text += " verified";
    if (has_bandwidth(facts))
        text += fmt::format(" ({} MiB)", format_number(facts.real("bytes") / bytes_per_mib));
    return text + " in " + format_time(facts.real("elapsed_ns"));
}

std::vector<std::string> rates_of(const Run& run)
{
    return rates(run.snapshot, {}, totals_of(run));
}

std::string ping_figures(const Run& run)
{
    std::string text =
        fmt::format("\n--- {} ping statistics, {} to {} ---\n{}", run.snapshot.text("peer.address"),
                    run.snapshot.text("cm"), peer_cm(run.snapshot), totals(run));
    if (run.settings.real("interval_ns") == 0 && !rates_of(run).empty())
        text += ", " + rates_of(run).front();
    const Record rtt = run.snapshot.section("rtt_ns");
    if (rtt.empty())
        return text + '\n';
    std::string values;
    for (const char* key : time_statistics)
        values += (values.empty() ? "" : "/") + format_number(rtt.real(key) / 1e6);
    return text + fmt::format("\nrtt min/p50/p99/p99.9/max/mean = {} ms\n", values);
}

std::string latency_figures(const Run& run)
{
    const Record rtt = run.snapshot.section("rtt_ns");
    if (rtt.empty())
        return {};
    std::string text = fmt::format("\n{}\n{:13}{}\n  round trip {}\n",
                                   histogram_chart(run.histogram), "", times_header(), times(rtt));
    if (is_ping_pong(run))
        text += fmt::format("  half       {}\n{}", times(rtt, 0.5), half_note);
    return text + '\n';
}

std::string io_figures(const Run& run)
{
    const Record& facts = run.snapshot;
    std::string rows;
    for (const char* direction : io_directions)
        if (const Record part = facts.section(direction); part.count("ops") > 0)
            rows += fmt::format("  {:11}{}\n", direction, times(part.section("rtt_ns")));
    if (rows.empty())
        return "\n";
    if (is_mixed(facts))
        rows += fmt::format("  {:11}{}\n", "all", times(facts.section("rtt_ns")));
    if (has_set_rate(run))
        rows += due_note;
    return fmt::format("\n  {:11}{}\n{}\n", "latency", times_header(), rows);
}

std::string connect_figures(const Run& run)
{
    if (run.phases.empty())
        return {};
    std::string text = fmt::format("\n{:15}{}\n", "", times_header());
    for (const char* phase : connection_phases)
        text += fmt::format("  {:13}{}\n", phase, times(run.phases.section(phase)));
    return text +
           fmt::format("  {:13}{}\n\n", "whole cycle", times(run.snapshot.section("rtt_ns")));
}

std::string io_shares(const Run& run)
{
    std::string text;
    for (const std::string direction : io_directions)
        text += labelled(direction, {format_number(per_second(run, direction + ".ops")) + " IOPS",
                                     format_bit_rate(per_second(run, direction + ".bytes")),
                                     byte_rate(per_second(run, direction + ".bytes"))});
    return text;
}

std::string offered_load(const Run& run)
{
    if (!has_set_rate(run))
        return {};
    const std::string offered = run.settings.text("rate") + " IOPS";
    const uint64_t unsent = run.snapshot.count("unsent_ops");
    if (unsent == 0)
        return labelled("offered", {offered, "all sent"});
    return labelled(
        "offered",
        {fmt::format("{}, NOT MET: {} fell due but could not be sent, as the queues were full",
                     offered, format_count(unsent, "I/O"))});
}

/// It includes the wait behind the rest of the queue, so it is no round trip and is never halved.
std::string latency_under_load(const Run& run)
{
    const Record rtt = run.snapshot.section("rtt_ns");
    if (run.snapshot.text("workload") != "bw" || !rtt.has("p50"))
        return {};
    return labelled("latency",
                    {"under load: p50 " + format_time(rtt.real("p50")),
                     "p99 " + format_time(rtt.real("p99")), "max " + format_time(rtt.real("max"))});
}

std::string directions(const Run& run)
{
    if (is_mixed(run.snapshot))
        return io_shares(run);
    if (run.snapshot.text("workload") != "bw" || run.snapshot.real("tx_bytes") == 0 ||
        run.snapshot.real("rx_bytes") == 0)
        return {};
    return labelled("of which", {format_bit_rate(per_second(run, "tx_bytes")) + " out",
                                 format_bit_rate(per_second(run, "rx_bytes")) + " in"});
}

/// Only the end that posts knows it.
std::string depth_reached(const Run& run)
{
    return run.snapshot.has("peak_depth") ? run.snapshot.text("peak_depth")
                                          : "<=" + run.settings.text("depth");
}

std::string io_sweep_header(const Run& run)
{
    return fmt::format("\n{:>9}{:>9}{:>13}{:>10}{:>10}{:>10}{:>10}{}\n", "size", "IOPS", "bytes",
                       "read p50", "read p99", "write p50", "write p99",
                       has_set_rate(run) ? "   unsent" : "");
}

std::string io_sweep_row(const Run& run)
{
    const Record& facts = run.snapshot;
    std::string row =
        fmt::format("{:>9}{:>9}{:>13}", format_size(facts.count("size")),
                    format_number(per_second(run, "ops")), byte_rate(per_second(run, "bytes")));
    for (const char* direction : io_directions) {
        const Record rtt = facts.section(direction).section("rtt_ns");
        for (const char* key : {"p50", "p99"})
            row += fmt::format("{:>10}", rtt.has(key) ? format_time(rtt.real(key)) : "-");
    }
    if (has_set_rate(run))
        row += fmt::format(" {:>8}", facts.count("unsent_ops"));
    return row + '\n';
}

std::string failed_cycles(const Run& run)
{
    const Record failures = run.snapshot.section("failures");
    std::vector<std::string> items;
    for (const auto& fact : failures)
        items.push_back(failures.text(fact.key) + ' ' + fact.key);
    return labelled("failed", items);
}

} // namespace

std::string summary(const Run& run)
{
    if (run.failure && run.snapshot.real("ops") == 0)
        return failed_cycles(run) + counters_line(run) + path_line(run);
    const std::string workload = run.snapshot.text("workload");
    if (workload == "ping")
        return ping_figures(run) + conditions(run);

    std::string text = workload == "lat"       ? latency_figures(run)
                       : workload == "io"      ? io_figures(run)
                       : workload == "connect" ? connect_figures(run)
                                               : "\n";
    return text + labelled("rate", rates_of(run)) + directions(run) + offered_load(run) +
           latency_under_load(run) + labelled("total", {totals(run)}) + failed_cycles(run) +
           conditions(run);
}

std::string sweep_header(const Run& run)
{
    Record snapshot = run.snapshot;
    snapshot.erase("size");
    if (is_io(snapshot))
        return heading(snapshot) + io_sweep_header(run);
    if (snapshot.text("workload") == "bw")
        return heading(snapshot) + fmt::format("\n{:>9}{:>13}{:>13}{:>12}{:>7}{:>11}{:>10}\n",
                                               "size", "bits", "bytes", "messages/s", "depth",
                                               "local CPU", "peer CPU");
    return heading(snapshot) + fmt::format("\n{:16}round trip\n{:>9}{}{}\n", "", "size",
                                           times_header(), is_ping_pong(run) ? "  half p50" : "");
}

std::string sweep_row(const Run& run)
{
    if (is_io(run.snapshot))
        return io_sweep_row(run);
    const std::string size = format_size(run.snapshot.count("size"));
    if (run.snapshot.text("workload") == "bw")
        return fmt::format("{:>9}{:>13}{:>13}{:>12}{:>7}{:>11}{:>10}\n", size,
                           format_bit_rate(per_second(run, "bytes")),
                           byte_rate(per_second(run, "bytes")),
                           format_number(per_second(run, "ops")), depth_reached(run),
                           thread_load(run, "local"), thread_load(run, "peer"));
    const std::string half = format_time(run.snapshot.real("rtt_ns.p50") / 2);
    return fmt::format("{:>9}{}{}\n", size, times(run.snapshot.section("rtt_ns")),
                       is_ping_pong(run) ? fmt::format("{:>10}", half) : "");
}

std::string sweep_footer(const std::vector<Run>& runs)
{
    Run last = runs.back();
    const Run whole = merge(runs);
    last.counters = whole.counters;
    for (const char* name : {"counted", "peer_counters"})
        last.snapshot.set_section(name, whole.snapshot.section(name));
    std::string text = "\n";
    if (last.snapshot.text("workload") == "lat" && is_ping_pong(last))
        text += half_note;
    if (has_set_rate(last))
        text += due_note;
    if (whole.snapshot.count("unsent_ops") > 0)
        text += fmt::format("  Where I/Os are unsent, the offered {} IOPS was NOT MET.\n",
                            last.settings.text("rate"));
    return text +
           fmt::format("  At {}, with the counters of the whole sweep:\n",
                       format_size(last.snapshot.count("size"))) +
           conditions(last);
}

std::string verdicts(const std::vector<std::string>& hosts, const std::vector<Run>& runs)
{
    if (hosts.size() < 2)
        return {};
    std::vector<std::vector<std::string>> rows;
    size_t passed = 0;
    for (const auto& host : hosts) {
        bool tried = false;
        std::vector<std::string> failures;
        for (const Run& run : runs) {
            if (run.snapshot.text("peer.name") != host)
                continue;
            tried = true;
            if (!run.failure)
                continue;
            const std::string failure =
                exit_status(run) == ExitStatus::interrupted
                    ? "interrupted"
                    : run.failure->reason + " over " + run.snapshot.text("cm");
            // A sweep can miss a gate at many sizes.
            if (failures.empty() || failures.back() != failure)
                failures.push_back(failure);
        }
        passed += tried && failures.empty() ? 1 : 0;
        const char* otherwise = tried ? "passed" : "not tried";
        rows.push_back({host, failures.empty() ? otherwise : join(failures, ", ")});
    }
    return fmt::format("\n--- {} of {} hosts passed ---\n{}", passed, hosts.size(),
                       table(rows, "ll"));
}

std::string histogram_chart(const Histogram& histogram)
{
    constexpr size_t most_rows = 12;
    constexpr uint64_t longest_bar = 40;

    const Histogram buckets = coarsen(histogram, most_rows);
    uint64_t tallest = 1;
    for (const Bucket& bucket : buckets)
        tallest = std::max(tallest, bucket.count);

    std::vector<std::vector<std::string>> rows;
    for (const Bucket& bucket : buckets) {
        // Rounded up, so that a lone outlier shows.
        const uint64_t length = (bucket.count * longest_bar + tallest - 1) / tallest;
        rows.push_back({format_time(static_cast<double>(bucket.lowest)), "to",
                        format_time(static_cast<double>(bucket.highest)),
                        std::to_string(bucket.count), std::string(length, '#')});
    }
    return table(rows, "rlrrl");
}

} // namespace kcmping
