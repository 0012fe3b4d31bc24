// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/report.h"

namespace kcmping {

/// A paragraph for each port, and then the checks, with what to try for each that is not ok.
std::string doctor_text(const Report& report);
/// The two ends of a link, its checks in the same form, and a last line that names the causes.
std::string diagnosis_text(const Report& report);

} // namespace kcmping
