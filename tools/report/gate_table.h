// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/gate.h"

namespace kcmping::report {

/// "regressed", "cannot_tell" and so on.
const char* name_of(Ruling ruling);

/// The gate's outcome in one sentence, without its full stop.
Cell verdict_of(const Gate& gate);

/// Each test's figures before and after, or why it has none.
Table gate_table(const Gate& gate);

} // namespace kcmping::report
