// SPDX-License-Identifier: GPL-2.0-only
#include "base/console.h"
#include "base/signals.h"
#include "cli/values.h"
#include "commands/commands.h"
#include "output/comparison_table.h"
#include "output/explanation.h"
#include "output/ladder.h"
#include "output/summary.h"
#include "result/merge.h"
#include "run/client.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <fmt/core.h>

namespace kcmping {
namespace {

constexpr std::array workloads{"connect", "ping", "bw"};

struct Turn {
    int round;
    const char* workload;
    std::string cm;
};

double total_seconds(const Options& options)
{
    const auto ns = parse_seconds(options.get("duration", "6"));
    if (!ns || *ns == 0)
        throw bad_value(options, "duration", "must be a number of seconds, more than 0");
    return *ns / ns_per_second;
}

/// A verdict needs many rounds more than it needs long ones. It takes nine to give any, and of the
/// 16 that two seconds get, two may go astray. The number is even, so that each CM goes first
/// equally often.
int rounds_for(double seconds)
{
    return 2 * static_cast<int>(std::clamp(std::round(6 * std::sqrt(seconds)), 5.0, 100.0));
}

std::deque<Turn> schedule(int rounds, std::vector<std::string> cms)
{
    std::deque<Turn> turns;
    for (int round = 1; round <= rounds; ++round) {
        for (const char* workload : workloads)
            for (const auto& cm : cms)
                turns.push_back({round, workload, cm});
        std::ranges::reverse(cms);
    }
    return turns;
}

/// The module's warm-up and depth suit a run of seconds. On a slow device they would make each of
/// these short turns several times as long as it was meant to be.
Settings settings_for(const Options& options, double turn_seconds)
{
    constexpr double shortest_turn = 0.001;
    const double seconds = std::max(shortest_turn, turn_seconds);
    return {{"duration", fmt::format("{:.6f}", seconds)},
            {"warmup", options.get("warmup", fmt::format("{:.6f}", std::min(0.1, seconds / 8)))},
            {"depth", options.get("depth", "16")}};
}

/// A signal may have reached the server too, and a turn that is stopped half way can fail in other
/// ways as well. None of that says anything of its CM. Wrong data is wrong all the same.
void put_down_to_signal(Run& run)
{
    if (exit_status(run) != ExitStatus::failed)
        return;
    run.failure = Failure{"cancelled", "interrupted"};
    run.snapshot.set("state", std::string("cancelled"));
}

/// Adds each run as it ends. A CM that fails gets no more turns.
void take_turns(const Options& options, std::vector<Run>& runs, Report& report)
{
    const double seconds = total_seconds(options);
    Client client(options);
    client.note_iwarp(report);
    const int rounds = rounds_for(seconds);
    auto turns = schedule(rounds, client.cms());
    Settings settings = settings_for(options, seconds / static_cast<double>(turns.size()));

    while (!turns.empty()) {
        const Turn turn = turns.front();
        turns.pop_front();
        console::status(
            fmt::format("round {} of {}: {} over {}", turn.round, rounds, turn.workload, turn.cm));
        settings["workload"] = turn.workload;
        client.start(turn.cm, settings, !turns.empty(), {.timeline = options.has("timeline")});
        Run run = client.wait();
        if (interrupted())
            put_down_to_signal(run);
        if (exit_status(run) == ExitStatus::interrupted)
            turns.clear();
        if (run.failure)
            std::erase_if(turns, [&](const Turn& later) { return later.cm == turn.cm; });
        if (client.lacks_ib_cm(run)) {
            client.drop_ib_cm();
            client.note_iwarp(report);
        } else {
            runs.push_back(std::move(run));
        }
    }
}

std::vector<Run> merge_rounds(const std::vector<Run>& runs)
{
    std::vector<Run> merged;
    for (const char* cm : {rdma_cm, ib_cm})
        for (const char* workload : workloads)
            if (const auto rounds = select(runs, cm, workload); !rounds.empty())
                merged.push_back(merge(rounds));
    return merged;
}

void print(const Comparison& comparison, const std::vector<Run>& runs)
{
    console::out(comparison_table(comparison, runs));
    for (const Run& run : runs)
        if (run.failure || run.snapshot.text("workload") == "ping")
            console::out(ladder(run));
    for (const Run& run : runs)
        console::err(run.failure && exit_status(run) == ExitStatus::interrupted
                         ? explain(*run.failure)
                         : explain(run));
    if (!comparison.diagnosis.empty())
        console::err("kcmping: " + comparison.diagnosis + '\n');
}

void compare_with(const Options& target, Report& report)
{
    std::vector<Run> runs;
    try {
        take_turns(target, runs, report);
    } catch (const Fatal& fatal) {
        // The rounds so far are still worth having.
        if (runs.empty())
            throw;
        report.failure = fatal.failure();
    }
    report.comparisons.push_back(compare(runs));
    runs = merge_rounds(runs);
    if (!target.has("json")) {
        console::out(report.runs.empty() ? "" : "\n");
        print(report.comparisons.back(), runs);
    }
    report.runs.insert(report.runs.end(), runs.begin(), runs.end());
}

} // namespace

void run_compare(const Options& options, Report& report)
{
    for (const Options& target : each_target(options))
        if (!report.failure && !cut_short(report))
            compare_with(target, report);
    if (!options.has("json"))
        console::out(verdicts(target_names(options), report.runs));
}

} // namespace kcmping
