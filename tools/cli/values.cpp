// SPDX-License-Identifier: GPL-2.0-only
#include "cli/values.h"

#include "base/text.h"

#include <fmt/format.h>

namespace kcmping {
namespace {

void check_dgid(const Options& options)
{
    if (!options.operands.empty())
        throw usage_error("HOST and --dgid exclude each other");
    if (options.has("source"))
        throw bad_value(options, "source",
                        "does not go with --dgid; choose the port with --device and --ib-port");
    for (const char* key : {"ipv4", "ipv6"})
        if (options.has(key))
            throw bad_value(options, key, "does not go with --dgid, which uses no IP");
    if (chosen_cms(options).front() != ib_cm)
        throw bad_value(options, "cm", "rdma_cm needs HOST, and cannot use --dgid");
}

void check_allow(const Options& options)
{
    if (options.get("allow").find('%') != std::string::npos)
        throw bad_value(options, "allow",
                        "cannot tell interfaces apart; leave out the scope, and use --bind or "
                        "--device for that");
    // To the module, an empty list means that everybody is allowed.
    if (options.get("allow").find_first_not_of("[], \t\r\n") == std::string::npos)
        throw bad_value(options, "allow", "names no address");
}

/// The name becomes part of a path, and is printed.
void check_name(const Options& options)
{
    constexpr size_t longest = 200;
    const std::string name = options.get("name");
    if (name.empty() || name.size() > longest || name == "." || name == ".." ||
        name.find('/') != std::string::npos || printable(name) != name)
        throw bad_value(
            options, "name",
            fmt::format("must be 1 to {} printable characters without a \"/\"", longest));
}

void check_conform(const Options& options)
{
    const std::string cm = canonical(options.get("cm", rdma_cm));
    if (cm != rdma_cm && cm != ib_cm)
        throw bad_value(options, "cm", "must be rdma_cm or ib_cm; the CM cases always use both");
    for (const char* key : {"port", "ipv4", "ipv6", "source", "gid_index", "pkey", "service_id"})
        if (options.has(key) && is_local(options))
            throw bad_value(
                options, key,
                "needs HOST; without one, choose the local ports with --device and --ib-port");
    if (split(options.get("dgid"), ',').size() > 1)
        throw bad_value(options, "dgid", "conform takes only one server");
    // To the module, an empty list means every case.
    if (options.has("cases") &&
        options.get("cases").find_first_not_of(", \t\r\n") == std::string::npos)
        throw bad_value(options, "cases", "names no case");
    if (options.has("junit") && options.has("list"))
        throw usage_error("--list and --junit exclude each other");
    if (options.has("junit") && (options.get("junit").empty() || options.get("junit") == "-"))
        throw bad_value(options, "junit", "must name a file");
    if (options.has("quiet") && options.has("verbose"))
        throw usage_error("-q/--quiet and -v/--verbose exclude each other");
}

void check_doctor(const Options& options)
{
    for (const auto& [key, value] : options.values)
        if (key != "json" && is_local(options))
            throw bad_value(options, key, "needs HOST; without one, doctor shows every port");
    if (split(options.get("dgid"), ',').size() > 1)
        throw bad_value(options, "dgid", "doctor takes only one server");
}

std::string without_unit(const std::string& value, std::initializer_list<std::string_view> units)
{
    for (const std::string_view unit : units)
        if (value.size() > unit.size() && lower(value).ends_with(unit))
            return std::string(trim(value.substr(0, value.size() - unit.size())));
    return value;
}

const char* rate_advice(const Options& options)
{
    if (options.is_any_of(connect_command | reg_command))
        return "must be a number per second, such as 500 or 20k/s";
    if (options.command() == io_command)
        return "must be a rate with its unit, such as 100kIOPS, 10Gbit or 500MiB/s";
    return "must be a rate with its unit, such as 10Gbit, 500MiB/s or 1Mmsg/s";
}

} // namespace

Fatal bad_value(const Options& options, const std::string& key, std::string_view why)
{
    constexpr size_t longest_quote = 60;
    const OptionSpec* option = options.option(key);
    std::string subject = option != nullptr  ? join(split(option->names, ','), "/")
                          : key == "address" ? "HOST"
                                             : key;
    if (options.has(key) && (option == nullptr || !option->is_flag())) {
        const std::string value = options.get(key);
        subject += fmt::format(" \"{}{}\"", printable(value.substr(0, longest_quote)),
                               value.size() > longest_quote ? "..." : "");
    }
    return usage_error(fmt::format("{}: {}", subject, why));
}

Fatal refused(const Options& options, const Record& refusal)
{
    const std::string setting = refusal.text("setting");
    const std::string code = refusal.text("code");
    std::string why = refusal.text("message");
    // For a conflict the module's sentence names an attribute, where the user knows an option.
    if (const OptionSpec* other = options.option(refusal.text("other"));
        other != nullptr && (code == "needs" || code == "excludes")) {
        why = std::string(code == "needs" ? "needs " : "does not go with ") + other->long_name();
        if (!other->is_flag() && refusal.has("other_value"))
            why += ' ' + refusal.text("other_value");
    }
    return bad_value(options, setting == "interface" ? "source" : setting, why);
}

void check_usage(const Options& options)
{
    const bool one_limit = options.is_any_of(lat_command | bw_command | io_command | reg_command);
    if (one_limit && options.has("count") && options.has("duration"))
        throw usage_error("-c/--count and -t/--time exclude each other");
    if (options.has("all") && !options.operands.empty())
        throw usage_error("stop takes either the names of jobs or --all");
    if (const auto type = canonical(options.get("count"));
        type == "rc" || type == "uc" || type == "ud")
        throw bad_value(options, "count",
                        "must be a number; unlike perftest, kcmping always uses RC");
    if (is_sweep(options) && !options.is_any_of(lat_command | bw_command | io_command))
        throw bad_value(options, "size", "only lat, bw and io take a range or a list");
    if (is_sweep(options) && canonical(options.get("op")) == "atomic")
        throw bad_value(options, "size", "an atomic has one size, so there is nothing to sweep");
    if (options.has("name"))
        check_name(options);
    if (options.has("allow"))
        check_allow(options);
    if (options.command() == conform_command)
        check_conform(options);
    if (options.command() == doctor_command)
        check_doctor(options);
    if (options.has("dgid"))
        check_dgid(options);
    chosen_cms(options);
    chosen_gates(options);
}

std::string bare_value(const Options& options, const std::string& key)
{
    std::string value = options.get(key);
    if (key == "read")
        return without_unit(value, {"%"});
    if (key == "rate")
        return without_unit(value, {"iops", "/s"});
    if (key == "allow")
        std::erase_if(value, [](char letter) { return letter == '[' || letter == ']'; });
    return value;
}

std::vector<std::string> chosen_cms(const Options& options)
{
    const char* usual =
        options.is_any_of(serve_command | compare_command | doctor_command) ? "both" : rdma_cm;
    const std::string choice = canonical(options.get("cm", options.has("dgid") ? ib_cm : usual));
    if (choice == "both")
        return {rdma_cm, ib_cm};
    if (choice != rdma_cm && choice != ib_cm)
        throw bad_value(options, "cm", "must be rdma_cm, ib_cm or both");
    return {choice};
}

Gates chosen_gates(const Options& options)
{
    const Gates gates{parse_rate(options.get("min_rate")), parse_time(options.get("max_p99"))};
    if (options.has("max_p99") && !gates.max_p99_ns)
        throw bad_value(options, "max_p99", "must be a time with its unit, such as 50us or 2ms");

    const bool moves_data = !options.is_any_of(connect_command | reg_command);
    const Rate::Unit unfit = moves_data ? Rate::Unit::unstated : Rate::Unit::bytes;
    if (options.has("min_rate") && (!gates.min_rate || gates.min_rate->unit == unfit))
        throw bad_value(options, "min_rate", rate_advice(options));
    return gates;
}

bool is_sweep(const Options& options)
{
    return options.get("size").find_first_of(",:") != std::string::npos;
}

bool is_local(const Options& options)
{
    // A target has its HOST in "address", and no operands.
    return options.is_any_of(conform_command | doctor_command) && options.operands.empty() &&
           !options.has("address") && !options.has("dgid");
}

} // namespace kcmping
