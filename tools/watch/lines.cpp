// SPDX-License-Identifier: GPL-2.0-only
#include "watch/lines.h"

#include "base/units.h"
#include "output/json.h"
#include "output/json_value.h"
#include "output/layout.h"
#include "result/run.h"

#include <cmath>
#include <fmt/chrono.h>

namespace kcmping::watch {
namespace {

std::string span_text(Span span)
{
    return format_time(static_cast<double>(span.count()));
}

/// To the millisecond however long it is, which three digits would not give.
std::string outage_text(Span span)
{
    return fmt::format("{:.3f} s", std::chrono::duration<double>(span).count());
}

std::time_t whole_seconds(WallTime time)
{
    return std::chrono::system_clock::to_time_t(time);
}

std::string milliseconds_text(WallTime time)
{
    return fmt::format(".{:03}", time.time_since_epoch() % 1s / 1ms);
}

std::string what_happened(const News& news)
{
    if (news.kind == News::Kind::down)
        return fmt::format("down: {} ({})", news.reason.message, news.reason.reason);
    if (news.kind == News::Kind::stall)
        return fmt::format("stall: a ping took {}, and the path was silent for at most {}",
                           span_text(news.rtt), span_text(news.silence));
    if (!news.outage)
        return "up";
    return fmt::format("up after {} +/- {} ({})", outage_text(news.outage->estimate()),
                       outage_text(news.outage->uncertainty()), news.reason.reason);
}

/// Rounded down, so that only a watch with no outage has 100%.
std::optional<int64_t> availability_ppm(const Tally& tally)
{
    const auto share = availability(tally);
    return share ? std::optional<int64_t>(std::floor(*share * ppm_in_one)) : std::nullopt;
}

std::optional<int64_t> loss_ppm(const Tally& tally)
{
    const auto share = loss(tally);
    return share ? std::optional<int64_t>(std::ceil(*share * ppm_in_one)) : std::nullopt;
}

std::string percent_text(std::optional<int64_t> ppm)
{
    return ppm ? fmt::format("{:g}%", static_cast<double>(*ppm) * 100 / ppm_in_one) : "unknown";
}

OrderedJson line_about(const char* event, const Subject& subject, WallTime time)
{
    return {{"schema", json_schema},
            {"command", "watch"},
            {"event", event},
            {"time",
             fmt::format("{:%FT%T}{}Z", fmt::gmtime(whole_seconds(time)), milliseconds_text(time))},
            {"time_ns", time.time_since_epoch() / 1ns},
            {"peer", subject.name},
            {"address", text_or_null(subject.address)},
            {"port", subject.port},
            {"cm", subject.cm}};
}

} // namespace

std::string news_text(const Subject& subject, const News& news, WallTime time)
{
    if (news.kind == News::Kind::sample)
        return {};
    return fmt::format("{:%F %T}{} {} {} {}\n", fmt::localtime(whole_seconds(time)),
                       milliseconds_text(time), subject.name, subject.cm, what_happened(news));
}

std::string summary_text(const Outcome& outcome)
{
    const Tally& tally = outcome.tally;
    std::vector<std::string> outages{std::to_string(tally.outages)};
    if (tally.outages > 0) {
        outages.push_back(outage_text(tally.down) + " in all");
        outages.push_back("the longest " + outage_text(tally.longest_outage));
    }
    if (tally.up == false)
        outages.emplace_back("still down");

    std::vector<std::string> times;
    const Record rtts = rtt_statistics(tally);
    for (const auto& fact : rtts)
        times.push_back((fact.key == "p999" ? "p99.9" : fact.key) + ' ' +
                        format_time(rtts.real(fact.key)));

    std::string text =
        fmt::format("\n{} over {}\n", outcome.subject.name, outcome.subject.cm) +
        labelled("available",
                 {percent_text(availability_ppm(tally)) + " of " + outage_text(tally.watched)}) +
        labelled("outages", outages) + labelled("stalls", {std::to_string(tally.stalls)}) +
        labelled("pings",
                 {fmt::format("{} answered", tally.answered), fmt::format("{} lost", tally.lost),
                  percent_text(loss_ppm(tally)) + " loss"}) +
        labelled("round trip", times);
    if (tally.corrupt > 0)
        text += labelled("damaged", {format_count(tally.corrupt, "ping")});
    if (const auto& failure = outcome.failure)
        text += labelled("reason", {fmt::format("{} ({})", failure->message, failure->reason)});
    return text;
}

std::string news_json(const Subject& subject, const News& news, WallTime time)
{
    constexpr std::array events{"up", "down", "stall", "sample"};
    OrderedJson line = line_about(events.at(static_cast<size_t>(news.kind)), subject, time);
    if (news.outage) {
        line["outage_ns"] = news.outage->estimate().count();
        line["uncertainty_ns"] = news.outage->uncertainty().count();
    }
    if (!news.reason.reason.empty()) {
        line["reason"] = news.reason.reason;
        line["message"] = news.reason.message;
    }
    if (news.kind == News::Kind::sample)
        line["rtt_ns"] = news.rtt.count();
    if (news.kind == News::Kind::stall) {
        line["stall_ns"] = news.rtt.count();
        line["silence_ns"] = news.silence.count();
    }
    return json_text(line) + '\n';
}

std::string summary_json(const Outcome& outcome, const std::vector<std::string>& notes,
                         WallTime time)
{
    const Tally& tally = outcome.tally;
    OrderedJson line = line_about("summary", outcome.subject, time);
    line.update({{"ok", !outcome.failure},
                 {"error", nullptr},
                 {"notes", notes},
                 {"up", tally.up},
                 {"elapsed_ns", tally.watched.count()},
                 {"availability_ppm", availability_ppm(tally)},
                 {"outages", tally.outages},
                 {"down_ns", tally.down.count()},
                 {"longest_outage_ns", tally.longest_outage.count()},
                 {"stalls", tally.stalls},
                 {"answered", tally.answered},
                 {"lost", tally.lost},
                 {"loss_ppm", loss_ppm(tally)},
                 {"corrupt", tally.corrupt}});
    if (const auto& failure = outcome.failure)
        line["error"] = {{"reason", failure->reason}, {"message", failure->message}};
    const Record rtts = rtt_statistics(tally);
    for (const char* key : time_statistics)
        line["rtt_ns"][key] = rtts.number(key);
    return json_text(line) + '\n';
}

} // namespace kcmping::watch
