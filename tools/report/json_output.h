// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/findings.h"

namespace kcmping::report {

/// What --json prints: the keys that every command has, and the findings if there are any.
std::string json_of(const std::optional<Failure>& failure);
std::string json_of(const std::optional<Failure>& failure, const Survey& survey,
                    const Findings& findings);

} // namespace kcmping::report
