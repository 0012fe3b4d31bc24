// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/run.h"

namespace kcmping {

/// rdma_cm's. ib_cm's is the next.
constexpr uint64_t default_port = 7174;

/// What a hint needs to know of the command and the host, so as to advise what can be done there.
struct Circumstances {
    std::string smaller = "-s"; ///< The options that make the test take less memory.
    bool is_server = false;
    std::string source;    ///< The address that was asked for, if any.
    std::string interface; ///< Likewise.
    std::vector<std::string> rdma_interfaces;
    std::vector<std::string> ib_cm_options; ///< Those given that rdma_cm does not take.
};

/// What to try after a run has failed; empty if there is nothing to say.
std::string hint_for(const Run& run, const Circumstances& known = {});

/// What to try after no_device, given a description of each address that has an RDMA device, and
/// an interface that could be given one.
std::string device_hint(const std::vector<std::string>& addresses,
                        const std::string& interface = "eth0");

/// What to try if the peer was named by its GID, where that differs from hint_for(). Else empty.
std::string gid_hint(const Failure& failure);

/// What to try when a sweep fails at this run after passing at a smaller size.
std::string sweep_hint(const Run& run, uint64_t last_passed);

/// If runs failed over one CM and worked over the other, what that points to. Else empty.
std::string diagnose_lone_failure(const std::vector<Run>& runs);

} // namespace kcmping
