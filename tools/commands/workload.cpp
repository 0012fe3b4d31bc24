// SPDX-License-Identifier: GPL-2.0-only
#include "base/console.h"
#include "cli/values.h"
#include "commands/commands.h"
#include "output/explanation.h"
#include "output/ladder.h"
#include "output/progress.h"
#include "output/summary.h"
#include "run/rota.h"
#include "run/sweep.h"

#include <algorithm>
#include <fmt/core.h>

namespace kcmping {
namespace {

/// One workload to one target, over each CM and at each size.
class Workload {
public:
    Workload(const Options& options, Report& report)
        : options_(options), report_(report), client_(options), sizes_(chosen_sizes(options)),
          gates_(chosen_gates(options)), text_(!options.has("json"))
    {
    }

    /// The runs, one after the other.
    void run();

    /// Starts a run over each CM at once. tend() concludes those that have ended.
    void start_all();
    void tend();
    const Client& client() const { return client_; }

    /// Adds a lane for each run. Once they have had their turns, conclude_lanes() reports them.
    void add_lanes(std::vector<Lane>& lanes);
    void conclude_lanes(const std::vector<Lane>& lanes);

private:
    bool is_sweep() const { return size_bounds(options_).size() > 1; }
    std::string interval() const;
    Settings settings_at(size_t size_index) const;
    void start(const std::string& cm, size_t size_index, bool more);
    std::optional<Run> judge(Run run);
    void conclude(const Run& run);
    void run_once(const std::string& cm, bool more);
    void run_sweep(const std::string& cm, bool more);

    const Options& options_;
    Report& report_;
    Client client_;
    std::vector<std::string> sizes_;
    Gates gates_;
    bool text_;
};

void Workload::run()
{
    client_.note_iwarp(report_);
    const std::vector<std::string> cms = client_.cms();
    for (const auto& cm : cms) {
        if (text_ && !report_.runs.empty())
            console::out("\n");
        if (is_sweep())
            run_sweep(cm, cm != cms.back());
        else
            run_once(cm, cm != cms.back());
        if (cut_short(report_))
            break;
    }
}

std::string Workload::interval() const
{
    const bool live = options_.command() == ping_command ||
                      (options_.command() == bw_command && text_ && !is_sweep());
    return options_.get("interval", live ? "1" : "0");
}

Settings Workload::settings_at(size_t size_index) const
{
    Settings settings{{"workload", options_.spec->name}, {"interval", interval()}};
    if (!sizes_.empty())
        settings["size"] = sizes_.at(size_index);
    return settings;
}

void Workload::start(const std::string& cm, size_t size_index, bool more)
{
    const bool flat_out = parse_seconds(interval()) == 0.0;
    const bool sampled = options_.command() == ping_command ? !options_.has("quiet") : !flat_out;
    client_.start(cm, settings_at(size_index), more,
                  {.heading = text_ && !is_sweep(),
                   .sample_lines = text_ && sampled,
                   .name_cm = client_.cms().size() > 1,
                   .flat_out = flat_out,
                   .samples = !text_ && sampled,
                   .timeline = options_.has("timeline")});
}

/// Returns nothing for a run that does not count.
std::optional<Run> Workload::judge(Run run)
{
    if (client_.lacks_ib_cm(run)) {
        client_.drop_ib_cm();
        client_.note_iwarp(report_);
        return std::nullopt;
    }
    apply(gates_, run);
    return run;
}

void Workload::conclude(const Run& run)
{
    report_.runs.push_back(run);
    if (!text_)
        return;
    console::out(summary(run) + ladder(run));
    console::err(explain(run));
}

void Workload::start_all()
{
    client_.note_iwarp(report_);
    for (const auto& cm : client_.cms())
        start(cm, 0, false);
}

void Workload::tend()
{
    while (auto ended = client_.advance())
        if (const auto run = judge(std::move(*ended)))
            conclude(*run);
}

void Workload::run_once(const std::string& cm, bool more)
{
    start(cm, 0, more);
    if (const auto run = judge(client_.wait()))
        conclude(*run);
}

void Workload::run_sweep(const std::string& cm, bool more)
{
    Sweep sweep(report_, text_);
    for (size_t index = 0; index < sizes_.size() && !sweep.broken(); ++index) {
        console::status(fmt::format("{}: {}, size {} of {}", cm,
                                    format_size(std::stoull(sizes_[index])), index + 1,
                                    sizes_.size()));
        start(cm, index, more || index + 1 < sizes_.size());
        auto run = judge(client_.wait());
        if (!run)
            return;
        sweep.add(std::move(*run));
    }
    sweep.finish();
}

void Workload::add_lanes(std::vector<Lane>& lanes)
{
    client_.note_iwarp(report_);
    for (const auto& cm : client_.cms())
        for (size_t index = 0; index < std::max<size_t>(sizes_.size(), 1); ++index)
            lanes.push_back({&client_, cm, settings_at(index)});
}

void Workload::conclude_lanes(const std::vector<Lane>& lanes)
{
    for (const auto& cm : client_.cms()) {
        Sweep sweep(report_, text_);
        if (text_)
            console::out("\n");
        for (const Lane& lane : lanes) {
            if (lane.client != &client_ || lane.cm != cm || !lane.total)
                continue;
            Run run = *lane.total;
            apply(gates_, run);
            if (is_sweep()) {
                sweep.add(std::move(run));
                continue;
            }
            if (text_ && connected(run))
                console::out(heading(run.snapshot));
            conclude(run);
        }
        if (is_sweep())
            sweep.finish();
    }
}

/// One after the other, the second run's time would never come.
void run_by_turns(std::list<Workload>& workloads, const Options& options, Report& report)
{
    std::vector<Lane> lanes;
    for (Workload& workload : workloads)
        workload.add_lanes(lanes);
    if (lanes.size() == 1)
        return workloads.front().run();
    try {
        Rota(options, report, lanes).run();
    } catch (const Fatal& fatal) {
        // The turns so far are still worth having.
        report.failure = fatal.failure();
    }
    for (Workload& workload : workloads)
        workload.conclude_lanes(lanes);
}

/// Pings with pauses between them leave room for each other.
void run_together(std::list<Workload>& workloads, const Options& options, Report& report)
{
    const Waiter waiter;
    std::ranges::for_each(workloads, &Workload::start_all);
    for (;;) {
        std::ranges::for_each(workloads, &Workload::tend);
        if (std::ranges::none_of(workloads, &Client::busy, &Workload::client))
            break;
        auto patience = Waiter::for_ever;
        for (const Workload& workload : workloads)
            patience = std::min(patience, workload.client().patience());
        waiter.wait(patience);
    }

    // In the order of the command line, and not that in which they ended.
    const auto names = target_names(options);
    std::ranges::stable_sort(report.runs, {}, [&names](const Run& run) {
        return std::pair(std::ranges::find(names, run.snapshot.text("peer.name")),
                         run.snapshot.text("cm") == ib_cm);
    });
}

void run_endlessly(const Options& options, Report& report)
{
    const auto targets = each_target(options);
    std::list<Workload> workloads;
    for (const Options& target : targets)
        workloads.emplace_back(target, report);
    if (options.command() == ping_command && parse_seconds(options.get("interval")) != 0.0)
        run_together(workloads, options, report);
    else
        run_by_turns(workloads, options, report);
}

/// Without the repeats of a sweep that missed a gate at many sizes.
std::vector<Run> distinct_verdicts(std::vector<Run> runs)
{
    const auto verdict = [](const Run& run) {
        return std::tuple(run.snapshot.text("peer.name"), run.snapshot.text("cm"),
                          run.failure ? run.failure->reason : "");
    };
    const auto same = [&](const Run& one, const Run& next) {
        return verdict(one) == verdict(next);
    };
    runs.erase(std::unique(runs.begin(), runs.end(), same), runs.end());
    return runs;
}

} // namespace

void run_workload(const Options& options, Report& report)
{
    if (is_endless(options)) {
        run_endlessly(options, report);
    } else {
        for (const Options& target : each_target(options))
            if (!cut_short(report))
                Workload(target, report).run();
    }
    if (!options.has("json"))
        console::out(verdicts(target_names(options), distinct_verdicts(report.runs)));
}

} // namespace kcmping
