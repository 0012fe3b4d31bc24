// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/document.h"

#include <compare>
#include <map>
#include <memory>
#include <set>

namespace kcmping::report {

/// A host as the page calls it, or an address of which no more is known. node9 is before node10.
struct Endpoint {
    std::string name;

    bool operator==(const Endpoint&) const = default;
    std::strong_ordering operator<=>(const Endpoint& other) const;
};

/// From the client to the server, whichever way the data went.
struct Link {
    Endpoint source;
    Endpoint destination;
    std::string from; ///< The two addresses, only if these hosts were tested over several pairs.
    std::string to;

    auto operator<=>(const Link&) const = default; // NOLINT(modernize-use-nullptr): misfires
};

struct Test {
    std::string workload;
    std::string op;
    std::string load;    ///< Of io.
    std::string variant; ///< The settings that tell it from another test in the same file.
    uint64_t size = 0;

    auto operator<=>(const Test&) const = default; // NOLINT(modernize-use-nullptr): misfires
};

/// All the runs in one data set of one test, over one link and CM.
struct Measurement {
    Test test;
    size_t dataset = 0;
    Link link;
    std::string cm;
    std::vector<Run> rounds;
    bool from_compare = false; ///< Then a Contest has the better account of the two CMs.
    std::unique_ptr<Run> merged;

    /// The rounds, merged. Those that were late or overlapped count only if there are no others.
    const Run& whole() const { return merged ? *merged : rounds.front(); }
};

/// What "kcmping compare" found.
struct Contest {
    size_t dataset = 0;
    Link link;
    Comparison comparison;
};

/// A command that failed outside any run, as for want of the module.
struct CommandFailure {
    size_t dataset = 0;
    Endpoint host;
    std::string command;
    Failure failure;
};

/// An input, or a part of one that has results from a host under several kernels.
struct Dataset {
    std::string name;
    std::set<Endpoint> hosts;
    std::set<std::string> kernels;
    std::set<std::string> versions;
    std::set<std::string> commands;
    std::set<std::string> notes;
    std::set<uint64_t> start_times_ns;
    std::vector<StrayLine> strays;
    std::map<std::string, std::set<Endpoint>> rosters; ///< The hosts of --all-pairs, by command.
};

/// All the inputs, sorted by what was measured.
struct Survey {
    std::vector<Dataset> datasets;
    std::vector<Measurement> measurements; ///< By test, data set, link and CM.
    std::vector<Contest> contests;
    std::vector<CommandFailure> command_failures;
};

using Selection = std::vector<const Measurement*>;

Survey survey_of(std::vector<Input> inputs);

/// The test at any size.
Test family_of(Test test);
/// "bw write 64 KiB, depth 16"
std::string name_of(const Test& test);
/// "node1 -> node2", or "node1 -> node2 (192.0.2.1 to 192.0.2.2)"
std::string name_of(const Link& link);
/// "lat 64 B, node1 -> node2, rdma_cm"
std::string name_of(const Measurement& measurement);
/// "lat on node1"
std::string name_of(const CommandFailure& failed);
/// ", in after.json", or nothing if there is only one data set.
std::string in_file(size_t dataset, const Survey& survey);

/// What tells each from the others of the same test: its CM, and if need be its link and file.
std::vector<std::string> labels_of(const Selection& selection, const Survey& survey);

struct RunCounts {
    size_t runs = 0;
    size_t failed = 0;
    size_t unsupported = 0;
    size_t late = 0;
    size_t overlapped = 0;

    void add(const std::vector<Run>& more);
};

/// Those that are unsupported or late have not failed.
size_t count_failed(const std::vector<Run>& runs);

} // namespace kcmping::report
