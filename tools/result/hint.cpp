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
    {"no_route", "", "check \"ip route get {address}\", and that the interface is up"},
    {"no_scope", "", "name the interface, as in {address}%eth0"},
    {"bad_address", "", "give -I or --bind an address that \"ip address\" shows on this host"},
    {"bad_gid", "",
     "look at the port's gids and gid_attrs in /sys/class/infiniband, or leave out --gid-index; "
     "both ends need a GID of the same RoCE version"},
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
    {"address_in_use", "",
     "see who has the port with \"kcmping list\" and \"rdma resource show cm_id\", or choose "
     "another with -p; rdma_cm and ib_cm cannot share one"},
    {"no_listener", "",
     "run \"kcmping serve\" on {address} and check -p: by default rdma_cm listens on 7174 and "
     "ib_cm on 7175"},
    {"wrong_address", "", "connect to the address that the server is bound to, or drop its --bind"},
    {"rejected", "",
     "check that port {port} belongs to a kcmping or rping server, and that it listens on "
     "{address} and not on another of its addresses"},
    {"busy", "",
     "wait for other clients to finish, or raise the server's --max-clients or "
     "--max-memory"},
    {"limit", "", "lower -s, --depth or --qps, or raise the server's --max-memory"},
    {"denied", "", "add this host's address to the server's --allow"},
    {"version", "", "install the same release of kcmping on both hosts (\"kcmping --version\")"},
    {"mtu_mismatch", "",
     "give both interfaces the same MTU (\"ip link\"), or pass the smaller path MTU with --mtu"},
    {"unsupported", "",
     "leave out the option that needs this, or use a device or peer that has it"},
    {"timeout", "resolve_addr", "check that {address} is up and answers ping(8)"},
    {"timeout", "resolve_route", "check that the subnet manager is running (\"sminfo\")"},
    {"timeout", "connect",
     "check that {address} is up and has an RDMA device on that interface, and that no firewall "
     "drops UDP port 4791 (RoCE) or TCP port {port} (iWARP)"},
    {"timeout", "",
     "look for packet loss and for unequal MTUs along the path (--mtu 256 rules them out), or "
     "raise --timeout"},
    {"not_established", "",
     "the RTU is being lost; run the server with --notify both, so that data can stand in for it"},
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
    {"no_memory", "", "lower -s, --depth or --qps"},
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
        return fmt::format("That points to the listener on port {}, and not to the fabric: run "
                           "\"kcmping serve --cm both\" there.",
                           run.snapshot.text("peer.port"));
    if (reason == "busy" || reason == "limit" || reason == "denied")
        return "That points to the limits of that CM's listener, and not to the fabric.";
    if (phase.starts_with("resolve") && raw)
        return "That points to this host's GID table or path lookup, or to --device, --ib-port, "
               "--gid-index or --pkey, which only ib_cm obeys.";
    if (phase.starts_with("resolve"))
        return "That points to rdma_cm's choice of device or GID on this host: see "
               "default_roce_mode in /sys/kernel/config/rdma_cm.";
    if (phase == "create_qp" || phase == "connect")
        return "Both send the same CM messages, so that points to what is in them: the service ID, "
               "GID type or traffic class, or the CM's timeout and retries.";
    return "Once connected, both use the same data path, so that points to a path or QP attribute "
           "that differs, or to a fault that comes and goes.";
}

} // namespace

std::string hint_for(const Run& run)
{
    if (!run.failure)
        return {};
    const Failure& failure = *run.failure;
    const std::string phase = failure.detail.text("phase");
    if (is_own_doing(run))
        return fmt::format("leave out --fault {}, which causes this on purpose",
                           run.settings.text("fault"));
    if (failure.reason == "peer_gone" && failure.detail.text("status_kind") == "wc")
        return "if the other end is still running, look for packet loss and for unequal MTUs along "
               "the path (--mtu 256 rules them out)";
    if (failure.reason == "timeout" && phase == "connect" &&
        run.path.text("transport") == "infiniband")
        return "check that the peer's port is Active, that it has ib_cm loaded, and that both "
               "ports have this P_Key";
    if (failure.reason == "unsupported" && run.snapshot.text("cm") == ib_cm &&
        (phase == "resolve_addr" || phase == "listen"))
        return "use --cm rdma_cm, which works on every kind of device";

    const auto* hint = std::ranges::find_if(hints, [&](const Hint& entry) {
        return entry.reason == failure.reason && (entry.phase.empty() || entry.phase == phase);
    });
    if (hint == hints.end())
        return {};
    const std::string address = run.snapshot.text("peer.address");
    return fmt::format(fmt::runtime(hint->text),
                       fmt::arg("address", address.empty() ? "ADDRESS" : address),
                       fmt::arg("port", run.snapshot.text("peer.port")));
}

std::string device_hint(const std::vector<std::string>& addresses)
{
    if (addresses.empty())
        return "no address of this host has an RDMA device; load the card's driver, or make a "
               "Soft-RoCE one with \"modprobe rdma_rxe; rdma link add rxe0 type rxe netdev eth0\"";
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
    if (!silence || mtu_proven || !connected(run))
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
