// SPDX-License-Identifier: GPL-2.0-only
#include "run/monitor.h"

#include "base/console.h"
#include "base/signals.h"
#include "host/module.h"
#include "output/progress.h"

#include <utility>

namespace kcmping {

using namespace std::chrono_literals;

Monitor::Monitor(Job& job, const Target& target, Display display)
    : job_(job), options_(target.options), display_(display),
      prints_samples_(display.samples && !options_.has("json"))
{
    identity_.set("cm", job.read("cm"));
    identity_.set("workload", job.read("workload"));
    identity_.set("peer.name", target.name());
    if (auto address = job.read(options_.has("dgid") ? "dgid" : "address"); !address.empty())
        identity_.set("peer.address", std::move(address));
    identity_.set("peer.port", job.read_count("port"));
}

std::optional<Run> Monitor::poll()
{
    try {
        const bool signalled = interrupted();
        if (signalled)
            job_.write("run", "0");
        const bool ended = signalled || !job_.active();
        show_progress();
        if (!ended) {
            show_wait();
            return std::nullopt;
        }
        Run run = read_result();
        if (signalled)
            excuse_interruption(run);
        if (exit_status(run) == ExitStatus::interrupted)
            run.failure->message = signalled ? "interrupted" : "stopped by another command";
        return run;
    } catch (const JobGone& gone) {
        return without_result("cancelled", gone.failure());
    }
}

std::chrono::milliseconds Monitor::poll_interval() const
{
    if (prints_samples_ && display_.flat_out)
        return 100ms;
    // No event marks a change of phase, so the only way to notice a long one is to look.
    return console::err_is_terminal() ? 500ms : Waiter::for_ever;
}

Run Monitor::without_result(const std::string& state, const Failure& failure) const
{
    Run run{.snapshot = identity_, .failure = failure};
    run.snapshot.set("state", state);
    return run;
}

void Monitor::show_progress()
{
    if (!connected_ && (display_.heading || prints_samples_)) {
        Run run = read_snapshot();
        if (!connected(run))
            return;
        if (display_.heading)
            console::out(heading(run.snapshot));
        connected_ = std::move(run.snapshot);
    }
    if (!prints_samples_)
        return;

    std::string text;
    for (const Sample& sample : parse_samples(job_.read_list("result/samples", next_sample_))) {
        if (sample.number > next_sample_)
            text += lost_lines(sample.number - next_sample_);
        text += sample_line(*connected_, latest_, sample, display_.name_cm);
        latest_ = sample;
        next_sample_ = sample.number + 1;
    }
    if (!text.empty())
        console::out(text);
}

/// Tells a terminal what the run is waiting for, once it has waited for a second.
void Monitor::show_wait()
{
    if (!console::err_is_terminal())
        return;
    const std::string phase = job_.read("phase");
    const std::string notice = wait_notice(phase, identity_);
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

Run Monitor::read_snapshot() const
{
    Record snapshot = job_.read_record("result/snapshot");
    for (const auto& [key, value] : identity_)
        if (!snapshot.has(key))
            snapshot.set(key, value);
    return run_from(std::move(snapshot));
}

Run Monitor::read_result()
{
    Run run = read_snapshot();
    // The snapshot has only the counters that rose, and may lack room for some.
    if (!run.snapshot.section("counted.local").empty()) {
        run.counters = job_.read_record("result/counters");
        run.snapshot.erase("counted.local.omitted");
    }
    run.settings = job_.read_record("result/settings");
    run.path = job_.read_record("result/path");
    run.phases = job_.read_record("result/phases");
    run.histogram = parse_histogram(job_.read_list("result/histogram"));
    if (display_.samples && !prints_samples_)
        run.samples = {parse_samples(job_.read_list("result/samples")),
                       job_.read_count("result/samples_lost")};
    if (options_.has("timeline"))
        run.timeline = {parse_timeline(job_.read_list("result/timeline")),
                        job_.read_count("result/timeline_lost")};
    return run;
}

} // namespace kcmping
