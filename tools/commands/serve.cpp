// SPDX-License-Identifier: GPL-2.0-only
#include "base/console.h"
#include "base/signals.h"
#include "base/text.h"
#include "cli/values.h"
#include "commands/commands.h"
#include "host/devices.h"
#include "host/owned_job.h"
#include "host/waiter.h"
#include "output/conditions.h"
#include "output/explanation.h"
#include "output/json.h"
#include "output/progress.h"
#include "run/advice.h"
#include "run/routes.h"
#include "run/setup.h"

#include <fmt/core.h>
#include <list>

namespace kcmping {
namespace {

struct Listener {
    Listener(const std::string& name, OwnedJob::Lifetime lifetime) : job(name, lifetime) {}

    OwnedJob job;
    uint64_t next_client = 0;
};

/// The verdict of a listener that has ended.
Run result_of(const Job& job, const Options& options)
{
    Run run = run_from(job.read_record("result/snapshot"));
    advise(run, options);
    if (run.failure)
        run.failure->message.insert(0, job.name() + ": ");
    return run;
}

std::string client_line(const Run& run)
{
    const Record& facts = run.snapshot;
    const std::string line = fmt::format("{} ({}) -> {}: {}: ", facts.text("peer.address"),
                                         peer_cm(facts), facts.text("cm"), test_name(facts));
    const std::string total = format_count(facts.number("ops").value_or(0), operation_noun(facts));
    const std::string rises = join(risen_counters(run, "local"), ", ");
    const std::string end = rises.empty() ? "\n" : "; counters: " + rises + '\n';
    if (run.failure)
        return line + fmt::format("{} after {}: {} ({}){}", facts.text("state"), total,
                                  run.failure->message, run.failure->reason, end);
    // A run with no set end is cancelled by its client, and that is no failure.
    std::vector<std::string> items{facts.text("state") == "passed" ? "passed" : "stopped"};
    // A server sees nothing of a client's registrations.
    if (facts.real("ops") > 0)
        items.push_back(total + " in " + format_time(facts.real("elapsed_ns")));
    if (facts.text("workload") == "bw" && facts.real("elapsed_ns") > 0)
        items.push_back(format_bit_rate(per_second(run, "bytes")));
    if (const auto how = facts.text("established_by"); how == "event" || how == "receive")
        items.push_back(fmt::format("established by {} with no RTU", how));
    if (facts.has("warning"))
        items.push_back("warning: " + facts.text("warning"));
    return line + join(items, ", ") + end;
}

class Server {
public:
    Server(const Options& options, Report& report, std::function<void(Run&)> inspect);

    void listen();
    void detach();
    void serve();

private:
    Job& add_listener(const std::string& cm);
    void announce();
    void note(const std::string& text);
    void print_clients(Listener& listener) const;
    bool tend(Listener& listener, bool signalled);
    void record(Run verdict, bool served);

    const Options& options_;
    Report& report_;
    std::function<void(Run&)> inspect_;
    std::list<Listener> listeners_;
};

Server::Server(const Options& options, Report& report, std::function<void(Run&)> inspect)
    : options_(options), report_(report), inspect_(std::move(inspect))
{
    for (const auto& cm : chosen_cms(options)) {
        Job& job = add_listener(cm);
        job.write("role", "server");
        // One --max-memory covers both CMs.
        job.write("budget", owned_name("serve"));
        configure(job, options, cm);
    }
    const std::string address = listening_address(options);
    for (Listener& listener : listeners_)
        set(*listener.job, options, "address", address);
}

Job& Server::add_listener(const std::string& cm)
{
    const auto lifetime =
        options_.has("detach") ? OwnedJob::Lifetime::detached : OwnedJob::Lifetime::foreground;
    try {
        return *listeners_.emplace_back(options_.get("name", "server") + '-' + cm, lifetime).job;
    } catch (const Fatal& fatal) {
        if (fatal.failure().reason != "job_exists")
            throw;
        throw Fatal("job_exists", fatal.what(), second_server_hint(options_));
    }
}

void Server::listen()
{
    for (Listener& listener : listeners_)
        launch(*listener.job, options_);
    for (auto listener = listeners_.begin(); listener != listeners_.end(); ++listener) {
        const Record snapshot = listener->job->read_record("result/snapshot");
        if (snapshot.text("state") != "failed" || snapshot.real("clients.finished") > 0)
            continue;
        const Failure failure = *result_of(*listener->job, options_).failure;
        if (listener == listeners_.begin() || failure.reason != "unsupported")
            throw Fatal(failure);
        note("there is only iWARP here, which has no IB CM: serving rdma_cm alone");
        listeners_.erase(listener);
        break;
    }
    if (rdma_devices().empty())
        note("this host has no RDMA device yet; clients can connect once it has one");
    announce();
}

void Server::announce()
{
    std::string text;
    for (Listener& listener : listeners_) {
        const Job& job = *listener.job;
        const std::string address = job.read("address");
        text += fmt::format("{}: listening on {} port {}\n", job.name(),
                            address.empty() ? "every address," : address, job.read("port"));
    }
    if (!options_.has("json"))
        console::out(text);
    else if (console::err_is_terminal())
        console::err(text);
}

void Server::note(const std::string& text)
{
    report_.notes.push_back(text);
    if (!options_.has("json") || !options_.has("detach"))
        console::err("kcmping: warning: " + text + '\n');
}

void Server::detach()
{
    if (interrupted())
        throw Fatal("cancelled", "interrupted");
    report_.jobs.emplace();
    for (Listener& listener : listeners_)
        report_.jobs->push_back(listener.job->describe());
    for (Listener& listener : listeners_)
        listener.job.release();
}

void Server::serve()
{
    const Waiter waiter;
    report_.streamed = true;
    for (;;) {
        const bool signalled = interrupted();
        for (auto listener = listeners_.begin(); listener != listeners_.end();) {
            if (tend(*listener, signalled)) {
                ++listener;
                continue;
            }
            listener = listeners_.erase(listener);
            if (listeners_.empty() || (options_.has("once") && !signalled))
                return;
        }
        waiter.wait();
    }
}

/// Prints its new clients. Returns false once it has ended, with its verdict in the report.
bool Server::tend(Listener& listener, bool signalled)
{
    try {
        if (signalled)
            listener.job->write("run", "0");
        const bool ended = listener.job->ended();
        print_clients(listener);
        if (ended)
            record(result_of(*listener.job, options_), listener.next_client > 0);
        return !ended;
    } catch (const JobGone& gone) {
        record({.failure = gone.failure()}, false);
        return false;
    }
}

void Server::record(Run verdict, bool served)
{
    const ExitStatus status = exit_status(verdict);
    const bool once = options_.has("once");
    // Being stopped is the only way for a server without --once to end well.
    if (status == ExitStatus::passed || (status == ExitStatus::interrupted && !once))
        return;
    // The document of the client has told a JSON reader of this failure already.
    if (once && served && status != ExitStatus::interrupted && options_.has("json"))
        report_.runs.push_back(std::move(verdict));
    else if (!report_.failure)
        report_.failure = verdict.failure;
    if (!once && listeners_.size() > 1)
        console::err("kcmping: warning: " + report_.failure->message + '\n');
}

void Server::print_clients(Listener& listener) const
{
    // No more than the module keeps, so that a busy listener cannot hold up the other or Ctrl-C.
    constexpr int most_at_once = 64;
    for (int printed = 0; printed < most_at_once; ++printed) {
        listener.job->write("result/client", std::to_string(listener.next_client));
        Record snapshot = listener.job->read_record("result/client");
        const auto number = snapshot.number("number");
        if (!number)
            return;
        // Another reader has moved the position.
        if (*number < listener.next_client)
            continue;
        if (*number > listener.next_client)
            console::err(fmt::format("kcmping: warning: {} came and went too quickly to be shown\n",
                                     format_count(*number - listener.next_client, "client")));
        listener.next_client = *number + 1;
        Run run = run_from(std::move(snapshot));
        inspect_(run);
        console::out(options_.has("json") ? to_json({.command = report_.command, .runs = {run}})
                                          : client_line(run));
    }
}

} // namespace

void run_serve(const Options& options, Report& report)
{
    run_server(options, report, [](Run&) {});
}

void run_server(const Options& options, Report& report, std::function<void(Run&)> inspect)
{
    prepare_module(options);
    Server server(options, report, std::move(inspect));
    server.listen();
    if (options.has("detach"))
        server.detach();
    else
        server.serve();
}

} // namespace kcmping
