// SPDX-License-Identifier: GPL-2.0-only
#include "output/pairs.h"

#include "base/text.h"
#include "output/layout.h"
#include "result/headline.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <set>

namespace kcmping {
namespace {

/// What this host knows of its link with one other, over one CM.
struct PeerLink {
    std::vector<Figure> to;
    std::vector<Figure> from;
    std::set<std::string> failures; ///< Their reasons.
    bool overlapped = false;
    bool unlocked = false;
};

/// By host, and then by CM.
using PeerLinks = std::map<std::string, std::map<std::string, PeerLink>>;

/// A sweep is judged at the largest size that any host completed.
uint64_t largest_completed_size(const std::vector<Run>& runs)
{
    uint64_t size = 0;
    for (const Run& run : runs)
        if (headline_of(run))
            size = std::max(size, run.snapshot.count("size"));
    return size;
}

PeerLinks peer_links(const std::vector<Run>& sent, const std::vector<Run>& received, uint64_t size)
{
    PeerLinks links;
    const auto add = [size](std::vector<Figure>& figures, const Run& run) {
        if (const auto headline = headline_of(run); headline && run.snapshot.count("size") == size)
            figures.push_back(*headline);
    };
    for (const Run& run : sent) {
        PeerLink& link = links[run.snapshot.text("peer.name")][run.snapshot.text("cm")];
        add(link.to, run);
        if (run.failure)
            link.failures.insert(run.failure->reason);
        link.overlapped |= run.snapshot.text("overlapped") == "yes";
        link.unlocked |= run.snapshot.text("locked") == "no" && !run.failure;
    }
    // A server does not time I/Os, and at a set rate their number tells nothing.
    if (std::ranges::any_of(sent, has_set_rate))
        return links;
    for (const Run& run : received)
        if (const auto host = links.find(run.snapshot.text("peer.name")); host != links.end())
            if (const auto cm = host->second.find(run.snapshot.text("cm"));
                cm != host->second.end())
                add(cm->second.from, run);
    return links;
}

/// The median of the better direction, so that a host that is slow in only one stands out.
std::optional<Figure> usual_headline(const PeerLinks& links)
{
    std::vector<Figure> medians;
    for (const auto direction : {&PeerLink::to, &PeerLink::from}) {
        std::vector<Figure> figures;
        for (const auto& [host, by_cm] : links)
            for (const auto& [cm, link] : by_cm)
                if (const auto figure = median_headline(link.*direction))
                    figures.push_back(*figure);
        if (const auto median = median_headline(figures))
            medians.push_back(*median);
    }
    return median_headline(medians);
}

/// What is wrong with a link.
struct LinkFaults {
    std::vector<std::string> failures;
    bool slow_to = false;
    bool slow_from = false;
};

/// An overlap would explain a low figure, so that is then no fault.
LinkFaults link_faults(const PeerLink& link, const std::optional<Figure>& usual)
{
    const auto is_slow = [&usual](const std::vector<Figure>& figures) {
        const auto figure = median_headline(figures);
        return figure && usual &&
               slowdown(figure->unit, figure->value, usual->value) >= slow_factor;
    };
    LinkFaults faults{{}, is_slow(link.to) && !link.overlapped, is_slow(link.from)};
    for (const auto& reason : link.failures)
        if (reason != "cancelled" && reason != "late")
            faults.failures.push_back(reason);
    return faults;
}

std::vector<std::string> peer_row(const std::string& host, const std::string& cm,
                                  const PeerLink& link, const LinkFaults& faults)
{
    std::vector<std::string> remarks = faults.failures;
    for (const auto& [applies, remark] : {std::pair{faults.slow_to, "SLOW to it"},
                                          {faults.slow_from, "SLOW from it"},
                                          {link.failures.contains("late"), "late"},
                                          {link.failures.contains("cancelled"), "interrupted"},
                                          {link.overlapped, "overlapped"},
                                          {link.unlocked, "not locked"}})
        if (applies)
            remarks.emplace_back(remark);
    const auto cell = [](const std::vector<Figure>& figures) {
        const auto figure = median_headline(figures);
        return figure ? format_value(figure->unit, figure->value) : "-";
    };
    return {host, cm, cell(link.to), cell(link.from), join(remarks, ", ")};
}

/// The other hosts, by the state of this host's link with each.
struct PeerTally {
    size_t good = 0;
    std::vector<std::string> bad;
    size_t bad_to = 0; ///< A failure counts for both directions.
    size_t bad_from = 0;

    void add(const std::string& host, const std::map<std::string, PeerLink>& by_cm,
             const std::optional<Figure>& usual)
    {
        bool to = false;
        bool from = false;
        bool measured = false;
        for (const auto& [cm, link] : by_cm) {
            const LinkFaults faults = link_faults(link, usual);
            to |= faults.slow_to || !faults.failures.empty();
            from |= faults.slow_from || !faults.failures.empty();
            measured |= !link.to.empty();
        }
        bad_to += to ? 1 : 0;
        bad_from += from ? 1 : 0;
        if (to || from)
            bad.push_back(host);
        else if (measured)
            ++good;
    }
};

/// One host sees only its own links. If they are all bad in one way, it is what they have in
/// common.
std::string suspects(const std::string& self, const PeerTally& peers)
{
    constexpr size_t most_named = 8;
    const size_t bad = peers.bad.size();
    const std::string names = bad > most_named ? format_count(bad, "host") : join(peers.bad, ", ");
    if (peers.good > 0)
        return fmt::format("{}, and not {}, which has {}. A bad host shows in every host's "
                           "summary, and a bad link only at its two ends.",
                           names, self, format_count(peers.good, "good link"));
    if (bad > 1 && std::max(peers.bad_to, peers.bad_from) == bad)
        return fmt::format("{} itself, or its cable or switch port: all its {} links are bad", self,
                           bad);
    return fmt::format("{} or {}: only the other hosts' results can tell which", names, self);
}

} // namespace

std::string all_pairs_summary(const AllPairs& hosts, const std::vector<Run>& sent,
                              const std::vector<Run>& received)
{
    const uint64_t size = largest_completed_size(sent);
    const PeerLinks links = peer_links(sent, received, size);
    const auto usual = usual_headline(links);

    std::vector<std::vector<std::string>> rows{{"host", "CM", "to it", "from it"}};
    PeerTally peers;
    for (const auto& host : hosts.hosts) {
        if (links.contains(host)) {
            peers.add(host, links.at(host), usual);
            for (const auto& [cm, link] : links.at(host))
                rows.push_back(peer_row(host, cm, link, link_faults(link, usual)));
        } else if (host != hosts.self) {
            rows.push_back({host, "-", "-", "-", "not tried"});
        }
    }
    std::string title = fmt::format("{} has {} of {}", hosts.self,
                                    format_count(peers.good, "good link"), hosts.hosts.size() - 1);
    if (usual)
        title += fmt::format(": {}{}", usual->name, size > 0 ? " at " + format_size(size) : "");
    return fmt::format("\n--- {} ---\n{}{}", title, table(rows, "llrrl"),
                       peers.bad.empty() ? "" : labelled("suspect", {suspects(hosts.self, peers)}));
}

} // namespace kcmping
