// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/run.h"

namespace kcmping {

/// For standard error: the message, then where and with what code it failed, and what to try.
std::string explain(const Failure& failure);

/// The same for a client's run, and its warning. Empty if it has neither.
std::string explain(const Run& run);

} // namespace kcmping
