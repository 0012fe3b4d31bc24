// SPDX-License-Identifier: GPL-2.0-only
#include "base/console.h"
#include "base/exhaustion.h"
#include "output/explanation.h"
#include "report/options.h"
#include "report/report.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <unistd.h>

namespace kcmping::report {
namespace {

void exit_as_interrupted(int /*signal*/)
{
    _exit(static_cast<int>(ExitStatus::interrupted));
}

/// There are no jobs to remove, so a signal can end this program at once.
void handle_signals()
{
    std::signal(SIGINT, exit_as_interrupted);
    std::signal(SIGTERM, exit_as_interrupted);
    // An ignored SIGHUP means nohup.
    if (std::signal(SIGHUP, exit_as_interrupted) == SIG_IGN)
        std::signal(SIGHUP, SIG_IGN);
    std::signal(SIGPIPE, SIG_IGN);
}

std::optional<Failure> run_request(const std::vector<std::string>& arguments)
{
    try {
        const Request request = parse_request(arguments);
        console::out(request.help ? help_text : make(request.files, request.output));
    } catch (const Fatal& fatal) {
        return fatal.failure();
    } catch (const std::bad_alloc&) {
        return Failure{"no_memory", out_of_memory, out_of_memory_hint};
    } catch (const std::exception& error) {
        return Failure{"local_error", error.what()};
    }
    if (const int error = console::out_error(); error != 0)
        return Failure{"local_error",
                       std::string("cannot write the output: ") + std::strerror(error)};
    return std::nullopt;
}

} // namespace
} // namespace kcmping::report

int main(int argc, char** argv)
{
    kcmping::exit_plainly_without_memory();
    kcmping::report::handle_signals();
    const auto failure = kcmping::report::run_request({argv + std::min(argc, 1), argv + argc});
    if (!failure)
        return 0;
    kcmping::console::err(kcmping::explain(*failure));
    return static_cast<int>(kcmping::exit_status(*failure));
}
