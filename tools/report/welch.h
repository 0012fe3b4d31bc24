// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/statistics.h"

namespace kcmping::report {

using kcmping::t_limit;
using kcmping::unpaired_ratio;

} // namespace kcmping::report
