// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "cli/options.h"

/// What somebody probably meant. Each is empty if there is no good guess.
namespace kcmping {

/// For a first argument that is no command: the words to put after "kcmping".
std::string suggest_command(const std::string& typed);

/// For an option that the command lacks, such as "-n" or "--dpeth": a sentence.
std::string suggest_option(const CommandSpec& command, const std::string& typed);

} // namespace kcmping
