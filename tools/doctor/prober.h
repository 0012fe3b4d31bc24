// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "doctor/fabric.h"
#include "host/echo.h"

namespace kcmping {

/// The real link to a target. Each probe is a job of its own.
class Prober : public Fabric {
public:
    Prober(Target target, Report& report) : target_(std::move(target)), report_(report) {}

    std::vector<Run> run(const std::vector<Probe>& probes) override;
    double seconds() const override;
    std::optional<Port> local_port(const Run& run) override;
    bool answers_ip(const Run& run) override;
    bool refuses_roce(const Run& run) override;
    std::optional<std::string> dead_cm(const std::string& address,
                                       const std::string& device) override;

private:
    struct Flight;

    Target target_for(const Probe& probe, size_t number) const;
    void launch(Flight& flight, const Probe& probe) const;
    void follow(Flight& flight) const;

    Target target_;
    Report& report_;
    std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
    std::optional<uint16_t> tcp_port_; ///< The server's, once the link has turned out to be iWARP.
};

} // namespace kcmping
