// SPDX-License-Identifier: GPL-2.0-only
#include "base/signals.h"

#include <csignal>
#include <initializer_list>
#include <sys/signalfd.h>

namespace kcmping {
namespace {

sigset_t ending_signals()
{
    sigset_t signals;
    sigemptyset(&signals);
    // A blocked signal is queued even if it is ignored, as SIGINT is in a script's background
    // commands. An ignored SIGHUP, though, means nohup.
    for (const int number : {SIGINT, SIGTERM, SIGPIPE})
        sigaddset(&signals, number);
    struct sigaction hangup {};
    sigaction(SIGHUP, nullptr, &hangup);
    if (hangup.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGHUP);
    return signals;
}

const sigset_t& held_signals()
{
    static const sigset_t signals = ending_signals();
    return signals;
}

} // namespace

void hold_signals()
{
    sigprocmask(SIG_BLOCK, &held_signals(), nullptr);
}

bool interrupted()
{
    sigset_t pending;
    sigpending(&pending);
    sigandset(&pending, &pending, &held_signals());
    return sigisemptyset(&pending) == 0;
}

int open_signal_descriptor()
{
    return signalfd(-1, &held_signals(), SFD_CLOEXEC);
}

} // namespace kcmping
