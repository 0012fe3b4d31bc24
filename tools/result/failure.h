// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/record.h"

#include <stdexcept>
#include <string>

namespace kcmping {

enum class ExitStatus {
    passed = 0,
    failed = 1,
    usage = 2,
    corrupt = 3,
    cannot_run = 4,
    interrupted = 130,
};

/// Why a run or a command did not pass.
struct Failure {
    std::string reason; ///< A stable word, which decides the exit status.
    std::string message;
    std::string hint; ///< What to try.
    Record detail;    ///< The rest of the module's error.* facts.
};

ExitStatus exit_status(const Failure& failure);
/// Whether the first status is the one to exit with when both have occurred.
bool outranks(ExitStatus status, ExitStatus other);

/// Ends the command. A test that fails is a result, and does not throw this.
class Fatal : public std::runtime_error {
public:
    explicit Fatal(Failure failure);
    Fatal(std::string reason, std::string message, std::string hint = {});

    const Failure& failure() const { return failure_; }

private:
    Failure failure_;
};

Fatal usage_error(std::string message);
/// For a system call that failed with this errno while trying to do the action.
Fatal system_failure(std::string_view action, int error);

} // namespace kcmping
