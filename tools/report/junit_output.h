// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/findings.h"

namespace kcmping::report {

/// What --junit writes: the tests of the gate if there is one, and otherwise every result, bad host
/// and slow link.
std::string junit_of(const Survey& survey, const Findings& findings);

/// One error, for input that could not be read.
std::string junit_of(const Failure& failure);

} // namespace kcmping::report
