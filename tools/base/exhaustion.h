// SPDX-License-Identifier: GPL-2.0-only
#pragma once

namespace kcmping {

constexpr const char* out_of_memory = "there is not enough memory for this command to go on";
constexpr const char* out_of_memory_hint = "free some, or raise the limit of \"ulimit -v\"";

/// Memory can also run out where nothing catches it: in a destructor, in a thread, or while an
/// earlier failure is being reported. This has the tool say so and exit with 1, and not abort.
void exit_plainly_without_memory();

} // namespace kcmping
