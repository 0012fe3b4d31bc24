// SPDX-License-Identifier: GPL-2.0-only
#include "host/address.h"

#include "base/file.h"
#include "base/signals.h"
#include "result/failure.h"

#include <algorithm>
#include <arpa/inet.h>
#include <array>
#include <fmt/core.h>
#include <future>
#include <netdb.h>

namespace kcmping {
namespace {

using Addresses = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

/// Returns getaddrinfo's error, or the addresses.
std::pair<int, Addresses> look_up(const std::string& host, int family, int flags)
{
    const addrinfo wanted{.ai_flags = flags, .ai_family = family, .ai_socktype = SOCK_DGRAM};
    addrinfo* found = nullptr;
    const int error = getaddrinfo(host.c_str(), "9", &wanted, &found);
    return {error, Addresses(found, freeaddrinfo)};
}

std::string text_with_scope(const sockaddr& address)
{
    std::array<char, NI_MAXHOST> text{};
    const socklen_t length =
        address.sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6);
    getnameinfo(&address, length, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
    return text.data();
}

} // namespace

int family_of(const std::string& address)
{
    in6_addr binary{};
    if (inet_pton(AF_INET, address.c_str(), &binary) == 1)
        return AF_INET;
    const std::string unscoped = address.substr(0, address.find('%'));
    return inet_pton(AF_INET6, unscoped.c_str(), &binary) == 1 ? AF_INET6 : AF_UNSPEC;
}

bool is_host(const std::string& text)
{
    const auto fits_a_name = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
    };
    // getaddrinfo would make 192.0.0.2 of the mistyped 192.0.2.
    const bool has_letter = text.find_first_not_of("0123456789.") != std::string::npos;
    return family_of(text) != AF_UNSPEC || (has_letter && std::ranges::all_of(text, fits_a_name));
}

std::string resolve(const std::string& host, int family)
{
    if (family_of(host) != AF_UNSPEC)
        return host;

    // A silent name server holds getaddrinfo up for long, and Ctrl-C must work meanwhile.
    std::packaged_task task([host, family] { return look_up(host, family, 0); });
    auto answer = task.get_future();
    std::thread(std::move(task)).detach();
    while (answer.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready)
        if (interrupted())
            throw Fatal("cancelled", "interrupted while looking up " + host);

    const auto [error, addresses] = answer.get();
    if (error == 0)
        return text_with_scope(*addresses->ai_addr);
    const char* kind = family == AF_INET ? "IPv4 " : family == AF_INET6 ? "IPv6 " : "";
    throw Fatal("unknown_host",
                fmt::format("cannot find an {}address for {}: {}", kind, host, gai_strerror(error)),
                "check the name, or give the address of the host's RDMA interface");
}

std::string numeric_text(const sockaddr& address)
{
    const std::string text = text_with_scope(address);
    return text.substr(0, text.find('%'));
}

std::optional<std::string> source_for(const std::string& address)
{
    const auto [error, peer] = look_up(address, AF_UNSPEC, AI_NUMERICHOST);
    if (error != 0)
        return std::nullopt;
    // Connecting a datagram socket consults the routing table, and sends nothing.
    const Descriptor probe(socket(peer->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    sockaddr_storage storage{};
    auto* local = reinterpret_cast<sockaddr*>(&storage);
    socklen_t length = sizeof(storage);
    if (connect(probe.get(), peer->ai_addr, peer->ai_addrlen) != 0 ||
        getsockname(probe.get(), local, &length) != 0)
        return std::nullopt;
    return numeric_text(*local);
}

} // namespace kcmping
