// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "run/client.h"

namespace kcmping {

/// One of several runs that have no set end.
struct EndlessRun {
    Client* client;
    std::string cm;
    std::string size;
    std::optional<Run> total; ///< Its turns so far, as one run.
    Sample shown;             ///< The totals at its latest line of progress.
    bool dropped = false;     ///< It gets no more turns.
};

/// Gives each run a second in turn, until a signal comes or all have failed. At the same time they
/// would share the link and the CPUs, and each would falsify the others' figures. Given an
/// interval, each shows its progress after that many of its own seconds.
void take_turns(std::vector<EndlessRun>& runs, bool text, std::optional<double> interval);

} // namespace kcmping
