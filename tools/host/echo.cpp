// SPDX-License-Identifier: GPL-2.0-only
#include "host/echo.h"

#include "base/file.h"
#include "host/address.h"

#include <array>
#include <cerrno>
#include <netdb.h>
#include <netinet/icmp6.h>
#include <netinet/ip_icmp.h>
#include <poll.h>

namespace kcmping {
namespace {

constexpr int answer_wait_ms = 500;

bool attach(const Descriptor& socket, const std::string& address, const char* port,
            decltype(&connect) call)
{
    const addrinfo wanted{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_DGRAM};
    addrinfo* found = nullptr;
    if (getaddrinfo(address.c_str(), port, &wanted, &found) != 0)
        return false;
    const int status = call(socket.get(), found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    return status == 0;
}

/// Makes the socket's packets take the way that RDMA's do.
bool aim(const Descriptor& socket, const IpPath& path, const char* port)
{
    return setsockopt(socket.get(), SOL_SOCKET, SO_BINDTODEVICE, path.interface.c_str(),
                      path.interface.size()) == 0 &&
           attach(socket, path.source, "0", bind) && attach(socket, path.address, port, connect);
}

bool has_answer(const Descriptor& socket)
{
    pollfd source{socket.get(), POLLIN, 0};
    return poll(&source, 1, answer_wait_ms) > 0;
}

} // namespace

bool answers_echo(const IpPath& path)
{
    const int family = family_of(path.address);
    const bool ipv4 = family == AF_INET;
    const Descriptor raw(
        socket(family, SOCK_RAW | SOCK_CLOEXEC, ipv4 ? int{IPPROTO_ICMP} : int{IPPROTO_ICMPV6}));
    if (!aim(raw, path, "0"))
        return false;

    // The kernel fills in the checksum only for IPv6. All else is zero, so this one is constant.
    const uint8_t type = ipv4 ? ICMP_ECHO : ICMP6_ECHO_REQUEST;
    const std::array<uint8_t, 8> request{type, 0, static_cast<uint8_t>(~type), 0xff};
    for (int attempt = 0; attempt < 4; ++attempt) {
        std::array<uint8_t, 128> answer{};
        send(raw.get(), request.data(), request.size(), 0);
        if (!has_answer(raw) || recv(raw.get(), answer.data(), answer.size(), MSG_DONTWAIT) <= 0)
            continue;
        // An IPv4 packet comes with its header, whose length is in its first byte.
        if (ipv4 ? answer.at(size_t{4} * (answer[0] & 0xf)) == ICMP_ECHOREPLY
                 : answer[0] == ICMP6_ECHO_REPLY)
            return true;
    }
    return false;
}

bool refuses_roce(const IpPath& path)
{
    const Descriptor udp(socket(family_of(path.address), SOCK_DGRAM | SOCK_CLOEXEC, 0));
    return aim(udp, path, "4791") && send(udp.get(), "", 0, 0) == 0 && has_answer(udp) &&
           recv(udp.get(), nullptr, 0, MSG_DONTWAIT) < 0 && errno == ECONNREFUSED;
}

} // namespace kcmping
