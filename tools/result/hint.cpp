// SPDX-License-Identifier: GPL-2.0-only
#include "result/hint.h"

#include "base/text.h"
#include "base/units.h"

#include <algorithm>
#include <fmt/core.h>

namespace kcmping {
namespace {

struct Hint {
    std::string_view reason;
    std::string_view phase; ///< Empty for any. The first entry that matches is used.
    std::string_view text;
};

constexpr std::string_view inactive_port =
    "see the port's state in \"kcmping doctor\": if it is down, check the cable and the switch "
    "port; if it stays in init, the subnet manager has not brought it up";

constexpr auto hints = std::to_array<Hint>({
    {"no_route", "",
     "check \"ip route get {route}\", that the interface is up, "
     "and that any -I or --device is on that route"},
    {"no_scope", "", "name the interface, as in {address}%{interface}"},
    {"bad_address", "listen", "give --bind an address that \"kcmping doctor\" shows on this host"},
    {"bad_address", "resolve_addr",
     "leave out -I, or give it an address or an interface that \"kcmping doctor\" shows on this "
     "host"},
    {"bad_address", "", "see in \"ip address\" whether the local address is still there"},
    {"bad_gid", "",
     "look at the port's gids and gid_attrs in /sys/class/infiniband, or leave out --gid-index; "
     "both ends need a GID of the same RoCE version, and a route to each other"},
    {"no_sm", "",
     "start a subnet manager on one host (\"systemctl start opensm\") or switch of this fabric; "
     "\"sminfo\" shows the one in charge"},
    {"no_path", "",
     "check the peer's GID and that its port is Active (\"ibstat\" there), and that the subnet "
     "manager has put both ports in the partition, one as a full member"},
    {"sa_timeout", "",
     "the subnet manager has stopped or is overloaded: check \"sminfo\", \"saquery -p\" and its "
     "log, "
     "or raise --timeout"},
    {"address_in_use", "listen",
     "see who has the port with \"kcmping list\" and \"rdma resource show cm_id\", or choose "
     "another; rdma_cm and ib_cm cannot share one"},
    {"address_in_use", "",
     "this host has run out of source ports: wait for old connections to time out, or widen "
     "net.ipv4.ip_local_port_range"},
    {"no_listener", "",
     "run \"{serve}\" on {address}; if a server runs there already, compare its port, CM, --bind "
     "and --device (\"kcmping list\" there): by default rdma_cm listens on 7174 and ib_cm on 7175"},
    {"wrong_address", "",
     "connect to the address that the server is bound to, or run it without --bind, --device, -4 "
     "and -6"},
    {"rejected", "",
     "check that port {port} belongs to a kcmping or rping server, and that it listens on "
     "{address} and not on another of its addresses"},
    {"busy", "",
     "wait for other tests to finish, or raise --max-clients or --max-memory on {finder}; a "
     "server with --once takes only one client"},
    {"limit", "",
     "{other_limit}{lower}raise --max-memory on {finder}, as far as its free memory allows"},
    {"denied", "", "add \"--allow {local}\" to the server's command"},
    {"version", "", "install the same release of kcmping on both hosts (\"kcmping --version\")"},
    {"mtu_mismatch", "",
     "give both interfaces the same MTU (\"ip link\"), or pass the smaller path MTU with --mtu"},
    {"unsupported", "",
     "leave out the option that needs this, or use a device or peer that has it"},
    {"timeout", "resolve_addr",
     "check that {address} is up and answers ping(8) through the same interface"},
    {"timeout", "resolve_route",
     "on InfiniBand, check that the subnet manager is running (\"sminfo\"); else raise --timeout"},
    {"timeout", "connect",
     "check that {address} is up, has an RDMA device on that interface and has a route back, and "
     "that no firewall drops {traffic}"},
    {"timeout", "",
     "look for packet loss and for unequal MTUs along the path{mtu_test}, or raise --timeout"},
    {"not_established", "",
     "the RTU is being lost: look for packet loss, and leave the server's --notify at both, so "
     "that data can stand in for it"},
    {"peer_gone", "",
     "see why the other end stopped, in its output or with \"kcmping list\" there"},
    {"protocol", "", "check that the other end is kcmping or rping, and not another service"},
    {"completion", "",
     "look at both hosts' kernel logs and at \"rdma statistic\"; retries that run out mean packet "
     "loss or unequal MTUs"},
    {"corrupt", "",
     "repeat it against this host's own address, then over another port or cable, to tell the "
     "host from the fabric"},
    {"device_removed", "", "see \"rdma link\" and the kernel log for why the device went"},
    {"port_down", "resolve_addr", inactive_port},
    {"port_down", "resolve_route", inactive_port},
    {"port_down", "", "check the cable and the switch port, \"rdma link\" and \"ip link\""},
    {"no_memory", "", "{lower}free some memory on {finder}"},
    {"local_error", "", "see the kernel log (\"dmesg\")"},
    {"lease_expired", "",
     "do not suspend the tool: the module stops a test whose tool has been silent for 2 seconds"},
});

bool is_broken(const Run& run)
{
    return run.failure && exit_status(run) != ExitStatus::interrupted;
}

bool is_own_doing(const Run& run)
{
    const std::string fault = run.settings.text("fault");
    const std::string& reason = run.failure->reason;
    if (reason == "corrupt")
        return fault == "corrupt" || fault == "stale" || fault == "shift" || fault == "swap";
    return reason == "rejected" && fault == "reject";
}

std::string lone_failure_cause(const Run& run)
{
    const std::string& reason = run.failure->reason;
    const std::string phase = run.failure->detail.text("phase");
    const bool raw = run.snapshot.text("cm") == ib_cm;

    if (reason == "no_listener" || reason == "wrong_address" || reason == "rejected")
        return fmt::format("That points to the listener on port {}, and not to the fabric: see "
                           "\"kcmping list\" there, and restart the server with --cm both.",
                           run.snapshot.text("peer.port"));
    if (reason == "busy" || reason == "limit" || reason == "denied")
        return "That points to the limits of that CM's listener, and not to the fabric.";
    if (phase.starts_with("resolve") && raw)
        return "That points to this host's GID table or path lookup, or to --pkey, which only "
               "ib_cm obeys.";
    if (phase.starts_with("resolve"))
        return "That points to rdma_cm's choice of device or GID on this host: see "
               "default_roce_mode in /sys/kernel/config/rdma_cm.";
    if (phase == "create_qp" || phase == "connect")
        return "Both send the same CM messages, so that points to what is in them: the service ID, "
               "GID type or traffic class, or the CM's timeout and retries.";
    return "Once connected, both use the same data path, so that points to a path or QP attribute "
           "that differs, or to a fault that comes and goes.";
}

bool is_over_iwarp(const Run& run)
{
    return run.path.text("transport") == "iwarp";
}

/// iWARP has no path MTU to lower.
const char* mtu_test(const Run& run)
{
    return is_over_iwarp(run) ? "" : " (--mtu 256 rules them out)";
}

std::string traffic_of(const Run& run)
{
    const std::string tcp = fmt::format("TCP port {} (iWARP)", run.snapshot.text("peer.port"));
    const std::string udp = "UDP port 4791 (RoCE)";
    if (!run.path.has("transport"))
        return udp + " or " + tcp;
    if (run.path.text("transport") == "roce_v1")
        return "Ethernet type 0x8915 (RoCE v1, which no router passes on)";
    return is_over_iwarp(run) ? tcp : udp;
}

/// A server that would have answered, and that has the other CM's port where a client expects it.
std::string serve_command_for(const Run& run)
{
    const uint64_t port = run.snapshot.number("peer.port").value_or(default_port);
    if (port == default_port || port == default_port + 1)
        return "kcmping serve";
    if (port == 1 || port == UINT16_MAX)
        return fmt::format("kcmping serve --cm rdma_cm -p {}", port);
    return fmt::format("kcmping serve -p {}", port - (run.snapshot.text("cm") == ib_cm ? 1 : 0));
}

/// On iWARP, memory is not the only limit that this end can meet.
const char* other_limit(const Run& run)
{
    return is_over_iwarp(run) && run.failure->detail.text("side") != "peer"
               ? "for connects that have yet to end, wait a few minutes; for memory, "
               : "";
}

/// As "ip route get" takes it, which knows no scopes.
std::string route_query(const std::string& address, const Circumstances& known)
{
    const size_t percent = address.find('%');
    const std::string interface =
        percent == std::string::npos ? known.interface : address.substr(percent + 1);
    return address.substr(0, percent) + (known.source.empty() ? "" : " from " + known.source) +
           (interface.empty() ? "" : " oif " + interface);
}

std::string fill_in(std::string_view text, const Run& run, const Circumstances& known)
{
    const auto fact = [&run](const char* key) {
        return run.snapshot.has(key) ? run.snapshot.text(key) : "ADDRESS";
    };
    const std::string address = fact(known.is_server ? "local.address" : "peer.address");
    // On InfiniBand a server knows its client by GID.
    const std::string local = run.path.text("transport") == "infiniband"
                                  ? run.path.text("path.sgid")
                                  : fact("local.address");
    const bool by_peer = run.failure->detail.text("side") == "peer";
    return fmt::format(
        fmt::runtime(text), fmt::arg("address", address),
        fmt::arg("port", run.snapshot.text("peer.port")),
        fmt::arg("local", local.substr(0, local.find('%'))),
        fmt::arg("route", route_query(address, known)),
        fmt::arg("interface", known.rdma_interfaces.empty() ? "eth0" : known.rdma_interfaces[0]),
        fmt::arg("serve", serve_command_for(run)), fmt::arg("traffic", traffic_of(run)),
        fmt::arg("mtu_test", mtu_test(run)),
        fmt::arg("lower", known.smaller.empty() ? "" : "lower " + known.smaller + ", or "),
        fmt::arg("other_limit", other_limit(run)),
        fmt::arg("finder", by_peer ? "the peer" : "this host"));
}

/// Where more than the reason and the phase decide. Else empty.
std::string special_hint(const Run& run, const Circumstances& known)
{
    const std::string& reason = run.failure->reason;
    const Record& detail = run.failure->detail;
    const std::string phase = detail.text("phase");
    if (is_own_doing(run))
        return fmt::format("leave out --fault {}, which causes this on purpose",
                           run.settings.text("fault"));
    if (reason == "peer_gone" && detail.text("status_kind") == "wc")
        return fmt::format("if the other end is still running, look for packet loss and for "
                           "unequal MTUs along the path{}",
                           mtu_test(run));
    if (reason == "timeout" && phase == "connect" && run.path.text("transport") == "infiniband")
        return "check that the peer's port is Active, that it has ib_cm loaded, and that both "
               "ports have this P_Key";
    if (reason == "mtu_mismatch" && phase == "resolve_route")
        return "lower --mtu or leave it out, or raise the interface's MTU (\"ip link\")";
    if (reason == "unsupported" && run.snapshot.text("cm") == ib_cm &&
        (phase == "resolve_addr" || phase == "listen"))
        return "use --cm rdma_cm, which works on every kind of device" +
               (known.ib_cm_options.empty()
                    ? ""
                    : ", and leave out " + join(known.ib_cm_options, " and "));
    return {};
}

} // namespace

std::string hint_for(const Run& run, const Circumstances& known)
{
    if (!run.failure)
        return {};
    if (auto hint = special_hint(run, known); !hint.empty())
        return hint;
    const std::string phase = run.failure->detail.text("phase");
    if (known.is_server && phase == "accept")
        return "see what the client advises, since it chooses the test and the path";
    const auto* hint = std::ranges::find_if(hints, [&](const Hint& entry) {
        return entry.reason == run.failure->reason && (entry.phase.empty() || entry.phase == phase);
    });
    return hint == hints.end() ? "" : fill_in(hint->text, run, known);
}

std::string device_hint(const std::vector<std::string>& addresses, const std::string& interface)
{
    if (addresses.empty())
        return fmt::format("no address of this host has an RDMA device; load the card's driver, or "
                           "make a Soft-RoCE one with \"modprobe rdma_rxe; rdma link add rxe0 type "
                           "rxe netdev {}\"",
                           interface);
    return "use a network that has an RDMA device; these local addresses do: " +
           join(addresses, ", ");
}

std::string gid_hint(const Failure& failure)
{
    if (failure.reason == "no_device" && failure.detail.text("side") != "peer")
        return "--dgid needs an InfiniBand port: check --device and --ib-port against "
               "\"kcmping doctor\", or give a RoCE or iWARP peer's IP address as HOST";
    if (failure.reason == "wrong_address")
        return "run the server without --bind, or give its IPoIB address as HOST";
    return {};
}

std::string sweep_hint(const Run& run, uint64_t last_passed)
{
    constexpr uint64_t largest_mtu = 4096;
    const Failure& failure = *run.failure;
    const bool silence = failure.reason == "timeout" || failure.detail.text("status_kind") == "wc";
    // A size that fills a packet has passed, so larger ones send nothing new.
    const bool mtu_proven = last_passed >= run.path.number("path.mtu").value_or(largest_mtu);
    if (!silence || mtu_proven || !connected(run) || is_over_iwarp(run) ||
        run.snapshot.number("size").value_or(UINT64_MAX) < last_passed)
        return failure.hint;
    return fmt::format("{} got through and more did not, which points to an MTU: compare both "
                       "interfaces and every switch between them, or lower --mtu",
                       format_size(last_passed));
}

std::string diagnose_lone_failure(const std::vector<Run>& runs)
{
    const auto broken = std::ranges::find_if(runs, is_broken);
    if (broken == runs.end() || broken->failure->reason == "gate" ||
        broken->failure->reason == "lease_expired")
        return {};
    const std::string cm = broken->snapshot.text("cm");
    bool other_worked = false;
    for (const Run& run : runs) {
        if (run.snapshot.text("cm") == cm)
            continue;
        if (is_broken(run))
            return {};
        other_worked |= !run.failure;
    }
    if (!other_worked)
        return {};
    return fmt::format("Only {} failed. {}", cm, lone_failure_cause(*broken));
}

} // namespace kcmping
