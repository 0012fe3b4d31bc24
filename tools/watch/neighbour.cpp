// SPDX-License-Identifier: GPL-2.0-only
#include "watch/neighbour.h"

#include "base/file.h"
#include "host/address.h"
#include "host/ports.h"

#include <algorithm>
#include <arpa/inet.h>
#include <array>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <netinet/icmp6.h>
#include <netinet/if_ether.h>
#include <netpacket/packet.h>
#include <sys/ioctl.h>

namespace kcmping::watch {
namespace {

template <typename Plain>
std::string bytes_of(const Plain& value)
{
    return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

template <typename Plain>
Plain from_bytes(std::string_view bytes)
{
    Plain value{};
    bytes.copy(reinterpret_cast<char*>(&value), sizeof(value));
    return value;
}

std::string network_form(const std::string& address)
{
    const int family = family_of(address);
    in6_addr binary{};
    if (inet_pton(family, without_scope(address).c_str(), &binary) != 1)
        return {};
    return bytes_of(binary).substr(0, family == AF_INET ? sizeof(in_addr) : sizeof(in6_addr));
}

/// A message of rtnetlink. Each header and attribute here is a multiple of four bytes long.
template <typename Header>
struct Netlink {
    Header header{};
    std::map<uint16_t, std::string> attributes;
};

template <typename Header>
std::optional<Netlink<Header>> ask_kernel(uint16_t type, const Netlink<Header>& question)
{
    std::string bytes = bytes_of(question.header);
    for (const auto& [key, value] : question.attributes)
        if (!value.empty())
            bytes += bytes_of(rtattr{static_cast<uint16_t>(RTA_LENGTH(value.size())), key}) + value;
    const auto size = static_cast<uint32_t>(NLMSG_LENGTH(bytes.size()));
    bytes.insert(0, bytes_of(nlmsghdr{size, type, NLM_F_REQUEST}));

    // The kernel has queued its answer by the time that send() returns.
    const Descriptor kernel(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE));
    std::array<char, 4096> buffer{};
    send(kernel.get(), bytes.data(), bytes.size(), 0);
    const ssize_t length = recv(kernel.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
    std::string_view rest(buffer.data(), std::max<ssize_t>(length, 0));
    if (rest.size() < NLMSG_LENGTH(sizeof(Header)) ||
        from_bytes<nlmsghdr>(rest).nlmsg_type == NLMSG_ERROR)
        return std::nullopt;

    Netlink<Header> answer{from_bytes<Header>(rest.substr(sizeof(nlmsghdr)))};
    rest.remove_prefix(NLMSG_LENGTH(sizeof(Header)));
    while (rest.size() >= sizeof(rtattr)) {
        const auto [span, key] = from_bytes<rtattr>(rest);
        answer.attributes[key] = rest.substr(sizeof(rtattr), span - sizeof(rtattr));
        rest.remove_prefix(std::clamp<size_t>(RTA_ALIGN(span), sizeof(rtattr), rest.size()));
    }
    return answer;
}

/// The RDMA core leaves by the interface that a scope names, or that has the source.
std::string implied_interface(const Route& route)
{
    for (const std::string& address : {route.address, route.source})
        if (const size_t scope = address.find('%'); scope != std::string::npos)
            return interface_named(address.substr(scope + 1), true);
    if (!route.source.empty())
        for (const auto& [interface, addresses] : local_addresses())
            if (std::ranges::count(addresses, route.source) > 0)
                return interface;
    return {};
}

/// It stays open, since closing a packet socket takes an RCU grace period.
int packet_socket()
{
    static const Descriptor packets(socket(AF_PACKET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    return packets.get();
}

std::string ethernet_address(int interface)
{
    ifreq request{};
    request.ifr_ifindex = interface;
    if (ioctl(packet_socket(), SIOCGIFNAME, &request) != 0 ||
        ioctl(packet_socket(), SIOCGIFHWADDR, &request) != 0 ||
        request.ifr_hwaddr.sa_family != ARPHRD_ETHER)
        return {};
    return {request.ifr_hwaddr.sa_data, ETH_ALEN};
}

template <typename Address>
bool send_packet(int descriptor, const std::string& packet, const Address& destination)
{
    return sendto(descriptor, packet.data(), packet.size(), MSG_DONTWAIT,
                  reinterpret_cast<const sockaddr*>(&destination), sizeof(destination)) > 0;
}

bool send_arp_request(const NextHop& hop, const std::string& mac)
{
    const arphdr header{htons(ARPHRD_ETHER), htons(ETH_P_IP), ETH_ALEN, sizeof(in_addr),
                        htons(ARPOP_REQUEST)};
    const sockaddr_ll everyone{.sll_family = AF_PACKET,
                               .sll_protocol = htons(ETH_P_ARP),
                               .sll_ifindex = hop.interface,
                               .sll_halen = ETH_ALEN,
                               .sll_addr = {0xff, 0xff, 0xff, 0xff, 0xff, 0xff}};
    const std::string unknown(ETH_ALEN, '\0');
    return send_packet(packet_socket(), bytes_of(header) + mac + hop.source + unknown + hop.address,
                       everyone);
}

/// As RFC 4861 has it: to the solicited-node group, with a hop limit of 255.
bool send_solicitation(const NextHop& hop, const std::string& mac)
{
    constexpr size_t group_prefix = 13;
    constexpr int hop_limit = 255;
    const std::string group =
        network_form("ff02::1:ff00:0").substr(0, group_prefix) + hop.address.substr(group_prefix);
    const auto on_link = [&hop](const std::string& address) {
        return sockaddr_in6{.sin6_family = AF_INET6,
                            .sin6_addr = from_bytes<in6_addr>(address),
                            .sin6_scope_id = static_cast<uint32_t>(hop.interface)};
    };
    const std::string packet = bytes_of(icmp6_hdr{ND_NEIGHBOR_SOLICIT}) + hop.address +
                               bytes_of(nd_opt_hdr{ND_OPT_SOURCE_LINKADDR, 1}) + mac;

    const Descriptor icmp(socket(AF_INET6, SOCK_RAW | SOCK_CLOEXEC, IPPROTO_ICMPV6));
    const sockaddr_in6 source = on_link(hop.source);
    setsockopt(icmp.get(), IPPROTO_IPV6, IPV6_MULTICAST_HOPS, &hop_limit, sizeof(hop_limit));
    return bind(icmp.get(), reinterpret_cast<const sockaddr*>(&source), sizeof(source)) == 0 &&
           send_packet(icmp.get(), packet, on_link(group));
}

} // namespace

std::optional<NextHop> next_hop(const Route& route, std::string interface)
{
    if (interface.empty())
        interface = implied_interface(route);
    // Asking for a name that no interface has would make the kernel run modprobe.
    const unsigned index = interface.empty() ? 0 : if_nametoindex(interface.c_str());
    NextHop hop{static_cast<uint8_t>(family_of(route.address)), static_cast<int>(index),
                network_form(route.address), network_form(route.source)};
    const auto bits = [](const std::string& address) -> uint8_t { return address.size() * 8; };
    auto found = ask_kernel<rtmsg>(
        RTM_GETROUTE,
        {{hop.family, bits(hop.address), bits(hop.source)},
         {{RTA_DST, hop.address}, {RTA_SRC, hop.source}, {RTA_OIF, bytes_of(hop.interface)}}});
    if (hop.address.empty() || !found || found->header.rtm_type != RTN_UNICAST)
        return std::nullopt;

    hop.interface = from_bytes<int>(found->attributes[RTA_OIF]);
    if (found->attributes.contains(RTA_GATEWAY))
        hop.address = found->attributes[RTA_GATEWAY];
    if (hop.source.empty())
        hop.source = found->attributes[RTA_PREFSRC];
    // RTA_VIA names a router of the other family.
    if (hop.source.empty() || found->attributes.contains(RTA_VIA))
        return std::nullopt;
    return hop;
}

bool is_unresolved(const NextHop& hop)
{
    const auto entry =
        ask_kernel<ndmsg>(RTM_GETNEIGH, {{.ndm_family = hop.family, .ndm_ifindex = hop.interface},
                                         {{NDA_DST, hop.address}}});
    return entry && (entry->header.ndm_state & (NUD_INCOMPLETE | NUD_FAILED)) != 0;
}

bool solicit(const NextHop& hop)
{
    const std::string mac = ethernet_address(hop.interface);
    if (mac.empty())
        return false;
    return hop.family == AF_INET ? send_arp_request(hop, mac) : send_solicitation(hop, mac);
}

} // namespace kcmping::watch
