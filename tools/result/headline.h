// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/figure.h"

namespace kcmping {

/// The main figure of a run that completed, which stands for it in a table of several.
std::optional<Figure> headline_of(const Run& run);

/// Of two in the middle it takes the faster, so that one slow link of two still stands out.
std::optional<Figure> median_headline(std::vector<Figure> headlines);

} // namespace kcmping
