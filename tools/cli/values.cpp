// SPDX-License-Identifier: GPL-2.0-only
#include "cli/values.h"

#include "base/text.h"
#include "cli/place.h"
#include "host/address.h"
#include "host/job.h"

#include <algorithm>
#include <fmt/core.h>

namespace kcmping {
namespace {

/// "-s/--size"
std::string both_names(const OptionSpec& option)
{
    return join(split(option.names, ','), "/");
}

/// Rewrites a word of the module's if it names a setting: "reg=per-io" becomes "--reg per-io".
std::string translate_word(const Options& options, const std::string& word)
{
    const size_t length = std::min(word.find_first_of("=,;"), word.size());
    const std::string key = word.substr(0, length);
    const OptionSpec* option = options.option(key);
    if (option == nullptr)
        return word;
    const std::string name = split(option->names, ',').back();
    if (word.substr(length).starts_with('='))
        return name + ' ' + word.substr(length + 1);
    // On their own, words such as "size" and "count" are plain English.
    const bool is_name = option->syntax == Syntax::flag || key.find('_') != std::string::npos;
    return is_name ? name + word.substr(length) : word;
}

bool is_choice(const OptionSpec& option, std::string_view value)
{
    const auto choices = split(canonical(option.value), '|');
    return std::ranges::find(choices, canonical(value)) != choices.end();
}

/// What the value should have been, or nothing if it looks right.
std::optional<std::string> expectation(const Options& options, const OptionSpec& option)
{
    const std::string value = options.get(option.key);
    const auto is_size = [](const std::string& text) { return parse_size(text).has_value(); };
    if (canonical(value) == "auto")
        return std::nullopt;
    if (option.syntax == Syntax::count && !parse_quantity(value))
        return "a whole number, such as 100, 10k or 0x68";
    if ((option.syntax == Syntax::size && !is_size(value)) ||
        (option.syntax == Syntax::sizes && !std::ranges::all_of(size_bounds(options), is_size)))
        return "a size such as 64, 4k or 1M";
    if (option.syntax == Syntax::seconds && !parse_seconds(value))
        return "a number of seconds, or a time such as 100ms or 2m";
    if (option.syntax == Syntax::word && !is_choice(option, value))
        return "one of " + join(split(option.value, '|'), ", ");
    return std::nullopt;
}

void check_gid(const Options& options)
{
    const std::string gid = options.get("dgid");
    if (family_of(gid) != AF_INET6 || gid.find('%') != std::string::npos)
        throw bad_value(options, "dgid", "must be a GID, such as fe80::2:c903:0:1");
    if (options.has("source"))
        throw bad_value(options, "source",
                        "does not go with --dgid; choose the port with --device and --ib-port");
    for (const char* key : {"ipv4", "ipv6"})
        if (options.has(key))
            throw bad_value(options, key, "does not go with --dgid, which uses no IP");
    if (chosen_cms(options).front() != ib_cm)
        throw bad_value(options, "cm", "rdma_cm needs HOST, and cannot use --dgid");
}

void check_targets(const Options& options)
{
    if (options.has("dgid") && !options.operands.empty())
        throw usage_error("HOST and --dgid exclude each other");
    const auto targets = each_target(options);
    if (targets.empty())
        throw Fatal("usage", "HOST is required",
                    fmt::format("kcmping {} --help", options.spec->name));
    if (options.has("dgid"))
        std::ranges::for_each(targets, check_gid);
    else
        check_places(options);
}

void check_cms(const Options& options)
{
    if (chosen_cms(options).back() == ib_cm)
        return;
    for (const auto& [key, value] : options.values)
        if (options.option(key)->target == Target::ib_cm_job)
            throw bad_value(options, key, "needs --cm ib_cm or --cm both");
}

/// Unlike split(), it keeps the empty pieces, since they are mistakes.
std::vector<std::string> cut(const std::string& text, std::string_view separators)
{
    std::vector<std::string> pieces(1);
    for (const char letter : text) {
        if (separators.find(letter) != std::string_view::npos)
            pieces.emplace_back();
        else
            pieces.back() += letter;
    }
    return pieces;
}

/// Adds the sizes of one item of a list: SIZE or MIN:MAX.
void add_sizes(const Options& options, const std::string& item, std::vector<std::string>& sizes)
{
    const auto ends = cut(item, ":");
    const uint64_t least = parse_size(ends.front()).value_or(0);
    const uint64_t most = parse_size(ends.back()).value_or(0);
    if (least == 0 || most == 0 || ends.size() > 2)
        throw bad_value(options, "size",
                        "must be sizes above 0: a list as in 64,1k, or a range as in 64:1M");
    if (least > most)
        throw bad_value(options, "size", "MIN must not be more than MAX");
    for (uint64_t size = least; size <= most && size != 0; size *= 2)
        if (std::ranges::count(sizes, std::to_string(size)) == 0)
            sizes.push_back(std::to_string(size));
}

void check_sweep(const Options& options)
{
    if (size_bounds(options).size() < 2)
        return;
    if (options.option("size")->syntax != Syntax::sizes)
        throw bad_value(options, "size", "only lat and bw take a range or a list");
    if (canonical(options.get("op")) == "atomic")
        throw bad_value(options, "size", "an atomic is always 8 bytes");
    chosen_sizes(options);
}

} // namespace

Fatal bad_value(const Options& options, const std::string& key, std::string_view why)
{
    constexpr size_t longest_quote = 60;
    const OptionSpec* option = options.option(key);
    const bool is_operand = option == nullptr && key == "address";
    std::string subject = option != nullptr ? both_names(*option) : is_operand ? "HOST" : key;
    if (is_operand || (options.has(key) && option->syntax != Syntax::flag)) {
        const std::string value = is_operand ? options.operands.at(0) : options.get(key);
        subject += fmt::format(" \"{}{}\"", printable(value.substr(0, longest_quote)),
                               value.size() > longest_quote ? "..." : "");
    }
    return usage_error(fmt::format("{}: {}", subject, why));
}

Fatal translate_refusal(const Options& options, std::string_view last_error)
{
    const size_t colon = last_error.find(": ");
    if (colon == std::string_view::npos)
        return usage_error(std::string(last_error));
    // The attribute gives its own range, which is that of lat and bw.
    if (last_error.starts_with("size:") && (options.command() & (ping_command | reg_command)) != 0)
        return bad_value(options, "size", "must be a size from 1 to 1M");
    auto words = split(last_error.substr(colon + 2), ' ');
    for (auto& word : words)
        word = translate_word(options, word);
    const std::string attribute(last_error.substr(0, colon));
    return bad_value(options, attribute == "interface" ? "source" : attribute, join(words, " "));
}

void check_usage(const Options& options)
{
    const bool one_limit = (options.command() & (lat_command | bw_command | reg_command)) != 0;
    if (one_limit && options.has("count") && options.has("duration"))
        throw usage_error("-c/--count and -t/--time exclude each other");
    if (options.has("bidir") && options.has("reverse"))
        throw usage_error("--bidir and --reverse exclude each other");
    if (options.command() == stop_command && options.has("all") != options.operands.empty())
        throw usage_error("stop takes either the names of jobs or --all");
    if (options.has("name"))
        check_job_name(options.get("name"));
    if (const auto type = canonical(options.get("count"));
        type == "rc" || type == "uc" || type == "ud")
        throw bad_value(options, "count",
                        "must be a number; unlike perftest, kcmping always uses RC");
    if (options.command() == serve_command)
        check_places(options);
    if (options.option("dgid") != nullptr)
        check_targets(options);
    check_cms(options);
    check_sweep(options);
    chosen_gates(options);
}

void check_syntax(const Options& options)
{
    for (const auto& [key, value] : options.values)
        if (const auto expected = expectation(options, *options.option(key)))
            throw bad_value(options, key, "must be " + *expected);
}

std::vector<std::string> target_names(const Options& options)
{
    return options.has("dgid") ? split(options.get("dgid"), ',') : options.operands;
}

std::vector<Options> each_target(const Options& options)
{
    const auto names = target_names(options);
    std::vector<Options> targets;
    for (const auto& name : names) {
        Options& target = targets.emplace_back(Options{options.spec, {}, options.values});
        if (options.has("dgid"))
            target.values["dgid"] = name;
        else
            target.operands = {name};
        target.target_number = names.size() > 1 ? targets.size() : 0;
    }
    return targets;
}

std::string target_name(const Options& options)
{
    return options.has("dgid") ? options.get("dgid") : options.operands.at(0);
}

bool is_endless(const Options& options)
{
    const auto count = parse_quantity(options.get("count"));
    const auto duration = parse_seconds(options.get("duration"));
    if (count > 0U || duration > 0.0 || options.has("hold"))
        return false;
    return options.command() == ping_command || count || duration;
}

std::vector<std::string> chosen_cms(const Options& options)
{
    const bool both_by_default = (options.command() & (serve_command | compare_command)) != 0;
    const char* usual = both_by_default ? "both" : rdma_cm;
    const std::string choice = canonical(options.get("cm", options.has("dgid") ? ib_cm : usual));
    if (choice == "both")
        return {rdma_cm, ib_cm};
    if (choice != rdma_cm && choice != ib_cm)
        throw bad_value(options, "cm", "must be rdma_cm, ib_cm or both");
    return {choice};
}

std::vector<std::string> size_bounds(const Options& options)
{
    if (!options.has("size"))
        return {};
    return cut(options.get("size"), ",:");
}

std::vector<std::string> chosen_sizes(const Options& options)
{
    if (auto bounds = size_bounds(options); bounds.size() < 2)
        return bounds;
    std::vector<std::string> sizes;
    for (const auto& item : cut(options.get("size"), ","))
        add_sizes(options, item, sizes);
    return sizes;
}

std::string module_value(const Options& options, const std::string& key, std::string_view value)
{
    const OptionSpec* option = options.option(key);
    const Syntax syntax = option != nullptr ? option->syntax : Syntax::text;
    std::optional<uint64_t> number;
    if (syntax == Syntax::count)
        number = parse_quantity(value);
    else if (syntax == Syntax::size || syntax == Syntax::sizes)
        number = parse_size(value);
    // Less than a nanosecond must not become 0, which may mean "for ever".
    else if (const auto ns = parse_seconds(value);
             syntax == Syntax::seconds && ns && (*ns == 0 || *ns >= 1))
        return fmt::format("{:.9f}", *ns / ns_per_second);
    return number ? std::to_string(*number) : std::string(value);
}

Gates chosen_gates(const Options& options)
{
    Gates gates;
    if (options.has("max_p99")) {
        gates.max_p99_ns = parse_time(options.get("max_p99"));
        if (!gates.max_p99_ns)
            throw bad_value(options, "max_p99",
                            "must be a time with its unit, such as 50us or 2ms");
    }
    if (options.has("min_rate")) {
        gates.min_rate = parse_rate(options.get("min_rate"));
        const bool moves_data = (options.command() & (connect_command | reg_command)) == 0;
        if (!gates.min_rate ||
            gates.min_rate->unit == (moves_data ? Rate::Unit::unstated : Rate::Unit::bytes))
            throw bad_value(
                options, "min_rate",
                moves_data ? "must be a rate with its unit, such as 10Gbit, 500MiB/s or 1Mmsg/s"
                           : "must be a number per second, such as 500 or 20k/s");
    }
    return gates;
}

} // namespace kcmping
