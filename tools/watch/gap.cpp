// SPDX-License-Identifier: GPL-2.0-only
#include "watch/gap.h"

#include <algorithm>

namespace kcmping::watch {

void Gap::note_failure(size_t route, Time at, const Failure& failure)
{
    if (at > back_by || route >= failed_at.size())
        return;
    failed_at[route] = std::max(at, failed_at[route].value_or(at));
    // Any other reason says more than silence does.
    if (!reason || (!announced && reason->reason == "timeout"))
        reason = failure;
}

std::optional<Time> Gap::proven() const
{
    return std::ranges::min(failed_at);
}

bool Gap::is_outage() const
{
    // Mere loss can take a ping and the first attempts. That is a stall, if the ping is resent.
    constexpr Span beyond_loss = 50ms;
    const auto until = proven();
    return announced || broke || (until && (!(old || old_echo) || *until - noticed >= beyond_loss));
}

Length Gap::length() const
{
    const Span most = std::max(ended.value_or(noticed) - last_good, Span{});
    return {std::clamp(proven().value_or(noticed) - noticed, Span{}, most), most};
}

} // namespace kcmping::watch
