// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/gate.h"
#include "report/host_tables.h"
#include "report/table.h"

namespace kcmping::report {

struct Problem {
    std::string subject; ///< The test, link, CM and file.
    Failure failure;
};

/// What the results come to. The page and the terminal each tell it in their own way.
struct Findings {
    std::string scope; ///< "24 runs over 12 links, from 4 files"
    Cell verdict;
    RunCounts counts;
    std::vector<BadHost> bad_hosts;
    std::vector<Problem> problems; ///< Like the slow links, without those of the bad hosts.
    std::vector<Problem> unsupported;
    std::vector<Matrix> matrices;
    Table slow_links;
    std::vector<Table> between_files;
    std::vector<Table> between_cms;
    std::optional<Gate> gate; ///< It then gives the verdict, and the table between the files.
};

/// They point into the survey.
Findings findings_of(const Survey& survey, std::optional<double> max_regression = {});

/// The figures of every measurement, in a table for each workload.
std::vector<Table> result_tables(const Survey& survey);

} // namespace kcmping::report
