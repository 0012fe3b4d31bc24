// SPDX-License-Identifier: GPL-2.0-only
#include "cli/target.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/values.h"
#include "host/address.h"
#include "host/ports.h"

#include <algorithm>
#include <fmt/format.h>

namespace kcmping {
namespace {

struct HostAndPort {
    std::string host;
    std::optional<std::string> port;
    std::string interface;
};

/// Splits HOST:PORT and [ADDR]:PORT. With more colons and no brackets, it is all address.
HostAndPort split_port(const std::string& text)
{
    if (const size_t close = text.find(']'); text.starts_with('[') && close != std::string::npos) {
        if (close + 1 == text.size())
            return {text.substr(1, close - 1)};
        if (text[close + 1] == ':')
            return {text.substr(1, close - 1), text.substr(close + 2)};
    } else if (std::ranges::count(text, ':') == 1) {
        return {text.substr(0, text.find(':')), text.substr(text.find(':') + 1)};
    }
    return {text};
}

std::string why_no_host(const Options& options, const std::string& key, const std::string& text)
{
    if (key == "source") {
        const bool like_perftest = parse_count(text) && options.option("inline") != nullptr;
        return std::string("must be an address or an interface of this host") +
               (like_perftest ? "; perftest's -I is --inline" : "");
    }
    if (const std::string meant = with_brackets(text); !meant.empty())
        return "an IPv6 address needs brackets before a port, as in " + printable(meant);
    return "must be a host's name, or an IPv4 or IPv6 address";
}

HostAndPort parse_host(const Options& options, const std::string& key, const std::string& text)
{
    auto [host, port, interface] = split_port(text);
    const bool port_alone = host.empty() && port && options.command() == serve_command;
    if (!port_alone && !is_host(host))
        throw bad_value(options, key, why_no_host(options, key, host));

    host = canonical_address(host);
    if (host != without_scope(host) && !is_link_local(host)) {
        interface = interface_named(host.substr(host.find('%') + 1), true);
        if (interface.empty())
            throw bad_value(options, key, "this host has no such interface");
        host = without_scope(host);
    }
    return {host, port, interface};
}

/// -I may be repeated, to give both an address and an interface.
void parse_sources(Target& target)
{
    const Options& options = target.options;
    std::string interface;
    for (const auto& text : split(options.get("source"), ',')) {
        // The kernel runs modprobe for each name that no interface has.
        const std::string name = family_of(text) == AF_UNSPEC ? interface_named(text) : "";
        if (!name.empty()) {
            interface = name;
            continue;
        }
        if (std::ranges::count(rdma_devices(), text) > 0)
            throw bad_value(options, "source", "is an RDMA device; choose it with --device");
        const HostAndPort given = parse_host(options, "source", text);
        if (given.port)
            throw bad_value(options, "source", "takes neither a port nor an address's label");
        target.source = given.host;
        interface = given.interface.empty() ? interface : given.interface;
    }
    if (options.has("source") && target.source.empty() && interface.empty())
        throw bad_value(options, "source", why_no_host(options, "source", ""));
    if (target.interface.empty())
        target.interface = interface;
    else if (!interface.empty() && interface != target.interface)
        throw bad_value(options, "source", "HOST names another interface, " + target.interface);
}

int chosen_family(const Target& target)
{
    const Options& options = target.options;
    if (options.has("ipv4") && options.has("ipv6"))
        throw usage_error("-4 and -6 exclude each other");
    const int asked = options.has("ipv4") ? AF_INET : options.has("ipv6") ? AF_INET6 : AF_UNSPEC;
    const int remote = family_of(target.host);
    const int local = family_of(target.source);

    for (const auto& [key, family] : {std::pair{"address", remote}, {"source", local}})
        if (asked != AF_UNSPEC && family != AF_UNSPEC && family != asked)
            throw bad_value(options, key,
                            asked == AF_INET ? "is an IPv6 address, and -4 asks for IPv4"
                                             : "is an IPv4 address, and -6 asks for IPv6");
    if (local != AF_UNSPEC && remote != AF_UNSPEC && local != remote)
        throw bad_value(options, "source",
                        "must be of the same family as " + printable(target.host));
    return asked != AF_UNSPEC ? asked : remote != AF_UNSPEC ? remote : local;
}

void check_bind(const Target& target)
{
    if (!target.interface.empty())
        throw bad_value(target.options, "address", "only a link-local address takes an interface");
    if (target.options.has("ipv6") && (target.host.empty() || is_wildcard(target.host)) &&
        read_file("/proc/sys/net/ipv6/bindv6only") != "1")
        throw bad_value(target.options, "ipv6",
                        "needs --bind with one IPv6 address, since :: serves IPv4 too unless "
                        "net.ipv6.bindv6only is 1");
}

Target parse_target(const Options& options, size_t number)
{
    const auto [host, port, interface] =
        options.has("address") ? parse_host(options, "address", options.get("address"))
                               : HostAndPort{};
    Target target{options, number, host, {}, interface, AF_UNSPEC, port};
    parse_sources(target);
    target.family = chosen_family(target);
    if (options.command() == serve_command)
        check_bind(target);
    else if (is_wildcard(host))
        throw bad_value(options, "address", "stands for every address, so it names no server");
    return target;
}

} // namespace

bool Target::has_name() const
{
    return !host.empty() && family_of(host) == AF_UNSPEC;
}

std::vector<std::string> target_names(const Options& options)
{
    return options.has("dgid") ? split(options.get("dgid"), ',') : options.operands;
}

std::vector<Target> parse_targets(const Options& options)
{
    if (options.command() == serve_command || is_local(options))
        return {parse_target(options, 0)};

    const auto names = target_names(options);
    if (names.empty())
        throw bad_value(options, "dgid", "names no GID");
    std::vector<Target> targets;
    Options own{options.spec, {}, options.values};
    for (const auto& name : names) {
        own.values[options.has("dgid") ? "dgid" : "address"] = name;
        targets.push_back(parse_target(own, names.size() > 1 ? targets.size() + 1 : 0));
    }
    return targets;
}

} // namespace kcmping
