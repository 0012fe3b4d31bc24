// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "base/file.h"
#include "result/run.h"

#include <mutex>

namespace kcmping {

constexpr const char* jobs_directory = "/sys/kernel/config/kcmping";

/// Someone has removed the job.
class JobGone : public Fatal {
public:
    explicit JobGone(const std::string& name);
};

/// A job's directory in configfs. It is held open, so that a later job of the same name is never
/// taken for this one. Reads and writes throw JobGone once it has been removed.
class Job {
public:
    explicit Job(std::string name);

    static std::vector<std::string> names();
    /// False if the name is taken.
    static bool create(const std::string& name);

    const std::string& name() const { return name_; }
    bool present() const;
    /// Whether it has come to a verdict.
    bool ended() const;

    std::string read(const std::string& attribute) const;
    Record read_record(const std::string& attribute) const;
    /// The entries of a list, from that number on.
    std::vector<Row> read_list(const std::string& attribute, uint64_t first = 0);
    /// What it is, and how far it has got.
    Record describe() const;

    /// If the module refuses the value, returns its last_error. Any thread may call this.
    std::optional<std::string> try_write(const std::string& attribute, std::string_view value);
    void write(const std::string& attribute, std::string_view value);

    /// Cancels it, if it is still there. Returns 0 or an errno.
    int remove() const;

    /// Tells other commands that this process looks after the job, for as long as this object
    /// and the process last.
    void claim() const;
    /// Whether another process does.
    bool claimed() const;

private:
    std::string name_;
    Descriptor directory_;
    std::mutex writing_; ///< Keeps a write and its last_error together.
};

/// Throws a usage error unless the name is fit for a new job.
void check_job_name(std::string_view name);

} // namespace kcmping
