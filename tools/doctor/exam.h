// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "doctor/fabric.h"

namespace kcmping {

/// A direction, as seen from this host.
enum class Way { out, back };

inline constexpr std::array both_ways{Way::out, Way::back};

/// "out" or "back".
const char* name_of(Way way);

/// Something that each direction has.
template <typename Value>
struct EachWay {
    Value out{};
    Value back{};

    Value& operator[](Way way) { return way == Way::out ? out : back; }
    const Value& operator[](Way way) const { return way == Way::out ? out : back; }
};

/// A fault of the link.
struct Finding {
    std::string cause;
    EachWay<bool> direction; ///< Neither, if it has none or that is not known.
    std::string message;
    std::string hint;
    Record evidence;
};

/// "to the server", "from the server" or "in both directions".
const char* direction_phrase(const EachWay<bool>& direction);
/// The finding that a run's own failure amounts to.
Finding finding_of(const Run& run);

/// Whether packets that were dropped could explain how it failed.
bool met_silence(const Run& run);
/// Whether the server took part in an operation, even if its data was damaged.
bool moved_data(const Run& run);

/// A card fills its link with these, and a slow link still delivers one within an ACK timeout.
constexpr uint64_t stream_message_bytes = 16384;

Settings one_ping();
/// RDMA WRITEs, whose data goes in that direction and whose acknowledgements in the other.
Settings writes(Way way, uint64_t size, Settings others);

/// Thrown when a probe fails in a way that leaves no more to be checked.
struct ExamBroken : std::exception {
    explicit ExamBroken(Finding why) : finding(std::move(why)) {}

    Finding finding;
};

/// The examination of one link. Each check leaves here what the later ones need, and above all the
/// settings that avoid the faults found so far, so that no fault is found twice under two names.
class Exam {
public:
    Exam(Fabric& link, const Options& command_line, Report& report);

    /// Adds the settings that are known to work.
    Probe probe(const std::string& over, Settings settings, double timeout = 2) const;
    /// Runs over the chosen CM, and again if it cannot connect. Returns only a run that passed, met
    /// silence once it had connected, or found damage.
    Run run(const Settings& settings);
    /// Runs them at the same time, and takes note of any data that they find damaged.
    std::vector<Run> run_all(const std::vector<Probe>& probes);

    /// The check that the next three are about.
    void begin(const char* check);
    void pass(std::string message);
    /// It has found no fault, but falls short of a pass.
    void warn(std::string message, std::string hint);
    void find(const Finding& finding);

    bool has_findings() const { return deciding_failure(report_) != nullptr; }
    bool has_loss() const { return loss.out + loss.back > 0; }
    bool is_iwarp() const { return contact.path.text("transport") == "iwarp"; }
    /// Whether so many packets are lost that a few silent connections in a row prove nothing.
    bool is_too_lossy(const std::string& over) const;

    Fabric& fabric;
    const Options& options;
    Record& facts; ///< The measurements that are reported.

    std::string cm;
    Settings working;
    Run contact;           ///< The first ping that moved data.
    uint64_t path_mtu = 0; ///< The one that this end asks for. iWARP has none.
    uint64_t mtu = 0;      ///< The largest that is known to work.
    bool full_size = true; ///< No fault keeps packets small.
    bool can_stream = true;
    std::optional<unsigned> dropped_class; ///< The ToS that the first pings had, if it failed.
    EachWay<double> loss;
    EachWay<double> rate; ///< The best so far, in bytes a second.
    std::optional<Run> silent_cm;
    std::optional<Finding> damage;
    bool damage_reported = false;

private:
    void inspect(const Run& run);

    Report& report_;
    std::string check_;
};

} // namespace kcmping
