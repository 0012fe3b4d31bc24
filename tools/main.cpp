// SPDX-License-Identifier: GPL-2.0-only
#include "base/console.h"
#include "base/exhaustion.h"
#include "base/signals.h"
#include "base/text.h"
#include "cli/parser.h"
#include "cli/values.h"
#include "commands/commands.h"
#include "output/explanation.h"
#include "output/json.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fmt/format.h>
#include <unistd.h>

namespace kcmping {
namespace {

/// Becomes kcmping-report. It is looked for beside this program and not on PATH, so the two are of
/// one release wherever they were built, installed or copied.
[[noreturn]] void exec_report(std::vector<std::string> arguments)
{
    const std::string program =
        std::filesystem::read_symlink("/proc/self/exe").replace_filename("kcmping-report");
    arguments.front() = program;
    execv(program.c_str(), argument_vector(arguments).data());
    throw Fatal("unsupported", fmt::format("cannot run {}: {}", program, std::strerror(errno)),
                "install kcmping-report in the same directory as kcmping");
}

void dispatch(const Options& options, Report& report)
{
    check_usage(options);
    switch (options.command()) {
    case serve_command:
        return run_serve(options, report);
    case compare_command:
        return run_compare(options, report);
    case conform_command:
        return run_conform(options, report);
    case watch_command:
        return run_watch(options, report);
    case wait_command:
        return run_wait(options, report);
    case list_command:
        return run_list(options, report);
    case stop_command:
        return run_stop(options, report);
    case doctor_command:
        return run_doctor(options, report);
    case krping_command:
        return run_krping(options, report);
    default:
        return run_workload(options, report);
    }
}

ExitStatus run(const std::vector<std::string>& arguments)
{
    // These two are needed even if the command line cannot be parsed.
    bool json = std::ranges::find(arguments, "--json") != arguments.end();
    Report report;
    if (!arguments.empty() && find_command(arguments.front()) != nullptr)
        report.command = arguments.front();

    try {
        if (report.command == "report")
            exec_report(arguments);
        if (arguments.size() > 1 && arguments[1] == "report" &&
            (arguments[0] == "help" || arguments[0] == "--help" || arguments[0] == "-h"))
            exec_report({"report", "--help"});
        // Not sooner, since blocked signals stay blocked across an exec.
        hold_signals();
        const CommandLine line = parse_command_line(arguments);
        json = line.options.has("json") && line.help.empty();
        if (line.version)
            print_versions();
        else if (!line.help.empty())
            console::out(line.help);
        else
            dispatch(line.options, report);
    } catch (const Fatal& fatal) {
        report.failure = fatal.failure();
    } catch (const std::bad_alloc&) {
        report.failure = Failure{"no_memory", out_of_memory, out_of_memory_hint};
    } catch (const std::system_error& error) {
        report.failure = Failure{"local_error", error.what()};
        if (error.code() == std::errc::resource_unavailable_try_again)
            report.failure = Failure{
                "no_memory",
                "cannot start a thread: there is not enough memory, or too many are running",
                R"(free some memory, or raise the limits of "ulimit -v" and "ulimit -u")"};
    } catch (const std::exception& error) {
        report.failure = Failure{"local_error", error.what()};
    }

    console::status("");
    if (json && (!report.streamed || report.failure))
        console::out(to_json(report));
    else if (report.failure)
        console::err(explain(*report.failure));
    if (const int error = console::out_error(); error != 0) {
        report.failure = {"local_error",
                          fmt::format("cannot write the output: {}", std::strerror(error))};
        console::err(explain(*report.failure));
    }
    return exit_status(report);
}

} // namespace
} // namespace kcmping

int main(int argc, char** argv)
{
    kcmping::exit_plainly_without_memory();
    return static_cast<int>(kcmping::run({argv + std::min(argc, 1), argv + argc}));
}
