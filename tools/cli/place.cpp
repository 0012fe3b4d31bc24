// SPDX-License-Identifier: GPL-2.0-only
#include "cli/place.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/values.h"
#include "host/address.h"
#include "host/devices.h"

#include <algorithm>
#include <fmt/core.h>

namespace kcmping {
namespace {

struct Spelling {
    std::string host;
    std::optional<std::string> port;
};

/// Parts HOST:PORT and [ADDR]:PORT. With more colons and no brackets, it is all address.
Spelling part_host_from_port(const std::string& text)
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

bool is_well_formed(const std::string& host)
{
    // No interface has a colon in its name.
    return is_host(host) && host.find(':', host.find('%')) == std::string::npos;
}

std::string why_no_host(const Options& options, const std::string& key, const std::string& text)
{
    const size_t colon = text.rfind(':');
    if (key != "source" && colon != std::string::npos && parse_count(text.substr(colon + 1)) &&
        family_of(text.substr(0, colon)) == AF_INET6)
        return fmt::format("an IPv6 address needs brackets before a port, as in [{}]{}",
                           printable(text.substr(0, colon)), printable(text.substr(colon)));
    if (key != "source")
        return "must be a host's name, or an IPv4 or IPv6 address";
    const bool like_perftest = parse_count(text) && options.option("inline") != nullptr;
    return std::string("must be an address or an interface of this host") +
           (like_perftest ? "; perftest's -I is --inline" : "");
}

Place read_place(const Options& options, const std::string& key, const std::string& text)
{
    const auto [host, port] = part_host_from_port(text);
    const bool port_alone = host.empty() && port && options.command() == serve_command;
    if (!port_alone && !is_well_formed(host))
        throw bad_value(options, key, why_no_host(options, key, host));

    Place place{canonical_address(host)};
    if (const size_t percent = place.host.find('%');
        percent != std::string::npos && !is_link_local(place.host)) {
        place.interface = place.host.substr(percent + 1);
        place.host.erase(percent);
        if (interface_named(place.interface).empty())
            throw bad_value(options, key, "this host has no such interface");
    }
    if (!port)
        return place;

    const uint64_t number = parse_quantity(*port).value_or(0);
    if (key == "source")
        throw bad_value(options, key, "takes neither a port nor an address's label");
    if (number == 0 || number > UINT16_MAX)
        throw bad_value(options, key, "the port after the colon must be 1 to 65535");
    if (number == UINT16_MAX && uses_port_pair(options))
        throw bad_value(options, key, "the port must be 1 to 65534, since ib_cm takes PORT+1");
    place.port = number;
    return place;
}

const char* family_name(int family)
{
    return family == AF_INET ? "IPv4" : "IPv6";
}

/// -p is for the HOSTs that name no port, so if all do it can only be a mistake.
void check_port_is_used(const Options& options, const std::vector<Options>& targets)
{
    const auto port = parse_quantity(options.get("port"));
    const auto overrides = [&port](const Options& target) {
        const auto own = chosen_place(target).port;
        return own && port != *own;
    };
    if (options.has("port") && std::ranges::all_of(targets, overrides))
        throw bad_value(options, "port",
                        fmt::format("the address already names port {}",
                                    chosen_place(targets.front()).port.value_or(0)));
}

void check_bind(const Options& options)
{
    const Place place = chosen_place(options);
    if (!place.interface.empty())
        throw bad_value(options, "address", "only a link-local address takes an interface");
    if (chosen_family(options) == AF_INET6 && options.has("ipv6") &&
        (place.host.empty() || is_wildcard(place.host)) &&
        read_file("/proc/sys/net/ipv6/bindv6only") != "1")
        throw bad_value(options, "ipv6",
                        "needs --bind with one IPv6 address, since :: serves IPv4 too unless "
                        "net.ipv6.bindv6only is 1");
    check_port_is_used(options, {options});
    allowed_prefixes(options);
}

} // namespace

Place chosen_place(const Options& options)
{
    if (options.command() == serve_command)
        return options.has("address") ? read_place(options, "address", options.get("address"))
                                      : Place{};
    if (options.operands.empty())
        return {};
    Place place = read_place(options, "address", options.operands.front());
    if (is_wildcard(place.host))
        throw bad_value(options, "address", "stands for every address, so it names no server");
    return place;
}

Place chosen_source(const Options& options)
{
    Place source;
    for (const auto& text : split(options.get("source"), ',')) {
        const std::string interface = interface_named(text);
        if (interface.empty() && std::ranges::count(rdma_devices(), text) > 0)
            throw bad_value(options, "source", "is an RDMA device; choose it with --device");
        const Place given =
            interface.empty() ? read_place(options, "source", text) : Place{{}, interface};
        if (!given.host.empty())
            source.host = given.host;
        if (!given.interface.empty())
            source.interface = given.interface;
    }
    if (options.has("source") && source.host.empty() && source.interface.empty())
        throw bad_value(options, "source", why_no_host(options, "source", ""));

    const std::string scope = chosen_place(options).interface;
    if (source.interface.empty())
        source.interface = scope;
    else if (!scope.empty() && scope != source.interface)
        throw bad_value(options, "source", "HOST names another interface, " + scope);
    return source;
}

int chosen_family(const Options& options)
{
    if (options.has("ipv4") && options.has("ipv6"))
        throw usage_error("-4 and -6 exclude each other");
    const int asked = options.has("ipv4") ? AF_INET : options.has("ipv6") ? AF_INET6 : AF_UNSPEC;
    const std::string host = chosen_place(options).host;
    const int far = family_of(host);
    const int near = family_of(chosen_source(options).host);

    for (const auto& [key, family] : {std::pair{"address", far}, {"source", near}})
        if (asked != AF_UNSPEC && family != AF_UNSPEC && family != asked)
            throw bad_value(options, key,
                            fmt::format("is an {} address, and {} asks for {}", family_name(family),
                                        asked == AF_INET ? "-4" : "-6", family_name(asked)));
    if (near != AF_UNSPEC && far != AF_UNSPEC && near != far)
        throw bad_value(options, "source", "must be of the same family as " + printable(host));
    return asked != AF_UNSPEC ? asked : far != AF_UNSPEC ? far : near;
}

std::string allowed_prefixes(const Options& options)
{
    std::string text = options.get("allow");
    if (text.find('%') != std::string::npos)
        throw bad_value(options, "allow",
                        "cannot tell interfaces apart; leave out the scope, and use --bind or "
                        "--device for that");
    std::erase_if(text, [](char letter) { return letter == '[' || letter == ']'; });
    // An empty list would allow everybody.
    if (text.empty() && !options.get("allow").empty())
        throw bad_value(options, "allow", "names no address");
    return text;
}

bool uses_port_pair(const Options& options)
{
    return chosen_cms(options).size() > 1 || options.command() == compare_command;
}

void check_places(const Options& options)
{
    if (options.command() == serve_command)
        return check_bind(options);
    const auto targets = each_target(options);
    std::ranges::for_each(targets, chosen_family);
    check_port_is_used(options, targets);
}

} // namespace kcmping
