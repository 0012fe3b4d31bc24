// SPDX-License-Identifier: GPL-2.0-only
// CLI11 is slow to compile, so no other file includes it.
#include "cli/parser.h"

#include "base/text.h"
#include "cli/suggestion.h"
#include "result/failure.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

namespace kcmping {
namespace {

constexpr const char* description =
    "Test and measure RDMA from inside the Linux kernel, over rdma_cm or raw ib_cm.";

constexpr const char* overview =
    "Examples:\n"
    "  node2# kcmping serve\n"
    "  node1# kcmping ping node2\n"
    "  node1# kcmping compare node2\n"
    "  node1# kcmping help bw\n"
    "\n"
    "Exit status: 0 passed, 1 failed, 2 usage, 3 data corrupted, 4 cannot run here,\n"
    "130 interrupted.";

constexpr const char* krping_options = "krping's options, with commas between them:\n"
                                       "server client addr= addr6= port= count= size=\n"
                                       "verbose validate server_inv read_inv tos= txdepth=\n"
                                       "local_dma_lkey mem_mode= fr wlat rlat bw poll duplex";

/// Without this, each line of help would also give CLI11's view of the option's arity.
class Formatter : public CLI::Formatter {
public:
    std::string make_option_opts(const CLI::Option* option) const override
    {
        return option->get_type_name().empty() ? "" : " " + option->get_type_name();
    }
};

void add_option(CLI::App& app, const OptionSpec& spec, Options& options)
{
    const auto store = [&options, &spec](const CLI::results_t& values) {
        options.values[spec.key] = spec.syntax == Syntax::texts ? join(values, ",") : values.back();
        return true;
    };
    const auto raise = [&options, &spec] { options.values[spec.key] = "1"; };

    CLI::Option* option = nullptr;
    if (spec.syntax == Syntax::flag)
        option = app.add_flag_callback(spec.names, raise, spec.help)->disable_flag_override();
    else
        option = app.add_option(spec.names, store, spec.help)->type_name(spec.value)->take_all();
    option->group(spec.group);
}

void add_operands(CLI::App& app, Options& options)
{
    const auto store = [&options](const CLI::results_t& values) {
        options.operands = values;
        return true;
    };
    if (options.command() == stop_command)
        app.add_option("NAME", store, "A job, or the --name of a server")
            ->expected(1, -1)
            ->allow_extra_args();
    else if (options.command() == report_command)
        app.add_option("FILE", store, "What --json printed; - is standard input")
            ->required()
            ->expected(1, -1)
            ->allow_extra_args();
    else if (options.command() == krping_command)
        app.add_option("STRING", store, krping_options)->required();
    else if (options.option("dgid") != nullptr)
        app.add_option("HOST", store,
                       "One or more servers: node2, node2:9000, [2001:db8::2]:9000, fe80::1%eth0")
            ->expected(1, -1)
            ->allow_extra_args();
}

void add_commands(CLI::App& app, Options& options)
{
    for (const CommandSpec& command : command_specs()) {
        CLI::App& sub = *app.add_subcommand(command.name, command.summary)->group("Commands");
        // Building every command's options would take most of the start-up time.
        if (&command != options.spec)
            continue;
        sub.footer(std::string("Examples:\n") + command.examples);
        add_operands(sub, options);
        for (const OptionSpec& spec : option_specs())
            if ((spec.commands & command.command) != 0)
                add_option(sub, spec, options);
    }
}

Fatal misuse(const std::string& message, const Options& options)
{
    const std::string command =
        options.spec != nullptr ? options.spec->name + std::string(" ") : "";
    return {"usage", printable(message), "kcmping " + command + "--help"};
}

Fatal no_such_command(const std::string& typed)
{
    const std::string guess = suggest_command(typed);
    Failure failure =
        misuse("the first argument must be a command, and \"" + typed + "\" is none", {}).failure();
    if (!guess.empty()) {
        failure.message += "; did you mean \"" + guess + "\"?";
        failure.hint = "kcmping help " + guess.substr(0, guess.find(' '));
    }
    return Fatal(failure);
}

Fatal no_such_option(const std::string& typed, const Options& options)
{
    const std::string guess = suggest_option(*options.spec, typed);
    return misuse(options.spec->name + (" has no option " + typed) +
                      (guess.empty() ? "" : "; " + guess),
                  options);
}

/// Whether the option takes a value. Throws if the command lacks it.
bool wants_value(const std::string& name, const Options& options)
{
    if (name == "-h" || name == "--help")
        return false;
    for (const OptionSpec& option : option_specs())
        if ((option.commands & options.command()) != 0 &&
            std::ranges::count(split(option.names, ','), name) > 0)
            return option.syntax != Syntax::flag;
    throw no_such_option(name, options);
}

/// Whether the word, which starts with a dash, leaves an option that takes the next as its value.
bool check_option(const std::string& word, const Options& options)
{
    if (word.starts_with("--"))
        return wants_value(word.substr(0, word.find('=')), options) &&
               word.find('=') == std::string::npos;
    // Read letter by letter, "-size" would be a size of "ize".
    for (const OptionSpec& option : option_specs())
        if (split(option.names, ',').back() == '-' + word)
            throw no_such_option(word, options);
    for (size_t letter = 1; letter < word.size(); ++letter)
        if (wants_value({'-', word[letter]}, options))
            return letter + 1 == word.size();
    return false;
}

/// CLI11 takes some unknown options for operands, and has no advice about the rest.
void check_options(const std::vector<std::string>& arguments, const Options& options)
{
    for (size_t index = 1; index < arguments.size() && arguments[index] != "--"; ++index) {
        const std::string& word = arguments[index];
        if (word == "-h" || word == "--help")
            return;
        if (word.starts_with('-') && check_option(word, options))
            ++index;
    }
}

/// "help" and "version" are other spellings of options.
std::vector<std::string> as_options(std::vector<std::string> arguments)
{
    const std::string first = arguments.front();
    const std::string second = arguments.size() > 1 ? arguments[1] : "help";
    if (first == "version")
        arguments.front() = "--version";
    if (first != "help")
        return arguments;
    if (second == "help" || second == "version" || second == "-h" || second == "--help")
        return {"--help"};
    return {second, "--help"};
}

} // namespace

CommandLine parse_command_line(const std::vector<std::string>& typed)
{
    CommandLine line;
    if (typed.empty())
        throw misuse("a command is required", line.options);
    const std::vector<std::string> arguments = as_options(typed);
    const std::string& first = arguments.front();
    line.options.spec = find_command(first);
    if (line.options.spec != nullptr)
        check_options(arguments, line.options);
    else if (first != "-h" && first != "--help" && first != "-V" && first != "--version")
        throw no_such_command(first);

    CLI::App app(description, "kcmping");
    app.formatter(std::make_shared<Formatter>());
    app.get_formatter()->label("SUBCOMMAND", "COMMAND");
    app.get_formatter()->label("Positionals", "Arguments");
    app.set_help_flag("-h,--help", "Print this help");
    app.add_flag_callback(
        "-V,--version", [&line] { line.version = true; }, "Print the tool's and module's releases");
    app.footer(overview);
    app.require_subcommand(0, 1);
    add_commands(app, line.options);
    try {
        app.parse(std::vector(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::CallForHelp&) {
        line.help = app.help();
    } catch (const CLI::ParseError& error) {
        throw misuse(error.what(), line.options);
    }
    return line;
}

} // namespace kcmping
