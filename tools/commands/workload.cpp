// SPDX-License-Identifier: GPL-2.0-only
#include "base/console.h"
#include "cli/values.h"
#include "commands/commands.h"
#include "output/explanation.h"
#include "output/ladder.h"
#include "output/summary.h"
#include "result/hint.h"
#include "run/client.h"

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

private:
    bool is_sweep() const { return size_bounds(options_).size() > 1; }
    std::string interval() const;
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

void Workload::start(const std::string& cm, size_t size_index, bool more)
{
    Settings settings{{"workload", options_.spec->name}, {"interval", interval()}};
    if (!sizes_.empty())
        settings["size"] = sizes_.at(size_index);

    const bool flat_out = parse_seconds(interval()) == 0.0;
    const bool sampled = options_.command() == ping_command ? !options_.has("quiet") : !flat_out;
    client_.start(cm, settings, more,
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

void blame_size(Run& run, const std::vector<Run>& earlier)
{
    if (exit_status(run) == ExitStatus::interrupted || (earlier.empty() && !connected(run)))
        return;
    const auto size = [](const Run& which) { return which.snapshot.number("size").value_or(0); };
    run.failure->message += fmt::format("; the sweep failed at {}", format_size(size(run)));
    if (earlier.empty())
        return;
    run.failure->message +=
        fmt::format(", and last passed at {}", format_size(size(earlier.back())));
    run.failure->hint = sweep_hint(run, size(earlier.back()));
}

void Workload::run_sweep(const std::string& cm, bool more)
{
    std::vector<Run> rows;
    std::optional<Run> run;
    for (size_t index = 0; index < sizes_.size() && !(run && run->failure); ++index) {
        console::status(fmt::format("{}: {}, size {} of {}", cm,
                                    format_size(std::stoull(sizes_[index])), index + 1,
                                    sizes_.size()));
        start(cm, index, more || index + 1 < sizes_.size());
        run = judge(client_.wait());
        if (!run)
            return;
        if (run->failure)
            blame_size(*run, rows);
        report_.runs.push_back(*run);
        if (run->snapshot.real("ops") > 0)
            rows.push_back(*run);
        if (text_ && run->snapshot.real("ops") > 0)
            console::out((rows.size() == 1 ? sweep_header(*run) : "") + sweep_row(*run));
        if (text_ && !run->failure)
            console::err(explain(*run));
    }
    if (!text_)
        return;
    console::out((rows.empty() ? "" : sweep_footer(rows)) + ladder(*run));
    if (run->failure)
        console::err(explain(*run));
}

/// For pings with no end: if they took turns, the second one's would never come.
void run_together(const Options& options, Report& report)
{
    const auto targets = each_target(options);
    std::list<Workload> workloads;
    for (const Options& target : targets)
        workloads.emplace_back(target, report);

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

} // namespace

void run_workload(const Options& options, Report& report)
{
    if (options.command() == ping_command && is_endless(options)) {
        run_together(options, report);
    } else {
        for (const Options& target : each_target(options))
            if (!cut_short(report))
                Workload(target, report).run();
    }
    if (!options.has("json"))
        console::out(verdicts(target_names(options), report.runs));
}

} // namespace kcmping
