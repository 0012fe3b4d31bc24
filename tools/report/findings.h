// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/matrix.h"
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
    std::vector<Problem> problems;
    std::vector<Problem> unsupported;
    std::vector<Matrix> matrices;
    Table slow_links;
    std::vector<Table> between_files;
    std::vector<Table> between_cms;
};

Findings findings_of(const Survey& survey);

/// The figures of every measurement, in a table for each workload.
std::vector<Table> result_tables(const Survey& survey);

} // namespace kcmping::report
