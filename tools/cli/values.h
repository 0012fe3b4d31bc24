// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "cli/options.h"
#include "result/gates.h"

/// The options that the tool itself interprets. These functions throw usage errors.
namespace kcmping {

/// A usage error that names the option as the user knows it, with the value that they gave.
Fatal bad_value(const Options& options, const std::string& key, std::string_view why);

/// The same from a job's "refusal".
Fatal refused(const Options& options, const Record& refusal);

/// Checks the tool's own rules, such as that -c excludes -t. The module checks the values.
void check_usage(const Options& options);

/// An option's value without the brackets or the unit that the module does not read.
std::string bare_value(const Options& options, const std::string& key);

/// The CMs that --cm chooses, rdma_cm first.
std::vector<std::string> chosen_cms(const Options& options);
Gates chosen_gates(const Options& options);
/// Whether -s gives a list or a range.
bool is_sweep(const Options& options);
/// Whether it is conform or doctor with no server.
bool is_local(const Options& options);

} // namespace kcmping
