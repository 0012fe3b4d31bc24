// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "base/file.h"
#include "result/failure.h"

#include <chrono>

/// The loaded module, and what it shows in sysfs.
namespace kcmping {

/// Its release, if it is loaded.
std::optional<std::string> module_version();
/// Why it does not suit this tool, if it does not.
std::optional<Failure> interface_mismatch();
bool may_load_modules();

/// Makes its jobs reachable: checks its interface, and mounts configfs.
void attach_module();
/// Also loads it if need be, and checks that this user may start jobs.
void require_module();

/// A sentence about what the kernel has yet to free, if there is anything.
std::optional<std::string> leftover_note();
/// The devices on which a listener can hear nothing.
std::vector<std::string> dead_cms();
/// A sentence for each of those.
std::vector<std::string> dead_cm_notes();
/// Waits until the leftovers are freed, until none has been for some seconds, or until Ctrl-C.
void await_reaper();

/// Sleeps until the module reports an event, or a signal comes.
class Waiter {
public:
    static constexpr std::chrono::milliseconds for_ever = std::chrono::milliseconds::max();

    Waiter();

    /// An event since the previous wait, or since construction, ends this one at once. So look at
    /// the jobs between waits, and nothing is missed.
    void wait(std::chrono::milliseconds limit = for_ever) const;

private:
    void acknowledge() const;

    Descriptor events_;
    Descriptor signals_;
};

} // namespace kcmping
