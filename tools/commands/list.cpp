// SPDX-License-Identifier: GPL-2.0-only
#include "base/console.h"
#include "base/text.h"
#include "base/units.h"
#include "commands/commands.h"
#include "host/kernel_state.h"
#include "host/module.h"
#include "host/owned_job.h"
#include "output/layout.h"

#include <algorithm>
#include <fmt/core.h>

namespace kcmping {
namespace {

std::string activity(const Record& job)
{
    std::string text =
        job.text("role") == "server"
            ? fmt::format("{} active, {} finished",
                          format_count(job.number("clients.active").value_or(0), "client"),
                          job.number("clients.finished").value_or(0))
            : fmt::format("{}, {}", job.text("workload"),
                          format_count(job.number("ops").value_or(0), "op"));
    return job.has("reason") ? text + ": " + job.text("reason") : text;
}

std::string jobs_table(const std::vector<Record>& jobs)
{
    std::vector<std::vector<std::string>> rows{
        {"NAME", "ROLE", "CM", "STATE", "ADDRESS", "PORT", "ACTIVITY"}};
    for (const Record& job : jobs)
        rows.push_back({printable(job.text("name")), job.text("role"), job.text("cm"),
                        job.text("state"), job.has("address") ? job.text("address") : "*",
                        job.text("port"), activity(job)});
    return table(rows, "lllllrl", "");
}

} // namespace

void run_list(const Options& options, Report& report)
{
    report.jobs.emplace();
    // Without the module there are no jobs, and no reason to load it.
    if (module_version()) {
        attach_module();
        clear_abandoned_jobs();
    }
    for (const auto& name : Job::names()) {
        try {
            report.jobs->push_back(Job(name).describe());
        } catch (const JobGone&) {
            // It ended while we were looking.
        }
    }
    report.notes = dead_cm_notes();
    std::ranges::move(leftover_notes(), std::back_inserter(report.notes));
    if (options.has("json"))
        return;
    console::out(report.jobs->empty() ? "no jobs\n" : jobs_table(*report.jobs));
    for (const auto& note : report.notes)
        console::out("note: " + note + '\n');
}

} // namespace kcmping
