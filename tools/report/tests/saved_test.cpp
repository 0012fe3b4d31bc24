// SPDX-License-Identifier: GPL-2.0-only
// Every later release must open what 0.1.0 saved, and lose none of it.
#include "report/child.h"
#include "report/tests/results.h"

#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

namespace kcmping::report {
namespace {

/// For each file, some of what its page must show. The figures are those in the file, rounded.
const std::map<std::string, std::vector<std::string>> shown_by_file{
    {"bw-sweep.json", {"6 runs over", ">276<", ">25.6 Mbit/s<", "'Bandwidth against size'"}},
    {"compare.json",
     {"6 runs over", ">2.66 ms<", ">26.4 us<", ">39.1 Mbit/s<", ">34.9 Mbit/s<",
      "cannot tell: -99.0% (at most +87%)", "the mean of 6 rounds"}},
    {"connect.json", {"2 runs over", ">132 ms<", ">89.7 ms<", "'Mean time in each phase'"}},
    {"doctor.json", {"No test was run", ">doctor<"}},
    {"hosts.json", {"3 runs over", ">124 us<", ">85.5 us<", "IPv4 address for nowhere.invalid"}},
    {"krping-server.json", {"1 run over", ">ping 64 B, at the server<", ">krping<"}},
    {"lat.json", {"2 runs over", ">173 us<", ">29.0 ms<", ">136 us<", "'Tail'"}},
    {"list.json", {"No test was run", ">list<"}},
    {"ping.json", {"1 run over", ">6.80 ms<", ">24.8 ms<", ">67.3 ms<", "'Distribution'"}},
    {"refused.json", {"1 run failed", ">no_listener<", "nobody listens on 192.0.2.2:9000"}},
    {"reg.json", {"1 run over", ">2048<", ">10020/s<"}},
    {"serve.jsonl", {"3 runs over", ">92<", "damaged at offset 32: expected 0x55, actual 0xd5"}},
    {"usage.json", {"1 command failed", "HOST is required"}},
};

/// Each member that is not null must be in the record, with the same value.
void expect_kept(const nlohmann::json& members, const Record& record)
{
    for (const auto& [key, value] : members.items()) {
        std::string text = value.is_string() ? value.get<std::string>() : value.dump();
        if (value.is_boolean())
            text = value.get<bool>() ? "yes" : "no";
        EXPECT_EQ(record.text(key), value.is_null() ? "" : text) << key;
    }
}

void expect_whole(const nlohmann::json& json, const Run& run)
{
    for (const char* key : {"state", "cm", "peer_cm", "workload", "op", "size", "ops", "bytes",
                            "elapsed_ns", "start_time_ns"})
        expect_kept({{key, json.at(key)}}, run.snapshot);
    for (const char* section : {"rtt_ns", "phases_ns"})
        expect_kept(json.at(section), run.snapshot.section(section));
    expect_kept(json.at("settings"), run.settings);

    Histogram histogram;
    for (const auto& bucket : json.at("histogram"))
        histogram.push_back({bucket.at("lowest_ns"), bucket.at("highest_ns"), bucket.at("count")});
    EXPECT_EQ(run.histogram, histogram);

    const nlohmann::json& error = json.at("error");
    ASSERT_EQ(run.failure.has_value(), !error.is_null());
    if (run.failure) {
        EXPECT_EQ(run.failure->reason, error.at("reason"));
        EXPECT_EQ(run.failure->message, error.at("message"));
    }
}

TEST(SavedResults, NoFileIsMissingOrUnchecked)
{
    std::vector<std::string> names;
    for (const auto& entry : shown_by_file)
        names.push_back(entry.first);
    EXPECT_EQ(list_directory(saved_path("")), names);
}

TEST(SavedResults, EveryRunIsReadWithAllItsFigures)
{
    for (const auto& name : list_directory(saved_path(""))) {
        SCOPED_TRACE(name);
        const Input input = parse_input(name, saved(name));
        EXPECT_THAT(input.strays, IsEmpty());
        std::istringstream lines(saved(name));
        size_t count = 0;
        for (std::string line; std::getline(lines, line); ++count) {
            const nlohmann::json runs = nlohmann::json::parse(line).at("runs");
            const Document& document = input.documents.at(count);
            ASSERT_EQ(document.runs.size(), runs.size());
            for (size_t index = 0; index < runs.size(); ++index)
                expect_whole(runs[index], document.runs[index]);
        }
        EXPECT_EQ(input.documents.size(), count);
    }
}

TEST(SavedResults, TheCommandShowsTheirFigures)
{
    for (const auto& [name, parts] : shown_by_file) {
        const ChildResult result =
            run_child({KCMPING_PROGRAM, "report", saved_path(name), "-o", "-"});
        EXPECT_TRUE(result.succeeded) << name;
        EXPECT_EQ(result.errors, "") << name;
        for (const auto& part : parts)
            EXPECT_TRUE(result.output.find(part) != std::string::npos) << name << ": " << part;
        EXPECT_TRUE(result.output.find(">6.12.122+deb12-amd64<") != std::string::npos) << name;
    }
}

} // namespace
} // namespace kcmping::report
