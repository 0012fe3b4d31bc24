// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/port.h"
#include "result/run.h"
#include "run/client.h"

namespace kcmping {

/// One short run of a workload.
struct Probe {
    std::string cm;
    Settings settings;  ///< These take the place of the command line's.
    double timeout = 0; ///< In seconds, for each wait on the server.
};

/// Thrown in place of a probe's result, once doctor has used up its time.
struct OutOfTime : std::exception {};

/// All that doctor can do to a link. The checks see nothing else, so a test can stand in for it.
class Fabric {
public:
    Fabric() = default;
    Fabric(const Fabric&) = delete;
    Fabric(Fabric&&) = delete;
    Fabric& operator=(const Fabric&) = delete;
    Fabric& operator=(Fabric&&) = delete;
    virtual ~Fabric() = default;

    /// Runs them at the same time. One that takes too long fails as "timeout".
    virtual std::vector<Run> run(const std::vector<Probe>& probes) = 0;
    /// Since the examination began.
    virtual double seconds() const = 0;

    // These are about the way that this run took.
    virtual std::optional<Port> local_port(const Run& run) = 0;
    virtual bool answers_ip(const Run& run) = 0;
    virtual bool refuses_roce(const Run& run) = 0;

    /// The device that has this address, if that is one of this host's and its CM does not even
    /// answer itself. An empty device stands for any.
    virtual std::optional<std::string> dead_cm(const std::string& address,
                                               const std::string& device) = 0;
};

} // namespace kcmping
