// SPDX-License-Identifier: GPL-2.0-only
#include "watch/connection.h"

#include "host/address.h"
#include "run/setup.h"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace kcmping::watch {
namespace {

std::string next_job_name(const std::string& cm)
{
    static uint64_t jobs = 0;
    return owned_name(fmt::format("watch{}-{}", ++jobs, cm));
}

} // namespace

Connection::Connection(const Target& target, const std::string& cm, Span interval)
    : target_(target), job_(next_job_name(cm), OwnedJob::Lifetime::foreground)
{
    configure(job_, target, cm);
    job_.write("interval", fmt::format("{}ns", interval.count()));
    // A thread that spins would only add to the load when many hosts are watched.
    job_.write("wait", "event");
    set(job_, target.options, "interface", target.interface);
}

std::optional<Record> Connection::update(const char* key, std::string& held,
                                         const std::string& value)
{
    // A scope is kept as an interface's index, which changes if the interface is made anew.
    if (held == value && value == without_scope(value))
        return std::nullopt;
    auto refusal = job_.try_write(key, value);
    if (!refusal)
        held = value;
    return refusal;
}

std::optional<Record> Connection::start(Serial serial, size_t number, const Route& route)
{
    serial_ = serial;
    route_ = number;
    step_ = Step::resolving;
    next_sample_ = 0;
    earliest_origin_ = last_look_ = Clock::now();
    latest_origin_ = Time::max();

    if (auto refusal = update("address", written_.address, route.address))
        return refusal;
    if (auto refusal = update("source", written_.source, route.source))
        return refusal;
    set(job_, target_.options, "run", "1");
    running_ = true;
    return std::nullopt;
}

/// A ping was answered before it was read, and after the look that did not find it. Each look so
/// narrows the origin, to within one interval however late it comes.
void Connection::read_echoes(Tracker& tracker, Time before)
{
    const auto samples = parse_samples(job_.read_list("result/samples", next_sample_));
    if (samples.empty())
        return;
    latest_origin_ = std::min(latest_origin_, Clock::now() - Span(samples.back().elapsed_ns));
    earliest_origin_ = std::max(earliest_origin_, before - Span(samples.front().elapsed_ns));

    for (const Sample& sample : samples) {
        tracker.answered(serial_, {.at = latest_origin_ + Span(sample.elapsed_ns),
                                   .rtt = Span(sample.rtt_ns),
                                   .slack = std::max(latest_origin_ - earliest_origin_, 0ns),
                                   .skipped = sample.number - next_sample_});
        next_sample_ = sample.number + 1;
    }
}

std::optional<Run> Connection::look(Tracker& tracker)
{
    if (stopping_.valid() && stopping_.wait_for(0s) != std::future_status::timeout)
        stopping_.get();
    if (!running_)
        return std::nullopt;

    const Time before = std::exchange(last_look_, Clock::now());
    const std::string state = job_.read("state");
    if (state == "running")
        step_ = Step::connected;
    if (step_ == Step::resolving) {
        const std::string phase = job_.read("phase");
        step_ = phase == "none" || phase == "resolve_addr" ? Step::resolving : Step::connecting;
    }
    tracker.progressed(serial_, step_, last_look_);
    if (state == "connecting")
        return std::nullopt;

    if (job_.read_count("result/ops") > next_sample_)
        read_echoes(tracker, before);
    if (state == "running" || state == "stopping")
        return std::nullopt;
    running_ = false;
    return run_from(job_.read_record("result/snapshot"));
}

void Connection::stop()
{
    if (std::exchange(running_, false))
        stopping_ = std::async(std::launch::async | std::launch::deferred,
                               [this] { job_.write("run", "0"); });
}

} // namespace kcmping::watch
