// SPDX-License-Identifier: GPL-2.0-only
#include "run/unfit.h"

#include "host/address.h"
#include "host/ports.h"

namespace kcmping {
namespace {

/// The local address that the run had or would have had.
std::string own_address(const Run& run, const Target& target)
{
    const std::string local = run.snapshot.text("local.address");
    if (!local.empty() && !is_wildcard(local))
        return without_scope(local);
    if (target.options.command() == serve_command)
        return without_scope(target.host);
    if (!target.source.empty())
        return without_scope(target.source);
    return source_for(run.snapshot.text("peer.address"), target.interface).value_or("");
}

} // namespace

void blame_unfit_device(Run& run, const Target& target)
{
    if (!run.failure || run.failure->detail.text("side") == "peer" || connected(run) ||
        (run.failure->reason != "no_device" && run.failure->reason != "unsupported"))
        return;
    auto unfit = check_choice(read_ports(), target.options.get("device"), own_address(run, target));
    if (!unfit)
        return;
    unfit->detail = run.failure->detail;
    run.failure = std::move(unfit);
}

} // namespace kcmping
