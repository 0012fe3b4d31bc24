// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "host/job.h"

#include <thread>

namespace kcmping {

/// A job that this process made, and that ends with it however the process ends: the destructor
/// removes it, and after SIGKILL its lease runs out.
class OwnedJob {
public:
    enum class Lifetime { foreground, detached };

    /// Throws job_exists if the name is taken.
    OwnedJob(const std::string& name, Lifetime lifetime);
    OwnedJob(const OwnedJob&) = delete;
    OwnedJob(OwnedJob&&) = delete;
    OwnedJob& operator=(const OwnedJob&) = delete;
    OwnedJob& operator=(OwnedJob&&) = delete;
    ~OwnedJob();

    Job& operator*() { return job_; }
    const Job& operator*() const { return job_; }
    Job* operator->() { return &job_; }

    /// Leaves a detached job behind.
    void release() { released_ = true; }

private:
    Job job_;
    bool released_ = false;
    std::jthread renewer_; ///< A thread, since the main one can be held up by its output.
};

/// "<prefix>@<pid>.<start time>": unique, and says whose it is.
std::string owned_name(std::string_view prefix);
/// Whether it is such a name, of a process that has died.
bool owner_is_dead(std::string_view name);

/// Removes the foreground jobs of commands that were killed, as far as this user may.
void clear_abandoned_jobs();

} // namespace kcmping
