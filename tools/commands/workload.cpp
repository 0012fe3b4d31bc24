// SPDX-License-Identifier: GPL-2.0-only
#include "base/console.h"
#include "base/units.h"
#include "cli/values.h"
#include "commands/commands.h"
#include "output/pairs.h"
#include "output/progress.h"
#include "output/repeats.h"
#include "output/summary.h"
#include "run/rounds.h"
#include "run/series.h"
#include "run/setup.h"
#include "run/turns.h"

#include <algorithm>
#include <fmt/format.h>
#include <list>
#include <span>
#include <utility>

namespace kcmping {
namespace {

uint64_t chosen_repeats(const Options& options)
{
    constexpr uint64_t most = 10000;
    const uint64_t repeats = parse_count(options.get("repeat", "1")).value_or(0);
    if (repeats < 1 || repeats > most)
        throw bad_value(options, "repeat", fmt::format("must be a number from 1 to {}", most));
    return repeats;
}

Plan prepare_workload(const Options& options)
{
    if (options.has("all_pairs") && target_names(options).size() < 2)
        throw bad_value(options, "all_pairs", "needs at least two hosts, of which this is one");
    Plan plan = prepare(options);
    for (const char* key : {"repeat", "all_pairs"})
        if (plan.endless && options.has(key))
            throw bad_value(options, key, "needs a run that ends; give -c or -t more than 0");
    return plan;
}

/// One workload, to each target, over each CM and at each size.
class Workload {
public:
    Workload(const Options& options, Report& report)
        : options_(options), report_(report), repeats_(chosen_repeats(options)),
          plan_(prepare_workload(options)), text_(!options.has("json")),
          is_ping_(options.command() == ping_command)
    {
    }

    void run()
    {
        if (options_.has("all_pairs"))
            return run_all_pairs();
        const size_t runs = plan_.targets.size() * chosen_cms(options_).size() * plan_.sizes.size();
        if (!plan_.endless || runs == 1)
            run_in_order();
        else if (is_ping_ && interval() > 0)
            run_together();
        else
            run_by_turns();
        if (text_ && options_.has("repeat"))
            console::out(repeats_summary(report_.runs));
        if (text_)
            console::out(verdicts(target_names(options_), report_.runs));
    }

private:
    /// The rows of a sweep are its progress, unless it runs by turns.
    double interval(bool by_turns = false) const
    {
        const bool live = options_.is_any_of(bw_command | io_command) && text_ &&
                          (by_turns || !is_sweep(options_));
        return plan_.interval.value_or(is_ping_ || live ? 1 : 0);
    }

    bool shows_samples(double interval) const
    {
        return is_ping_ ? !options_.has("quiet") : interval > 0;
    }

    void start(Client& client, const std::string& cm, const std::string& size, bool more) const
    {
        client.start(cm, {{"size", size}, {"interval", fmt::format("{:.9f}", interval())}}, more,
                     {.heading = text_ && !is_sweep(options_),
                      .samples = shows_samples(interval()),
                      .name_cm = client.cms().size() > 1,
                      .flat_out = interval() == 0});
    }

    void run_over(Client& client, const std::string& cm, bool more)
    {
        Series series(options_, report_);
        const auto& sizes = plan_.sizes;
        for (size_t index = 0; index < sizes.size() && !series.broken(); ++index) {
            if (is_sweep(options_))
                console::status(fmt::format("{}: {}, size {} of {}", cm,
                                            format_size(std::stoull(sizes[index])), index + 1,
                                            sizes.size()));
            start(client, cm, sizes[index], more || index + 1 < sizes.size());
            auto run = client.wait();
            if (!run)
                break;
            if (options_.has("repeat"))
                run->snapshot.set("repeat", repeat_);
            series.add(std::move(*run));
        }
        series.finish();
    }

    void run_to(const Target& target, bool after_title)
    {
        Client client(target, report_);
        const std::vector<std::string> cms = client.cms();
        for (const auto& cm : cms) {
            if (text_ && !std::exchange(after_title, false) && !report_.runs.empty())
                console::out("\n");
            run_over(client, cm, cm != cms.back() || repeat_ < repeats_);
            if (cut_short(report_))
                return;
        }
    }

    /// Each repeat has every host, CM and size once, so that a drift affects them all alike.
    void for_each_repeat(const std::function<void()>& run_once)
    {
        for (repeat_ = 1; repeat_ <= repeats_ && !cut_short(report_); ++repeat_) {
            if (text_ && options_.has("repeat"))
                console::out(fmt::format("{}--- repeat {} of {} ---\n", repeat_ > 1 ? "\n" : "",
                                         repeat_, repeats_));
            run_once();
        }
    }

    void run_in_order()
    {
        std::list<Target> targets(plan_.targets.begin(), plan_.targets.end());
        for_each_repeat([&] {
            const size_t title = report_.runs.size();
            for (auto target = targets.begin(); target != targets.end() && !cut_short(report_);) {
                const size_t first = report_.runs.size();
                run_to(*target, first == title);
                // A host that was never reached would only cost its timeout again.
                const bool missed =
                    repeat_ == 1 &&
                    std::ranges::all_of(std::span(report_.runs).subspan(first), missed_server);
                target = missed ? targets.erase(target) : std::next(target);
            }
            if (targets.empty())
                repeats_ = repeat_;
        });
    }

    void run_all_pairs()
    {
        PairRounds rounds(plan_, report_);
        try {
            for_each_repeat(
                [&] { rounds.run([this](const Target& target) { run_to(target, true); }); });
            rounds.finish();
        } catch (const Fatal& fatal) {
            // The rounds so far are still worth having.
            report_.failure = fatal.failure();
        }
        if (text_ && options_.has("repeat"))
            console::out(repeats_summary(report_.runs));
        if (text_)
            console::out(all_pairs_summary(*report_.all_pairs, report_.runs, rounds.received()));
    }

    std::list<Client> all_clients()
    {
        std::list<Client> clients;
        for (const Target& target : plan_.targets)
            clients.emplace_back(target, report_);
        return clients;
    }

    /// Pings with pauses between them leave room for each other.
    void run_together()
    {
        auto clients = all_clients();
        const Waiter waiter;
        for (Client& client : clients)
            for (const auto& cm : client.cms())
                start(client, cm, plan_.sizes.front(), false);
        for (;;) {
            auto timeout = Waiter::for_ever;
            for (Client& client : clients) {
                while (auto run = client.poll())
                    Series(options_, report_).add(std::move(*run));
                timeout = std::min(timeout, client.poll_interval());
            }
            if (std::ranges::none_of(clients, &Client::busy))
                break;
            waiter.wait(timeout);
        }

        // In the order of the command line, and not that in which they ended.
        const auto names = target_names(options_);
        std::ranges::stable_sort(report_.runs, {}, [&names](const Run& run) {
            return std::pair(std::ranges::find(names, run.snapshot.text("peer.name")),
                             run.snapshot.text("cm") == ib_cm);
        });
    }

    /// Reports the runs of one target and CM, which differ only in size.
    void conclude_turns(std::span<const EndlessRun> runs)
    {
        Series series(options_, report_);
        if (const auto& first = runs.front().total; text_ && first)
            console::out(
                is_sweep(options_) || !connected(*first) ? "\n" : '\n' + heading(first->snapshot));
        for (const EndlessRun& run : runs)
            if (run.total)
                series.add(*run.total);
        series.finish();
    }

    /// If endless runs went one after the other, the second would never start.
    void run_by_turns()
    {
        auto clients = all_clients();
        std::vector<EndlessRun> runs;
        for (Client& client : clients)
            for (const auto& cm : client.cms())
                for (const auto& size : plan_.sizes)
                    runs.push_back({&client, cm, size});
        // iWARP has left one of two.
        if (runs.size() == 1)
            return run_over(clients.front(), runs.front().cm, false);

        report_.notes.push_back(fmt::format(
            "with no set end, the {} runs take turns of a second until Ctrl-C", runs.size()));
        if (text_)
            console::out("note: " + report_.notes.back() + '\n');
        try {
            const double seconds = interval(true);
            take_turns(runs, text_, shows_samples(seconds) ? std::optional(seconds) : std::nullopt);
        } catch (const Fatal& fatal) {
            // The turns so far are still worth having.
            report_.failure = fatal.failure();
        }
        for (size_t first = 0; first < runs.size(); first += plan_.sizes.size())
            conclude_turns(std::span(runs).subspan(first, plan_.sizes.size()));
    }

    const Options& options_;
    Report& report_;
    uint64_t repeats_;
    uint64_t repeat_ = 1; ///< The one under way.
    Plan plan_;
    bool text_;
    bool is_ping_;
};

} // namespace

void run_workload(const Options& options, Report& report)
{
    Workload(options, report).run();
}

} // namespace kcmping
