// SPDX-License-Identifier: GPL-2.0-only
#include "report/directory.h"

#include <algorithm>

namespace kcmping::report {
namespace {

std::string address_of(const Run& run, const char* key)
{
    const std::string address = run.snapshot.text(key);
    return address == "0.0.0.0" || address == "::" ? "" : address;
}

Endpoint host_or_address(const std::string& host, const std::string& address)
{
    if (!host.empty())
        return {host};
    return {address.empty() ? "unknown" : address};
}

} // namespace

/// A server numbers its clients, whichever command started it.
bool seen_by_server(const Document& document, const Run& run)
{
    return document.command == "serve" || run.snapshot.has("number");
}

Directory::Directory(const std::vector<Input>& inputs)
{
    find_listed_names(inputs);
    for (const Input& input : inputs)
        for (const Document& document : input.documents)
            for (const Run& run : document.runs)
                if (const auto address = address_of(run, "local.address"); !address.empty())
                    hosts_[address].insert(author_of(document).name);
    for (const Input& input : inputs)
        find_rails(input);
}

Endpoint Directory::author_of(const Document& document) const
{
    return document.all_pairs ? listed_as(document.all_pairs->self) : Endpoint{document.host};
}

Endpoint Directory::listed_as(const std::string& name) const
{
    const auto known = listed_.find(name);
    return {known != listed_.end() ? known->second : name};
}

Link Directory::link_of(const Document& document, const Run& run) const
{
    const Link link = full_link_of(document, run);
    const Link hosts{link.source, link.destination};
    return with_rails_.contains(hosts) ? link : hosts;
}

/// A host keeps its name in the list if its own does not identify it, as when all are "localhost".
void Directory::find_listed_names(const std::vector<Input>& inputs)
{
    std::map<std::string, std::set<std::string>> own_names;
    std::map<std::string, std::vector<const AllPairs*>> lists;
    for (const Input& input : inputs) {
        for (const Document& document : input.documents) {
            if (!document.all_pairs)
                continue;
            own_names[document.all_pairs->self].insert(document.host);
            lists[document.host].push_back(&*document.all_pairs);
        }
    }
    for (const auto& entry : own_names) {
        const std::string& listed = entry.first;
        const std::string& own = *entry.second.begin();
        const bool shared = std::ranges::any_of(lists[own], [&](const AllPairs* list) {
            return list->self != listed && std::ranges::count(list->hosts, listed) > 0;
        });
        if (entry.second.size() == 1 && !own.empty() && !shared)
            listed_[listed] = own;
    }
}

/// Addresses that change from one file to the next leave it the same link, to be compared.
void Directory::find_rails(const Input& input)
{
    std::map<Link, std::pair<std::set<std::string>, std::set<std::string>>> addresses;
    for (const Document& document : input.documents) {
        for (const Run& run : document.runs) {
            const Link link = full_link_of(document, run);
            const Link hosts{link.source, link.destination};
            auto& [from, to] = addresses[hosts];
            if (!link.from.empty())
                from.insert(link.from);
            if (!link.to.empty())
                to.insert(link.to);
            if (from.size() > 1 || to.size() > 1)
                with_rails_.insert(hosts);
        }
    }
}

Link Directory::full_link_of(const Document& document, const Run& run) const
{
    const std::string here = address_of(run, "local.address");
    const std::string there = address_of(run, "peer.address");
    const Endpoint local = host_or_address(author_of(document).name, here);
    const Endpoint peer = peer_of(document, run.snapshot);
    if (seen_by_server(document, run))
        return {peer, local, there, here};
    return {local, peer, here, there};
}

Endpoint Directory::peer_of(const Document& document, const Record& facts) const
{
    const std::string name = facts.text("peer.name");
    const std::string address = facts.text("peer.address");
    if (document.all_pairs && !name.empty())
        return listed_as(name);
    if (const auto owners = hosts_.find(address);
        owners != hosts_.end() && owners->second.size() == 1)
        return host_or_address(*owners->second.begin(), address);
    return host_or_address(name, address);
}

} // namespace kcmping::report
