// SPDX-License-Identifier: GPL-2.0-only
#include "run/destination.h"

#include "base/signals.h"
#include "cli/values.h"
#include "run/setup.h"

#include <algorithm>
#include <fmt/format.h>

namespace kcmping {
namespace {

/// A server can still be freeing one client when the next arrives, which is no overlap. It keeps
/// a client of the connect workload for a second after its last connection.
std::chrono::milliseconds overlap_threshold(const Options& options)
{
    return std::chrono::milliseconds(options.command() == connect_command ? 1500 : 500);
}

/// A server's numbers of "active" and "finished" clients.
Record client_counts(const Job& server)
{
    return server.read_record("result/snapshot").section("clients");
}

/// The records of the clients that have finished, from that number on, which it advances.
std::vector<Record> read_finished_clients(Job& server, const Record& counts, uint64_t& next)
{
    std::vector<Record> clients;
    while (next < counts.count("finished")) {
        server.write("result/client", std::to_string(next));
        Record client = server.read_record("result/client");
        if (!client.has("number"))
            break;
        // Another reader may have moved the position.
        if (client.count("number") < next)
            continue;
        next = client.count("number") + 1;
        clients.push_back(std::move(client));
    }
    return clients;
}

std::optional<Failure> try_listening(Job& job)
{
    job.write("run", "1");
    if (job.active())
        return std::nullopt;
    auto failure = run_from(job.read_record("result/snapshot")).failure;
    if (failure && failure->reason == "address_in_use")
        failure->hint = "--all-pairs listens on PORT to PORT+4; stop the job that \"kcmping list\" "
                        "shows there, or give every host another -p";
    return failure;
}

void listen_or_throw(Job& job)
{
    if (const auto failure = try_listening(job))
        throw Fatal(*failure);
}

Run totals_received(const Record& client)
{
    Run run;
    run.snapshot.set("cm", client.text("peer_cm"));
    for (const char* key : {"workload", "peer.address"})
        run.snapshot.set(key, client.text(key));
    for (const char* key : {"size", "ops", "bytes", "elapsed_ns"})
        run.snapshot.set(key, client.count(key));
    return run;
}

} // namespace

Destination::Destination(const Target& self)
    : self_(self), lock_(owned_name("lock"), OwnedJob::Lifetime::foreground),
      backup_(owned_name("backup-lock"), OwnedJob::Lifetime::foreground),
      overlap_(owned_name("overlap"), OwnedJob::Lifetime::foreground)
{
    find_test_servers();
    for (const auto& cm : chosen_cms(self_.options))
        add_test_server(cm);
    configure_lock(lock_, LockPort::own);
    configure_lock(backup_, LockPort::backup);
    configure_lock(overlap_, LockPort::overlap);

    // No source has the lock yet, so a client that is here already is one too many.
    if (collect_runs() > 0)
        listen_or_throw(overlap_);
    listen_or_throw(backup_);
    listen_or_throw(lock_);
    follower_ = std::jthread([this](const std::stop_token& stop) { follow(stop); });
}

void Destination::find_test_servers()
{
    const uint64_t port = self_.port.value_or(self_.default_port);
    for (const Record& job : Job::describe_all()) {
        if (job.text("state") != "listening" ||
            (job.count("port") != port && job.count("port") != port + 1))
            continue;
        const std::string device = Job(job.text("name")).read("device");
        if (device.empty() || device == self_.options.get("device", device))
            servers_.emplace_back(job.text("name")).next_client = job.count("clients.finished");
    }
}

void Destination::add_test_server(const std::string& cm)
{
    Target server = self_;
    server.options = {find_command("serve"), {}, {{"cm", self_.options.get("cm", cm)}}};
    for (const char* key : {"device", "service_id"})
        if (self_.options.has(key))
            server.options.values[key] = self_.options.get(key);

    Job& job =
        own_servers_.emplace_back(owned_name("all-pairs-" + cm), OwnedJob::Lifetime::foreground);
    job.write("role", "server");
    configure(job, server, cm);
    const auto has_port = [&job](const TestServer& other) {
        return other.job.read("port") == job.read("port");
    };
    if (std::ranges::any_of(servers_, has_port))
        return own_servers_.pop_back();

    const auto failure = try_listening(job);
    if (!failure)
        servers_.emplace_back(job.name());
    // With --cm both, a host that has only iWARP serves rdma_cm alone.
    else if (failure->reason != "unsupported" || cm == chosen_cms(self_.options).front())
        throw Fatal(*failure);
}

void Destination::configure_lock(Job& job, LockPort port) const
{
    job.write("role", "server");
    job.write("cm", chosen_cms(self_.options).front());
    job.write("port", std::to_string(port_number(self_, port)));
    job.write("max_clients", "1");
    for (const char* attribute : {"timeout", "idle_timeout"})
        set(job, self_.options, attribute, self_.options.get("timeout"));
    // A lock lets in nobody whom the server would keep out.
    for (const char* attribute : {"address", "device", "allow"})
        job.write(attribute, servers_.front().job.read(attribute));
}

void Destination::follow(const std::stop_token& stop)
{
    // No event marks a client's arrival, so this looks at intervals. Only the end of an overlap is
    // urgent, since the next source must not take it for its own.
    constexpr std::chrono::milliseconds period{250};
    try {
        for (const Waiter waiter; !stop.stop_requested() && !interrupted();) {
            if (!lock_.active())
                throw JobGone(lock_.name());
            const Record sources = client_counts(lock_);
            track_overlap(sources.count("active") > 0, collect_visits(sources));
            if (finished_ && backup_.active() && client_counts(backup_).count("active") == 0)
                backup_.write("run", "0");
            if (overlap_.active())
                waiter.wait(period);
            else
                std::this_thread::sleep_for(period);
        }
    } catch (const Fatal&) {
        stopped_ = true;
    }
}

void Destination::stop_following()
{
    follower_.request_stop();
    follower_.join();
    collect_visits(client_counts(lock_));
    collect_runs();
}

/// Returns whether the lock has been released since the previous call.
bool Destination::collect_visits(const Record& counts)
{
    bool released = false;
    for (const Record& client : read_finished_clients(lock_, counts, next_visit_)) {
        const std::string reason = client.text("error.reason");
        if (reason == "busy" || reason == "wrong_address" || client.count("size") == 0)
            continue;
        const std::scoped_lock guard(mutex_);
        const size_t place = client.count("size") - 1;
        ++visits_[place];
        place_of_address_[client.text("peer.address")] = place;
        released = true;
    }
    return released;
}

/// Returns how many clients the servers have now.
uint64_t Destination::collect_runs()
{
    uint64_t active = 0;
    for (auto& [job, next_client] : servers_) {
        try {
            const Record counts = client_counts(job);
            active += counts.count("active");
            for (const Record& client : read_finished_clients(job, counts, next_client)) {
                excess_since_.reset();
                const std::scoped_lock guard(mutex_);
                if (client.text("state") == "passed" &&
                    client.text("workload") == self_.options.spec->name)
                    received_.push_back(totals_received(client));
            }
        } catch (const JobGone&) {
            // Its owner has stopped it, and the sources will report that.
        }
    }
    return active;
}

void Destination::track_overlap(bool locked, bool released)
{
    const uint64_t clients = collect_runs();
    if (clients <= (locked ? 1 : 0))
        excess_since_.reset();
    else if (!excess_since_)
        excess_since_ = Clock::now();

    // A source asks about an overlap before it releases the lock.
    overlap_told_ = overlap_.active() && (overlap_told_ || released);
    if (!overlap_.active()) {
        if (excess_since_ && Clock::now() - *excess_since_ > overlap_threshold(self_.options))
            overlap_.write("run", "1");
    } else if (!excess_since_ && (overlap_told_ || !locked)) {
        overlap_.write("run", "0");
    }
}

size_t Destination::visits_from(size_t place) const
{
    const std::scoped_lock guard(mutex_);
    return visits_.contains(place) ? visits_.at(place) : 0;
}

bool Destination::was_never_visited() const
{
    const std::scoped_lock guard(mutex_);
    return visits_.empty();
}

std::multimap<size_t, Run> Destination::received() const
{
    const std::scoped_lock guard(mutex_);
    std::multimap<size_t, Run> runs;
    for (const Run& run : received_)
        if (const auto source = place_of_address_.find(run.snapshot.text("peer.address"));
            source != place_of_address_.end())
            runs.emplace(source->second, run);
    return runs;
}

} // namespace kcmping
