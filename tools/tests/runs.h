// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/run.h"

#include <gmock/gmock.h>

namespace kcmping {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// A run whose snapshot has these lines.
inline Run passed_run(const std::string& lines = "")
{
    return run_from(Record::parse("state \"passed\"\n" + lines));
}

inline Run failed_run(const std::string& reason, const std::string& lines = "")
{
    const std::string state = reason == "cancelled" ? reason : "failed";
    return run_from(Record::parse("state \"" + state + "\"\nerror.reason \"" + reason +
                                  "\"\nerror.message \"it broke\"\n" + lines));
}

/// The Fatal that the action throws.
template <typename Action>
Failure failure_of(Action action)
{
    try {
        action();
    } catch (const Fatal& fatal) {
        return fatal.failure();
    }
    return {};
}

} // namespace kcmping
