// SPDX-License-Identifier: GPL-2.0-only
#include "result/report.h"

#include <algorithm>

namespace kcmping {

const Failure* deciding_failure(const Report& report)
{
    const Failure* worst = report.failure ? &*report.failure : nullptr;
    const auto consider = [&worst](const Failure& failure) {
        if (worst == nullptr || outranks(exit_status(failure), exit_status(*worst)))
            worst = &failure;
    };
    for (const Run& run : report.runs)
        if (run.failure)
            consider(*run.failure);
    for (const Check& check : report.checks)
        if (!check.finding.reason.empty())
            consider(check.finding);
    return worst;
}

ExitStatus exit_status(const Report& report)
{
    const Failure* failure = deciding_failure(report);
    return failure != nullptr ? exit_status(*failure) : ExitStatus::passed;
}

bool cut_short(const Report& report)
{
    return std::ranges::any_of(
        report.runs, [](const Run& run) { return exit_status(run) == ExitStatus::interrupted; });
}

} // namespace kcmping
