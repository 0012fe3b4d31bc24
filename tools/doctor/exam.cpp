// SPDX-License-Identifier: GPL-2.0-only
#include "doctor/exam.h"

#include "base/console.h"

#include <algorithm>
#include <fmt/format.h>

namespace kcmping {

const char* name_of(Way way)
{
    return way == Way::out ? "out" : "back";
}

const char* direction_phrase(const EachWay<bool>& direction)
{
    if (direction.out && direction.back)
        return "in both directions";
    return direction.out ? "to the server" : "from the server";
}

Finding finding_of(const Run& run)
{
    const Failure failure = run.failure.value_or(Failure{});
    Finding finding{failure.reason, {}, failure.message, failure.hint, failure.detail};
    finding.evidence.set("cm", run.snapshot.text("cm"));
    finding.evidence.set("reason", failure.reason);
    return finding;
}

bool met_silence(const Run& run)
{
    constexpr std::array reasons{"timeout", "peer_gone", "not_established", "completion"};
    return run.failure && std::ranges::count(reasons, run.failure->reason) > 0;
}

bool moved_data(const Run& run)
{
    return run.snapshot.count("ops") > 0 || exit_status(run) == ExitStatus::corrupt;
}

Settings one_ping()
{
    return {{"workload", "ping"}, {"count", "1"}, {"ack_timeout", "15"}};
}

Settings writes(Way way, uint64_t size, Settings others)
{
    others.insert({{"workload", "bw"},
                   {"op", "write"},
                   {"size", std::to_string(size)},
                   {"reverse", way == Way::back ? "1" : "0"},
                   {"warmup", "0"}});
    return others;
}

Exam::Exam(Fabric& link, const Options& command_line, Report& report)
    : fabric(link), options(command_line), facts(report.link.emplace()), report_(report)
{
}

Probe Exam::probe(const std::string& over, Settings settings, double timeout) const
{
    settings.insert(working.begin(), working.end());
    return {over, std::move(settings), timeout};
}

std::vector<Run> Exam::run_all(const std::vector<Probe>& probes)
{
    std::vector<Run> runs = fabric.run(probes);
    for (const Run& run : runs)
        inspect(run);
    return runs;
}

Run Exam::run(const Settings& settings)
{
    constexpr int attempts = 4;
    for (int attempt = 1;; ++attempt) {
        Run run = run_all({probe(cm, settings)}).front();
        if (!run.failure || exit_status(run) == ExitStatus::corrupt ||
            (met_silence(run) && connected(run)))
            return run;
        if (attempt == attempts || !(met_silence(run) || run.failure->reason == "busy"))
            throw ExamBroken(finding_of(run));
    }
}

void Exam::inspect(const Run& run)
{
    if (exit_status(run) != ExitStatus::corrupt)
        return;
    if (!damage)
        damage = finding_of(run);
    // A ping's data goes both ways.
    if (run.snapshot.text("workload") == "bw")
        damage->direction[run.settings.text("reverse") == "yes" ? Way::back : Way::out] = true;
}

void Exam::begin(const char* check)
{
    check_ = check;
    console::status(fmt::format("checking: {}", check));
}

void Exam::pass(std::string message)
{
    warn(std::move(message), "");
}

void Exam::warn(std::string message, std::string hint)
{
    report_.checks.push_back({check_, {"", std::move(message), std::move(hint)}});
}

void Exam::find(const Finding& finding)
{
    Failure failure{finding.cause, finding.message, finding.hint};
    const auto [out, back] = finding.direction;
    if (out || back)
        failure.detail.set("direction", std::string(out && back ? "both" : out ? "out" : "back"));
    failure.detail.set_section("evidence", finding.evidence);
    report_.checks.push_back({check_, std::move(failure)});
}

bool Exam::is_too_lossy(const std::string& over) const
{
    // Within a probe's timeout ib_cm repeats its request several times, and rdma_cm never.
    return loss.out + loss.back >= (over == ib_cm ? 0.3 : 0.05);
}

} // namespace kcmping
