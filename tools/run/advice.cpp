// SPDX-License-Identifier: GPL-2.0-only
#include "run/advice.h"

#include "base/spelling.h"
#include "base/text.h"
#include "cli/place.h"
#include "cli/values.h"
#include "host/address.h"
#include "host/devices.h"
#include "host/job.h"
#include "host/ports.h"
#include "result/hint.h"

#include <algorithm>
#include <fmt/core.h>
#include <set>

namespace kcmping {
namespace {

std::set<uint64_t> ports_of_servers()
{
    std::set<uint64_t> ports;
    for (const auto& name : Job::names()) {
        try {
            if (const Job job(name); job.read("role") == "server")
                ports.insert(parse_count(job.read("port")).value_or(0));
        } catch (const JobGone&) {
            // Then its port is free.
        }
    }
    return ports;
}

/// The first pair of ports that no job has, from the one that was asked for on.
uint64_t unused_port(const Options& options)
{
    const uint64_t asked = parse_quantity(options.get("port")).value_or(default_port);
    const auto taken = ports_of_servers();
    uint64_t port = chosen_place(options).port.value_or(asked);
    while (taken.contains(port) || taken.contains(port + 1) || port >= UINT16_MAX)
        port = port + 2 < UINT16_MAX ? port + 2 : default_port;
    return port;
}

/// The words that move a server to it, since the last of an option wins.
std::string other_port(const Options& options)
{
    const Place place = chosen_place(options);
    const uint64_t port = unused_port(options);
    if (!place.port)
        return fmt::format("-p {}", port);
    return "--bind " + shell_word(fmt::format("[{}]:{}", place.host, port));
}

std::string unused_name(const std::string& stem)
{
    const auto names = Job::names();
    for (int number = 2;; ++number) {
        std::string name = stem + std::to_string(number);
        if (std::ranges::count(names, name + '-' + rdma_cm) +
                std::ranges::count(names, name + '-' + ib_cm) ==
            0)
            return name;
    }
}

/// Those of this command that make a test take less memory. The module lowers the depth by itself.
std::string smaller_options(const Options& options)
{
    std::vector<std::string> names;
    for (const char* key : {"size", "qps", "parallel"})
        if (const OptionSpec* option = options.option(key))
            names.push_back(split(option->names, ',').front());
    if (options.has("hold"))
        names.emplace_back("-c");
    return join(names, " or ");
}

Circumstances circumstances_of(const Options& options)
{
    Circumstances known{.smaller = smaller_options(options),
                        .is_server = options.command() == serve_command};
    const Place source = chosen_source(options);
    if (family_of(source.host) != AF_UNSPEC)
        known.source = source.host.substr(0, source.host.find('%'));
    known.interface = source.interface;
    for (const Netdev& netdev : rdma_interfaces())
        known.rdma_interfaces.push_back(netdev.name);
    for (const auto& [key, value] : options.values) {
        const OptionSpec* option = options.option(key);
        if (option != nullptr && option->target == Target::ib_cm_job)
            known.ib_cm_options.push_back(split(option->names, ',').back());
    }
    return known;
}

std::string no_device_hint(const Options& options)
{
    const std::string device = options.get("device");
    const auto devices = rdma_devices();
    if (devices.empty())
        return device_hint({}, ethernet_interface());
    if (options.has("device") && std::ranges::count(devices, device) == 0) {
        const bool can_swap =
            options.option("source") != nullptr && !interface_named(device).empty();
        return can_swap
                   ? fmt::format("{0} is an interface, so give -I {0} in place of --device", device)
                   : "give --device one of this host's: " + join(devices, ", ");
    }
    std::string hint = device_hint(describe_rdma_addresses(), ethernet_interface());
    if (options.has("device") || options.has("device_port") || options.has("gid_index"))
        return "leave the choice of device and port to the address, or " + hint;
    return hint;
}

/// 2001:db8::2:7174 is an address, though its writer may have meant a port.
std::string bracket_hint(const Run& run, const Options& options)
{
    const std::string host = options.operands.empty() ? "" : options.operands.front();
    const size_t colon = host.rfind(':');
    if (colon == std::string::npos || connected(run) ||
        run.failure->detail.text("side") == "peer" ||
        family_of(host.substr(0, colon)) != AF_INET6 || parse_count(host.substr(colon + 1)) < 1024U)
        return {};
    return fmt::format("if {1} is a port, write [{0}]:{1}; otherwise ", host.substr(0, colon),
                       host.substr(colon + 1));
}

std::string hint_here(const Run& run, const Options& options)
{
    const Failure& failure = *run.failure;
    if (auto hint = options.has("dgid") ? gid_hint(failure) : ""; !hint.empty())
        return hint;
    if (failure.reason == "no_device" && failure.detail.text("side") != "peer")
        return no_device_hint(options);
    if (failure.reason == "address_in_use" && options.command() == serve_command &&
        !options.has("service_id"))
        return fmt::format("add \"{}\" for another port, or see who has this one with \"kcmping "
                           "list\", \"rdma resource show cm_id\" and, for iWARP, \"ss -ltnp\"",
                           other_port(options));
    return hint_for(run, circumstances_of(options));
}

} // namespace

void advise(Run& run, const Options& options)
{
    if (!run.failure || !run.failure->hint.empty())
        return;
    if (std::string hint = hint_here(run, options); !hint.empty())
        run.failure->hint = bracket_hint(run, options) + hint;
}

std::string second_server_hint(const Options& options)
{
    const std::string name = options.get("name", "server");
    return fmt::format("to replace that server, run \"kcmping stop {}{}\" first; to run another "
                       "beside it, add \"--name {} {}\"",
                       name.starts_with('-') ? "-- " : "", shell_word(name),
                       shell_word(unused_name(name)), other_port(options));
}

} // namespace kcmping
