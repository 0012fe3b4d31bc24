// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/survey.h"

namespace kcmping::report {

/// Whether it is a server's account of one of its clients.
bool seen_by_server(const Document& document, const Run& run);

/// Results name their own host but only the address of the other, which this matches up.
class Directory {
public:
    explicit Directory(const std::vector<Input>& inputs);

    /// The host that wrote the document.
    Endpoint author_of(const Document& document) const;
    /// The host that has this name in the list of --all-pairs.
    Endpoint listed_as(const std::string& name) const;
    Link link_of(const Document& document, const Run& run) const;

private:
    void find_listed_names(const std::vector<Input>& inputs);
    void find_rails(const Input& input);
    Link full_link_of(const Document& document, const Run& run) const;
    Endpoint peer_of(const Document& document, const Record& facts) const;

    std::map<std::string, std::string> listed_; ///< A host's own name, by its name in the list.
    std::map<std::string, std::set<std::string>> hosts_; ///< By address.
    std::set<Link> with_rails_; ///< The pairs of hosts that were tested over several addresses.
};

} // namespace kcmping::report
