// SPDX-License-Identifier: GPL-2.0-only
#include "cli/krping.h"

#include "base/console.h"
#include "base/text.h"
#include "cli/parser.h"
#include "commands/commands.h"

#include <unistd.h>

namespace kcmping {

void run_krping(const Options& options, Report& report)
{
    const KrpingCommand command = translate_krping(options.operands.at(0));
    const bool text = !options.has("json");
    report.notes = command.notes;
    // A server's documents are its clients', and have no place for the notes.
    if (text || command.server)
        for (const auto& note : command.notes)
            console::warn(note);
    if (text && command.verbose)
        console::out("running: kcmping " + join(command.arguments, " ") + '\n');

    Options ours = parse_command_line(command.arguments).options;
    ours.values.insert(options.values.begin(), options.values.end());
    std::string lines;
    const auto count = [&](Run& run) {
        add_krping_counters(run, command.server);
        lines += krping_line(run);
    };
    if (command.server) {
        // Scripts run several servers at once.
        ours.values["name"] = "krping-" + std::to_string(getpid());
        run_serve(ours, report, [&](Run& run) {
            count(run);
            if (auto failure = wrong_test(command, run))
                report.failure = std::move(failure);
        });
    } else {
        run_workload(ours, report);
        for (Run& run : report.runs)
            count(run);
    }
    if (text)
        console::out(lines);
}

} // namespace kcmping
