// SPDX-License-Identifier: GPL-2.0-only
#include "output/json.h"

#include <cmath>
#include <ctime>
#include <nlohmann/json.hpp>
#include <sys/utsname.h>

namespace kcmping {
namespace {

using Json = nlohmann::ordered_json;

constexpr int schema = 1;

Json json_of(const Record::Value& value)
{
    return std::visit([](const auto& alternative) { return Json(alternative); }, value);
}

template <typename Keys = std::initializer_list<const char*>>
Json nulls(const Keys& keys)
{
    Json object = Json::object();
    for (const char* key : keys)
        object[key] = nullptr;
    return object;
}

/// Adds the facts to the object, and makes an inner object of each section.
Json filled(Json object, const Record& record)
{
    for (const auto& fact : record) {
        Json* place = &object;
        std::string key = fact.key;
        for (size_t dot = key.find('.'); dot != std::string::npos; dot = key.find('.')) {
            place = &(*place)[key.substr(0, dot)];
            if (!place->is_object())
                *place = Json::object();
            key.erase(0, dot + 1);
        }
        (*place)[key] = json_of(fact.value);
    }
    return object;
}

Json object_or_null(const Record& record)
{
    return record.empty() ? Json() : filled(Json::object(), record);
}

Json text_or_null(const std::string& text)
{
    return text.empty() ? Json() : Json(text);
}

Json number_or_null(std::optional<uint64_t> number)
{
    return number ? Json(*number) : Json();
}

Json rounded(std::optional<double> value)
{
    return value ? Json(std::llround(*value)) : Json();
}

Json error_json(const Failure* failure)
{
    if (failure == nullptr)
        return {};
    Json error = nulls({"reason", "message", "phase", "side", "status", "status_kind",
                        "status_name", "opcode", "vendor_err", "corrupt", "hint"});
    error["reason"] = failure->reason;
    error["message"] = failure->message;
    error["hint"] = text_or_null(failure->hint);
    return filled(std::move(error), failure->detail);
}

Json start_time(const Record& snapshot)
{
    const auto ns = snapshot.number("start_time_ns");
    if (!ns)
        return {};
    const auto seconds = static_cast<std::time_t>(*ns / 1'000'000'000);
    std::tm parts{};
    std::array<char, 32> text{};
    std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&seconds, &parts));
    return text.data();
}

Json entry_json(const Bucket& bucket)
{
    return {{"lowest_ns", bucket.lowest}, {"highest_ns", bucket.highest}, {"count", bucket.count}};
}

Json entry_json(const Sample& sample)
{
    return {{"number", sample.number},
            {"elapsed_ns", sample.elapsed_ns},
            {"ops", sample.ops},
            {"bytes", sample.bytes},
            {"rtt_ns", sample.rtt_ns != 0 ? Json(sample.rtt_ns) : Json()}};
}

Json entry_json(const Event& event)
{
    return {{"ns", event.ns},
            {"side", event.local ? "local" : "peer"},
            {"event", event.name},
            {"status", event.status}};
}

const char* verdict_word(Verdict verdict)
{
    if (verdict == Verdict::cannot_tell)
        return "cannot_tell";
    return verdict == Verdict::same ? "same" : "differs";
}

Json ppm_of(double ratio)
{
    return rounded(ratio * ppm_in_one);
}

void add_interval(Json& json, const Interval& interval, double base)
{
    const int64_t low = std::llround(base * interval.low) - std::llround(base);
    const int64_t high = std::llround(base * interval.high) - std::llround(base);
    // An end that lies on the difference must not be rounded past it.
    const auto difference = json["difference"].get<int64_t>();
    json["ci95_low"] = std::min(low, difference);
    json["ci95_high"] = std::max(high, difference);
    json["significant"] = json["ci95_low"] > 0 || json["ci95_high"] < 0;
    json["ratio_low_ppm"] = ppm_of(interval.low);
    json["ratio_high_ppm"] = ppm_of(interval.high);
}

Json entry_json(const Metric& metric)
{
    Json json = {{"name", metric.name},
                 {"unit", metric.is_rate ? "bytes_per_second" : "ns"},
                 {"rounds", metric.rounds},
                 {rdma_cm, rounded(metric.over_rdma_cm)},
                 {ib_cm, rounded(metric.over_ib_cm)}};
    json.update(nulls({"difference", "ci95_low", "ci95_high", "significant", "ratio_ppm",
                       "ratio_low_ppm", "ratio_high_ppm", "verdict"}));
    if (!metric.over_rdma_cm || !metric.over_ib_cm)
        return json;
    json["difference"] = std::llround(*metric.over_ib_cm) - std::llround(*metric.over_rdma_cm);
    if (const auto& ratio = metric.ratio) {
        json["ratio_ppm"] = ppm_of(ratio->value);
        json["verdict"] = verdict_word(verdict_of(*ratio));
        if (ratio->interval)
            add_interval(json, *ratio->interval, *metric.over_rdma_cm);
    }
    return json;
}

Json entry_json(const Attribute& attribute)
{
    return {{"name", attribute.name},
            {rdma_cm, attribute.over_rdma_cm ? json_of(*attribute.over_rdma_cm) : Json()},
            {ib_cm, attribute.over_ib_cm ? json_of(*attribute.over_ib_cm) : Json()},
            {"differs", attribute.differs}};
}

/// A job.
Json entry_json(const Record& record)
{
    return filled(nulls({"name", "role", "cm", "state", "address", "port", "workload", "ops",
                         "bytes", "clients", "reason", "message"}),
                  record);
}

Json entry_json(const Check& check)
{
    return {{"name", check.name},
            {"status", name_of(check.status)},
            {"reason", text_or_null(check.finding.reason)},
            {"message", check.finding.message},
            {"hint", text_or_null(check.finding.hint)}};
}

Json entry_json(const Netdev& netdev)
{
    return {{"name", netdev.name},
            {"mtu", number_or_null(netdev.mtu)},
            {"addresses", netdev.addresses}};
}

Json entry_json(const Gid& gid)
{
    return {{"index", gid.index},
            {"gid", gid.value},
            {"type", text_or_null(gid.type)},
            {"netdev", text_or_null(gid.netdev)}};
}

Json entry_json(const Port& port);
Json entry_json(const Run& run);
Json entry_json(const Comparison& comparison);

template <typename Entry>
Json list_json(const std::vector<Entry>& entries)
{
    Json list = Json::array();
    for (const Entry& entry : entries)
        list.push_back(entry_json(entry));
    return list;
}

template <typename Entry>
void add_log(Json& json, const std::string& key, const std::optional<Log<Entry>>& log)
{
    json[key] = log ? list_json(log->entries) : Json();
    json[key + "_lost"] = log ? Json(log->lost) : Json();
}

Json entry_json(const Run& run)
{
    Json json = nulls(
        {"cm",       "peer_cm",    "device",   "device_port",   "local",          "peer",
         "workload", "op",         "size",     "settings",      "start_time",     "ops",
         "bytes",    "tx_bytes",   "rx_bytes", "elapsed_ns",    "rtt_ns",         "phases_ns",
         "error",    "state",      "warning",  "start_time_ns", "established_by", "warmup_ops",
         "peer_ops", "peer_bytes", "cpu",      "failures",      "transport",      "path",
         "qp"});
    json.update(nulls({"peer_device", "peer_counters"}));
    json["counted"] = nulls({"local", "peer"});
    json["local"] = nulls({"address", "port"});
    json["peer"] = nulls({"address", "port", "name"});
    json["rtt_ns"] = nulls(time_statistics);
    json["phases_ns"] = nulls(connection_phases);
    json = filled(filled(std::move(json), run.snapshot), run.path);

    json["settings"] = filled(Json::object(), run.settings);
    json["start_time"] = start_time(run.snapshot);
    json["error"] = error_json(run.failure ? &*run.failure : nullptr);
    json["phase_stats_ns"] = object_or_null(run.phases);
    json["counters"] = object_or_null(run.counters);
    json["histogram"] = run.histogram.empty() ? Json() : list_json(run.histogram);
    add_log(json, "samples", run.samples);
    add_log(json, "timeline", run.timeline);
    return json;
}

Json entry_json(const Comparison& comparison)
{
    return {{"peer", text_or_null(comparison.peer)},
            {"rounds", comparison.rounds},
            {"margin_percent", margin_percent},
            {"metrics", list_json(comparison.metrics)},
            {"attributes", list_json(comparison.attributes)},
            {"diagnosis", text_or_null(comparison.diagnosis)}};
}

Json entry_json(const Port& port)
{
    Json json = {{"device", port.device},
                 {"port", port.number},
                 {"state", port.state},
                 {"physical_state", text_or_null(port.physical_state)},
                 {"link_layer", text_or_null(port.link_layer)},
                 {"transport", port.transport},
                 {"rate", text_or_null(port.rate)},
                 {"lid", number_or_null(port.lid)},
                 {"sm_lid", number_or_null(port.sm_lid)},
                 {"netdevs", list_json(port.netdevs)},
                 {"gids", list_json(port.gids)},
                 {"path_mtu", number_or_null(largest_path_mtu(port))}};
    for (const char* cm : {rdma_cm, ib_cm}) {
        const Prospect outlook = prospect(port, cm);
        json[cm] = {{"usable", outlook.usable}, {"remark", text_or_null(outlook.remark)}};
    }
    return json;
}

Json host_json()
{
    utsname host{};
    uname(&host);
    return {{"name", std::string(host.nodename)},
            {"kernel", std::string(host.release)},
            {"version", KCMPING_VERSION}};
}

} // namespace

std::string to_json(const Report& report)
{
    const Failure* failure = deciding_failure(report);
    Json json = {{"schema", schema},
                 {"command", text_or_null(report.command)},
                 {"ok", failure == nullptr},
                 {"error", error_json(failure)},
                 {"host", host_json()},
                 {"notes", report.notes},
                 {"runs", list_json(report.runs)}};
    if (!report.comparisons.empty()) {
        json["comparison"] = entry_json(report.comparisons.front());
        json["comparisons"] = list_json(report.comparisons);
    }
    if (report.checkup) {
        json["checks"] = list_json(report.checkup->checks);
        json["ports"] = list_json(report.checkup->ports);
    }
    if (report.jobs)
        json["jobs"] = list_json(*report.jobs);
    return json.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n';
}

} // namespace kcmping
