// SPDX-License-Identifier: GPL-2.0-only
#include "base/console.h"
#include "commands/commands.h"
#include "host/module.h"
#include "host/module_file.h"
#include "output/explanation.h"

#include <fmt/core.h>

namespace kcmping {

void print_versions()
{
    console::out(fmt::format("kcmping {}\n", KCMPING_VERSION));
    if (const auto version = module_version()) {
        console::out(fmt::format("module {}\n", *version));
        if (const auto mismatch = loaded_mismatch())
            console::err(explain(*mismatch));
    } else if (const auto file = find_module_file()) {
        console::out(fmt::format("module {}, not loaded ({})\n", file->version, file->path));
    } else {
        console::out("module not loaded, and not installed\n");
    }
}

} // namespace kcmping
