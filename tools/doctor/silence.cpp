// SPDX-License-Identifier: GPL-2.0-only
// Why no ping gets through, and whether one with other settings would.
#include "cli/values.h"
#include "doctor/checks.h"

#include <algorithm>
#include <fmt/format.h>

namespace kcmping {
namespace {

/// The default, and the classes that fabrics most often give to RoCE.
constexpr std::array usual_classes{0U, 26U << 2, 24U << 2, 3U << 2, 46U << 2};

const char* roce_version_of(const Run& run)
{
    return run.path.text("transport") == "roce_v1" ? "RoCE v1" : "RoCE v2";
}

std::optional<Gid> gid_of_other_version(Exam& exam, const Run& run)
{
    for (const Gid& gid : exam.fabric.local_port(run).value_or(Port{}).gids)
        if (gid.value == run.path.text("path.sgid") && gid.type.starts_with("RoCE") &&
            gid.type != roce_version_of(run))
            return gid;
    return std::nullopt;
}

/// Whether it still fails, and so the link has not just come back by itself.
bool fails_again(Exam& exam, const Run& run)
{
    return !moved_data(exam.run_all({exam.probe(run.snapshot.text("cm"), one_ping())}).front());
}

bool try_other_version(Exam& exam, const Run& failed)
{
    const auto gid = gid_of_other_version(exam, failed);
    if (!gid || chosen_cms(exam.options).back() == rdma_cm)
        return false;
    Settings ping = one_ping();
    ping["gid_index"] = std::to_string(gid->index);
    const Run other = exam.run_all({exam.probe(ib_cm, ping)}).front();
    if (!moved_data(other) && other.failure->reason != "no_listener")
        return false;
    if (!fails_again(exam, failed))
        return true;

    Finding finding{"roce_version"};
    finding.message = fmt::format("this end uses {}, but only {} reaches the server",
                                  roce_version_of(failed), gid->type);
    finding.hint = fmt::format("write \"{}\" to /sys/kernel/config/rdma_cm/{}/ports/{}/"
                               "default_roce_mode, or give the server and the path both versions",
                               gid->type == "RoCE v1" ? "IB/RoCE v1" : gid->type,
                               failed.snapshot.text("device"), failed.snapshot.text("device_port"));
    finding.evidence.set("fails", failed.path.text("transport"));
    finding.evidence.set("works", other.path.text("transport"));
    finding.evidence.set("gid_index", gid->index);
    exam.find(finding);
    exam.working["gid_index"] = ping["gid_index"];
    return true;
}

bool try_other_classes(Exam& exam, const Run& silent)
{
    const std::string cm = silent.snapshot.text("cm");
    std::vector<Probe> probes;
    for (const unsigned tos : usual_classes) {
        probes.push_back(exam.probe(cm, one_ping()));
        probes.back().settings["tos"] = std::to_string(tos);
    }
    const std::vector<Run> runs = exam.run_all(probes);
    const auto through = std::ranges::find_if(runs, moved_data);
    if (through == runs.end())
        return false;
    if (!fails_again(exam, silent))
        return true;

    exam.cm = cm;
    exam.working["tos"] = probes.at(through - runs.begin()).settings["tos"];
    const auto tos = static_cast<unsigned>(
        silent.settings.number("tos").value_or(silent.path.count("path.traffic_class")));
    exam.dropped_class = tos;
    exam.find(dropped_classes(exam, {tos}));
    return true;
}

std::string filtered_traffic(const Run& run)
{
    const std::string transport = run.path.text("transport");
    if (transport == "iwarp")
        return "iWARP on TCP port " + run.snapshot.text("peer.port");
    return transport == "roce_v1" ? "RoCE v1 (Ethernet type 0x8915)" : "RoCE v2 (UDP port 4791)";
}

/// The host answers over IP, so what is silent is the RDMA traffic alone.
void blame_filter(Exam& exam, const Run& silent, Finding& finding)
{
    const std::string traffic = filtered_traffic(silent);
    finding.cause = "blocked";
    finding.message = fmt::format("the host answers over IP, but {} gets no answer", traffic);
    finding.hint = "look for a firewall or an ACL on the hosts and the switches";
    if (silent.path.text("transport") == "iwarp")
        return;
    if (silent.path.text("transport") == "roce_v2" && exam.fabric.refuses_roce(silent)) {
        finding.direction.out = true;
        finding.message = fmt::format("the host answers over IP, but refuses {}", traffic);
        finding.hint = "see in \"kcmping doctor\" there whether it has a device with RoCE v2, and "
                       "not only v1; if so, a firewall rejects that port";
        finding.evidence.set("udp_refused", true);
        return;
    }
    finding.message += ": it is filtered, or the server's CM has stopped";
    finding.hint += fmt::format("; if there is none, run \"kcmping doctor {}\" on the server, "
                                "which finds a CM that has stopped",
                                silent.snapshot.text("peer.address"));
}

} // namespace

bool find_detour(Exam& exam, const Run& silent)
{
    const std::string transport = silent.path.text("transport");
    if (!met_silence(silent) && silent.failure->reason != "bad_gid")
        return false;
    if (transport.starts_with("roce") && try_other_version(exam, silent))
        return true;
    return met_silence(silent) && silent.failure->detail.text("phase") != "resolve_addr" &&
           try_other_classes(exam, silent);
}

std::optional<Finding> find_dead_cm(Exam& exam, const Run& failed)
{
    const Record& ends = failed.snapshot;
    if (failed.path.text("transport") == "iwarp" || !ends.has("local.address"))
        return std::nullopt;
    auto device = exam.fabric.dead_cm(ends.text("local.address"), ends.text("device"));
    const bool at_server = !device;
    if (at_server)
        device = exam.fabric.dead_cm(ends.text("peer.address"), "");
    if (!device)
        return std::nullopt;

    Finding finding = finding_of(failed);
    finding.cause = "dead_cm";
    finding.message = fmt::format("the port of {} looks active, but its CM answers nothing, not "
                                  "even a request from itself",
                                  *device);
    finding.hint = "for Soft-RoCE, delete the RDMA link and add it again; for a card, see the "
                   "kernel log and reload its driver";
    finding.evidence.set("device", *device);
    finding.evidence.set("end", std::string(at_server ? "peer" : "local"));
    return finding;
}

Finding explain_silence(Exam& exam, const Run& silent)
{
    Finding finding = finding_of(silent);
    if (finding.evidence.text("phase") == "resolve_addr") {
        finding.cause = "unreachable";
        return finding;
    }
    if (connected(silent)) {
        finding.cause = "blocked";
        finding.message = "the CM's messages get through, but no data does, however small";
        finding.hint = "look for a filter that looks into RDMA packets, for a paused priority, "
                       "and at both hosts' kernel logs";
        return finding;
    }
    if (auto dead = find_dead_cm(exam, silent))
        return std::move(*dead);

    if (silent.path.text("transport") == "infiniband") {
        finding.cause = "dead_cm";
        finding.message = "the subnet manager has a path to the server's port, and this end's CM "
                          "works, but the server's does not answer";
        finding.evidence.set("end", std::string("peer"));
        return finding;
    }
    const bool answers = exam.fabric.answers_ip(silent);
    finding.evidence.set("icmp_answered", answers);
    if (answers) {
        blame_filter(exam, silent, finding);
        return finding;
    }
    finding.cause = "unreachable";
    finding.message = "the host answers neither RDMA nor an ICMP echo request";
    finding.hint = "check that it is up, has this address and a route back, and that no firewall "
                   "drops both";
    return finding;
}

} // namespace kcmping
