// SPDX-License-Identifier: GPL-2.0-only
#include "base/console.h"
#include "base/signals.h"
#include "base/text.h"
#include "cli/values.h"
#include "commands/commands.h"
#include "output/explanation.h"
#include "run/setup.h"
#include "watch/textfile.h"
#include "watch/watcher.h"

#include <algorithm>
#include <fmt/format.h>
#include <poll.h>
#include <set>
#include <sys/resource.h>

namespace kcmping::watch {
namespace {

Span span_of(double seconds)
{
    return std::chrono::round<Span>(std::chrono::duration<double>(seconds));
}

WallTime wall_time(Time time)
{
    return std::chrono::system_clock::now() - (Clock::now() - time);
}

/// An outage that begins just before the end takes this long at most to be proven.
constexpr Span time_to_judge = 2s;

bool has_late_ping(const Watcher& watcher)
{
    return watcher.is_searching() && watcher.tally().up == true;
}

/// Each job takes a descriptor, and a host that is down has several.
void allow_many_descriptors()
{
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

class Watch {
public:
    Watch(const Options& options, Report& report);

    /// Returns whether the time is up, and no signal came first.
    bool run();
    /// The failure is that of the whole command, if it has one.
    void finish(bool time_is_up, std::optional<Failure> failure);

private:
    Time look();
    void drop_unsupported_ib_cm();
    void print_news(Watcher& watcher);
    std::vector<Outcome> outcomes() const;

    const Options& options_;
    Report& report_;
    Plan plan_;
    std::optional<Textfile> textfile_;
    std::list<Watcher> watchers_;
};

Watch::Watch(const Options& options, Report& report)
    : options_(options), report_(report), plan_(prepare(options))
{
    const Span interval = span_of(plan_.interval.value_or(1));
    if (interval < 1ms)
        throw bad_value(options, "interval", "must be at least 1ms; \"ping -i 0\" runs flat out");
    if (options.has("textfile"))
        textfile_.emplace(options);

    allow_many_descriptors();
    std::set<std::string> names;
    for (const Target& target : plan_.targets)
        if (names.insert(printable(target.name())).second)
            for (const auto& cm : chosen_cms(options))
                watchers_.emplace_back(target, cm, interval);
}

void Watch::print_news(Watcher& watcher)
{
    const auto format = options_.has("json") ? news_json : news_text;
    std::string text;
    for (const News& news : watcher.take_news()) {
        if (textfile_ && news.kind != News::Kind::sample)
            textfile_->hurry();
        if (!options_.has("quiet"))
            text += format(watcher.subject(), news, wall_time(news.at));
        report_.streamed = true;
    }
    if (!text.empty())
        console::out(text);
}

/// As with the other commands, "--cm both" means rdma_cm alone where there is only iWARP.
void Watch::drop_unsupported_ib_cm()
{
    watchers_.remove_if([this](const Watcher& watcher) {
        const auto& failure = watcher.unsupported();
        if (!failure || watcher.subject().cm != ib_cm || chosen_cms(options_).size() == 1)
            return false;
        report_.notes.push_back(fmt::format("not watching {} over ib_cm: {}",
                                            watcher.subject().name, failure->message));
        if (!options_.has("json"))
            console::out("note: " + report_.notes.back() + '\n');
        return true;
    });
}

/// Returns when the next look is due, which is never if every watcher has given up.
Time Watch::look()
{
    const auto searching = std::ranges::count_if(watchers_, &Watcher::is_searching);
    Time next = Time::max();
    for (Watcher& watcher : watchers_) {
        if (!watcher.unsupported() && watcher.next_look() <= Clock::now()) {
            watcher.look(searching);
            print_news(watcher);
        }
        if (!watcher.unsupported())
            next = std::min(next, watcher.next_look());
    }
    drop_unsupported_ib_cm();
    if (textfile_ && textfile_->is_due(Clock::now()))
        textfile_->update(outcomes(), Clock::now());
    return next;
}

/// The module's events would wake this for every ping of every host, so it goes by the clock.
bool Watch::run()
{
    const Descriptor signals(open_signal_descriptor());
    Time start = Clock::now() - attempt_spacing;
    for (Watcher& watcher : watchers_)
        watcher.begin(start += attempt_spacing);
    const double duration = plan_.duration.value_or(0);
    const Time end = duration > 0 ? start + span_of(duration) : Time::max();

    while (!interrupted() && console::out_error() == 0) {
        const Time next = look();
        const bool in_doubt = duration > 0 && std::ranges::any_of(watchers_, has_late_ping);
        const Time limit = in_doubt ? end + time_to_judge : end;
        if (next == Time::max() || Clock::now() >= limit)
            return true;
        const auto pause =
            std::chrono::ceil<std::chrono::milliseconds>(std::min(next, limit) - Clock::now());
        pollfd signal{signals.get(), POLLIN, 0};
        poll(&signal, 1, static_cast<int>(std::max(pause, 0ms).count()));
    }
    return false;
}

std::vector<Outcome> Watch::outcomes() const
{
    std::vector<Outcome> all;
    for (const Watcher& watcher : watchers_)
        all.push_back({watcher.subject(), watcher.tally(),
                       watcher.unsupported() ? watcher.unsupported() : watcher.tally().failure});
    return all;
}

void Watch::finish(bool time_is_up, std::optional<Failure> failure)
{
    const Time now = Clock::now();
    for (Watcher& watcher : watchers_)
        watcher.finish(now, time_is_up);
    for (Watcher& watcher : watchers_)
        print_news(watcher);
    try {
        if (textfile_)
            textfile_->finish(outcomes());
    } catch (const Fatal& fatal) {
        failure = fatal.failure();
    }

    // The report has no failure of its own, for that would end the stream with another document.
    report_.streamed = true;
    for (Outcome& outcome : outcomes()) {
        if (failure &&
            (!outcome.failure || outranks(exit_status(*failure), exit_status(*outcome.failure))))
            outcome.failure = failure;
        if (!outcome.failure && !outcome.tally.up)
            outcome.failure = {"cancelled", "interrupted before the first answer"};
        console::out(options_.has("json") ? summary_json(outcome, report_.notes, wall_time(now))
                                          : summary_text(outcome));
        report_.runs.push_back({.failure = outcome.failure});
    }
    if (failure && !options_.has("json") && exit_status(*failure) != ExitStatus::interrupted)
        console::err(explain(*failure));
}

} // namespace
} // namespace kcmping::watch

namespace kcmping {

void run_watch(const Options& options, Report& report)
{
    watch::Watch session(options, report);
    bool time_is_up = false;
    std::optional<Failure> failure;
    try {
        time_is_up = session.run();
    } catch (const Fatal& fatal) {
        if (!report.streamed && exit_status(fatal.failure()) == ExitStatus::usage)
            throw;
        failure = fatal.failure();
    } catch (const std::system_error& error) {
        failure = system_failure("start a thread", error.code().value()).failure();
    }
    session.finish(time_is_up, std::move(failure));
}

} // namespace kcmping
