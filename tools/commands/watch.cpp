// SPDX-License-Identifier: GPL-2.0-only
#include "commands/commands.h"

namespace kcmping {

void run_watch(const Options& /*options*/, Report& /*report*/)
{
    throw Fatal("unsupported", "watch is not written yet");
}

} // namespace kcmping
