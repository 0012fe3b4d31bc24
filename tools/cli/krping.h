// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/run.h"

/// krping's option strings and counters. Documentation/migrating.rst describes both.
namespace kcmping {

struct KrpingCommand {
    std::vector<std::string> arguments; ///< Of the kcmping command that does the same.
    std::vector<std::string> notes;     ///< Where that departs from what the string asks for.
    bool server = false;
    bool verbose = false;
    std::string test; ///< wlat, rlat, bw or fr; empty for a ping.
    bool duplex = false;
};

/// Throws a usage error, also for much that krping lets pass.
KrpingCommand translate_krping(std::string_view text);

/// A server's string cannot choose the test. This says if its client has run another.
std::optional<Failure> wrong_test(const KrpingCommand& command, const Run& run);

/// Adds the eight counters to the snapshot, as its section "krping".
void add_krping_counters(Run& run, bool server);
/// Them, as a line of /proc/krping. Empty if the run never had a device.
std::string krping_line(const Run& run);

} // namespace kcmping
