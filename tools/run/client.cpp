// SPDX-License-Identifier: GPL-2.0-only
#include "run/client.h"

#include "base/console.h"
#include "cli/values.h"
#include "host/address.h"
#include "result/hint.h"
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
            set_addresses();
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

void Client::set_addresses()
{
    const std::string& host = options_.operands.at(0);
    const std::string source =
        options_.has("source") ? resolve(options_.get("source"), family_of(host)) : "";
    const std::string address = resolve(host, family_of(source));
    for (auto& [cm, job] : jobs_) {
        set(*job, options_, "address", address);
        if (!source.empty())
            set(*job, options_, "source", source);
    }

    // Finding out from ib_cm's own run is too late for a server with --once, which would by then
    // have been told to expect that run.
    if (cms_.size() > 1 &&
        has_only_iwarp(source.empty() ? source_for(address).value_or("") : source))
        drop_ib_cm();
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
    trials_.emplace_back(job, outline_of(job, options_), wishes, devices_[cm]);
    launch(job, options_);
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
    for (auto trial = trials_.begin(); trial != trials_.end(); ++trial) {
        if (auto run = trial->advance()) {
            trials_.erase(trial);
            devices_[run->snapshot.text("cm")] = run->snapshot.text("device");
            if (run->failure && options_.has("dgid"))
                run->failure->hint = gid_hint(*run->failure);
            advise(*run);
            return run;
        }
    }
    return std::nullopt;
}

std::chrono::milliseconds Client::patience() const
{
    auto patience = Waiter::for_ever;
    for (const Trial& trial : trials_)
        patience = std::min(patience, trial.patience());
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
