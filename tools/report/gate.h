// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/change.h"

namespace kcmping::report {

/// What the gate makes of a test. Those from "missing" on fail it.
enum class Ruling { passed, not_compared, unsupported, cannot_tell, missing, failed, regressed };

struct GateTest {
    std::string name;
    Ruling ruling = Ruling::passed;
    std::string message;         ///< Why it did not simply pass.
    std::vector<Change> changes; ///< Between the medians of the repeats, and held to the limit.
    const Measurement* measurement = nullptr; ///< Null for a command that failed as a whole.
};

/// What --max-regression finds.
struct Gate {
    double percent = 0;
    std::string before; ///< The names of the two files.
    std::string after;
    std::vector<GateTest> tests;
    std::vector<std::string> notes;
    std::optional<Failure> failure; ///< Unless it passes.
};

/// The reason of a gate that neither passes nor fails.
constexpr const char* undecided_reason = "cannot_tell";

/// Holds the second of two files to the first. Throws Fatal if either is itself a before and after.
Gate gate_of(const Survey& survey, double percent);

/// "worse by over 5%: +12.0% (+10.5% to +13.6%)"
std::string describe(const Change& change, double percent);

} // namespace kcmping::report
