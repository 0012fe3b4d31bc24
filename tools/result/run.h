// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/failure.h"
#include "result/histogram.h"
#include "result/record.h"

#include <array>
#include <optional>
#include <vector>

namespace kcmping {

constexpr const char* rdma_cm = "rdma_cm";
constexpr const char* ib_cm = "ib_cm";

inline constexpr std::array connection_phases{"resolve_addr", "resolve_route", "create_qp",
                                              "connect", "disconnect"};
inline constexpr std::array time_statistics{"min", "p50", "p99", "p999", "max", "mean"};
/// The sections in which io counts its two kinds of I/O apart.
inline constexpr std::array io_directions{"reads", "writes"};

/// One ping or one interval. All but rtt_ns are totals so far.
struct Sample {
    uint64_t number = 0;
    uint64_t elapsed_ns = 0;
    uint64_t ops = 0;
    uint64_t bytes = 0;
    uint64_t rtt_ns = 0;
};

struct Event {
    int64_t ns = 0;
    bool local = true;
    std::string name;
    int64_t status = 0;
};

/// The latest entries of one of the module's bounded lists.
template <typename Entry>
struct Log {
    std::vector<Entry> entries;
    uint64_t lost = 0;
};

/// The result of one run of a job, or of one client of a server. The records are those of the
/// job's result directory.
struct Run {
    Record snapshot; ///< Without error.* and counters.*, which are below.
    Record settings;
    Record path;
    Record phases;
    Record counters; ///< By how much the local port's error and congestion counters rose.
    Histogram histogram;
    std::optional<Log<Sample>> samples;
    std::optional<Log<Event>> timeline; ///< In order of time.
    std::optional<Failure> failure;
};

/// A run of which only the snapshot is known.
Run run_from(Record snapshot);

/// A run with no set end can only be ended by a signal, which is then no failure.
void excuse_interruption(Run& run);

ExitStatus exit_status(const Run& run);
/// A total of the snapshot, such as "ops" or "bytes", per second of the run.
double per_second(const Run& run, std::string_view total);
/// Its totals, in the form of a sample.
Sample totals_of(const Run& run);
/// Whether it got far enough to know what the peer is.
bool connected(const Run& run);

bool is_io(const Record& snapshot);
/// Whether it has both reads and writes.
bool is_mixed(const Record& snapshot);
/// Whether io offered a fixed load, and not all that the queues would take.
bool has_set_rate(const Run& run);
/// Whether the workload is one that is run for the bytes that it moves.
bool has_bandwidth(const Record& snapshot);

/// A line of one of the module's lists, split into its columns.
using Row = std::vector<std::string>;

Histogram parse_histogram(const std::vector<Row>& rows);
std::vector<Sample> parse_samples(const std::vector<Row>& rows);
std::vector<Event> parse_timeline(const std::vector<Row>& rows);

} // namespace kcmping
