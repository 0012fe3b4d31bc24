// SPDX-License-Identifier: GPL-2.0-only
#include "report/figure.h"

#include <fmt/format.h>

namespace kcmping::report {

bool is_unsupported(const Run& run)
{
    return run.failure && run.failure->reason == "unsupported";
}

bool is_late(const Run& run)
{
    return run.failure && run.failure->reason == "late";
}

bool has_failed(const Run& run)
{
    return run.failure && !is_unsupported(run) && !is_late(run);
}

bool overlapped(const Run& run)
{
    return run.snapshot.has("overlapped");
}

Cell failure_cell(const Run& run)
{
    return {run.failure->reason, has_failed(run) ? Tone::bad : Tone::doubtful};
}

std::string describe_slowdown(double factor)
{
    return fmt::format("{:.{}f}x slower", factor, factor < 10 ? 1 : 0);
}

} // namespace kcmping::report
