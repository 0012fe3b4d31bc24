// SPDX-License-Identifier: GPL-2.0-only
#include "report/document.h"

#include "base/text.h"
#include "output/json.h"

#include <cmath>
#include <fmt/format.h>
#include <map>
#include <nlohmann/json.hpp>

namespace kcmping::report {
namespace {

using Json = nlohmann::json;

constexpr uint64_t newest_schema = 1;
constexpr size_t longest_name = 255;
constexpr size_t longest_sentence = 2000;
/// For times and histogram counts: 11 days in nanoseconds, and safe to add up and to plot.
constexpr uint64_t largest_time = 1'000'000'000'000'000;

/// The path from a value to a part of it, such as ".runs[0].size".
std::optional<std::string> path_to(const Json& part, const Json& from)
{
    if (&part == &from)
        return "";
    if (from.is_structured())
        for (const auto& member : from.items())
            if (const auto rest = path_to(part, member.value()))
                return (from.is_array() ? '[' + member.key() + ']' : '.' + member.key()) + *rest;
    return std::nullopt;
}

/// A value in a document, which may be absent. Asking for the wrong type is an error in the file.
class Node {
public:
    Node(const Locator& locator, const Json& root)
        : locator_(&locator), root_(&root), place_(&root), json_(&root)
    {
    }

    explicit operator bool() const { return json_ != nullptr; }

    Node operator[](const std::string& key) const
    {
        expect(&Json::is_object, "an object");
        if (json_ == nullptr)
            return *this;
        const auto member = json_->find(key);
        return part(member != json_->end() ? &*member : nullptr);
    }

    Node required(const std::string& key) const
    {
        const Node node = (*this)[key];
        if (!node)
            throw error(fmt::format("has no \"{}\"", key));
        return node;
    }

    std::vector<Node> items() const
    {
        expect(&Json::is_array, "an array");
        std::vector<Node> nodes;
        for (size_t index = 0; json_ != nullptr && index < json_->size(); ++index)
            nodes.push_back(part(&json_->at(index)));
        return nodes;
    }

    std::vector<std::string> keys() const
    {
        constexpr size_t most_keys = 256;
        expect(&Json::is_object, "an object");
        std::vector<std::string> names;
        if (json_ == nullptr)
            return names;
        if (json_->size() > most_keys)
            throw error(fmt::format("has more than {} keys", most_keys));
        for (const auto& member : json_->get_ref<const Json::object_t&>())
            names.push_back(member.first);
        return names;
    }

    std::string text(size_t longest = longest_name) const
    {
        expect(&Json::is_string, "a string");
        return json_ != nullptr ? abridge(json_->get_ref<const std::string&>(), longest) : "";
    }

    bool flag() const
    {
        expect(&Json::is_boolean, "true or false");
        return json_ != nullptr && json_->get<bool>();
    }

    /// jq and JavaScript may have rewritten a whole number as 1e+17.
    double whole(double least, double most) const
    {
        expect(&Json::is_number, "a number");
        const double value = json_ != nullptr ? json_->get<double>() : 0;
        if (value != std::floor(value) || value < least || value > most)
            throw error(fmt::format("is {}, and must be a whole number from {:g} to {:g}",
                                    json_->dump(), least, most));
        return value;
    }

    uint64_t number(uint64_t most = INT64_MAX) const
    {
        const auto value = static_cast<uint64_t>(whole(0, static_cast<double>(most)));
        return json_ != nullptr && json_->is_number_unsigned() ? json_->get<uint64_t>() : value;
    }

    /// For a fact that may have any simple type.
    std::optional<Record::Value> value() const
    {
        if (json_ == nullptr)
            return std::nullopt;
        if (json_->is_boolean())
            return flag();
        if (json_->is_string())
            return text();
        if (json_->is_number_integer() && !json_->is_number_unsigned())
            return json_->get<int64_t>();
        return number();
    }

    bool is_object() const { return json_ != nullptr && json_->is_object(); }

    /// For a fact that a later release may give a type of its own, which is then kept as JSON.
    Record::Value any_value() const
    {
        if (json_->is_number_unsigned())
            return json_->get<uint64_t>();
        if (json_->is_string())
            return text();
        if (json_->is_boolean())
            return flag();
        return abridge(json_->dump(), longest_name);
    }

    Fatal error(std::string_view problem, std::string hint = {}) const
    {
        const std::string path = path_to(*place_, *root_).value_or("");
        return {"bad_input",
                printable(fmt::format("{}: {} {}", (*locator_)(path),
                                      path.empty() ? "the document" : path, problem)),
                std::move(hint)};
    }

private:
    Node part(const Json* json) const
    {
        Node node = *this;
        node.place_ = json != nullptr ? json : place_;
        node.json_ = json != nullptr && !json->is_null() ? json : nullptr;
        return node;
    }

    void expect(bool (Json::*is_right)() const, std::string_view type) const
    {
        if (json_ != nullptr && !(json_->*is_right)())
            throw error(fmt::format("must be {}, not {} {}", type,
                                    json_->is_structured() ? "an" : "a", json_->type_name()));
    }

    const Locator* locator_;
    const Json* root_;
    const Json* place_; ///< Where an error is: the value, or the one that lacks it.
    const Json* json_;  ///< Null if the value is absent or null.
};

using Keys = std::initializer_list<const char*>;

Node descend(Node node, const char* key)
{
    for (const auto& part : split(key, '.'))
        node = node[part];
    return node;
}

void copy_texts(const Node& from, Keys keys, Record& to)
{
    for (const char* key : keys)
        if (const Node node = descend(from, key))
            to.set(key, node.text());
}

void copy_numbers(const Node& from, Keys keys, Record& to)
{
    for (const char* key : keys)
        if (const Node node = descend(from, key))
            to.set(key, node.number());
}

template <typename Names>
void copy_times(const Node& from, const char* section, const Names& names, Record& to)
{
    for (const char* name : names)
        if (const Node node = descend(from, section)[name])
            to.set(fmt::format("{}.{}", section, name), node.number(largest_time));
}

void copy_counts(const Node& from, const std::string& prefix, Record& to)
{
    for (const auto& key : from.keys())
        if (const uint64_t count = from[key].number(); count > 0)
            to.set(prefix + abridge(key, longest_name), count);
}

void copy_all(const Node& from, const std::string& prefix, Record& to)
{
    for (const auto& key : from.keys()) {
        const std::string name = prefix + abridge(key, longest_name);
        if (const Node node = from[key]; node.is_object())
            copy_all(node, name + '.', to);
        else if (node)
            to.set(name, node.any_value());
    }
}

std::optional<Failure> read_failure(const Node& node)
{
    if (!node)
        return std::nullopt;
    Failure failure{node.required("reason").text(), node["message"].text(longest_sentence),
                    node["hint"].text(longest_sentence)};
    for (const char* key :
         {"phase", "side", "status", "status_kind", "status_name", "opcode", "vendor_err"})
        if (auto value = node[key].value())
            failure.detail.set(key, std::move(*value));
    return failure;
}

Histogram read_histogram(const Node& node)
{
    const auto items = node.items();
    Histogram histogram;
    histogram.reserve(items.size());
    for (const Node& item : items) {
        const Bucket bucket{item.required("lowest_ns").number(largest_time),
                            item.required("highest_ns").number(largest_time),
                            item.required("count").number(largest_time)};
        if (bucket.highest < bucket.lowest ||
            (!histogram.empty() && bucket.lowest <= histogram.back().highest))
            throw item.error("is out of order");
        if (bucket.count > 0)
            histogram.push_back(bucket);
    }
    return histogram;
}

Run read_run(const Node& node)
{
    Run run;
    Record& facts = run.snapshot;
    const std::string state = node.required("state").text();
    copy_texts(node,
               {"state", "cm", "peer_cm", "workload", "op", "local.address", "peer.address",
                "peer.name", "warning"},
               facts);
    copy_numbers(node, {"number", "size", "ops", "bytes", "elapsed_ns", "start_time_ns"}, facts);
    copy_numbers(node, {"reads.ops", "reads.bytes", "writes.ops", "writes.bytes", "unsent_ops"},
                 facts);
    for (const char* section : {"rtt_ns", "reads.rtt_ns", "writes.rtt_ns"})
        copy_times(node, section, time_statistics, facts);
    copy_times(node, "phases_ns", connection_phases, facts);
    copy_counts(node["failures"], "failures.", facts);
    copy_counts(node["counters"], "", run.counters);
    copy_counts(node["peer_counters"], "peer_counters.", facts);
    if (node["overlapped"].flag())
        facts.set("overlapped", true);
    if (facts.has("rtt_ns.max") && facts.real("rtt_ns.min") > facts.real("rtt_ns.max"))
        throw node["rtt_ns"].error("has a min above its max");
    copy_all(node["settings"], "", run.settings);
    copy_texts(node, {"device", "transport"}, run.path);
    copy_numbers(node, {"device_port", "path.mtu"}, run.path);
    run.histogram = read_histogram(node["histogram"]);
    run.failure = read_failure(node["error"]);
    if (!run.failure && state != "passed" && state != "cancelled")
        throw node["state"].error(fmt::format("is \"{}\", but the run has no error", state));
    return run;
}

std::optional<double> read_real(const Node& node)
{
    constexpr auto most = static_cast<double>(INT64_MAX);
    return node ? std::optional(node.whole(-most, most)) : std::nullopt;
}

std::optional<Ratio> read_ratio(const Node& node)
{
    const auto share = [&](const char* key) {
        return static_cast<double>(node.required(key).number()) / ppm_in_one;
    };
    if (!node["ratio_ppm"])
        return std::nullopt;
    if (!node["ratio_low_ppm"])
        return Ratio{share("ratio_ppm")};
    return Ratio{share("ratio_ppm"), Interval{share("ratio_low_ppm"), share("ratio_high_ppm")}};
}

/// Release 0.1.0 saved no ratio, but means, and Student's interval for the one row alone. That is
/// widened to hold for the whole table.
std::optional<Ratio> ratio_of_means(const Node& node, size_t rounds)
{
    constexpr double rows = 8;
    const double base = read_real(node[rdma_cm]).value_or(0);
    const double other = read_real(node[ib_cm]).value_or(0);
    if (base <= 0 || other <= 0)
        return std::nullopt;
    const double value = other / base;
    const auto low = read_real(node["ci95_low"]);
    const auto high = read_real(node["ci95_high"]);
    if (!low || !high || rounds < 2)
        return Ratio{value};
    const double reach = std::abs(*high - *low) / 2 / base / t_limit(rounds - 1, table_risk) *
                         t_limit(rounds - 1, table_risk / rows);
    return Ratio{value, Interval{value - reach, value + reach}};
}

std::optional<Unit> read_unit(const Node& node)
{
    const std::map<std::string, Unit> units{{"ns", Unit::ns},
                                            {"bytes_per_second", Unit::bytes_per_second},
                                            {"ops_per_second", Unit::per_second}};
    const auto unit = units.find(node.text());
    return unit != units.end() ? std::optional(unit->second) : std::nullopt;
}

Metric read_metric(const Node& node, Unit unit, size_t rounds)
{
    static const std::vector<Metric> known = compare({}).metrics;
    Metric metric{node.required("name").text()};
    const auto same = std::ranges::find(known, metric.name, &Metric::name);
    metric.label = same != known.end() ? same->label : metric.name;
    metric.unit = unit;
    metric.unsupported = node["unsupported"].flag();
    metric.over_rdma_cm = read_real(node[rdma_cm]);
    metric.over_ib_cm = read_real(node[ib_cm]);
    metric.rounds = node["rounds"].number();
    metric.ratio = node["rounds"] ? read_ratio(node) : ratio_of_means(node, rounds);
    return metric;
}

Comparison read_comparison(const Node& node)
{
    Comparison comparison{.rounds = node["rounds"].number()};
    for (const Node& item : node["metrics"].items())
        if (const auto unit = read_unit(item["unit"]))
            comparison.metrics.push_back(read_metric(item, *unit, comparison.rounds));
    for (const Node& item : node["attributes"].items())
        comparison.attributes.push_back({item.required("name").text(), item[rdma_cm].value(),
                                         item[ib_cm].value(), item["differs"].flag()});
    comparison.diagnosis = node["diagnosis"].text(longest_sentence);
    return comparison;
}

void check_schema(const Node& node)
{
    if (!node["schema"])
        throw node.error("is not a result of kcmping: it has no \"schema\"",
                         "give it all that a command prints with --json");
    const uint64_t schema = node["schema"].number();
    if (schema > newest_schema)
        throw node["schema"].error(
            fmt::format("is {}, and this kcmping reads only {}", schema, newest_schema),
            "make the report with the newer kcmping that saved this file");
    if (schema == 0)
        throw node["schema"].error("is 0, which no kcmping has written");
}

std::optional<AllPairs> read_all_pairs(const Node& node)
{
    if (!node)
        return std::nullopt;
    AllPairs all_pairs{node.required("self").text()};
    for (const Node& item : node.required("hosts").items())
        all_pairs.hosts.push_back(item.text());
    return all_pairs;
}

/// A line of "watch --json" tells of one event, and has no run to report on.
bool is_event(const Node& node)
{
    return node["command"].text() == "watch" && node["event"];
}

Document read_document(const Node& node)
{
    const Node host = node["host"];
    Document document{host["name"].text(), host["kernel"].text(), host["version"].text()};
    document.command = node["command"].text();
    document.all_pairs = read_all_pairs(node["all_pairs"]);
    for (const Node& item : node["notes"].items())
        document.notes.push_back(item.text(longest_sentence));
    for (const Node& item : node.required("runs").items())
        document.runs.push_back(read_run(item));
    for (const Node& item : node["comparisons"].items())
        document.comparisons.emplace_back(item["peer"].text(), read_comparison(item));
    if (document.comparisons.empty() && node["comparison"])
        document.comparisons.emplace_back("", read_comparison(node["comparison"]));

    // The document's error is the command's own only if no run has it.
    const auto failure = read_failure(node["error"]);
    if (failure && std::ranges::none_of(document.runs, [&](const Run& run) {
            return run.failure && run.failure->reason == failure->reason;
        }))
        document.failure = failure;
    return document;
}

} // namespace

Input parse_input(const std::string& name, TextSource source)
{
    Input input{name};
    const auto add = [&input](const Json& json, const Locator& locator) {
        const Node root(locator, json);
        // "jq -s" gathers documents in an array.
        for (const Node& node : json.is_array() ? root.items() : std::vector{root}) {
            check_schema(node);
            if (is_event(node))
                ++input.events;
            else
                input.documents.push_back(read_document(node));
        }
    };
    input.strays = find_values(name, std::move(source), add);
    for (StrayLine& stray : input.strays)
        stray.text = abridge(stray.text, longest_name);
    if (!input.documents.empty() || input.events > 0)
        return input;

    constexpr size_t longest_quote = 80;
    throw Fatal("bad_input",
                input.strays.empty()
                    ? name + " holds no results"
                    : fmt::format("{}:{}:1: no results, only text such as: {}", name,
                                  input.strays.front().number,
                                  abridge(input.strays.front().text, longest_quote)),
                "save what a command prints with --json, as in \"kcmping lat HOST --json > FILE\"");
}

std::string abridge(std::string_view text, size_t longest)
{
    if (text.size() <= longest)
        return printable(text);
    const auto letter_start = [&](size_t at) {
        constexpr size_t longest_letter = 4;
        for (size_t step = 1; step < longest_letter && (text[at] & 0xc0) == 0x80; ++step)
            --at;
        return at;
    };
    const size_t half = (longest - 3) / 2;
    return printable(text.substr(0, letter_start(half))) + "..." +
           printable(text.substr(letter_start(text.size() - half)));
}

} // namespace kcmping::report
