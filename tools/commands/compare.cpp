// SPDX-License-Identifier: GPL-2.0-only
#include "base/console.h"
#include "base/signals.h"
#include "cli/values.h"
#include "commands/commands.h"
#include "output/comparison_table.h"
#include "output/explanation.h"
#include "output/summary.h"
#include "output/timeline.h"
#include "result/merge.h"
#include "run/client.h"
#include "run/setup.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace kcmping {
namespace {

constexpr std::array workloads{"connect", "ping", "bw"};

/// A verdict needs many rounds more than it needs long ones, and there is none with fewer than
/// nine. Two seconds get 16, which leaves room for two outliers. The number is even, so that each
/// CM goes first equally often.
int rounds_for(double seconds)
{
    return 2 * static_cast<int>(std::clamp(std::round(6 * std::sqrt(seconds)), 5.0, 100.0));
}

/// The module's warm-up and depth suit a run of seconds. On a slow device they would make each of
/// these short turns several times as long as it was meant to be.
Settings settings_for(const Options& options, const Plan& plan, double turn_seconds)
{
    constexpr double shortest_turn = 0.001;
    const double seconds = std::max(shortest_turn, turn_seconds);
    const double warmup = options.has("warmup") ? plan.warmup : std::min(plan.warmup, seconds / 8);
    return {{"duration", fmt::format("{:.6f}", seconds)},
            {"warmup", fmt::format("{:.9f}", warmup)},
            {"depth", options.get("depth", "16")}};
}

/// A signal may have reached the server too, and a turn that is stopped half way can fail in other
/// ways as well. Such a failure says nothing about the CM. Corrupted data still counts.
Run unless_interrupted(Run run)
{
    if (interrupted() && exit_status(run) == ExitStatus::failed) {
        run.failure = Failure{"cancelled", "interrupted"};
        run.snapshot.set("state", std::string("cancelled"));
    }
    return run;
}

/// Adds each run as it ends. A CM that fails gets no more turns.
void run_rounds(const Plan& plan, const Target& target, std::vector<Run>& runs, Report& report)
{
    const double seconds = plan.duration.value_or(6);
    Client client(target, report);
    const int rounds = rounds_for(seconds);
    std::vector<std::string> cms = client.cms();
    const auto turns = static_cast<double>(rounds * workloads.size() * cms.size());
    Settings settings = settings_for(target.options, plan, seconds / turns);

    for (int round = 1; round <= rounds; ++round, std::ranges::reverse(cms)) {
        for (const char* workload : workloads) {
            settings["workload"] = workload;
            for (const auto& cm : std::vector(cms)) {
                console::status(
                    fmt::format("round {} of {}: {} over {}", round, rounds, workload, cm));
                const bool last =
                    round == rounds && workload == workloads.back() && cm == cms.back();
                client.start(cm, settings, !last, {});
                const auto run = client.wait();
                if (!run || run->failure)
                    std::erase(cms, cm);
                if (run && exit_status(runs.emplace_back(unless_interrupted(*run))) ==
                               ExitStatus::interrupted)
                    return;
            }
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
            console::out(timeline_diagram(run));
    for (const Run& run : runs)
        console::err(run.failure && exit_status(run) == ExitStatus::interrupted
                         ? explain(*run.failure)
                         : explain(run));
    if (!comparison.diagnosis.empty())
        console::err("kcmping: " + comparison.diagnosis + '\n');
}

void compare_with(const Plan& plan, const Target& target, Report& report)
{
    std::vector<Run> runs;
    try {
        run_rounds(plan, target, runs, report);
    } catch (const Fatal& fatal) {
        // The rounds so far are still worth having.
        if (runs.empty())
            throw;
        report.failure = fatal.failure();
    }
    report.comparisons.push_back(compare(runs));
    runs = merge_rounds(runs);
    if (!target.options.has("json")) {
        console::out(report.runs.empty() ? "" : "\n");
        print(report.comparisons.back(), runs);
    }
    report.runs.insert(report.runs.end(), runs.begin(), runs.end());
}

} // namespace

void run_compare(const Options& options, Report& report)
{
    const Plan plan = prepare(options);
    if (plan.duration == 0.0)
        throw bad_value(options, "duration", "must be more than 0");
    for (const Target& target : plan.targets)
        if (!report.failure && !cut_short(report))
            compare_with(plan, target, report);
    if (!options.has("json"))
        console::out(verdicts(target_names(options), report.runs));
}

} // namespace kcmping
