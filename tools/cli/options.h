// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace kcmping {

/// Bits, so that an option can name the commands that take it.
enum Command : unsigned {
    serve_command = 1U << 0,
    ping_command = 1U << 1,
    lat_command = 1U << 2,
    bw_command = 1U << 3,
    connect_command = 1U << 4,
    reg_command = 1U << 5,
    compare_command = 1U << 6,
    list_command = 1U << 7,
    stop_command = 1U << 8,
    doctor_command = 1U << 9,
    report_command = 1U << 10,
    krping_command = 1U << 11,
};

struct CommandSpec {
    Command command;
    const char* name;
    const char* summary;
    const char* examples;
};

/// The look of a value. Its range is the module's business.
enum class Syntax { flag, count, size, sizes, seconds, word, host, text, texts };

/// Where a value goes.
enum class Target {
    tool,      ///< The tool reads it. It may still reach a job, in another form.
    job,       ///< To the attribute of every job, in the module's units.
    ib_cm_job, ///< Likewise, but only to jobs that use ib_cm.
};

struct OptionSpec {
    const char* names; ///< Such as "-s,--size".
    const char* key;   ///< The job's attribute, if there is one.
    Target target;
    Syntax syntax;
    const char* value; ///< Its name in the help; for a word, the choices.
    unsigned commands;
    const char* group;
    const char* help;
};

std::span<const CommandSpec> command_specs();
std::span<const OptionSpec> option_specs();
const CommandSpec* find_command(std::string_view name);

/// A command line, with its values still as they were typed.
struct Options {
    const CommandSpec* spec = nullptr;
    std::vector<std::string> operands;
    std::map<std::string, std::string> values; ///< By key. A flag's is "1".
    size_t target_number = 0; ///< From 1, if this is the share of one of several HOSTs.

    Command command() const { return spec->command; }
    bool has(const std::string& key) const { return values.contains(key); }
    std::string get(const std::string& key, const std::string& otherwise = {}) const;
    /// The command's option with that key, or null.
    const OptionSpec* option(std::string_view key) const;
};

} // namespace kcmping
