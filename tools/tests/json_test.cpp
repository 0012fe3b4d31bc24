// SPDX-License-Identifier: GPL-2.0-only
#include "output/json.h"
#include "tests/runs.h"

#include <nlohmann/json.hpp>

namespace kcmping {
namespace {

using Json = nlohmann::json;

Json document(const Report& report)
{
    return Json::parse(to_json(report));
}

TEST(Json, WhatWasNotMeasuredIsPresentAndNull)
{
    const Json run = document({.runs = {passed_run()}}).at("runs").at(0);
    for (const char* key : {"/cm",
                            "/peer_cm",
                            "/device",
                            "/device_port",
                            "/local/address",
                            "/local/port",
                            "/peer/address",
                            "/peer/port",
                            "/workload",
                            "/op",
                            "/size",
                            "/start_time",
                            "/ops",
                            "/bytes",
                            "/tx_bytes",
                            "/rx_bytes",
                            "/elapsed_ns",
                            "/rtt_ns/min",
                            "/rtt_ns/p50",
                            "/rtt_ns/p99",
                            "/rtt_ns/p999",
                            "/rtt_ns/max",
                            "/rtt_ns/mean",
                            "/phases_ns/resolve_addr",
                            "/phases_ns/resolve_route",
                            "/phases_ns/create_qp",
                            "/phases_ns/connect",
                            "/phases_ns/disconnect",
                            "/error",
                            "/histogram",
                            "/timeline",
                            "/samples"})
        EXPECT_TRUE(run.at(Json::json_pointer(key)).is_null()) << key;
    EXPECT_EQ(run.at("settings"), Json::object());
}

TEST(Json, NestsFactsAndKeepsLargeIntegersExact)
{
    auto run = passed_run("bytes 18446744073709551615\ncpu.peer.cpus 2\nnovel.fact true\n"
                          "start_time_ns 1767225600999999999");
    run.path = Record::parse("transport \"roce_v2\"\nqp.mtu 1024");
    const Json whole = document({.command = "bw", .runs = {run}});
    EXPECT_EQ(whole.at("schema"), 1);
    EXPECT_EQ(whole.at("ok"), true);
    EXPECT_TRUE(whole.at("error").is_null());

    const Json& json = whole.at("runs").at(0);
    EXPECT_EQ(json.at("bytes").get<uint64_t>(), UINT64_MAX);
    EXPECT_EQ(json.at("cpu").at("peer").at("cpus"), 2);
    EXPECT_EQ(json.at("novel").at("fact"), true);
    EXPECT_EQ(json.at("qp").at("mtu"), 1024);
    EXPECT_EQ(json.at("start_time"), "2026-01-01T00:00:00Z");
}

TEST(Json, TheDocumentsErrorIsTheOneThatDecidesTheExitStatus)
{
    const Json json = document({.runs = {failed_run("timeout", "error.status -110"),
                                         failed_run("corrupt", "error.corrupt.offset 7")}});
    EXPECT_EQ(json.at("ok"), false);
    EXPECT_EQ(json.at("error").at("reason"), "corrupt");
    EXPECT_EQ(json.at("error").at("corrupt").at("offset"), 7);
    EXPECT_TRUE(json.at("error").at("status").is_null());
    EXPECT_EQ(json.at("runs").at(0).at("error").at("status"), -110);
}

TEST(Json, IsOneLineOfAsciiWhateverTheText)
{
    const std::string text = to_json({.failure = Failure{"usage", "\xff\033\n\x7f\u009b\u0153"}});
    EXPECT_TRUE(
        std::all_of(text.begin(), text.end() - 1, [](char c) { return c >= ' ' && c <= '~'; }));
    EXPECT_EQ(Json::parse(text).at("error").at("message"), "\ufffd\033\n\x7f\u009b\u0153");
    EXPECT_EQ(Json::parse(text).at("runs"), Json::array());
}

TEST(Json, AComparisonHasOnlyIntegers)
{
    const Metric metric{"ping", "", Unit::ns, 100.4, 125.5, Ratio{1.25, Interval{1.2, 1.5}}, 16};
    const Json json = document({.comparisons = {{"node2", 16, {metric}}}});
    const Json expected = Json::parse(R"({"name": "ping", "unit": "ns", "rdma_cm": 100,
        "ib_cm": 126, "difference": 26, "ci95_low": 20, "ci95_high": 51, "significant": true,
        "rounds": 16, "ratio_ppm": 1250000, "ratio_low_ppm": 1200000, "ratio_high_ppm": 1500000,
        "verdict": "differs", "unsupported": false})");
    EXPECT_EQ(json.at("comparison").at("metrics").at(0).dump(), expected.dump());
}

} // namespace
} // namespace kcmping
