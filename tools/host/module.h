// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/failure.h"

namespace kcmping {

/// The loaded module's release, if it is loaded.
std::optional<std::string> module_version();

/// Why the loaded module does not suit this tool, if it does not.
std::optional<Failure> loaded_mismatch();

/// Makes the jobs of the loaded module reachable: checks its interface, and mounts configfs.
void attach_module();

/// Also loads it if need be, and checks that this user may start jobs.
void require_module();

} // namespace kcmping
