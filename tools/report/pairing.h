// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/survey.h"

namespace kcmping::report {

/// Two results of one test that are to be compared.
struct Pair {
    const Measurement* before;
    const Measurement* after;
};

/// How the tests of two data sets, which may be the same one, match up.
struct Pairing {
    size_t before = 0;
    size_t after = 0;
    std::vector<Pair> pairs;
    Selection missing; ///< Only in the first.
    Selection added;   ///< Only in the second.
};

/// Each data set with the first that has the same test, link and CM.
std::vector<Pairing> pairings_of_files(const Survey& survey);

/// rdma_cm with ib_cm, for the tests that were run over both but not by "compare".
std::vector<Pairing> pairings_of_cms(const Survey& survey);

} // namespace kcmping::report
