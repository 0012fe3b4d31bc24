// SPDX-License-Identifier: GPL-2.0-only
#include "host/tcp.h"

#include "base/file.h"
#include "host/address.h"

#include <algorithm>
#include <arpa/inet.h>
#include <array>
#include <cstring>
#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/tcp.h>
#include <map>

namespace kcmping {
namespace {

/// By their local ports.
using TcpSockets = std::map<uint16_t, tcp_info>;

struct SocketQuery {
    nlmsghdr header;
    inet_diag_req_v2 body;
};

SocketQuery socket_query(const std::string& address, uint16_t port)
{
    constexpr unsigned established = 1U << 1;
    SocketQuery query{{sizeof(query), SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | NLM_F_DUMP},
                      {.sdiag_family = static_cast<uint8_t>(family_of(address)),
                       .sdiag_protocol = IPPROTO_TCP,
                       .idiag_ext = 1U << (INET_DIAG_INFO - 1),
                       .idiag_states = established}};
    query.body.id.idiag_dport = htons(port);
    inet_pton(query.body.sdiag_family, without_scope(address).c_str(), query.body.id.idiag_dst);
    return query;
}

void add_socket(TcpSockets& sockets, const SocketQuery& query, nlmsghdr* message)
{
    // The kernel selects by port, but not by address.
    auto* socket = static_cast<inet_diag_msg*>(NLMSG_DATA(message));
    if (!std::ranges::equal(socket->id.idiag_dst, query.body.id.idiag_dst))
        return;
    size_t left = NLMSG_PAYLOAD(message, sizeof(*socket));
    for (auto* item = reinterpret_cast<rtattr*>(socket + 1); RTA_OK(item, left);
         item = RTA_NEXT(item, left))
        if (item->rta_type == INET_DIAG_INFO)
            std::memcpy(&sockets[socket->id.idiag_sport], RTA_DATA(item),
                        std::min<size_t>(RTA_PAYLOAD(item), sizeof(tcp_info)));
}

TcpSockets find_sockets(const SocketQuery& query)
{
    const Descriptor diag(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
    TcpSockets sockets;
    if (send(diag.get(), &query, sizeof(query), 0) < 0)
        return sockets;
    alignas(nlmsghdr) std::array<char, 8192> buffer{};
    for (ssize_t left = 0; (left = recv(diag.get(), buffer.data(), buffer.size(), 0)) > 0;)
        for (auto* message = reinterpret_cast<nlmsghdr*>(buffer.data()); NLMSG_OK(message, left);
             message = NLMSG_NEXT(message, left)) {
            if (message->nlmsg_type != SOCK_DIAG_BY_FAMILY)
                return sockets;
            add_socket(sockets, query, message);
        }
    return sockets;
}

void track_socket(const std::stop_token& stop, const SocketQuery& query, const TcpSockets& older,
                  Record& counters)
{
    uint32_t out_of_order = 0;
    uint64_t gaps = 0;
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(2)))
        for (const auto& [port, info] : find_sockets(query)) {
            if (older.contains(port))
                continue;
            // One lost segment puts all of those behind it out of order.
            gaps += info.tcpi_rcv_ooopack > out_of_order ? 1 : 0;
            out_of_order = info.tcpi_rcv_ooopack;
            const uint32_t needless = std::min(info.tcpi_dsack_dups, info.tcpi_total_retrans);
            counters.set("tcp_sent", uint64_t{info.tcpi_data_segs_out});
            counters.set("tcp_received", uint64_t{info.tcpi_data_segs_in});
            counters.set("tcp_resent", uint64_t{info.tcpi_total_retrans - needless});
            counters.set("tcp_gaps", gaps);
        }
}

} // namespace

TcpTracker::TcpTracker(const std::string& address, uint16_t port)
{
    const SocketQuery query = socket_query(address, port);
    thread_ = std::jthread(track_socket, query, find_sockets(query), std::ref(counters_));
}

Record TcpTracker::finish()
{
    thread_ = {};
    return counters_;
}

} // namespace kcmping
