// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "run/client.h"

namespace kcmping {

/// One of several runs that have no set end.
struct Lane {
    Client* client;
    std::string cm;
    Settings settings;
    std::optional<Run> total; ///< Its turns so far, as one run.
    uint64_t turns = 0;
    Sample shown; ///< The totals at its latest line of progress.
    bool retired = false;
};

/// Gives each lane a second in turn, until a signal comes or all have failed. At the same time they
/// would share the link and the CPUs, and each would falsify the others' figures.
class Rota {
public:
    Rota(const Options& options, Report& report, std::vector<Lane>& lanes);

    void run();

private:
    using Clock = std::chrono::steady_clock;

    void take_turn(Lane& lane);
    Run await(Client& client);
    bool may_linger();
    void retire(Lane& lane);
    void show_progress(Lane& lane) const;
    void take_leave();

    const Options& options_;
    Report& report_;
    std::vector<Lane>& lanes_;
    Waiter waiter_;
    std::optional<Clock::time_point> deadline_; ///< For ending in good order after a signal.
    bool stopped_ = false;                      ///< A turn was cancelled.
};

} // namespace kcmping
