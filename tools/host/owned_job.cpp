// SPDX-License-Identifier: GPL-2.0-only
#include "host/owned_job.h"

#include "base/text.h"
#include "base/units.h"

#include <condition_variable>
#include <fmt/core.h>
#include <unistd.h>

namespace kcmping {
namespace {

constexpr const char* lease_seconds = "2";
constexpr std::chrono::milliseconds renewal_period{500};

const std::string& created(const std::string& name)
{
    if (!Job::create(name))
        throw Fatal("job_exists", fmt::format("there is already a job named {}", name));
    return name;
}

void renew_lease(const std::stop_token& stop, Job& job)
{
    std::mutex mutex;
    std::condition_variable_any never;
    std::unique_lock lock(mutex);
    try {
        while (!never.wait_for(lock, stop, renewal_period, [&] { return stop.stop_requested(); }))
            job.write("lease", lease_seconds);
    } catch (const Fatal&) {
        // The job is gone or soon will be, which the main thread finds out and reports.
    }
}

/// In clock ticks since boot. Nothing for a process that has died, even if it is not yet reaped.
std::optional<uint64_t> start_time(const std::string& process)
{
    const std::string stat = read_file("/proc/" + process + "/stat").value_or("");
    // The command's name comes in brackets, and may itself hold brackets and spaces.
    const auto fields = split(stat.substr(stat.rfind(')') + 1), ' ');
    constexpr size_t start_time_field = 19;
    if (fields.size() <= start_time_field || fields[0] == "Z" || fields[0] == "X")
        return std::nullopt;
    return parse_count(fields[start_time_field]);
}

/// A server's name is the user's choice, so a foreground one is known by its lease instead.
bool is_foreground_server(const Job& job)
{
    return job.name().ends_with("-" + job.read("cm")) && job.read("role") == "server" &&
           parse_seconds(job.read("lease")) == parse_seconds(lease_seconds);
}

} // namespace

OwnedJob::OwnedJob(const std::string& name, Lifetime lifetime) : job_(created(name))
{
    if (lifetime == Lifetime::detached)
        return;
    try {
        job_.claim();
        job_.write("lease", lease_seconds);
        renewer_ = std::jthread(renew_lease, std::ref(job_));
    } catch (const std::system_error&) {
        job_.remove();
        throw thread_failure();
    } catch (...) {
        job_.remove();
        throw;
    }
}

OwnedJob::~OwnedJob()
{
    if (!released_)
        job_.remove();
}

std::string owned_name(std::string_view prefix)
{
    return fmt::format("{}@{}.{}", prefix, getpid(), start_time("self").value_or(0));
}

bool owner_is_dead(std::string_view name)
{
    const size_t at = name.rfind('@');
    const auto owner = split(at == std::string_view::npos ? "" : name.substr(at + 1), '.');
    return owner.size() == 2 && parse_count(owner[0]) && parse_count(owner[1]) &&
           start_time(owner[0]) != parse_count(owner[1]);
}

void clear_abandoned_jobs()
{
    for (const auto& name : Job::names()) {
        try {
            // The claim also protects an owner that another PID namespace hides from us.
            const Job job(name);
            if ((owner_is_dead(name) || is_foreground_server(job)) && !job.claimed())
                job.remove();
        } catch (const JobGone&) {
            // Another command was quicker.
        }
    }
}

} // namespace kcmping
