// SPDX-License-Identifier: GPL-2.0-only
#include "doctor/prober.h"

#include "base/signals.h"
#include "cli/values.h"
#include "host/address.h"
#include "host/ports.h"
#include "host/tcp.h"

#include <algorithm>
#include <fmt/format.h>
#include <list>
#include <utility>

namespace kcmping {
namespace {

/// This leaves time to stop the last jobs and to ask over IP, within a minute.
constexpr double examination_seconds = 50;

IpPath ip_path_of(const Run& run)
{
    IpPath path{run.snapshot.text("local.address"), "", run.snapshot.text("peer.address")};
    for (const RdmaAddress& owner : rdma_addresses())
        if (owner.address == without_scope(path.source) &&
            owner.device == run.snapshot.text("device"))
            path.interface = owner.netdev;
    return path;
}

} // namespace

struct Prober::Flight {
    Flight(Target own, Report& report) : target(std::move(own)), client(target, report) {}

    Target target;
    Client client;
    std::optional<TcpTracker> tcp;
    double deadline = 0;
    bool overdue = false;
    std::optional<Run> result;
};

/// The target as if the command line had chosen only the probe's CM.
Target Prober::target_for(const Probe& probe, size_t number) const
{
    Target target = target_;
    target.number = number;
    target.options.values["cm"] = probe.cm;
    if (chosen_cms(target_.options).size() == 1)
        return target;
    if (target.port && probe.cm == ib_cm)
        ++*target.port;
    for (const OptionSpec& option : options_of(*target.options.spec))
        if (option.use == Use::ib_cm_job && probe.cm != ib_cm)
            target.options.values.erase(option.key);
    return target;
}

void Prober::launch(Flight& flight, const Probe& probe) const
{
    Job& job = flight.client.job(probe.cm);
    Settings settings = probe.settings;
    settings["timeout"] =
        fmt::format("{:.3f}", std::min(probe.timeout, std::stod(job.read("timeout"))));
    // A lost REQ then costs under a second. rdma_cm always waits for four.
    if (probe.cm == ib_cm)
        settings["cm_timeout"] = "16";
    if (tcp_port_ && settings["workload"] == "bw")
        flight.tcp.emplace(target_.host, *tcp_port_);

    // A server with --once stays for as long as it is told that more is to come.
    const bool more = !settings.contains("more");
    flight.client.start(probe.cm, settings, more, {});
    const double duration = settings.contains("duration") ? std::stod(settings["duration"]) : 0;
    // Each of a name's addresses may take a timeout.
    flight.deadline = target_.has_name()
                          ? examination_seconds
                          : std::min(seconds() + duration + 2 * probe.timeout, examination_seconds);
}

void Prober::follow(Flight& flight) const
{
    if (seconds() >= flight.deadline && !std::exchange(flight.overdue, true))
        flight.client.job(flight.client.cms().front()).write("run", "0");
    flight.result = flight.client.poll();
    if (!flight.result)
        return;

    Run& run = *flight.result;
    if (interrupted())
        throw Fatal("cancelled", "interrupted");
    if (flight.client.stopped()) {
        if (!flight.overdue)
            throw Fatal(*run.failure);
        run.failure = Failure{"timeout", "the test did not end in time", "", run.failure->detail};
    }
    if (flight.tcp)
        for (const auto& [name, value] : flight.tcp->finish())
            run.counters.set(name, value);
}

std::vector<Run> Prober::run(const std::vector<Probe>& probes)
{
    const Waiter waiter;
    std::list<Flight> flights;
    for (const Probe& probe : probes)
        launch(flights.emplace_back(target_for(probe, flights.size()), report_), probe);

    for (;; waiter.wait(std::chrono::milliseconds(100))) {
        for (Flight& flight : flights)
            if (!flight.result)
                follow(flight);
        if (std::ranges::all_of(flights, [](const Flight& f) { return f.result.has_value(); }))
            break;
    }
    if (seconds() >= examination_seconds)
        throw OutOfTime();

    std::vector<Run> runs;
    for (Flight& flight : flights)
        runs.push_back(std::move(flight.result).value_or(Run{}));
    // All later probes keep to the one of a name's addresses that got furthest.
    const Run& first = runs.front();
    if (target_.has_name() && first.snapshot.has("peer.address"))
        target_.host = first.snapshot.text("peer.address");
    if (first.path.text("transport") == "iwarp")
        tcp_port_ = first.snapshot.count("peer.port");
    return runs;
}

double Prober::seconds() const
{
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began_).count();
}

std::optional<Port> Prober::local_port(const Run& run)
{
    for (Port& port : read_ports())
        if (port.device == run.snapshot.text("device") &&
            port.number == run.snapshot.count("device_port"))
            return std::move(port);
    return std::nullopt;
}

bool Prober::answers_ip(const Run& run)
{
    return answers_echo(ip_path_of(run));
}

bool Prober::refuses_roce(const Run& run)
{
    return kcmping::refuses_roce(ip_path_of(run));
}

std::optional<std::string> Prober::dead_cm(const std::string& address, const std::string& device)
{
    // Nothing listens on this service ID, so a CM that works rejects it at once.
    Settings settings{{"service_id", "0x6b636d70"}, {"count", "1"}, {"ack_timeout", "15"}};
    if (target_.options.has("dgid"))
        settings["dgid"] = address;
    else
        settings.insert({{"address", address}, {"source", address}});
    if (device.empty())
        settings.insert({{"device_port", "auto"}, {"gid_index", "auto"}, {"interface", ""}});
    settings["device"] = device;

    const Run test = run({{ib_cm, settings, 2}}).front();
    const std::string tested = test.snapshot.text("device");
    const bool silent = test.failure && test.failure->reason == "timeout" &&
                        test.failure->detail.text("phase") == "connect";
    if (silent || std::ranges::count(dead_cms(), tested) > 0)
        return tested;
    return std::nullopt;
}

} // namespace kcmping
