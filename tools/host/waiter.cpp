// SPDX-License-Identifier: GPL-2.0-only
#include "host/waiter.h"

#include "base/signals.h"
#include "result/failure.h"

#include <array>
#include <cerrno>
#include <poll.h>
#include <unistd.h>

namespace kcmping {

Waiter::Waiter()
    : events_(open("/sys/kernel/kcmping/events", O_RDONLY | O_CLOEXEC)),
      signals_(open_signal_descriptor())
{
    if (!events_.valid() || !signals_.valid())
        throw system_failure("watch for the module's events", errno);
    acknowledge();
}

void Waiter::wait(std::chrono::milliseconds limit) const
{
    std::array<pollfd, 2> sources{{{events_.get(), POLLPRI, 0}, {signals_.get(), POLLIN, 0}}};
    const int timeout = limit == for_ever ? -1 : static_cast<int>(limit.count());
    if (poll(sources.data(), sources.size(), timeout) < 0 && errno != EINTR)
        throw system_failure("wait for the module's events", errno);
    if (sources[0].revents != 0)
        acknowledge();
}

void Waiter::acknowledge() const
{
    std::array<char, 32> counter{};
    // ENODEV means that the module has gone, and the jobs before it, as the caller will find.
    if (pread(events_.get(), counter.data(), counter.size(), 0) < 0 && errno != ENODEV)
        throw system_failure("read the module's events", errno);
}

} // namespace kcmping
