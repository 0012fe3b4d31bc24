// SPDX-License-Identifier: GPL-2.0-only
#include "base/signals.h"

#include <csignal>
#include <initializer_list>
#include <sys/signalfd.h>

namespace kcmping {

static sigset_t held_signals;

void hold_signals()
{
    // A blocked signal is queued even if it is ignored, as SIGINT is in a script's background
    // commands. An ignored SIGHUP, though, means nohup.
    for (const int number : {SIGINT, SIGTERM, SIGPIPE})
        sigaddset(&held_signals, number);
    struct sigaction hangup {};
    sigaction(SIGHUP, nullptr, &hangup);
    if (hangup.sa_handler != SIG_IGN)
        sigaddset(&held_signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &held_signals, nullptr);
}

bool interrupted()
{
    sigset_t pending;
    sigpending(&pending);
    sigandset(&pending, &pending, &held_signals);
    return sigisemptyset(&pending) == 0;
}

int open_signal_descriptor()
{
    return signalfd(-1, &held_signals, SFD_CLOEXEC);
}

} // namespace kcmping
