// SPDX-License-Identifier: GPL-2.0-only
#include "run/client.h"

#include "base/console.h"
#include "cli/values.h"
#include "run/advice.h"
#include "run/setup.h"

#include <algorithm>
#include <fmt/core.h>

namespace kcmping {
namespace {

/// What a result should say of itself even if its job is removed before it can be read.
Record outline_of(const Job& job, const Options& options)
{
    Record outline;
    outline.set("cm", job.read("cm"));
    outline.set("workload", job.read("workload"));
    outline.set("peer.name", target_name(options));
    if (auto address = job.read(options.has("dgid") ? "dgid" : "address"); !address.empty())
        outline.set("peer.address", std::move(address));
    outline.set("peer.port", parse_count(job.read("port")).value_or(0));
    return outline;
}

} // namespace

Client::Client(const Options& options) : options_(options), cms_(chosen_cms(options))
{
    prepare_module(options);
    waiter_.emplace();
    for (const auto& cm : cms_)
        add_job(cm);
    try {
        if (!options.has("dgid"))
            find_routes();
    } catch (const Fatal& fatal) {
        const std::string& reason = fatal.failure().reason;
        if (reason != "unknown_host" && (reason != "usage" || options.target_number == 0))
            throw;
        obstacle_ = fatal.failure();
    }
}

void Client::add_job(const std::string& cm)
{
    const std::string number =
        options_.target_number > 0 ? std::to_string(options_.target_number) : "";
    const std::string name = owned_name(fmt::format("{}{}-{}", options_.spec->name, number, cm));
    Job& job = *jobs_.try_emplace(cm, name, OwnedJob::Lifetime::foreground).first->second;
    configure(job, options_, cm);
    for (const auto& bound : size_bounds(options_))
        set(job, options_, "size", bound);
    if (options_.has("duration"))
        set(job, options_, "duration", options_.get("duration"));
}

void Client::find_routes()
{
    routes_ = routes_to_target(options_);
    for (auto& [cm, job] : jobs_)
        aim(*job, routes_.front());

    // Finding out from ib_cm's own run is too late for a server with --once, which would by then
    // have been told to expect that run.
    const auto is_iwarp_alone = [this](const Route& route) {
        return is_iwarp_route(route, options_);
    };
    if (cms_.size() > 1 && std::ranges::all_of(routes_, is_iwarp_alone))
        drop_ib_cm();
}

void Client::aim(Job& job, const Route& route) const
{
    set(job, options_, "address", route.address);
    set(job, options_, "source", route.source);
    if (!route.interface.empty())
        set(job, options_, "interface", route.interface);
}

void Client::start(const std::string& cm, const Settings& settings, bool more, const Wishes& wishes)
{
    Job& job = *jobs_.at(cm);
    for (const auto& [attribute, value] : settings)
        set(job, options_, attribute, value);
    if (obstacle_) {
        unstarted_.push_back({.snapshot = outline_of(job, options_), .failure = obstacle_});
        unstarted_.back().snapshot.set("state", std::string("failed"));
        return;
    }
    job.write("more", more ? "1" : "0");
    Errand& errand = errands_.emplace_back();
    errand.cm = cm;
    errand.wishes = wishes;
    errand.route = proven_route_.value_or(0);
    attempt(errand);
}

void Client::attempt(Errand& errand)
{
    Job& job = *jobs_.at(errand.cm);
    if (routes_.size() > 1)
        aim(job, routes_.at(errand.route));
    errand.trial.emplace(job, outline_of(job, options_), errand.wishes);
    launch(job, options_);
}

bool Client::has_next_route(const Errand& errand) const
{
    const bool keeps_to_it = proven_route_ && *proven_route_ <= errand.route;
    return !keeps_to_it && errand.route + 1 < routes_.size();
}

/// The connect workload outlives its failures, and would wait for a silent address in each cycle.
bool Client::is_dialling_on_trial(const Errand& errand) const
{
    if (!has_next_route(errand))
        return false;
    const Job& job = *jobs_.at(errand.cm);
    return job.present() && job.read("workload") == "connect" && job.read("result/ops") == "0";
}

std::optional<Run> Client::advance(Errand& errand)
{
    Job& job = *jobs_.at(errand.cm);
    if (is_dialling_on_trial(errand) &&
        !job.read_record("result/snapshot").section("failures").empty())
        job.write("run", "0");
    auto run = errand.trial->advance();
    if (!run)
        return std::nullopt;

    devices_[errand.cm] = run->snapshot.text("device");
    errand.attempts.push_back(*run);
    if (!missed_server(*run)) {
        if (connected(*run) && !proven_route_)
            proven_route_ = errand.route;
    } else if (has_next_route(errand)) {
        ++errand.route;
        if (!options_.has("json"))
            console::out(fmt::format("note: {} over {}: {}; trying {}\n", target_name(options_),
                                     errand.cm, run->failure->message,
                                     routes_[errand.route].address));
        attempt(errand);
        return advance(errand);
    }
    return account_for(std::move(errand.attempts));
}

Run Client::wait()
{
    for (;;) {
        if (auto run = advance())
            return std::move(*run);
        waiter_->wait(patience());
    }
}

std::optional<Run> Client::advance()
{
    if (!unstarted_.empty()) {
        Run run = std::move(unstarted_.front());
        unstarted_.pop_front();
        return run;
    }
    for (auto errand = errands_.begin(); errand != errands_.end(); ++errand) {
        if (auto run = advance(*errand)) {
            errands_.erase(errand);
            advise(*run, options_);
            return run;
        }
    }
    return std::nullopt;
}

bool Client::running() const
{
    return std::ranges::any_of(errands_, [this](const Errand& errand) {
        const Job& job = *jobs_.at(errand.cm);
        return job.present() && !job.ended();
    });
}

std::chrono::milliseconds Client::patience() const
{
    // No event marks a failed cycle.
    constexpr std::chrono::milliseconds glance{200};
    auto patience = Waiter::for_ever;
    for (const Errand& errand : errands_)
        patience = std::min({patience, errand.trial->patience(),
                             is_dialling_on_trial(errand) ? glance : Waiter::for_ever});
    return patience;
}

bool Client::lacks_ib_cm(const Run& run) const
{
    if (jobs_.size() < 2 || run.snapshot.text("cm") != ib_cm || !run.failure ||
        run.failure->reason != "unsupported" || connected(run))
        return false;
    return devices_.contains(rdma_cm) && is_iwarp(devices_.at(rdma_cm));
}

void Client::note_iwarp(Report& report) const
{
    const std::string note =
        fmt::format("the route to {} has only iWARP, which has no IB CM: running rdma_cm alone",
                    target_name(options_));
    if (cms_.size() == jobs_.size() || std::ranges::count(report.notes, note) > 0)
        return;
    report.notes.push_back(note);
    if (!options_.has("json"))
        console::out((report.runs.empty() ? "note: " : "\nnote: ") + note + '\n');
}

} // namespace kcmping
