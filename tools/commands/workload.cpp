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

/// One workload, over each CM and at each size.
class Workload {
public:
    Workload(const Options& options, Report& report)
        : options_(options), report_(report), client_(options), sizes_(chosen_sizes(options)),
          gates_(chosen_gates(options)), text_(!options.has("json"))
    {
    }

    void run();

private:
    bool is_sweep() const { return size_bounds(options_).size() > 1; }
    bool is_endless_ping() const;
    std::string interval() const;
    void start(const std::string& cm, size_t size_index, bool more);
    std::optional<Run> finish();
    void conclude(const Run& run);
    void run_together();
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
    if (cms.size() > 1 && is_endless_ping())
        return run_together();
    for (const auto& cm : cms) {
        if (text_ && !report_.runs.empty())
            console::out("\n");
        if (is_sweep())
            run_sweep(cm, cm != cms.back());
        else
            run_once(cm, cm != cms.back());
        if (!report_.runs.empty() && exit_status(report_.runs.back()) == ExitStatus::interrupted)
            break;
    }
}

bool Workload::is_endless_ping() const
{
    return options_.command() == ping_command &&
           parse_count(options_.get("count")).value_or(0) == 0 &&
           parse_seconds(options_.get("duration")).value_or(0) == 0;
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

/// Waits for a run and judges it. Returns nothing for one that does not count.
std::optional<Run> Workload::finish()
{
    Run run = client_.wait();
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

/// If they took turns, the second CM's would never come.
void Workload::run_together()
{
    start(rdma_cm, 0, false);
    start(ib_cm, 0, false);
    for (int left = 2; left > 0; --left)
        if (const auto run = finish())
            conclude(*run);
    if (report_.runs.front().snapshot.text("cm") == ib_cm)
        std::ranges::reverse(report_.runs);
}

void Workload::run_once(const std::string& cm, bool more)
{
    start(cm, 0, more);
    if (const auto run = finish())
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
        run = finish();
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

} // namespace

void run_workload(const Options& options, Report& report)
{
    Workload(options, report).run();
}

} // namespace kcmping
