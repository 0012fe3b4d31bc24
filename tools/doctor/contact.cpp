// SPDX-License-Identifier: GPL-2.0-only
// Whether a ping gets through at all, and over which CMs.
#include "base/text.h"
#include "cli/values.h"
#include "doctor/checks.h"

#include <algorithm>
#include <fmt/format.h>

namespace kcmping {
namespace {

/// The latest ping over each CM, rdma_cm first.
using Pings = std::vector<Run>;

bool asks_too_much(const Run& run)
{
    return run.failure && run.failure->reason == "mtu_mismatch" &&
           run.failure->detail.text("side") == "peer" && run.path.count("path.mtu") > 256;
}

bool is_worth_repeating(const Run& run)
{
    return !moved_data(run) && (met_silence(run) || run.failure->reason == "busy");
}

/// One ping, at the largest path MTU that the server takes.
Run ping_over(Exam& exam, const std::string& cm, double timeout)
{
    for (;;) {
        Run run = exam.run_all({exam.probe(cm, one_ping(), timeout)}).front();
        exam.path_mtu = std::max(exam.path_mtu, run.path.count("path.mtu"));
        if (!asks_too_much(run))
            return run;
        exam.working["mtu"] = std::to_string(run.path.count("path.mtu") / 2);
    }
}

Pings ping_each_cm(Exam& exam)
{
    Pings pings;
    for (const std::string& cm : chosen_cms(exam.options)) {
        // Only ib_cm can choose a GID of another RoCE version than the port's default.
        if (cm == rdma_cm && exam.working.contains("gid_index"))
            continue;
        pings.push_back(ping_over(exam, cm, 2));
        if (pings.back().path.text("transport") == "iwarp")
            break;
    }
    for (Run& ping : pings)
        if (is_worth_repeating(ping))
            ping = ping_over(exam, ping.snapshot.text("cm"), 3);
    return pings;
}

/// The ping whose failure says most. An answer says more than silence does.
const Run& most_telling(const Pings& pings)
{
    return *std::ranges::max_element(pings, {}, [](const Run& run) {
        const bool silent = met_silence(run);
        return std::tuple(!silent && run.failure->detail.text("side") == "peer", connected(run),
                          silent && run.snapshot.text("cm") == ib_cm);
    });
}

void adopt(Exam& exam, const Run& ping)
{
    exam.contact = ping;
    exam.cm = ping.snapshot.text("cm");
    exam.mtu = ping.path.count("path.mtu");
}

void describe_ends(Exam& exam, const Run& run)
{
    for (const auto& [key, value] : run.snapshot)
        if (key == "local.address" || key == "peer.address" || key == "peer.name" ||
            key == "device" || key == "device_port")
            exam.facts.set(key, value);
    if (run.path.has("transport"))
        exam.facts.set("transport", run.path.text("transport"));
}

Finding lone_cm(const Run& failed)
{
    const std::string cm = failed.snapshot.text("cm");
    Finding finding = finding_of(failed);
    finding.cause = "one_cm";
    finding.message = fmt::format("{} works and {} does not: {}", cm == ib_cm ? rdma_cm : ib_cm, cm,
                                  finding.message);
    if (met_silence(failed))
        finding.hint = fmt::format("the path is sound, so look for a filter on the service ID of "
                                   "port {}, and for a difference in \"kcmping compare\"",
                                   failed.snapshot.text("peer.port"));
    return finding;
}

void report_contact(Exam& exam, const Pings& pings)
{
    std::vector<std::string> cms;
    for (const Run& ping : pings) {
        if (moved_data(ping))
            cms.push_back(ping.snapshot.text("cm"));
        else if (met_silence(ping))
            exam.silent_cm = ping;
        else if (exit_status(ping) != ExitStatus::cannot_run)
            exam.find(lone_cm(ping));
    }
    if (cms.size() == pings.size())
        exam.pass("a ping gets through over " + join(cms, " and "));
    if (const std::string others = pings.front().snapshot.text("peer.also_tried"); !others.empty())
        exam.warn(fmt::format("{} did not lead to the server", others),
                  "run doctor on that address, if it should");
}

void report_no_contact(Exam& exam, const Run& failed)
{
    if (met_silence(failed))
        exam.find(explain_silence(exam, failed));
    else if (failed.failure->reason == "port_down")
        exam.find(find_dead_cm(exam, failed).value_or(finding_of(failed)));
    else
        exam.find(finding_of(failed));
}

} // namespace

bool check_contact(Exam& exam)
{
    exam.begin("connect");
    Pings pings = ping_each_cm(exam);
    describe_ends(exam, pings.front());
    if (std::ranges::none_of(pings, moved_data) && find_detour(exam, most_telling(pings)))
        pings = ping_each_cm(exam);

    // The last is ib_cm's, which is the quicker to repeat a lost request.
    for (const Run& ping : pings)
        if (moved_data(ping))
            adopt(exam, ping);
    if (std::ranges::none_of(pings, moved_data)) {
        report_no_contact(exam, most_telling(pings));
        return false;
    }
    if (!exam.contact.snapshot.has("peer_cm")) {
        exam.find({"no_listener",
                   {},
                   "a ping gets through, but the server is rping or krping",
                   "run \"kcmping serve\" there in its place, which the other checks need",
                   Record::parse("foreign true")});
        return false;
    }
    report_contact(exam, pings);
    return true;
}

/// A CM's silence can be judged only once the loss is known.
void check_cms(Exam& exam)
{
    if (!exam.silent_cm)
        return;
    exam.begin("connect");
    const std::string cm = exam.silent_cm->snapshot.text("cm");
    if (moved_data(ping_over(exam, cm, 2)) ||
        (exam.has_loss() && moved_data(ping_over(exam, cm, 2))))
        exam.warn(fmt::format("a ping over {} got through only after several attempts", cm),
                  "see whether it is steady with \"kcmping connect --cm both\"");
    else if (exam.is_too_lossy(cm))
        exam.warn(fmt::format("{} met silence, which the loss can explain", cm),
                  "mend the loss, and run doctor again");
    else
        exam.find(lone_cm(*exam.silent_cm));
}

} // namespace kcmping
