// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "run/routes.h"
#include "watch/news.h"

#include <future>

namespace kcmping::watch {

/// A host's routes. A name is looked up in a thread of its own, so that nothing waits for it.
class Lookup {
public:
    explicit Lookup(const Target& target);

    /// Asks again, unless the previous question is recent or still open.
    void refresh(Time now);
    /// Takes in the answer, if it has come. If the routes have changed, this returns when the old
    /// ones were last confirmed. They stay if the name is no longer found.
    std::optional<Time> poll();

    const std::vector<Route>& routes() const { return routes_; }
    /// Why the latest lookup to end has failed, if it has.
    const std::optional<Failure>& failure() const { return failure_; }
    /// When that lookup began.
    Time confirmed() const { return confirmed_; }

private:
    const Target& target_;
    bool has_name_;
    std::vector<Route> routes_;
    std::optional<Failure> failure_;
    std::future<std::vector<Route>> answer_;
    Time asked_;
    Time confirmed_;
};

} // namespace kcmping::watch
