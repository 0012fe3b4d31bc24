// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "cli/options.h"
#include "host/owned_job.h"
#include "host/waiter.h"
#include "result/report.h"
#include "run/routes.h"
#include "run/trial.h"

#include <list>

namespace kcmping {

/// Attributes and their values.
using Settings = std::map<std::string, std::string>;

/// A client command's jobs for one target: one for each CM, which runs as often as it is asked to.
/// A run tries the target's addresses in turn. Once one has reached the server, all keep to that.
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
    bool busy() const { return !errands_.empty() || !unstarted_.empty(); }
    /// Whether the module is still at work on a run.
    bool running() const;
    std::chrono::milliseconds patience() const;

    /// Whether this is ib_cm's run of "both", failing only because the route is iWARP.
    bool lacks_ib_cm(const Run& run) const;
    /// Says so in the report, and to the reader, if ib_cm is being left out for that reason.
    void note_iwarp(Report& report) const;
    void drop_ib_cm() { cms_.resize(1); }

private:
    /// A run under way, with its attempts at earlier addresses.
    struct Errand {
        std::string cm;
        Wishes wishes;
        size_t route = 0;
        std::optional<Trial> trial;
        std::vector<Run> attempts;
    };

    void add_job(const std::string& cm);
    void find_routes();
    void aim(Job& job, const Route& route) const;
    void attempt(Errand& errand);
    bool has_next_route(const Errand& errand) const;
    bool is_dialling_on_trial(const Errand& errand) const;
    std::optional<Run> advance(Errand& errand);

    const Options& options_;
    std::vector<std::string> cms_;
    std::map<std::string, OwnedJob> jobs_;
    std::optional<Waiter> waiter_;
    std::optional<Failure> obstacle_;
    std::vector<Route> routes_; ///< None with --dgid.
    std::optional<size_t> proven_route_;
    std::list<Errand> errands_;
    std::list<Run> unstarted_;
    std::map<std::string, std::string> devices_; ///< That each CM last used.
};

} // namespace kcmping
