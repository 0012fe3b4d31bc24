// SPDX-License-Identifier: GPL-2.0-only
#include "report/hosts.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace kcmping::report {
namespace {

/// A link as one of its hosts sees it.
struct LinkEnd {
    const Measurement* link;
    HostRole* role;
    const HostResult* peer;
    const HostRole* peer_role;
};

/// What a link says of a host.
enum class Sign { none, good, bad };

using SignReader = std::function<Sign(const LinkEnd&)>;

/// A link's main figure, if it has one that stands.
std::optional<Figure> figure_of(const Measurement& link)
{
    return completed(link.whole()) && crosses_fabric(link) ? main_figure(link.whole())
                                                           : std::nullopt;
}

/// Those that the median is taken of, the fastest first.
std::vector<std::pair<Figure, const Measurement*>> ranked_links(const Selection& links)
{
    std::vector<std::pair<Figure, const Measurement*>> ranked;
    for (const Measurement* link : links)
        if (const auto figure = figure_of(*link))
            ranked.emplace_back(*figure, link);
    const auto shared = [](const auto& entry) { return overlapped(entry.second->whole()); };
    if (!std::ranges::all_of(ranked, shared))
        std::erase_if(ranked, shared);
    std::ranges::sort(ranked, {}, [](const auto& entry) {
        return slowdown(entry.first.unit, entry.first.value, 1);
    });
    return ranked;
}

/// One slow host of three has most of the links, so the median of them all would be slow too.
void find_medians_of_others(const Selection& links, HostResults& hosts)
{
    const auto ranked = ranked_links(links);
    std::map<HostRole*, std::set<size_t>> own_ranks;
    for (auto& [name, host] : hosts)
        own_ranks.insert({{&host.sending, {}}, {&host.receiving, {}}});
    for (size_t rank = 0; rank < ranked.size(); ++rank) {
        const Link& link = ranked[rank].second->link;
        own_ranks[&hosts[link.source].sending].insert(rank);
        own_ranks[&hosts[link.destination].receiving].insert(rank);
    }
    for (const auto& [role, own] : own_ranks) {
        if (own.size() == ranked.size())
            continue;
        size_t middle = (ranked.size() - own.size() - 1) / 2;
        for (const size_t rank : own)
            middle += rank <= middle ? 1 : 0;
        role->others = ranked[middle].first;
    }
}

Sign sign_of_failure(const LinkEnd& end)
{
    const Run& run = end.link->whole();
    if (!run.failure)
        return Sign::good;
    return has_failed(run) && !end.peer->absent ? Sign::bad : Sign::none;
}

Sign sign_of_slowness(const LinkEnd& end)
{
    const auto figure = figure_of(*end.link);
    if (!figure || !end.role->others)
        return Sign::none;
    const double factor = slowdown(figure->unit, figure->value, end.role->others->value);
    if (factor < slow_factor)
        return Sign::good;
    // Sharing an end with another run can account for half the speed.
    return overlapped(end.link->whole()) && factor < 2 * slow_factor ? Sign::none : Sign::bad;
}

/// How slow a link is, in no particular unit. One that has no figure is endlessly slow.
double cost_of(const Measurement& link)
{
    const auto figure = figure_of(link);
    return figure ? slowdown(figure->unit, figure->value, 1) : HUGE_VAL;
}

/// What the links at one end of a host say of it.
struct Tally {
    size_t good = 0;
    std::vector<const LinkEnd*> bad;
    double least_cost = HUGE_VAL;
};

using Tallies = std::map<const HostRole*, Tally>;

/// A host is to blame if most of its links are bad, or if a fair share are and it is all that they
/// have in common. A peer that does no better with any other host is no witness against it.
bool is_to_blame(const Tally& tally, const Tallies& all)
{
    constexpr size_t clear_lead = 4;
    constexpr size_t fair_share = 10;
    std::multiset<const HostRole*> witnesses;
    size_t lone = 0;
    for (const LinkEnd* end : tally.bad) {
        const Tally& peer = all.at(end->peer_role);
        if (peer.good == 0 && slow_factor * peer.least_cost >= cost_of(*end->link))
            continue;
        witnesses.insert(end->peer_role);
        lone += clear_lead * peer.bad.size() <= tally.bad.size() ? 1 : 0;
    }
    if (witnesses.empty() || *witnesses.begin() == *witnesses.rbegin())
        return false;
    return witnesses.size() > tally.good ||
           (lone >= clear_lead && fair_share * lone >= tally.good + lone);
}

Tallies tally_signs(const std::vector<LinkEnd>& ends, const SignReader& sign_of)
{
    Tallies tallies;
    for (const LinkEnd& end : ends) {
        Tally& tally = tallies[end.role];
        const Sign sign = sign_of(end);
        tally.good += sign == Sign::good ? 1 : 0;
        if (sign == Sign::bad)
            tally.bad.push_back(&end);
        tally.least_cost = std::min(tally.least_cost, cost_of(*end.link));
    }
    return tallies;
}

void sum_up_role(HostRole& role, const Selection& links)
{
    role.links = links.size();
    role.median = median_of(links);
    for (const Measurement* link : links) {
        const Run& run = link->whole();
        role.overlapped += overlapped(run) ? 1 : 0;
        if (has_failed(run) && role.failed++ == 0)
            role.reason = run.failure->reason;
    }
}

} // namespace

HostResults hosts_of(const Selection& links, const std::set<Endpoint>& absent)
{
    HostResults hosts;
    std::vector<LinkEnd> ends;
    for (const Measurement* link : links) {
        HostResult& source = hosts[link->link.source];
        HostResult& destination = hosts[link->link.destination];
        destination.absent = absent.contains(link->link.destination);
        for (const Run& run : link->rounds)
            if (is_late(run))
                ++(run.failure->detail.text("side") == "local" ? source : destination).late_runs;
        if (!crosses_fabric(*link))
            continue;
        ends.push_back({link, &source.sending, &destination, &destination.receiving});
        ends.push_back({link, &destination.receiving, &source, &source.sending});
    }
    find_medians_of_others(links, hosts);

    std::map<HostRole*, Selection> by_role;
    for (const LinkEnd& end : ends)
        by_role[end.role].push_back(end.link);
    const Tallies failures = tally_signs(ends, sign_of_failure);
    const Tallies slowness = tally_signs(ends, sign_of_slowness);
    for (const auto& [role, own] : by_role) {
        sum_up_role(*role, own);
        role->slow = slowness.at(role).bad.size();
        role->fails = is_to_blame(failures.at(role), failures);
        role->is_slow = is_to_blame(slowness.at(role), slowness);
    }
    // A host that left no result may have died at any time.
    for (auto& [name, host] : hosts)
        host.receiving.fails |= host.absent && host.receiving.failed > 0;
    return hosts;
}

std::vector<std::string> faults_of(const HostResult& host)
{
    if (host.absent && host.receiving.fails)
        return {"dead"};
    std::vector<std::string> faults;
    for (const auto& [found, fault] : {std::pair{host.absent, "absent"},
                                       {host.late_runs > 0, "late"},
                                       {host.sending.fails, "fails_sending"},
                                       {host.receiving.fails, "fails_receiving"},
                                       {host.sending.is_slow, "slow_sending"},
                                       {host.receiving.is_slow, "slow_receiving"}})
        if (found)
            faults.emplace_back(fault);
    return faults;
}

bool crosses_fabric(const Measurement& measurement)
{
    const Link& link = measurement.link;
    return link.source != link.destination || link.from != link.to;
}

std::optional<Figure> median_of(const Selection& links)
{
    const auto ranked = ranked_links(links);
    return ranked.empty() ? std::nullopt : std::optional(ranked[(ranked.size() - 1) / 2].first);
}

} // namespace kcmping::report
