// SPDX-License-Identifier: GPL-2.0-only
#include "output/doctor.h"

#include "base/text.h"
#include "base/units.h"
#include "output/layout.h"

#include <fmt/format.h>

namespace kcmping {
namespace {

using Items = std::vector<std::string>;

Items or_none(Items items)
{
    if (items.empty())
        items.emplace_back("none");
    return items;
}

std::string link_line(const Port& port)
{
    Items items{port.link_layer};
    if (port.transport == "roce" || port.transport == "iwarp")
        items.emplace_back(port.transport == "roce" ? "RoCE" : "iWARP");
    if (!port.rate.empty())
        items.push_back(port.rate);
    if (port.lid > 0U)
        items.push_back(fmt::format("LID {}", port.lid.value_or(0)));
    if (port.sm_lid > 0U)
        items.push_back(fmt::format("subnet manager at LID {}", port.sm_lid.value_or(0)));
    return labelled("link layer", items);
}

std::string rate_line(const Port& port)
{
    if (!port.link)
        return {};
    Items items{format_bit_rate(static_cast<double>(port.link->bytes_per_second)) + " of data"};
    if (const auto lanes = port.link->lanes)
        items.push_back(format_count(*lanes, "lane"));
    return labelled("link rate", items);
}

std::string card_line(const Card& card)
{
    Items items;
    if (!card.driver.empty())
        items.push_back("driver " + card.driver);
    if (!card.firmware.empty())
        items.push_back("firmware " + card.firmware);
    if (card.numa_node)
        items.push_back(fmt::format("NUMA node {}", *card.numa_node));
    return labelled("card", items);
}

std::string pcie_lines(const Port& port)
{
    const auto& pcie = port.card.pcie;
    if (!pcie)
        return {};
    Items items{pcie->address};
    if (pcie->function != "physical")
        items.emplace_back(pcie->function == "virtual" ? "virtual function" : "subfunction");
    items.push_back(pcie->current ? format_link(*pcie->current) : "link not known");
    std::string text = labelled("PCIe", items);
    for (const auto& limit : pcie_limits(port))
        text += labelled("", {limit});
    return text;
}

std::string netdev_lines(const Port& port)
{
    Items names;
    Items addresses;
    for (const Netdev& netdev : port.netdevs) {
        names.push_back(netdev.name);
        for (const auto& address : netdev.addresses)
            addresses.push_back(address.starts_with("fe80:") ? address + '%' + netdev.name
                                                             : address);
    }
    return labelled("netdev", or_none(names)) + labelled("addresses", or_none(addresses));
}

std::string gid_lines(const Port& port)
{
    std::vector<Items> rows;
    rows.reserve(port.gids.size());
    for (const Gid& gid : port.gids)
        rows.push_back({fmt::format("{:<10}", rows.empty() ? "GIDs" : ""),
                        std::to_string(gid.index), gid.value, gid.type,
                        port.netdevs.size() > 1 ? gid.netdev : ""});
    return rows.empty() ? labelled("GIDs", {"none"}) : table(rows, "lllll");
}

std::string mtu_line(const Port& port)
{
    Items items;
    for (const Netdev& netdev : port.netdevs)
        if (netdev.mtu)
            items.push_back(fmt::format("{} on {}", *netdev.mtu, netdev.name));
    if (const auto mtu = largest_path_mtu(port))
        items.push_back(fmt::format("so up to {} for a path", *mtu));
    if (port.transport == "infiniband")
        items.emplace_back("the subnet manager sets each path's");
    return labelled("MTU", items);
}

std::string support_text(const Lacks& lacks, std::string_view sides)
{
    if (lacks.empty())
        return fmt::format("supported as {}", sides);
    return fmt::format("{} supported as {}: {}", can_run_despite(lacks) ? "partly" : "not", sides,
                       describe_lacks(lacks));
}

std::string protocol_lines(const StorageProtocol& protocol, const Lacks& lacks)
{
    const Lacks client = lacks_of(lacks, protocol.key, "client");
    const Lacks server = lacks_of(lacks, protocol.key, "server");
    if (describe_lacks(client) == describe_lacks(server)) {
        const std::string both = fmt::format("{} and {}", protocol.client, protocol.server);
        return labelled(protocol.name, {support_text(client, both)});
    }
    return labelled(protocol.name, {support_text(client, protocol.client)}) +
           labelled("", {support_text(server, protocol.server)});
}

std::string storage_lines(const Port& port)
{
    if (!port.storage_lacks)
        return labelled("storage", {"not known: only the loaded module can tell"});
    std::string text;
    for (const StorageProtocol& protocol : storage_protocols)
        text += protocol_lines(protocol, *port.storage_lacks);
    return text;
}

/// These are never folded, so that a command in them can be copied.
std::string check_lines(const std::vector<Check>& checks)
{
    const auto line = [](std::string_view status, std::string_view label, const std::string& text) {
        return text.empty() ? "" : fmt::format("{:<9}{:<11}{}\n", status, label, text);
    };
    std::string text;
    for (const Check& check : checks) {
        const Record evidence = check.finding.detail.section("evidence");
        std::vector<std::string> facts;
        for (const auto& fact : evidence)
            facts.push_back(fact.key + '=' + evidence.text(fact.key));
        text += line(check.status(), check.name, check.finding.message) +
                line("", "evidence:", join(facts, ", ")) + line("", "try:", check.finding.hint);
    }
    return text;
}

} // namespace

std::string doctor_text(const Report& report)
{
    std::string text;
    for (const Port& port : report.ports) {
        const std::string physical =
            port.physical_state.empty() ? "" : ", physically " + port.physical_state;
        text += fmt::format("{} port {}\n", port.device, port.number) +
                labelled("state", {port.state + physical}) + link_line(port) + rate_line(port) +
                card_line(port.card) + pcie_lines(port) + netdev_lines(port) + gid_lines(port) +
                mtu_line(port);
        for (const char* cm : {rdma_cm, ib_cm}) {
            const auto [usable, remark] = usability(port, cm);
            text += labelled(cm, {(usable ? "can work " : "cannot work: ") + remark});
        }
        text += storage_lines(port) + '\n';
    }
    return text + check_lines(report.checks);
}

std::string diagnosis_text(const Report& report)
{
    const Record link = report.link.value_or(Record{});
    std::string text = "doctor: ";
    if (link.has("local.address") && link.has("device"))
        text += fmt::format("{} ({}) -> ", link.text("local.address"), link.text("device"));
    text += link.text(link.has("peer.address") ? "peer.address" : "peer.name") + '\n';

    std::vector<std::string> causes;
    for (const auto& [name, finding] : report.checks) {
        const std::string direction = finding.detail.text("direction");
        if (!finding.reason.empty())
            causes.push_back(finding.reason + (direction.empty() ? "" : " (" + direction + ')'));
    }
    text += check_lines(report.checks);
    if (!causes.empty())
        return text + fmt::format("\nFound: {}\n", join(causes, ", "));
    return report.failure ? text : text + "\nFound nothing wrong.\n";
}

} // namespace kcmping
