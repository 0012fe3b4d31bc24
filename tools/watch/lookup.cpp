// SPDX-License-Identifier: GPL-2.0-only
#include "watch/lookup.h"

#include <algorithm>
#include <thread>
#include <utility>

namespace kcmping::watch {
namespace {

bool is_same_route(const Route& one, const Route& other)
{
    return one.address == other.address && one.source == other.source;
}

} // namespace

Lookup::Lookup(const Target& target) : target_(target), has_name_(target.has_name())
{
    if (target.options.has("dgid"))
        routes_.emplace_back();
    else if (!has_name_)
        routes_ = routes_to(target);
}

void Lookup::refresh(Time now)
{
    if (!has_name_ || answer_.valid() || now < asked_ + 1s)
        return;
    asked_ = now;
    // The thread has its own copy, as it may outlast the watch.
    std::packaged_task task([target = target_] { return routes_to(target); });
    answer_ = task.get_future();
    std::thread(std::move(task)).detach();
}

std::optional<Time> Lookup::poll()
{
    if (!answer_.valid() || answer_.wait_for(0s) != std::future_status::ready)
        return std::nullopt;

    const Time before = std::exchange(confirmed_, asked_);
    try {
        auto found = answer_.get();
        failure_.reset();
        if (std::ranges::is_permutation(found, routes_, is_same_route))
            return std::nullopt;
        routes_ = std::move(found);
        return before;
    } catch (const Fatal& fatal) {
        if (fatal.failure().reason != "cancelled")
            failure_ = {"unknown_host", fatal.failure().message, fatal.failure().hint};
        return std::nullopt;
    }
}

} // namespace kcmping::watch
