// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/survey.h"
#include "report/table.h"

namespace kcmping::report {

/// The verdict on a test that the later of two data sets lacks.
constexpr std::string_view missing_verdict = "missing";

/// The title and the header of a table that compares two files.
Table empty_table(const std::string& before, const std::string& after);

/// Each data set against the first that has the same test, link and CM. A table for each pair.
std::vector<Table> differences_between_files(const Survey& survey);

/// ib_cm against rdma_cm: what each "compare" found, and then the tests that were run over both.
std::vector<Table> differences_between_cms(const Survey& survey);

} // namespace kcmping::report
