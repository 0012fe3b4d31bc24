// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/findings.h"

namespace kcmping::report {

/// A whole HTML document, which loads nothing and has no script. The same results always give the
/// same page.
std::string page_of(const Survey& survey, const Findings& findings);

} // namespace kcmping::report
