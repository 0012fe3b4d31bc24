// SPDX-License-Identifier: GPL-2.0-only
#include "watch/metrics.h"

#include "base/text.h"

#include <array>
#include <fmt/format.h>

namespace kcmping::watch {
namespace {

std::string in_seconds(Span span)
{
    return fmt::format("{}", std::chrono::duration<double>(span).count());
}

struct Metric {
    const char* name;
    const char* type;
    const char* help;
    std::string (*value)(const Tally&); ///< It is empty if there is none.
};

constexpr auto scalar_metrics = std::to_array<Metric>({
    {"up", "gauge", "Whether the peer is answering.",
     [](const Tally& tally) { return tally.up ? fmt::format("{:d}", *tally.up) : ""; }},
    {"elapsed_seconds_total", "counter", "How long the peer has been watched.",
     [](const Tally& tally) { return in_seconds(tally.watched); }},
    {"down_seconds_total", "counter", "How long its outages have lasted.",
     [](const Tally& tally) { return in_seconds(tally.down); }},
    {"longest_outage_seconds", "gauge", "The length of its longest outage.",
     [](const Tally& tally) { return in_seconds(tally.longest_outage); }},
    {"outages_total", "counter", "Outages that have begun.",
     [](const Tally& tally) { return std::to_string(tally.outages); }},
    {"stalls_total", "counter", "Stalls that the transport recovered from.",
     [](const Tally& tally) { return std::to_string(tally.stalls); }},
    {"pings_answered_total", "counter", "Pings that were answered.",
     [](const Tally& tally) { return std::to_string(tally.answered); }},
    {"pings_lost_total", "counter", "Pings that fell due in an outage.",
     [](const Tally& tally) { return std::to_string(tally.lost); }},
    {"pings_corrupt_total", "counter", "Pings whose data came back damaged.",
     [](const Tally& tally) { return std::to_string(tally.corrupt); }},
});

std::string metric_heading(const char* name, const char* type, const char* help)
{
    return fmt::format("# HELP kcmping_watch_{0} {2}\n# TYPE kcmping_watch_{0} {1}\n", name, type,
                       help);
}

std::string metric_line(std::string_view name, const std::string& labels, const std::string& value)
{
    return value.empty() ? "" : fmt::format("kcmping_watch_{}{{{}}} {}\n", name, labels, value);
}

/// A printable name is valid UTF-8 and has no newline, which leaves two characters to escape.
std::string labels_of(const Subject& subject)
{
    std::string name = printable(subject.name);
    replace_all(name, "\\", "\\\\");
    replace_all(name, "\"", "\\\"");
    return fmt::format(R"(peer="{}",cm="{}")", name, subject.cm);
}

std::string rtt_lines(const Outcome& outcome)
{
    constexpr auto edges = std::to_array<Span>(
        {10us, 20us, 50us, 100us, 200us, 500us, 1ms, 2ms, 5ms, 10ms, 100ms, 1s});
    const std::string labels = labels_of(outcome.subject);
    const Histogram& rtts = outcome.tally.rtts;
    const std::string count = std::to_string(total_count(rtts));

    std::string text;
    for (const Span edge : edges)
        text += metric_line("rtt_seconds_bucket",
                            fmt::format(R"({},le="{}")", labels, in_seconds(edge)),
                            std::to_string(count_up_to(rtts, edge.count())));
    return text + metric_line("rtt_seconds_bucket", labels + R"(,le="+Inf")", count) +
           metric_line("rtt_seconds_sum", labels, in_seconds(outcome.tally.total_rtt)) +
           metric_line("rtt_seconds_count", labels, count);
}

} // namespace

std::string metrics_text(const std::vector<Outcome>& outcomes)
{
    std::string text;
    for (const Metric& metric : scalar_metrics) {
        text += metric_heading(metric.name, metric.type, metric.help);
        for (const Outcome& outcome : outcomes)
            text +=
                metric_line(metric.name, labels_of(outcome.subject), metric.value(outcome.tally));
    }
    text += metric_heading("rtt_seconds", "histogram", "The round trips of the pings.");
    for (const Outcome& outcome : outcomes)
        text += rtt_lines(outcome);
    return text;
}

} // namespace kcmping::watch
