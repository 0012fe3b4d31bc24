// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/card.h"

namespace kcmping {

/// The card behind this directory of /sys/class/infiniband.
Card read_card(const std::string& directory);

} // namespace kcmping
