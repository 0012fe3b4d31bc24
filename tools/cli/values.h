// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "cli/options.h"
#include "result/gates.h"

namespace kcmping {

/// A usage error that names the option as the user knows it, with the value that they gave.
Fatal bad_value(const Options& options, const std::string& key, std::string_view why);

/// The same from the module's last_error, which speaks of attributes.
Fatal translate_refusal(const Options& options, std::string_view last_error);

/// Throws for what is wrong whatever the module would say, such as -c with -t.
void check_usage(const Options& options);

/// Throws for a value that is plainly malformed. It stands in for the module's own checks, which
/// know the ranges too, when the module cannot be asked.
void check_syntax(const Options& options);

/// A client's HOSTs, or the values of its --dgid.
std::vector<std::string> target_names(const Options& options);
/// Its command line once for each of them, as if that were the only one.
std::vector<Options> each_target(const Options& options);
/// That one, as typed.
std::string target_name(const Options& options);

/// Whether only a signal would end a run of this workload.
bool is_endless(const Options& options);

/// The CMs that --cm chooses, rdma_cm first.
std::vector<std::string> chosen_cms(const Options& options);

/// Each size that -s spells, alone or as an end of a range, as typed.
std::vector<std::string> size_bounds(const Options& options);
/// The size of each run, as the module is to get it. None if there is no -s.
std::vector<std::string> chosen_sizes(const Options& options);

/// A value for that attribute without the units that only the tool knows. One that is malformed
/// stays as it is, for the module to refuse.
std::string module_value(const Options& options, const std::string& key, std::string_view value);

Gates chosen_gates(const Options& options);

} // namespace kcmping
