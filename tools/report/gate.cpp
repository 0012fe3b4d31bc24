// SPDX-License-Identifier: GPL-2.0-only
#include "report/gate.h"

#include "base/text.h"
#include "base/units.h"

#include <algorithm>
#include <fmt/format.h>

namespace kcmping::report {
namespace {

Limit limit_for(const std::string& figure, Unit unit, double percent)
{
    // The module takes a percentile from a histogram that has 64 buckets for each power of two.
    const bool is_percentile = figure == "p50" || figure == "p99";
    return {percent, unit != Unit::ns, is_percentile ? 1.0 / 64 : 0};
}

/// The figures of the first of its runs that can serve as a baseline.
std::vector<Figure> baseline_figures(const Measurement& measurement)
{
    const auto run = std::ranges::find_if(measurement.rounds, completed);
    return run != measurement.rounds.end() ? figures_of(*run) : std::vector<Figure>{};
}

std::string describe_values(const Change& change, double percent)
{
    return fmt::format("{} went from {} to {}, {}", change.figure,
                       format_value(change.unit, change.before),
                       format_value(change.unit, change.after), describe(change, percent));
}

/// A tail or a phase is far noisier than the main figure, and to wait for it to be sure would keep
/// a quiet link from ever passing. It leaves the test undecided only if it has surely got worse.
Ruling ruling_on(const Change& change, bool is_main)
{
    if (change.verdict != Verdict::cannot_tell)
        return change.verdict == Verdict::differs ? Ruling::regressed : Ruling::passed;
    const bool surely_worse =
        verdict_of(change.ratio, limit_for(change.figure, change.unit, 0)) == Verdict::differs;
    return is_main || surely_worse ? Ruling::cannot_tell : Ruling::passed;
}

/// Keeps the gravest of the rulings, and the first reason for it.
void rule(GateTest& test, Ruling ruling, std::string message)
{
    if (ruling <= test.ruling)
        return;
    test.ruling = ruling;
    test.message = std::move(message);
}

/// What can be said of a result of the later file before any figure is compared.
GateTest test_of(const Measurement& after)
{
    GateTest test{.name = name_of(after), .measurement = &after};
    for (const Run& run : after.rounds)
        if (run.failure)
            rule(test, is_unsupported(run) ? Ruling::unsupported : Ruling::failed,
                 fmt::format("{} ({})", run.failure->message, run.failure->reason));
    return test;
}

void compare_figures(GateTest& test, const Pair& pair, size_t rows, const Gate& gate)
{
    const auto figures = baseline_figures(*pair.before);
    if (figures.empty())
        rule(test, Ruling::not_compared, fmt::format("{} has no figures for it", gate.before));
    for (const Figure& figure : figures) {
        const auto before = repeats_of(*pair.before, figure.name);
        const auto after = repeats_of(*pair.after, figure.name);
        if (before.empty() || after.empty()) {
            if (std::ranges::any_of(pair.after->rounds, [&](const Run& run) {
                    return find_figure(run, figure.name).has_value();
                }))
                rule(test, Ruling::cannot_tell, "all the runs of one side overlapped others");
            else
                rule(test, Ruling::missing,
                     fmt::format("{} has no {} for it", gate.after, figure.name));
            continue;
        }
        const Limit limit = limit_for(figure.name, figure.unit, gate.percent);
        const Ratio ratio = limited_ratio(before, after, rows, limit);
        const Change& change =
            test.changes.emplace_back(Change{figure.name, figure.unit, median(before),
                                             median(after), ratio, verdict_of(ratio, limit)});
        rule(test, ruling_on(change, &figure == &figures.front()),
             describe_values(change, gate.percent));
    }
}

GateTest test_of(const Pair& pair, size_t rows, const Gate& gate)
{
    GateTest test = test_of(*pair.after);
    if (test.ruling == Ruling::passed)
        compare_figures(test, pair, rows, gate);
    else if (test.ruling == Ruling::unsupported && !baseline_figures(*pair.before).empty())
        rule(test, Ruling::missing, "it can no longer run: " + test.message);
    return test;
}

Pairing pairing_for_gate(const Survey& survey)
{
    if (auto pairings = pairings_of_files(survey); !pairings.empty())
        return std::move(pairings.front());
    Pairing pairing;
    for (const Measurement& measurement : survey.measurements)
        (measurement.dataset == 0 ? pairing.missing : pairing.added).push_back(&measurement);
    return pairing;
}

void add_tests(Gate& gate, const Pairing& pairing)
{
    size_t rows = 0;
    for (const Pair& pair : pairing.pairs)
        rows += baseline_figures(*pair.before).size();
    for (const Pair& pair : pairing.pairs) {
        gate.tests.push_back(test_of(pair, rows, gate));
        if (pair.before->link != pair.after->link)
            gate.notes.push_back(fmt::format("{} is compared with {}.", name_of(*pair.after),
                                             name_of(pair.before->link)));
    }
    for (const Measurement* one : pairing.missing) {
        GateTest& test =
            gate.tests.emplace_back(GateTest{.name = name_of(*one), .measurement = one});
        rule(test, is_unsupported(one->whole()) ? Ruling::unsupported : Ruling::missing,
             "it is only in " + gate.before);
    }
    for (const Measurement* one : pairing.added)
        rule(gate.tests.emplace_back(test_of(*one)), Ruling::not_compared,
             "it is only in " + gate.after);
}

size_t count_rulings(const Gate& gate, Ruling ruling)
{
    return std::ranges::count(gate.tests, ruling, &GateTest::ruling);
}

std::optional<Failure> failure_of_tests(const Gate& gate)
{
    struct Kind {
        Ruling ruling;
        const char* reason;
        std::string words;
    };
    Failure failure;
    std::vector<std::string> items;
    for (const Kind& kind : {Kind{Ruling::regressed, "regression",
                                  fmt::format("regressed by more than {}%", gate.percent)},
                             Kind{Ruling::failed, "failed_run", "failed"},
                             Kind{Ruling::missing, "missing_test", "went missing"}}) {
        const size_t count = count_rulings(gate, kind.ruling);
        if (count == 0)
            continue;
        if (items.empty())
            failure.reason = kind.reason;
        items.push_back(format_count(count, "test") + ' ' + kind.words);
    }
    failure.message = join(items, "; ");
    return items.empty() ? std::nullopt : std::optional(failure);
}

std::optional<Failure> doubt_of(const Gate& gate)
{
    const size_t undecided = count_rulings(gate, Ruling::cannot_tell);
    if (undecided == 0 && count_rulings(gate, Ruling::passed) > 0)
        return std::nullopt;
    if (undecided == 0)
        return Failure{undecided_reason, "no test has figures in both files",
                       "save the same tests in both, each with --repeat 5 --json"};
    const bool too_few = std::ranges::any_of(gate.tests, [](const GateTest& test) {
        return test.ruling == Ruling::cannot_tell &&
               (test.changes.empty() || !test.changes.front().ratio.interval);
    });
    return Failure{
        undecided_reason,
        fmt::format("cannot tell whether {} regressed by more than {}%: the runs are {}",
                    format_count(undecided, "test"), gate.percent,
                    too_few ? "too few" : "too noisy, or too close to the limit"),
        too_few ? "run both sides with --repeat 5"
                : fmt::format("run both sides with a higher --repeat (from {} up, outliers are set "
                              "aside), with a longer -t or on quieter hosts, or raise "
                              "--max-regression",
                              repeats_to_trim)};
}

} // namespace

Gate gate_of(const Survey& survey, double percent)
{
    if (survey.datasets.size() != 2) {
        std::vector<std::string> names;
        for (const Dataset& dataset : survey.datasets)
            names.push_back(dataset.name);
        throw Fatal("bad_input",
                    "a file has one host's results under several kernels: " + join(names, ", "),
                    "start each file afresh, with > and not >>");
    }
    Gate gate{percent, survey.datasets[0].name, survey.datasets[1].name};
    const Pairing pairing = pairing_for_gate(survey);
    gate.notes = notes_on_settings(pairing.pairs);
    for (const CommandFailure& one : survey.command_failures)
        if (one.dataset == 1)
            gate.tests.push_back({name_of(one), Ruling::failed,
                                  fmt::format("{} ({})", one.failure.message, one.failure.reason)});
    add_tests(gate, pairing);
    gate.failure = failure_of_tests(gate);
    if (!gate.failure)
        gate.failure = doubt_of(gate);
    return gate;
}

std::string describe(const Change& change, double percent)
{
    const auto share = [](double ratio) {
        return ratio < 100 ? fmt::format("{:+.1f}%", 100 * (ratio - 1))
                           : fmt::format("{:.3g}x", ratio);
    };
    const Ratio& ratio = change.ratio;
    const std::string word =
        change.verdict == Verdict::cannot_tell
            ? "cannot tell"
            : fmt::format("{} {}%",
                          change.verdict == Verdict::differs ? "worse by over" : "no worse than",
                          percent);
    if (!ratio.interval)
        return fmt::format("{}: {} (not repeated)", word, share(ratio.value));
    return fmt::format("{}: {} ({} to {})", word, share(ratio.value), share(ratio.interval->low),
                       share(ratio.interval->high));
}

} // namespace kcmping::report
