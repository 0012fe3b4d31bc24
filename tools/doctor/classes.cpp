// SPDX-License-Identifier: GPL-2.0-only
// Whether each ToS class gets through.
#include "base/text.h"
#include "doctor/checks.h"

#include <algorithm>
#include <fmt/format.h>
#include <span>

namespace kcmping {
namespace {

/// The DSCP is the upper six bits of the ToS.
constexpr unsigned dscp_shift = 2;
constexpr unsigned dscp_count = 64;
constexpr size_t classes_at_once = 8;
/// No new class is tried after this, so that a healthy link takes under 20 s on a slow host too.
constexpr double seconds_if_healthy = 14;
constexpr double seconds_if_faulty = 35;

/// Those that fabrics use come first, and are tried however little time there is.
std::vector<unsigned> all_classes()
{
    std::vector<unsigned> classes{26, 24, 48, 46, 3, 4, 8, 16, 32, 40, 56, 10, 18, 34, 0};
    for (unsigned dscp = 0; dscp < dscp_count; ++dscp)
        if (std::ranges::count(classes, dscp) == 0)
            classes.push_back(dscp);
    for (unsigned& value : classes)
        value <<= dscp_shift;
    return classes;
}

Probe ping_in_class(const Exam& exam, unsigned tos)
{
    Settings settings = one_ping();
    settings["tos"] = std::to_string(tos);
    return exam.probe(exam.cm, settings);
}

/// Those of the classes in which a ping does not get through.
std::vector<unsigned> silent_classes(Exam& exam, std::span<const unsigned> classes)
{
    std::vector<Probe> probes;
    for (const unsigned tos : classes)
        probes.push_back(ping_in_class(exam, tos));
    std::vector<Run> runs = exam.run_all(probes);

    std::vector<unsigned> silent;
    for (size_t index = 0; index < runs.size(); ++index) {
        Run& run = runs[index];
        // A server may take fewer clients at once.
        if (run.failure && run.failure->reason == "busy")
            run = exam.run_all({probes[index]}).front();
        if (moved_data(run))
            continue;
        if (!met_silence(run))
            throw ExamBroken(finding_of(run));
        silent.push_back(classes[index]);
    }
    return silent;
}

/// If only the answers are dropped, the server gets each request again and again. A ping in a class
/// that works runs meanwhile, and brings back the server's count of those.
std::optional<uint64_t> repeats_at_server(Exam& exam, unsigned tos)
{
    // rdma_cm would repeat its request only after the probe has ended.
    if (exam.cm != ib_cm)
        return std::nullopt;
    const Settings witness{{"workload", "ping"}, {"duration", "2.5"}, {"interval", "0.5"}};
    const Run run = exam.run_all({exam.probe(exam.cm, witness), ping_in_class(exam, tos)}).front();
    if (run.failure || !run.snapshot.has("counted.peer.cm"))
        return std::nullopt;
    return run.snapshot.count("peer_counters.cm_rx_duplicates_req") +
           run.snapshot.count("peer_counters.duplicate_request");
}

} // namespace

Finding dropped_classes(Exam& exam, const std::vector<unsigned>& classes)
{
    constexpr size_t most_witnesses = 3;
    Finding finding{"tos"};
    std::vector<std::string> values;
    std::vector<std::string> dscps;
    for (const unsigned tos : classes) {
        values.push_back(std::to_string(tos));
        dscps.push_back(std::to_string(tos >> dscp_shift));
        const auto repeats =
            classes.size() <= most_witnesses ? repeats_at_server(exam, tos) : std::nullopt;
        if (!repeats)
            continue;
        finding.direction[*repeats >= 2 ? Way::back : Way::out] = true;
        finding.evidence.set("repeats_at_server",
                             finding.evidence.count("repeats_at_server") + *repeats);
    }
    const bool has_direction = finding.direction.out || finding.direction.back;
    finding.message = fmt::format("ToS {} (DSCP {}) is dropped, while other classes pass",
                                  join(values, ", "), join(dscps, ", "));
    if (has_direction)
        finding.message +=
            fmt::format(": its packets {} do not arrive", direction_phrase(finding.direction));
    finding.hint = "see how the cards and switches map that DSCP to a priority, and whether that "
                   "priority is filtered, has no buffer or is stuck in pause";
    finding.evidence.set("tos", join(values, " "));
    finding.evidence.set("dscp", join(dscps, " "));
    return finding;
}

void check_classes(Exam& exam)
{
    // On InfiniBand the subnet manager chooses the class, and with --tos the user has.
    if (exam.contact.path.text("transport") == "infiniband" || exam.options.has("tos"))
        return;
    exam.begin("tos");
    if (exam.is_too_lossy(exam.cm)) {
        exam.warn("too much is lost to tell a class that is dropped",
                  "mend the loss, and run doctor again");
        return;
    }

    std::vector<unsigned> classes = all_classes();
    if (exam.dropped_class)
        std::erase(classes, *exam.dropped_class >> dscp_shift << dscp_shift);
    std::vector<unsigned> silent;
    size_t tried = 0;
    const auto has_time = [&] {
        const bool faulty = exam.has_findings() || !silent.empty();
        return exam.fabric.seconds() < (faulty ? seconds_if_faulty : seconds_if_healthy);
    };
    while (tried < classes.size() && (tried < 2 * classes_at_once || has_time())) {
        const size_t count = std::min(classes_at_once, classes.size() - tried);
        for (const unsigned tos : silent_classes(exam, std::span(classes).subspan(tried, count)))
            silent.push_back(tos);
        tried += count;
    }
    for (int again = exam.has_loss() ? 3 : 1; again > 0 && !silent.empty(); --again)
        silent = silent_classes(exam, silent);
    std::ranges::sort(silent);
    exam.facts.set("classes", uint64_t{tried});

    // The link as a whole may have failed meanwhile, in which case this throws.
    if (!silent.empty() && moved_data(exam.run(one_ping())))
        exam.find(dropped_classes(exam, silent));
    else if (tried < classes.size() || !silent.empty())
        exam.warn(fmt::format("{} DSCP values pass, and there was no answer in time for the rest",
                              tried - silent.size()),
                  "name the class that you use with --tos");
    else
        exam.pass(fmt::format("{} DSCP values pass", tried));
}

} // namespace kcmping
