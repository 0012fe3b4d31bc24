// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "cli/options.h"
#include "host/owned_job.h"
#include "host/waiter.h"
#include "result/report.h"
#include "run/trial.h"

#include <list>

namespace kcmping {

/// Attributes and their values.
using Settings = std::map<std::string, std::string>;

/// A client command's jobs for one target: one for each CM, which runs as often as it is asked to.
class Client {
public:
    /// Checks every option with the module, so that none fails after the first run. If the target
    /// has no address, each run fails at once.
    explicit Client(const Options& options);

    /// Those to run. Where the route plainly has only iWARP, "both" leaves out ib_cm.
    const std::vector<std::string>& cms() const { return cms_; }

    /// The settings, which include the workload, stay for later runs. With more, the server is
    /// told that another run follows.
    void start(const std::string& cm, const Settings& settings, bool more, const Wishes& wishes);
    /// The result of whichever run ends first.
    Run wait();
    /// The same without waiting, for a caller that watches several clients.
    std::optional<Run> advance();
    bool busy() const { return !trials_.empty() || !unstarted_.empty(); }
    std::chrono::milliseconds patience() const;

    /// Whether this is ib_cm's run of "both", failing only because the route is iWARP.
    bool lacks_ib_cm(const Run& run) const;
    /// Says so in the report, and to the reader, if ib_cm is being left out for that reason.
    void note_iwarp(Report& report) const;
    void drop_ib_cm() { cms_.resize(1); }

private:
    void add_job(const std::string& cm);
    void set_addresses();

    const Options& options_;
    std::vector<std::string> cms_;
    std::map<std::string, OwnedJob> jobs_;
    std::optional<Waiter> waiter_;
    std::optional<Failure> obstacle_;
    std::list<Trial> trials_;
    std::list<Run> unstarted_;
    std::map<std::string, std::string> devices_; ///< That each CM last used.
};

} // namespace kcmping
