// SPDX-License-Identifier: GPL-2.0-only
#include "base/console.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/units.h"
#include "commands/commands.h"
#include "host/job.h"
#include "host/module.h"
#include "output/explanation.h"
#include "output/progress.h"
#include "run/setup.h"

#include <algorithm>
#include <fmt/format.h>
#include <list>
#include <set>

namespace kcmping {
namespace {

/// A job that is still to end. What decides its verdict is read first, as it may be removed.
struct AwaitedJob : Job {
    AwaitedJob(const std::string& name, std::string operand)
        : Job(name), operand(std::move(operand)), is_server(read("role") == "server"),
          once(is_server && read("once") == "1")
    {
    }

    std::string operand; ///< Both listeners of a server have the same.
    bool is_server;
    bool once;
};

/// Only names from the directory itself are ever opened, so none can lead out of it.
std::list<AwaitedJob> open_awaited_jobs(const std::vector<std::string>& operands)
{
    std::list<AwaitedJob> jobs;
    for (const auto& operand : operands) {
        const auto names = Job::names({operand});
        if (names.empty())
            throw Fatal("no_job", "there is no job named " + printable(operand), "kcmping list");
        for (const auto& name : names)
            if (std::ranges::count(jobs, name, &Job::name) == 0 &&
                jobs.emplace_back(name, operand).read("state") == "idle")
                throw Fatal("not_started", fmt::format("the job {} has never run", printable(name)),
                            fmt::format("echo 1 > {}", shell_word(fmt::format(
                                                           "{}/{}/run", jobs_directory, name))));
    }
    return jobs;
}

/// The module reads the time, as it does for every other command.
std::optional<std::chrono::duration<double>> wait_limit(const Options& options)
{
    if (!options.has("timeout"))
        return std::nullopt;
    OwnedJob job(owned_name("options"), OwnedJob::Lifetime::foreground);
    set(job, options, "timeout", options.get("timeout"));
    return std::chrono::duration<double>(std::stod(job.read("timeout")));
}

/// The lists are left alone, since reading one would move its position for the job's owner.
std::optional<Run> result_if_ended(const AwaitedJob& job)
{
    Run run;
    try {
        if (job.active())
            return std::nullopt;
        run = run_from(job.read_record("result/snapshot"));
        run.settings = job.read_record("result/settings");
        run.path = job.read_record("result/path");
        run.phases = job.read_record("result/phases");
    } catch (const JobGone& gone) {
        run = {.failure = gone.failure()};
        run.snapshot.set("state", std::string("cancelled"));
    }
    run.snapshot.set("job", job.name());
    // Being stopped is the only way for a server without "once" to end well.
    if (job.is_server && !job.once && exit_status(run) == ExitStatus::interrupted)
        run.failure.reset();
    return run;
}

void print_job_verdict(const Run& run)
{
    const Record& facts = run.snapshot;
    std::string line = printable(facts.text("job")) + ": " + facts.text("state");
    if (facts.has("clients.finished"))
        line += ", " + format_count(facts.count("clients.finished"), "client");
    else if (facts.count("ops") > 0)
        line += fmt::format(", {} in {}", format_count(facts.count("ops"), operation_noun(facts)),
                            format_time(facts.real("elapsed_ns")));
    console::out(line + '\n');
    if (run.failure)
        console::err(explain(*run.failure));
}

/// Moves the jobs that have ended from the list to the report.
void collect_ended_jobs(std::list<AwaitedJob>& jobs, const Options& options, Report& report)
{
    std::vector<std::pair<const AwaitedJob*, Run>> ended;
    for (const AwaitedJob& job : jobs)
        if (auto run = result_if_ended(job))
            ended.emplace_back(&job, std::move(*run));

    // The one client of "serve --once" comes to only one of its two listeners, and the other may
    // then be stopped. So the verdicts go first, and the first of them speaks for both.
    std::stable_partition(ended.begin(), ended.end(), [](const auto& entry) {
        return exit_status(entry.second) != ExitStatus::interrupted;
    });
    std::set<std::string> served;
    std::set<std::string> names;
    for (const auto& [job, run] : ended) {
        names.insert(job->name());
        if (job->once && !served.insert(job->operand).second &&
            exit_status(run) == ExitStatus::interrupted)
            continue;
        report.runs.push_back(run);
        if (!options.has("json"))
            print_job_verdict(run);
    }
    jobs.remove_if([&](const AwaitedJob& job) {
        return names.contains(job.name()) || (job.once && served.contains(job.operand));
    });
}

Fatal still_running(const std::list<AwaitedJob>& jobs, std::chrono::duration<double> limit)
{
    std::vector<std::string> names;
    for (const Job& job : jobs)
        names.push_back(printable(job.name()));
    return {"still_running", fmt::format("{} {} still running after {}", join(names, " and "),
                                         names.size() == 1 ? "is" : "are",
                                         format_time(limit.count() * ns_per_second))};
}

} // namespace

void run_wait(const Options& options, Report& report)
{
    using namespace std::chrono;

    // Without the module there are no jobs, and no reason to load it.
    if (module_version())
        attach_module();
    auto jobs = open_awaited_jobs(options.operands);
    const auto limit = wait_limit(options);
    const auto began = steady_clock::now();
    for (const Waiter waiter;;) {
        collect_ended_jobs(jobs, options, report);
        if (jobs.empty())
            return;
        if (interrupted())
            throw Fatal("cancelled", "interrupted");
        const auto waited = steady_clock::now() - began;
        if (limit && waited >= *limit)
            throw still_running(jobs, *limit);
        waiter.wait(limit ? ceil<milliseconds>(*limit - waited) : Waiter::for_ever);
    }
}

} // namespace kcmping
