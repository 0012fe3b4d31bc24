// SPDX-License-Identifier: GPL-2.0-only
#include "commands/commands.h"

namespace kcmping {

void run_wait(const Options& /*options*/, Report& /*report*/)
{
    throw Fatal("unsupported", "wait is not written yet");
}

} // namespace kcmping
