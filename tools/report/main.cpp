// SPDX-License-Identifier: GPL-2.0-only
#include "base/console.h"
#include "base/exhaustion.h"
#include "output/explanation.h"
#include "report/json_output.h"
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

/// Sets whether the answer is JSON, which has to be known even if the arguments are wrong.
Answer answer_to(const std::vector<std::string>& arguments, bool& json)
{
    json = std::ranges::count(arguments, "--json") > 0;
    Failure failure;
    try {
        const Request request = parse_request(arguments);
        json = request.json;
        return request.help ? Answer{help_text} : make(request);
    } catch (const Fatal& fatal) {
        failure = fatal.failure();
    } catch (const std::bad_alloc&) {
        failure = {"no_memory", out_of_memory, out_of_memory_hint};
    } catch (const std::exception& error) {
        failure = {"local_error", error.what()};
    }
    return {json ? json_of(failure) : "", failure};
}

ExitStatus run_request(const std::vector<std::string>& arguments)
{
    bool json = false;
    const Answer answer = answer_to(arguments, json);
    console::out(answer.text);
    if (answer.failure && !json)
        console::err(explain(*answer.failure));
    if (const int error = console::out_error(); error != 0) {
        console::err(explain(Failure{"local_error", std::string("cannot write the output: ") +
                                                        std::strerror(error)}));
        return ExitStatus::failed;
    }
    return answer.failure ? status_of(*answer.failure) : ExitStatus::passed;
}

} // namespace
} // namespace kcmping::report

int main(int argc, char** argv)
{
    kcmping::exit_plainly_without_memory();
    kcmping::report::handle_signals();
    return static_cast<int>(kcmping::report::run_request({argv + std::min(argc, 1), argv + argc}));
}
