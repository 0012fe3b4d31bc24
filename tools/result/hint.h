// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/run.h"

namespace kcmping {

/// What to try after a run has failed; empty if there is nothing to say.
std::string hint_for(const Run& run);

/// What to try after no_device, given a description of each address that has an RDMA device.
std::string device_hint(const std::vector<std::string>& addresses);

/// What to try if the peer was named by its GID, where that differs from hint_for(). Else empty.
std::string gid_hint(const Failure& failure);

/// What to try when a sweep fails at this run after passing at a smaller size.
std::string sweep_hint(const Run& run, uint64_t last_passed);

/// If runs failed over one CM and worked over the other, what that points to. Else empty.
std::string diagnose_lone_failure(const std::vector<Run>& runs);

} // namespace kcmping
