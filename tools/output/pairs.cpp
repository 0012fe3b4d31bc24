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

/// A figure is slow if the median of all this host's figures is so many times better.
constexpr double slow_link_factor = 1.5;

/// What this host knows of its link with one other, over one CM.
struct PeerLink {
    std::vector<Headline> to;
    std::vector<Headline> from;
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
    const auto add = [size](std::vector<Headline>& figures, const Run& run) {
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

std::optional<Headline> usual_headline(const PeerLinks& links)
{
    std::vector<Headline> all;
    for (const auto& [host, by_cm] : links)
        for (const auto& [cm, link] : by_cm)
            for (const auto& figure : {median_headline(link.to), median_headline(link.from)})
                if (figure)
                    all.push_back(*figure);
    return median_headline(all);
}

/// What is wrong with the link. An overlap would explain a low figure, so it is then no fault.
std::vector<std::string> link_faults(const PeerLink& link, const std::optional<Headline>& usual)
{
    std::vector<std::string> faults;
    for (const auto& reason : link.failures)
        if (reason != "cancelled" && reason != "late")
            faults.push_back(reason);
    const auto is_slow = [&usual](const std::vector<Headline>& figures) {
        const auto figure = median_headline(figures);
        return figure && usual && figure->speed() * slow_link_factor <= usual->speed();
    };
    const bool out = is_slow(link.to) && !link.overlapped;
    const bool back = is_slow(link.from);
    if (out || back)
        faults.emplace_back(!back ? "SLOW to it" : !out ? "SLOW from it" : "SLOW both ways");
    return faults;
}

std::vector<std::string> peer_row(const std::string& host, const std::string& cm,
                                  const PeerLink& link, std::vector<std::string> remarks)
{
    for (const auto& [applies, remark] : {std::pair{link.failures.contains("late"), "late"},
                                          {link.failures.contains("cancelled"), "interrupted"},
                                          {link.overlapped, "overlapped"},
                                          {link.unlocked, "not locked"}})
        if (applies)
            remarks.emplace_back(remark);
    const auto cell = [](const std::vector<Headline>& figures) {
        return figures.empty() ? "-" : median_headline(figures)->text();
    };
    return {host, cm, cell(link.to), cell(link.from), join(remarks, ", ")};
}

/// One host sees only its own links. If they are all bad, it is what they have in common.
std::string place_of_fault(const std::string& self, const std::vector<std::string>& bad,
                           size_t good)
{
    constexpr size_t most_named = 8;
    if (bad.empty())
        return {};
    if (good == 0 && bad.size() > 1)
        return labelled("suspect", {fmt::format("{} itself, or its cable or switch port: all its "
                                                "{} links are bad",
                                                self, bad.size())});
    if (good == 0)
        return labelled("suspect", {fmt::format("{}, {} or the link: one link cannot tell which",
                                                self, bad.front())});
    const std::string names =
        bad.size() > most_named ? format_count(bad.size(), "host") : join(bad, ", ");
    return labelled(
        "suspect",
        {fmt::format("{}, and not {}, which has {}. A bad host shows in every host's summary, and "
                     "a bad link only at its two ends.",
                     names, self, format_count(good, "good link"))});
}

} // namespace

std::string all_pairs_summary(const AllPairs& hosts, const std::vector<Run>& sent,
                              const std::vector<Run>& received)
{
    const uint64_t size = largest_completed_size(sent);
    const PeerLinks links = peer_links(sent, received, size);
    const auto usual = usual_headline(links);

    std::vector<std::vector<std::string>> rows{{"host", "CM", "to it", "from it"}};
    std::vector<std::string> bad;
    size_t good = 0;
    for (const auto& host : hosts.hosts) {
        if (!links.contains(host)) {
            if (host != hosts.self)
                rows.push_back({host, "-", "-", "-", "not tried"});
            continue;
        }
        bool faulty = false;
        bool measured = false;
        for (const auto& [cm, link] : links.at(host)) {
            const auto faults = link_faults(link, usual);
            faulty |= !faults.empty();
            measured |= !link.to.empty();
            rows.push_back(peer_row(host, cm, link, faults));
        }
        if (faulty)
            bad.push_back(host);
        good += measured && !faulty ? 1 : 0;
    }
    const std::string figure =
        !usual ? ""
               : fmt::format(": {}{}", usual->name, size > 0 ? " at " + format_size(size) : "");
    return fmt::format("\n--- {} of {} links of {} are good{} ---\n{}{}", good,
                       hosts.hosts.size() - 1, hosts.self, figure, table(rows, "llrrl"),
                       place_of_fault(hosts.self, bad, good));
}

} // namespace kcmping
