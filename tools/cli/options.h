// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <cstring>
#include <map>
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
    io_command = 1U << 12,
    conform_command = 1U << 13,
    watch_command = 1U << 14,
    wait_command = 1U << 15,
};

constexpr unsigned workload_commands =
    ping_command | lat_command | bw_command | io_command | connect_command | reg_command;

struct OperandSpec {
    const char* name = "";
    size_t most = 0;
    const char* help = "";
    const char* alternative = ""; ///< The key of an option that can take their place.
    bool optional = false;
};

struct CommandSpec {
    Command command;
    const char* name;
    OperandSpec operands;
    const char* summary;
    const char* examples;
};

/// Where an option's value goes.
enum class Use {
    tool,      ///< The tool reads it. It may still reach a job, in another form.
    job,       ///< To the attribute of every job, as it was typed.
    ib_cm_job, ///< Likewise, but only to the job that uses ib_cm.
};

struct OptionSpec {
    const char* names; ///< Such as "-s,--size".
    const char* key;   ///< The job's attribute, if there is one.
    Use use;
    const char* value; ///< How the help writes it. A flag has none.
    unsigned commands;
    const char* group;
    const char* help;
    bool repeats = false; ///< Its values are joined with commas. Otherwise the last one wins.

    bool is_flag() const { return *value == '\0'; }
    const char* long_name() const { return std::strstr(names, "--"); }
};

std::span<const CommandSpec> command_specs();
const CommandSpec* find_command(std::string_view name);

std::vector<OptionSpec> options_of(const CommandSpec& command);
/// The command's option with that short or long name, or null.
const OptionSpec* find_option(const CommandSpec& command, const std::string& name);

/// A command line, with its values still as they were typed.
struct Options {
    const CommandSpec* spec = nullptr;
    std::vector<std::string> operands;
    std::map<std::string, std::string> values; ///< By key. A flag's is "1".

    Command command() const { return spec->command; }
    bool is_any_of(unsigned commands) const { return (command() & commands) != 0; }
    bool has(const std::string& key) const { return values.contains(key); }
    std::string get(const std::string& key, const std::string& otherwise = {}) const;
    /// The command's option with that key, or null.
    const OptionSpec* option(std::string_view key) const;
};

} // namespace kcmping
