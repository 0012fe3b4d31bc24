// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "base/file.h"

#include <chrono>

namespace kcmping {

/// Sleeps until some job has news, or a signal comes.
class Waiter {
public:
    static constexpr std::chrono::milliseconds for_ever = std::chrono::milliseconds::max();

    Waiter();

    /// News since the previous wait, or since construction, ends this one at once. So look at the
    /// jobs between waits, and nothing is missed.
    void wait(std::chrono::milliseconds limit = for_ever) const;

private:
    void acknowledge() const;

    Descriptor events_;
    Descriptor signals_;
};

} // namespace kcmping
