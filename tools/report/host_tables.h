// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/matrix.h"

namespace kcmping::report {

/// All that is wrong with one host, however many links and tests show it.
struct BadHost {
    Endpoint name;
    std::vector<std::string> faults;
    std::vector<std::string> evidence; ///< For each fault.
};

std::vector<BadHost> bad_hosts_of(const std::vector<Matrix>& matrices);

/// Whether it is only slow, and no run failed or was lost because of it.
bool is_only_slow(const BadHost& host);

/// "slow sending, slow receiving"
std::string describe_faults(const std::vector<std::string>& faults);

Table bad_hosts_table(const std::vector<BadHost>& hosts);

/// Each host's figures as sender and as receiver. If there are more hosts than this, the table has
/// those with a fault, and then the slowest. It is empty for two hosts, one sender or one
/// receiver, where the matrix says it all.
Table hosts_table(const Matrix& matrix, size_t most_hosts = SIZE_MAX);

} // namespace kcmping::report
