// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "watch/lines.h"

namespace kcmping::watch {

/// The hosts' figures in Prometheus's text format. Their names must differ.
std::string metrics_text(const std::vector<Outcome>& outcomes);

} // namespace kcmping::watch
