// SPDX-License-Identifier: GPL-2.0-only
#include "report/host_tables.h"

#include "base/text.h"
#include "base/units.h"

#include <algorithm>
#include <fmt/format.h>

namespace kcmping::report {
namespace {

bool is_slowness(const std::string& fault)
{
    return fault.starts_with("slow");
}

std::string evidence_of(const std::string& fault, const HostResult& host)
{
    if (fault == "absent")
        return "it left no results";
    if (fault == "late")
        return fmt::format("it had not started in time for {} to it",
                           format_count(host.late_runs, "run"));
    const bool sending = fault.ends_with("sending");
    const HostRole& role = sending ? host.sending : host.receiving;
    const std::string links =
        fmt::format("{} {} it", format_count(role.links, "link"), sending ? "from" : "to");
    if (!is_slowness(fault) || !role.median || !role.others)
        return fmt::format("{}{} of {} failed ({})", fault == "dead" ? "no results, and " : "",
                           role.failed, links, role.reason);
    return fmt::format("{} of {} are slow, median {} against {}", role.slow, links,
                       format_value(role.median->unit, role.median->value),
                       format_value(role.others->unit, role.others->value));
}

/// How slow it is at its slower end, in no particular unit.
double slowness_of(const HostResult& host)
{
    double slowness = 0;
    for (const HostRole* role : {&host.sending, &host.receiving})
        if (role->median)
            slowness = std::max(slowness, slowdown(role->median->unit, role->median->value, 1));
    return slowness;
}

void add_role_cells(std::vector<Cell>& row, const HostRole& role)
{
    row.push_back({role.median ? format_value(role.median->unit, role.median->value) : "-",
                   role.is_slow ? Tone::warning : Tone::plain});
    row.push_back({role.links > 0 ? fmt::format("{}/{}", role.failed, role.links) : "-",
                   role.fails ? Tone::bad : Tone::plain});
}

Tone tone_of(const std::vector<std::string>& faults)
{
    if (faults.empty())
        return Tone::plain;
    return std::ranges::all_of(faults, is_slowness) ? Tone::warning : Tone::bad;
}

} // namespace

std::vector<BadHost> bad_hosts_of(const std::vector<Matrix>& matrices)
{
    std::map<Endpoint, BadHost> by_name;
    for (const Matrix& matrix : matrices) {
        for (const auto& [name, host] : matrix.hosts) {
            for (const auto& fault : faults_of(host)) {
                BadHost& bad = by_name.try_emplace(name, BadHost{name}).first->second;
                if (std::ranges::count(bad.faults, fault) > 0)
                    continue;
                bad.faults.push_back(fault);
                bad.evidence.push_back(matrix.title + ": " + evidence_of(fault, host));
            }
        }
    }
    std::vector<BadHost> hosts;
    hosts.reserve(by_name.size());
    for (auto& entry : by_name)
        hosts.push_back(std::move(entry.second));
    return hosts;
}

bool is_only_slow(const BadHost& host)
{
    return tone_of(host.faults) == Tone::warning;
}

std::string describe_faults(const std::vector<std::string>& faults)
{
    std::string words = join(faults, ", ");
    std::ranges::replace(words, '_', ' ');
    return words;
}

Table bad_hosts_table(const std::vector<BadHost>& hosts)
{
    Table table{"Bad hosts", "lll", {"host", "fault", "evidence"}};
    for (const BadHost& host : hosts) {
        for (size_t index = 0; index < host.faults.size(); ++index) {
            const std::vector fault{host.faults[index]};
            table.rows.push_back({{index == 0 ? host.name.name : ""},
                                  {describe_faults(fault), tone_of(fault)},
                                  {host.evidence[index]}});
        }
    }
    return table;
}

Table hosts_table(const Matrix& matrix, size_t most_hosts)
{
    Table table{"Hosts in " + matrix.title,
                "lrrrrl",
                {"host", "as sender", "failed", "as receiver", "failed", ""}};
    std::vector<const HostResults::value_type*> shown;
    for (const auto& entry : matrix.hosts)
        shown.push_back(&entry);
    if (shown.size() < 3 || matrix.destinations.size() < 2 ||
        matrix.sources.size() < matrix.failed_sources.size() + 2)
        return table;
    if (shown.size() > most_hosts) {
        table.title += fmt::format(": the worst {} of {}", most_hosts, shown.size());
        std::ranges::stable_sort(shown, std::greater{}, [](const auto* entry) {
            return std::pair(!faults_of(entry->second).empty(), slowness_of(entry->second));
        });
        shown.resize(most_hosts);
    }
    for (const auto* entry : shown) {
        auto& row = table.rows.emplace_back(1, Cell{entry->first.name});
        add_role_cells(row, entry->second.sending);
        add_role_cells(row, entry->second.receiving);
        const auto faults = faults_of(entry->second);
        row.push_back({describe_faults(faults), tone_of(faults)});
    }
    return table;
}

} // namespace kcmping::report
