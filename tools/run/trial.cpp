// SPDX-License-Identifier: GPL-2.0-only
#include "run/trial.h"

#include "base/console.h"
#include "base/signals.h"
#include "base/units.h"
#include "host/waiter.h"
#include "output/progress.h"

#include <utility>

namespace kcmping {

using namespace std::chrono_literals;

Trial::Trial(Job& job, Record outline, Wishes wishes)
    : job_(job), outline_(std::move(outline)), wishes_(wishes)
{
}

std::optional<Run> Trial::advance()
{
    try {
        const bool signalled = interrupted();
        if (signalled)
            job_.write("run", "0");
        const bool ended = signalled || job_.ended();
        show_progress();
        if (!ended) {
            show_wait();
            return std::nullopt;
        }
        Run run = collect();
        if (signalled)
            excuse_interruption(run);
        if (exit_status(run) == ExitStatus::interrupted)
            run.failure->message = signalled ? "interrupted" : "stopped by another command";
        return run;
    } catch (const JobGone& gone) {
        Run run = result_from({});
        run.snapshot.set("state", std::string("cancelled"));
        run.failure = gone.failure();
        return run;
    }
}

std::chrono::milliseconds Trial::patience() const
{
    if (wishes_.sample_lines && wishes_.flat_out)
        return 100ms;
    // No event marks a change of phase, so the only way to notice a long one is to look.
    return console::err_is_terminal() ? 500ms : Waiter::for_ever;
}

void Trial::show_progress()
{
    if (!headed_ && (wishes_.heading || wishes_.sample_lines)) {
        Run run = result_from(job_.read_record("result/snapshot"));
        if (!connected(run))
            return;
        if (wishes_.heading)
            console::out(heading(run.snapshot));
        headed_ = std::move(run.snapshot);
    }
    if (wishes_.sample_lines)
        show_samples();
}

void Trial::show_samples()
{
    std::string text;
    for (const Sample& sample : parse_samples(job_.read_list("result/samples", next_sample_))) {
        if (sample.number > next_sample_)
            text += lost_lines(sample.number - next_sample_);
        text += sample_line(*headed_, latest_, sample, wishes_.name_cm);
        latest_ = sample;
        next_sample_ = sample.number + 1;
    }
    if (!text.empty())
        console::out(text);
}

void Trial::show_wait()
{
    if (!console::err_is_terminal())
        return;
    const std::string phase = job_.read("phase");
    const std::string notice = wait_notice(phase, outline_);
    const std::string step = notice.empty() ? phase : phase + job_.read("result/ops");
    if (step != step_) {
        if (std::exchange(wait_shown_, false))
            console::status("");
        step_ = step;
        step_began_ = Clock::now();
    }
    const auto waited = (Clock::now() - step_began_) / 1s;
    wait_shown_ = !notice.empty() && waited >= 1;
    if (wait_shown_)
        console::status(notice + " (" + std::to_string(waited) + " s)");
}

Run Trial::collect()
{
    Run run = result_from(job_.read_record("result/snapshot"));
    collect_counters(run);
    run.settings = job_.read_record("result/settings");
    run.path = job_.read_record("result/path");
    run.phases = job_.read_record("result/phases");
    run.histogram = parse_histogram(job_.read_list("result/histogram"));
    if (wishes_.samples)
        run.samples = {parse_samples(job_.read_list("result/samples")),
                       parse_count(job_.read("result/samples_lost")).value_or(0)};
    if (wishes_.timeline)
        run.timeline = {parse_timeline(job_.read_list("result/timeline")),
                        parse_count(job_.read("result/timeline_lost")).value_or(0)};
    return run;
}

/// The snapshot has only those that rose, and may lack room for some.
void Trial::collect_counters(Run& run) const
{
    if (run.snapshot.section("counted.local").empty())
        return;
    run.counters = job_.read_record("result/counters");
    run.snapshot.erase("counted.local.omitted");
}

Run Trial::result_from(Record snapshot) const
{
    for (const auto& [key, value] : outline_)
        if (!snapshot.has(key))
            snapshot.set(key, value);
    return run_from(std::move(snapshot));
}

} // namespace kcmping
