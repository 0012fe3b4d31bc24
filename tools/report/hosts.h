// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/figure.h"
#include "report/survey.h"

namespace kcmping::report {

/// How a host did at one end of its links. Links to itself are left out.
struct HostRole {
    size_t links = 0;
    size_t failed = 0;
    size_t slow = 0; ///< Against the median of the others.
    size_t overlapped = 0;
    std::optional<Figure> median;
    std::optional<Figure> others; ///< The median of all the other links.
    std::string reason;           ///< Of the first link that failed.
    bool fails = false;   ///< The failures are the host's doing, and not those of the links.
    bool is_slow = false; ///< The same for the slow links.
};

/// One host's part in one test. The sender is the client, whichever way the data went.
struct HostResult {
    HostRole sending;
    HostRole receiving;
    size_t late_runs = 0; ///< Those to it, in rounds for which it had not started.
    bool absent = false;  ///< It is in the list of --all-pairs, and left no result.
};

using HostResults = std::map<Endpoint, HostResult>;

/// Takes one test's result on each link, and the hosts that should have left results but did not.
HostResults hosts_of(const Selection& links, const std::set<Endpoint>& absent);

/// What is wrong with it: dead, absent, late, fails_sending, fails_receiving, slow_sending or
/// slow_receiving.
std::vector<std::string> faults_of(const HostResult& host);

/// Whether it is between two hosts, or two addresses of one.
bool crosses_fabric(const Measurement& measurement);

/// Of those that completed and did not overlap, or if there are none, of those that did. Of two in
/// the middle it takes the faster, so that one slow link of two still stands out.
std::optional<Figure> median_of(const Selection& links);

} // namespace kcmping::report
