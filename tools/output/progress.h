// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/run.h"

namespace kcmping {

/// "192.0.2.2 port 7174", for the snapshot's "local" or "peer".
std::string endpoint(const Record& snapshot, std::string_view side);
/// The peer's CM, or that it is not kcmping.
std::string peer_cm(const Record& snapshot);
/// What one operation of the workload is called, in the singular.
std::string operation_noun(const Record& snapshot);
/// "lat send 64 B"
std::string test_name(const Record& snapshot);
/// "7.90 MiB/s", as perftest counts, or in KiB/s if it is less than one.
std::string byte_rate(double bytes_per_second);
/// In bits, bytes and operations a second, as far as the workload has them.
std::vector<std::string> rates(const Record& snapshot, const Sample& from, const Sample& to);

/// The title or else the test, and who is at each end.
std::string heading(const Record& snapshot, const std::string& title = {});

/// A ping, or the interval between two samples.
std::string sample_line(const Record& snapshot, const Sample& previous, const Sample& sample,
                        bool name_cm);
std::string lost_lines(uint64_t count);

/// What a client in that phase is waiting for; empty if it is not waiting.
std::string wait_notice(std::string_view phase, const Record& snapshot);

} // namespace kcmping
