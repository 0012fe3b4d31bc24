// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/hosts.h"

namespace kcmping::report {

enum class Health { good, overlapped, late, unsupported, slow, failed };

struct LinkResult {
    Health health = Health::good;
    std::string value;  ///< The main figure, or the reason for the failure.
    std::string remark; ///< "2.1x slower", "FAILED" or "overlapped".
    double slowdown = 1;
    bool of_host = false; ///< What is wrong is the doing of one of its hosts.
    const Measurement* measurement = nullptr;
};

/// One test over one CM, from each source to each destination.
struct Matrix {
    std::string title;
    std::optional<Figure> median; ///< Of the links that completed, other than those of slow hosts.
    bool leading = true;          ///< False for all but one size of a sweep.
    std::set<Endpoint> sources;
    std::set<Endpoint> destinations;
    std::map<Link, LinkResult> links;
    HostResults hosts;
    std::map<Endpoint, std::string> failed_sources; ///< Why each ran nothing.
};

/// One for each test that was run over several links. A file that repeats a link starts another.
std::vector<Matrix> matrices_of(const Survey& survey);

/// What a cell shows: the worst of the links between two hosts, or null if there is none.
const LinkResult* worst_between(const Matrix& matrix, const Link& hosts);

size_t count_links(const Matrix& matrix, Health health);
/// "12 links, median p50 3.10 us, 1 failed, 2 slow"
std::string describe(const Matrix& matrix);

} // namespace kcmping::report
