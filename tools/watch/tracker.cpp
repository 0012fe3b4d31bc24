// SPDX-License-Identifier: GPL-2.0-only
#include "watch/tracker.h"

#include <algorithm>
#include <utility>

namespace kcmping::watch {
namespace {

constexpr Span fastest_pace = 25ms;
/// The very first attempt has this long to itself, since nothing is known of the path.
constexpr Span first_lifetime = 2s;
/// An answer that comes sooner owes nothing to a retry timer. TCP's is the shortest, at 200 ms.
constexpr Span before_any_retry = 150ms;
/// How long the old connection has to recover in, once a new one has taken its place.
constexpr Span recovery_limit = 5s;
constexpr Span neighbour_retry = 1s;

Failure silence_in(Step step)
{
    switch (step) {
    case Step::resolving:
        return {"timeout", "the lookup of its link address is not answered"};
    case Step::connecting:
        return {"timeout", "requests for a connection are not answered"};
    default:
        return {"timeout", "it accepts connections, but does not answer pings"};
    }
}

} // namespace

Tracker::Tracker(Span interval, Time start)
    : interval_(interval), start_(start), last_turn_(start), next_look_(start)
{
    open_gap(start, start);
}

/// How late a ping may be before attempts begin.
Span Tracker::grace() const
{
    return std::max(std::clamp<Span>(interval_, 50ms, 100ms), 2 * slow_rtt_);
}

/// How long an attempt may go unanswered. It ends before the transport or the CM would repeat it.
Span Tracker::lifetime() const
{
    return std::max<Span>(500ms, 4 * slow_rtt_);
}

Gap* Tracker::gap_of(Serial serial)
{
    for (Gap& gap : gaps_)
        if (gap.old == serial || gap.attempts.contains(serial))
            return &gap;
    return nullptr;
}

bool Tracker::wants(Serial serial) const
{
    return current_ == serial || std::ranges::any_of(gaps_, [serial](const Gap& gap) {
               return gap.old == serial || gap.attempts.contains(serial);
           });
}

/// An attempt is answered soon or not at all, so most need no look in the middle of their lives.
bool Tracker::awaits(Serial serial, Time now) const
{
    if (current_ || !gaps_.back().attempts.contains(serial))
        return true;
    const Attempt& attempt = gaps_.back().attempts.at(serial);
    return attempt.patient || now < attempt.started + 4 * fastest_pace || now >= attempt.deadline;
}

void Tracker::open_gap(Time last_good, Time noticed)
{
    gaps_.push_back({.last_good = last_good,
                     .noticed = noticed,
                     .failed_at = std::vector<std::optional<Time>>(routes_),
                     .old = std::exchange(current_, std::nullopt)});
    next_turn_ = noticed;
}

void Tracker::set_routes(size_t count, Time unchanged_until)
{
    routes_ = count;
    next_route_ = 0;
    if (current_)
        return;

    Gap& gap = gaps_.back();
    const auto proven = gap.proven();
    gap.failed_at.assign(count, proven ? std::min(*proven, unchanged_until) : proven);
    gap.attempts.clear();
}

std::optional<size_t> Tracker::take_turn(Time now, Span least_pace)
{
    constexpr int most_overlapping = 20;
    if (current_ || now < next_turn_)
        return std::nullopt;
    const auto& pending = gaps_.back().attempts;
    if (attempts_ == 1 && !pending.empty() && !pending.begin()->second.overdue)
        return std::nullopt;

    last_turn_ = now;
    next_turn_ = now + std::max({std::clamp<Span>(interval_ / 2, fastest_pace, 1s),
                                 lifetime() / most_overlapping, least_pace});
    next_look_ = std::min(next_look_, now + fastest_pace);
    return std::exchange(next_route_, (next_route_ + 1) % routes_);
}

void Tracker::started(Serial serial, size_t route, Time now)
{
    auto& pending = gaps_.back().attempts;
    const bool patient =
        std::ranges::none_of(pending, [](const auto& entry) { return entry.second.patient; });
    pending[serial] = {.route = route,
                       .started = now,
                       .deadline = now + (attempts_++ == 0 ? first_lifetime : lifetime()),
                       .patient = patient};
}

void Tracker::progressed(Serial serial, Step step, Time now)
{
    Gap* gap = gap_of(serial);
    if (gap == nullptr || gap->old == serial)
        return;
    Attempt& attempt = gap->attempts.at(serial);
    if (std::exchange(attempt.step, step) != step && step == Step::connected)
        attempt.deadline = std::max(attempt.deadline, now + lifetime());
}

/// The sample follows the news of that gap, if there is one.
void Tracker::count(const Echo& echo, Gap* gap)
{
    tally_.answered += 1 + echo.skipped;
    add_time(tally_.rtts, echo.rtt.count());
    tally_.least_rtt = std::min(tally_.least_rtt, echo.rtt);
    tally_.most_rtt = std::max(tally_.most_rtt, echo.rtt);
    tally_.total_rtt += echo.rtt;
    (gap != nullptr ? gap->samples : news_).push_back({.at = echo.at, .rtt = echo.rtt});
}

/// The connection is the one that pings from now on.
void Tracker::follow(Serial serial, const Echo& echo)
{
    // One stall must not pass for a slow path, though a run of them does.
    const Span rtt = tally_.answered == 0 ? echo.rtt : std::min(echo.rtt, grace());
    slow_rtt_ = std::max(rtt, slow_rtt_ - slow_rtt_ / 8);
    current_ = serial;
    latest_ = echo;
}

void Tracker::answered(Serial serial, const Echo& echo)
{
    if (current_ == serial) {
        follow(serial, echo);
        return count(echo, gaps_.empty() ? nullptr : &gaps_.back());
    }
    Gap* gap = gap_of(serial);
    if (gap == nullptr)
        return;

    const bool is_first = !gap->ended;
    gap->ended = std::min(gap->ended.value_or(echo.at), echo.at);
    if (gap->old == serial) {
        gap->old.reset();
        gap->old_echo = echo;
        gap->overtaken = *gap->ended < echo.at - echo.slack;
        if (is_first)
            follow(serial, echo);
        return;
    }

    const Attempt attempt = gap->attempts.extract(serial).mapped();
    if (echo.at - attempt.started < before_any_retry)
        gap->back_by = std::min(gap->back_by, attempt.started);
    if (is_first) {
        next_route_ = attempt.route;
        follow(serial, echo);
        count(echo, gap);
    }
}

void Tracker::failed(Serial serial, const Failure& failure, Time now)
{
    if (failure.reason == "corrupt" && tally_.corrupt++ == 0)
        tally_.failure = failure;

    // A lease runs out if this process is suspended, which says nothing of the host.
    const bool was_suspended = failure.reason == "lease_expired";
    if (current_ == serial && was_suspended) {
        start_ += now - latest_.at;
        open_gap(now, now);
    } else if (current_ == serial) {
        open_gap(latest_.at - latest_.rtt - latest_.slack, now);
    }

    Gap* gap = gap_of(serial);
    if (gap == nullptr)
        return;
    if (gap->old == serial) {
        gap->old.reset();
        gap->broke = !was_suspended;
        if (gap->broke && !gap->announced)
            gap->reason = failure;
        return;
    }

    const Attempt attempt = gap->attempts.extract(serial).mapped();
    // This watch's other connection may be what fills the server.
    const bool is_own_doing = failure.reason == "busy" && (gap->old || gap->ended);
    if (!was_suspended && !is_own_doing)
        gap->note_failure(attempt.route, attempt.started, failure);
}

void Tracker::unreachable(size_t route, Time at, const Failure& failure)
{
    if (!current_)
        gaps_.back().note_failure(route, at, failure);
}

/// Whatever held this process up may have held up the pings too, so that time is not counted.
void Tracker::allow_for_delay(Span delay)
{
    if (delay <= 0s)
        return;
    for (Gap& gap : gaps_) {
        gap.held_up += delay;
        for (auto& [serial, attempt] : gap.attempts)
            attempt.deadline += delay;
    }
}

void Tracker::expire(Gap& gap, Time now)
{
    for (auto& [serial, attempt] : gap.attempts) {
        if (attempt.overdue || now < attempt.deadline)
            continue;
        attempt.overdue = true;
        // It may have sent nothing, and only have waited for ARP or ND to ask again.
        const Span unseen = attempt.step == Step::resolving ? neighbour_retry : 0s;
        gap.note_failure(attempt.route, attempt.started - unseen, silence_in(attempt.step));
    }
    std::erase_if(gap.attempts, [&gap](const auto& entry) {
        return entry.second.overdue && (gap.ended || !entry.second.patient);
    });

    if (!gap.old || !gap.ended)
        return;
    const bool holds_up_news = &gap != &gaps_.back() && gaps_.back().is_outage();
    if (gap.is_outage() || holds_up_news || now > *gap.ended + gap.held_up + recovery_limit) {
        gap.old.reset();
        gap.broke = true;
    }
}

/// A busy host delays a new connection as much as the old one. If the new one was answered first,
/// the old one was waiting for the transport.
bool Tracker::is_stall(const Gap& gap) const
{
    return gap.old_echo &&
           gap.old_echo->rtt - gap.held_up >= (gap.overtaken ? before_any_retry : lifetime());
}

void Tracker::announce(Gap& gap)
{
    if (std::exchange(gap.announced, true))
        return;
    if (!gap.reason)
        gap.reason = {"timeout", "a connection stopped answering, and a new one took its place"};
    news_.push_back({.kind = News::Kind::down, .at = gap.began(), .reason = *gap.reason});
    tally_.up = false;
    tally_.outages++;
    if (tally_.corrupt == 0)
        tally_.failure = gap.reason;
}

/// Brings the tally up to this much of the outage. Each outage loses at least one ping.
void Tracker::book(Gap& gap, Span length)
{
    const auto pings_in = [this](Span span) { return (span + interval_ - 1ns) / interval_; };
    length = std::max({length, gap.booked, 1ns});
    tally_.down += length - gap.booked;
    tally_.lost += pings_in(length) - pings_in(gap.booked);
    tally_.longest_outage = std::max(tally_.longest_outage, length);
    gap.booked = length;
}

/// Tells what a gap that has ended was.
void Tracker::settle(Gap& gap)
{
    News up{.kind = News::Kind::up, .at = gap.ended.value_or(gap.noticed)};
    if (gap.announced) {
        book(gap, gap.length().estimate());
        up.outage = gap.length();
        up.reason = gap.reason.value_or(Failure{});
    }
    if (std::exchange(tally_.up, true) != true)
        news_.push_back(std::move(up));

    // A ping that waited out an outage is among the lost, and its round trip would only repeat
    // that.
    if (const auto& echo = gap.old_echo; echo && !gap.announced) {
        count(*echo, &gap);
        if (is_stall(gap)) {
            tally_.stalls++;
            gap.samples.push_back({.kind = News::Kind::stall,
                                   .at = echo->at,
                                   .rtt = echo->rtt,
                                   .silence = gap.length().most});
        }
    }
    std::ranges::stable_sort(gap.samples, {}, &News::at);
    news_.insert(news_.end(), gap.samples.begin(), gap.samples.end());
}

/// Gaps are judged in order, each once its last attempt has been answered or has expired.
void Tracker::judge()
{
    for (; !gaps_.empty(); gaps_.pop_front()) {
        Gap& gap = gaps_.front();
        if (gap.is_outage()) {
            announce(gap);
            book(gap, gap.proven().value_or(gap.noticed) - gap.noticed);
        }
        if (!gap.ended || gap.old || !gap.attempts.empty())
            return;
        settle(gap);
    }
}

void Tracker::advance(Time now)
{
    const Time due = std::max(latest_.at, latest_.at - latest_.rtt + interval_);
    if (current_ && now >= due + grace())
        open_gap(latest_.at - latest_.rtt - latest_.slack, now);
    allow_for_delay(now - next_look_ - fastest_pace);
    for (Gap& gap : gaps_)
        expire(gap, now);
    judge();
    tally_.watched = std::max(tally_.watched, now - start_);

    next_look_ =
        now + (gaps_.empty() ? 250ms : std::clamp<Span>(now - last_turn_, fastest_pace, 100ms));
    if (const Time next = current_ ? due + grace() : next_turn_; next > now)
        next_look_ = std::min(next_look_, next);
}

void Tracker::finish(Time now, const std::optional<Failure>& if_unanswered)
{
    for (Gap& gap : gaps_) {
        if (gap.ended) {
            gap.attempts.clear();
            gap.old.reset();
        }
    }
    judge();
    tally_.watched = std::max(tally_.watched, now - start_);
    if (gaps_.empty())
        return;

    Gap& gap = gaps_.front();
    if (!tally_.up && if_unanswered) {
        gap.reason = gap.reason.value_or(*if_unanswered);
        announce(gap);
    }
    if (gap.announced)
        book(gap, gap.length_until(now).estimate());
}

std::vector<News> Tracker::take_news()
{
    return std::exchange(news_, {});
}

} // namespace kcmping::watch
