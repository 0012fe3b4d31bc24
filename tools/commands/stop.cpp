// SPDX-License-Identifier: GPL-2.0-only
#include "base/console.h"
#include "base/text.h"
#include "commands/commands.h"
#include "host/kernel_state.h"
#include "host/module.h"
#include "host/owned_job.h"

#include <algorithm>
#include <future>
#include <list>

namespace kcmping {
namespace {

using namespace std::chrono_literals;

bool matches(const std::string& job, const std::string& name)
{
    return job == name || job == name + '-' + rdma_cm || job == name + '-' + ib_cm;
}

void cancel_if(Job& job, const char* role)
{
    try {
        if (job.read("role") == role)
            job.write("run", "0");
    } catch (const JobGone&) {
        // Its owner saw another of its jobs stop, and has removed them all.
    }
}

/// Side by side, as each that the kernel holds up takes some seconds. Clients go first, so that
/// none fails for the loss of its server.
void cancel_all(std::list<Job>& jobs)
{
    constexpr auto if_possible = std::launch::async | std::launch::deferred;
    for (const char* role : {"client", "server"}) {
        std::list<std::future<void>> stops;
        for (Job& job : jobs)
            stops.push_back(std::async(if_possible, cancel_if, std::ref(job), role));
        for (auto& stop : stops)
            stop.get();
    }
}

/// A foreground command gets a moment to read its partial result and remove the job itself.
void await_owners(const std::list<Job>& jobs)
{
    const auto deadline = std::chrono::steady_clock::now() + 1s;
    while (std::ranges::any_of(jobs, &Job::claimed) && std::chrono::steady_clock::now() < deadline)
        std::this_thread::sleep_for(10ms);
}

} // namespace

void run_stop(const Options& options, Report& /*report*/)
{
    if (module_version())
        attach_module();

    // Only names from the directory itself are ever opened, so none can lead out of it.
    std::list<Job> jobs;
    std::vector<std::string> unknown = options.operands;
    for (const auto& job : Job::names()) {
        const auto is_its_name = [&job](const std::string& name) { return matches(job, name); };
        if (options.has("all") || std::ranges::any_of(options.operands, is_its_name))
            jobs.emplace_back(job);
        std::erase_if(unknown, is_its_name);
    }

    cancel_all(jobs);
    await_owners(jobs);
    for (const Job& job : jobs)
        if (const int error = job.remove(); error != 0)
            throw system_failure("remove the job " + printable(job.name()), error);
    clear_abandoned_jobs();

    // So that an rmmod can follow.
    if (Job::names().empty())
        await_reaper();
    for (const auto& note : leftover_notes())
        console::err("kcmping: warning: " + note + '\n');

    if (!unknown.empty())
        throw Fatal("no_job", "there is no job named " + printable(join(unknown, " or ")),
                    "kcmping list");
}

} // namespace kcmping
