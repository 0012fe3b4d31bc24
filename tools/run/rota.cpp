// SPDX-License-Identifier: GPL-2.0-only
#include "run/rota.h"

#include "base/console.h"
#include "base/signals.h"
#include "base/units.h"
#include "output/progress.h"
#include "result/merge.h"

#include <algorithm>
#include <fmt/core.h>

namespace kcmping {
namespace {

Settings with_length(Settings settings, const char* count, const char* seconds)
{
    settings["count"] = count;
    settings["duration"] = seconds;
    settings["interval"] = "0";
    return settings;
}

/// The turns are added up as they come, since there is no end to them.
void add_turn(Lane& lane, const Run& turn)
{
    Run total = lane.total ? merge({*lane.total, turn}) : turn;
    // A mean of two would give the latest connection the weight of all those before it.
    if (lane.total && total.snapshot.text("workload") != "connect") {
        total.phases = lane.total->phases;
        for (const auto& [key, value] : lane.total->snapshot.section("phases_ns"))
            total.snapshot.set("phases_ns." + key, value);
    }
    total.snapshot.set("turns", ++lane.turns);
    if (total.settings.has("duration_ns"))
        total.settings.set("duration_ns", uint64_t{0});
    lane.total = std::move(total);
}

void keep_sample(Run& run, const Sample& sample)
{
    constexpr size_t most_samples = 4096;
    auto& log = run.samples ? *run.samples : run.samples.emplace();
    log.entries.push_back(sample);
    log.entries.back().number = log.lost + log.entries.size() - 1;
    if (log.entries.size() > most_samples) {
        log.entries.erase(log.entries.begin());
        ++log.lost;
    }
}

std::string lane_name(const Record& facts)
{
    return fmt::format("{} to {} over {}", test_name(facts), facts.text("peer.name"),
                       facts.text("cm"));
}

std::string turn_line(const Record& facts, const Sample& from, const Sample& to)
{
    const double seconds = static_cast<double>(to.elapsed_ns - from.elapsed_ns) / ns_per_second;
    std::string line = fmt::format("  {}: ", lane_name(facts));
    if (facts.text("workload") == "bw")
        line += format_bit_rate(static_cast<double>(to.bytes - from.bytes) / seconds) + ", ";
    return line + fmt::format("{} {}s/s\n",
                              format_number(static_cast<double>(to.ops - from.ops) / seconds),
                              operation_noun(facts));
}

} // namespace

Rota::Rota(const Options& options, Report& report, std::vector<Lane>& lanes)
    : options_(options), report_(report), lanes_(lanes)
{
}

void Rota::run()
{
    report_.notes.push_back(fmt::format(
        "with no set end, the {} runs take turns of a second until Ctrl-C", lanes_.size()));
    if (!options_.has("json"))
        console::out("note: " + report_.notes.back() + '\n');

    const auto is_over = [this] { return stopped_ || interrupted(); };
    while (!is_over() && !std::ranges::all_of(lanes_, &Lane::retired))
        for (Lane& lane : lanes_)
            if (!lane.retired && !is_over())
                take_turn(lane);
    if (!interrupted())
        return;

    take_leave();
    // One whose turn never came has shown nothing, so it must not go missing from a pass.
    deadline_ = Clock::now();
    for (Lane& lane : lanes_) {
        if (!lane.retired && !lane.total)
            take_turn(lane);
        if (lane.total)
            excuse_interruption(*lane.total);
    }
}

void Rota::take_turn(Lane& lane)
{
    Client& client = *lane.client;
    client.start(lane.cm, with_length(lane.settings, "0", "1"), true,
                 {.timeline = options_.has("timeline")});
    const Run turn = await(client);
    if (client.lacks_ib_cm(turn)) {
        client.drop_ib_cm();
        client.note_iwarp(report_);
        return retire(lane);
    }

    add_turn(lane, turn);
    if (exit_status(turn) == ExitStatus::interrupted) {
        stopped_ = true;
        return;
    }
    if (turn.failure && !options_.has("json"))
        console::out(fmt::format("  {}: {}\n", lane_name(turn.snapshot), turn.failure->message));
    // The connect workload counts its failures and goes on.
    if (turn.failure &&
        (turn.snapshot.text("workload") != "connect" || turn.snapshot.real("ops") == 0))
        return retire(lane);
    show_progress(lane);
}

/// A signal lets the turn end by itself, so that the server too sees a run that passed.
Run Rota::await(Client& client)
{
    for (;;) {
        while (may_linger() && client.running())
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        if (auto run = client.advance())
            return std::move(*run);
        waiter_.wait(client.patience());
    }
}

/// Whether a signal has come, and only just.
bool Rota::may_linger()
{
    if (!deadline_ && interrupted())
        deadline_ = Clock::now() + std::chrono::seconds(2);
    return deadline_ && Clock::now() < *deadline_;
}

/// As in any sweep, the sizes that have yet to be tried go with it.
void Rota::retire(Lane& lane)
{
    lane.retired = true;
    for (Lane& other : lanes_)
        if (other.client == lane.client && other.cm == lane.cm && !other.total)
            other.retired = true;
}

void Rota::show_progress(Lane& lane) const
{
    const bool text = !options_.has("json");
    const bool by_default = text && options_.command() == bw_command;
    const double interval =
        parse_seconds(options_.get("interval", by_default ? "1" : "0")).value_or(0);
    if (options_.command() == ping_command ? options_.has("quiet") : interval == 0)
        return;

    const Record& facts = lane.total->snapshot;
    const Sample now{lane.turns, facts.number("elapsed_ns").value_or(0),
                     facts.number("ops").value_or(0), facts.number("bytes").value_or(0)};
    if (static_cast<double>(now.number - lane.shown.number) * ns_per_second < interval ||
        now.elapsed_ns == lane.shown.elapsed_ns)
        return;
    if (text)
        console::out(turn_line(facts, lane.shown, now));
    else
        keep_sample(*lane.total, now);
    lane.shown = now;
}

/// Each turn has announced another, for which a server with --once would wait for ever.
void Rota::take_leave()
{
    const Client* previous = nullptr;
    for (const Lane& lane : lanes_) {
        if (lane.client == previous || lane.retired || !lane.total || !may_linger())
            continue;
        previous = lane.client;
        lane.client->start(lane.cm, with_length(lane.settings, "1", "0"), false, {});
        await(*lane.client);
    }
}

} // namespace kcmping
