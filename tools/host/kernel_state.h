// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <string>
#include <vector>

/// What the module knows that belongs to no job. Each note is a sentence.
namespace kcmping {

/// What the kernel has yet to free.
std::vector<std::string> leftover_notes();
/// Devices on which a listener can hear nothing.
std::vector<std::string> dead_cm_notes();

/// Waits for the reaper until it is done, has stalled for some seconds, or Ctrl-C.
void await_reaper();

} // namespace kcmping
