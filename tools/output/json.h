// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/report.h"

namespace kcmping {

/// It has only integers, so a ratio is given in parts per million.
constexpr double ppm_in_one = 1e6;

/// The document that Documentation/json.rst describes, on one line of ASCII with its newline.
std::string to_json(const Report& report);

} // namespace kcmping
