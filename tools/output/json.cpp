// SPDX-License-Identifier: GPL-2.0-only
#include "output/json.h"

#include "base/text.h"
#include "output/json_value.h"

#include <cmath>
#include <fmt/chrono.h>
#include <sys/utsname.h>

using Json = kcmping::OrderedJson;

template <>
struct nlohmann::adl_serializer<kcmping::Record::Value> {
    static void to_json(Json& json, const kcmping::Record::Value& value)
    {
        std::visit([&json](const auto& held) { json = held; }, value);
    }
};

namespace kcmping {
namespace {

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
        Json* slot = &object;
        for (const auto& name : split(fact.key, '.')) {
            if (!slot->is_object())
                *slot = Json::object();
            slot = &(*slot)[name];
        }
        *slot = fact.value;
    }
    return object;
}

Json object_or_null(const Record& record)
{
    return record.empty() ? Json() : filled(Json::object(), record);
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
    error.update(nulls({"service", "service_status"}));
    error["reason"] = failure->reason;
    error["message"] = failure->message;
    error["hint"] = text_or_null(failure->hint);
    return filled(std::move(error), failure->detail);
}

Json start_time(const Record& snapshot)
{
    const auto seconds = static_cast<std::time_t>(snapshot.count("start_time_ns") / 1'000'000'000);
    return snapshot.has("start_time_ns") ? Json(fmt::format("{:%FT%TZ}", fmt::gmtime(seconds)))
                                         : Json();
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

template <typename Entry>
void add_log(Json& json, const std::string& key, const std::optional<Log<Entry>>& log)
{
    json[key] = log ? Json(log->entries) : Json();
    json[key + "_lost"] = log ? Json(log->lost) : Json();
}

Json cases_json(const Cases& cases, const Json& keys)
{
    Json list = Json::array();
    for (Record facts : cases) {
        facts.erase("number");
        list.push_back(filled(keys, facts));
    }
    return list;
}

void add_cases(Json& json, const Cases& cases)
{
    const CaseTotals totals = case_totals(cases);
    json["passed"] = totals.passed;
    json["failed"] = totals.failed;
    json["skipped"] = totals.skipped;
    json["cases"] =
        cases_json(cases, nulls({"name", "device", "device_port", "cm", "result", "rule", "source",
                                 "expected", "got", "end", "known_fault", "repeat", "reason"}));
}

Json findings_json(const std::vector<Check>& checks)
{
    Json list = Json::array();
    for (const auto& [name, finding] : checks)
        if (!finding.reason.empty())
            list.push_back(
                {{"cause", finding.reason},
                 {"direction", text_or_null(finding.detail.text("direction"))},
                 {"message", finding.message},
                 {"evidence", filled(Json::object(), finding.detail.section("evidence"))},
                 {"hint", text_or_null(finding.hint)}});
    return list;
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

// nlohmann-json finds each of these by its argument's type, also inside vectors and optionals.

NLOHMANN_JSON_SERIALIZE_ENUM(Verdict, {{Verdict::differs, "differs"},
                                       {Verdict::same, "same"},
                                       {Verdict::cannot_tell, "cannot_tell"}})

void to_json(Json& json, const Bucket& bucket)
{
    json = {{"lowest_ns", bucket.lowest}, {"highest_ns", bucket.highest}, {"count", bucket.count}};
}

void to_json(Json& json, const Sample& sample)
{
    json = {{"number", sample.number},
            {"elapsed_ns", sample.elapsed_ns},
            {"ops", sample.ops},
            {"bytes", sample.bytes},
            {"rtt_ns", sample.rtt_ns != 0 ? Json(sample.rtt_ns) : Json()}};
}

void to_json(Json& json, const Event& event)
{
    json = {{"ns", event.ns},
            {"side", event.local ? "local" : "peer"},
            {"event", event.name},
            {"status", event.status}};
}

void to_json(Json& json, const Metric& metric)
{
    json = {{"name", metric.name},
            {"unit", metric.unit},
            {"unsupported", metric.unsupported},
            {"rounds", metric.rounds},
            {rdma_cm, rounded(metric.over_rdma_cm)},
            {ib_cm, rounded(metric.over_ib_cm)}};
    json.update(nulls({"difference", "ci95_low", "ci95_high", "significant", "ratio_ppm",
                       "ratio_low_ppm", "ratio_high_ppm", "verdict"}));
    if (!metric.over_rdma_cm || !metric.over_ib_cm)
        return;
    json["difference"] = std::llround(*metric.over_ib_cm) - std::llround(*metric.over_rdma_cm);
    if (const auto& ratio = metric.ratio) {
        json["ratio_ppm"] = ppm_of(ratio->value);
        json["verdict"] = verdict_of(*ratio);
        if (ratio->interval)
            add_interval(json, *ratio->interval, *metric.over_rdma_cm);
    }
}

void to_json(Json& json, const Attribute& attribute)
{
    json = {{"name", attribute.name},
            {rdma_cm, attribute.over_rdma_cm},
            {ib_cm, attribute.over_ib_cm},
            {"differs", attribute.differs}};
}

/// A job.
void to_json(Json& json, const Record& record)
{
    json = filled(nulls({"name", "role", "cm", "state", "address", "port", "workload", "ops",
                         "bytes", "clients", "reason", "message"}),
                  record);
}

void to_json(Json& json, const Check& check)
{
    json = {{"name", check.name},
            {"status", check.status()},
            {"reason", text_or_null(check.finding.reason)},
            {"message", check.finding.message},
            {"hint", text_or_null(check.finding.hint)}};
}

void to_json(Json& json, const Netdev& netdev)
{
    json = {{"name", netdev.name}, {"mtu", netdev.mtu}, {"addresses", netdev.addresses}};
}

void to_json(Json& json, const Gid& gid)
{
    json = {{"index", gid.index},
            {"gid", gid.value},
            {"type", text_or_null(gid.type)},
            {"netdev", text_or_null(gid.netdev)}};
}

void to_json(Json& json, const Run& run)
{
    json = nulls(
        {"cm",       "peer_cm",    "device",   "device_port",   "local",          "peer",
         "workload", "op",         "size",     "settings",      "start_time",     "ops",
         "bytes",    "tx_bytes",   "rx_bytes", "elapsed_ns",    "rtt_ns",         "phases_ns",
         "error",    "state",      "warning",  "start_time_ns", "established_by", "warmup_ops",
         "peer_ops", "peer_bytes", "cpu",      "failures",      "transport",      "path",
         "qp"});
    json.update(
        nulls({"peer_device", "peer_mtu", "peer_counters", "reads", "writes", "unsent_ops"}));
    json["counted"] = nulls({"local", "peer"});
    json["local"] = nulls({"address", "port"});
    json["peer"] = nulls({"address", "port", "name"});
    json["rtt_ns"] = nulls(time_statistics);
    for (const char* direction : io_directions)
        if (!run.snapshot.section(direction).empty())
            json[direction] = {
                {"ops", nullptr}, {"bytes", nullptr}, {"rtt_ns", nulls(time_statistics)}};
    json["phases_ns"] = nulls(connection_phases);
    json = filled(filled(std::move(json), run.snapshot), run.path);

    json["settings"] = filled(Json::object(), run.settings);
    json["start_time"] = start_time(run.snapshot);
    json["error"] = error_json(run.failure ? &*run.failure : nullptr);
    json["phase_stats_ns"] = object_or_null(run.phases);
    json["counters"] = object_or_null(run.counters);
    json["histogram"] = run.histogram.empty() ? Json() : Json(run.histogram);
    add_log(json, "samples", run.samples);
    add_log(json, "timeline", run.timeline);
}

void to_json(Json& json, const Comparison& comparison)
{
    json = {
        {"peer", text_or_null(comparison.peer)}, {"rounds", comparison.rounds},
        {"margin_percent", margin_percent},      {"metrics", comparison.metrics},
        {"attributes", comparison.attributes},   {"diagnosis", text_or_null(comparison.diagnosis)}};
}

void to_json(Json& json, const LinkRate& link)
{
    json = {{"bytes_per_second", link.bytes_per_second}, {"lanes", link.lanes}};
}

void to_json(Json& json, const PcieLink& link)
{
    json = {{"megatransfers_per_second", link.megatransfers},
            {"lanes", link.lanes},
            {"bytes_per_second", link.bytes_per_second()}};
}

void to_json(Json& json, const Pcie& pcie)
{
    json = {{"address", pcie.address},
            {"function", pcie.function},
            {"current", pcie.current},
            {"card_max", pcie.card_max},
            {"slot_max", pcie.slot_max},
            {"bridge", pcie.bridge},
            {"bridge_address", text_or_null(pcie.bridge_address)},
            {"degraded", is_degraded(pcie)}};
}

void to_json(Json& json, const Lack& lack)
{
    json = {{"feature", lack.feature},
            {"has", lack.has},
            {"needs", lack.needs},
            {"always", lack.always}};
}

static Json storage_json(const Lacks& all)
{
    Json json;
    for (const StorageProtocol& protocol : storage_protocols)
        for (const char* side : storage_sides) {
            const Lacks lacks = lacks_of(all, protocol.key, side);
            json[protocol.key][side] = {{"usable", can_run_despite(lacks)},
                                        {"remark", text_or_null(describe_lacks(lacks))},
                                        {"lacks", lacks}};
        }
    return json;
}

void to_json(Json& json, const Port& port)
{
    json = {{"device", port.device},
            {"port", port.number},
            {"state", port.state},
            {"physical_state", text_or_null(port.physical_state)},
            {"link_layer", text_or_null(port.link_layer)},
            {"transport", port.transport},
            {"rate", text_or_null(port.rate)},
            {"lid", port.lid},
            {"sm_lid", port.sm_lid},
            {"netdevs", port.netdevs},
            {"gids", port.gids},
            {"path_mtu", largest_path_mtu(port)},
            {"link", port.link},
            {"driver", text_or_null(port.card.driver)},
            {"firmware", text_or_null(port.card.firmware)},
            {"numa_node", port.card.numa_node},
            {"pcie", port.card.pcie}};
    if (port.card.pcie) {
        json["pcie"]["bottleneck"] = is_bottleneck(*port.card.pcie, network_rate(port));
        json["pcie"]["limits"] = pcie_limits(port);
    }
    for (const char* cm : {rdma_cm, ib_cm}) {
        const auto [usable, remark] = usability(port, cm);
        json[cm] = {{"usable", usable}, {"remark", text_or_null(remark)}};
    }
    json["storage"] = port.storage_lacks ? storage_json(*port.storage_lacks) : Json();
}

std::string to_json(const Report& report)
{
    const Failure* failure = deciding_failure(report);
    Json json = {{"schema", json_schema},    {"command", text_or_null(report.command)},
                 {"ok", failure == nullptr}, {"error", error_json(failure)},
                 {"host", host_json()},      {"notes", report.notes},
                 {"runs", report.runs}};
    if (!report.comparisons.empty()) {
        json["comparison"] = report.comparisons.front();
        json["comparisons"] = report.comparisons;
    }
    if (!report.checks.empty()) {
        json["checks"] = report.checks;
        json["ports"] = report.ports;
    }
    if (report.link) {
        json["link"] = filled(Json::object(), *report.link);
        json["findings"] = findings_json(report.checks);
    }
    if (report.all_pairs)
        json["all_pairs"] = {{"self", report.all_pairs->self}, {"hosts", report.all_pairs->hosts}};
    if (report.jobs)
        json["jobs"] = *report.jobs;
    if (report.cases)
        add_cases(json, *report.cases);
    if (report.catalogue)
        json["cases"] = cases_json(*report.catalogue, nulls({"name", "rule", "source"}));
    return json_text(json) + '\n';
}

} // namespace kcmping
