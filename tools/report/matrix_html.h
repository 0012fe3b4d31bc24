// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/html.h"
#include "report/matrix.h"

namespace kcmping::report {

/// A bad link has a sign, a pattern and words of its own as well as a colour.
Html matrices_html(const std::vector<Matrix>& matrices);

} // namespace kcmping::report
