// SPDX-License-Identifier: GPL-2.0-only
#include "base/units.h"

#include "base/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fmt/core.h>

namespace kcmping {
namespace {

/// Removes an unsigned decimal number from the front of the text.
template <typename Number>
std::optional<Number> take_number(std::string_view& text)
{
    const auto digits = text.substr(0, text.find_first_not_of("0123456789."));
    Number value{};
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error != std::errc{} || end != digits.end())
        return std::nullopt;
    text = trim(text.substr(digits.size()));
    return value;
}

/// Removes K, M, G or T from the front of the text, and returns 1 to 4 for them or else 0.
int take_prefix(std::string_view& text)
{
    const size_t index = std::string_view("kmgt").find(lower(text.substr(0, 1)));
    if (text.empty() || index == std::string_view::npos || lower(text).starts_with("msg"))
        return 0;
    text.remove_prefix(1);
    return static_cast<int>(index) + 1;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words)
{
    return std::ranges::find(words, word) != words.end();
}

std::optional<uint64_t> parse_hexadecimal(std::string_view digits)
{
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, 16);
    return error == std::errc{} && end == digits.end() ? std::optional(value) : std::nullopt;
}

/// A decimal number times base^power, if that is whole and fits. A double would round it.
std::optional<uint64_t> scaled(std::string digits, uint64_t base, int power)
{
    uint64_t divisor = 1;
    if (const size_t point = digits.find('.'); point != std::string::npos) {
        digits.erase(point, 1);
        for (size_t place = point; place < digits.size(); ++place)
            if (__builtin_mul_overflow(divisor, 10, &divisor))
                return std::nullopt;
    }
    auto value = parse_count(digits);
    for (; value && power > 0; --power)
        if (__builtin_mul_overflow(*value, base, &*value))
            return std::nullopt;
    return value && *value % divisor == 0 ? std::optional(*value / divisor) : std::nullopt;
}

/// A number as it was written, and what followed it.
struct Numeral {
    std::string digits;
    int power;
    std::string unit; ///< In lower case.
};

Numeral take_apart(std::string_view text)
{
    const auto digits = text.substr(0, text.find_first_not_of("0123456789."));
    text = trim(text.substr(digits.size()));
    const int power = take_prefix(text);
    return {std::string(digits), power, lower(text)};
}

} // namespace

std::optional<uint64_t> parse_count(std::string_view text)
{
    text = trim(text);
    const auto count = take_number<uint64_t>(text);
    return text.empty() ? count : std::nullopt;
}

std::optional<uint64_t> parse_quantity(std::string_view text)
{
    text = trim(text);
    if (lower(text).starts_with("0x"))
        return parse_hexadecimal(text.substr(2));
    const auto [digits, power, unit] = take_apart(text);
    if (!unit.empty() && (unit != "i" || power == 0))
        return std::nullopt;
    return scaled(digits, unit.empty() ? 1000 : 1024, power);
}

std::optional<uint64_t> parse_size(std::string_view text)
{
    text = trim(text);
    if (lower(text).starts_with("0x"))
        return parse_hexadecimal(text.substr(2));
    const auto [digits, power, unit] = take_apart(text);
    if (!is_one_of(unit, {"", "b"}) && (!is_one_of(unit, {"i", "ib"}) || power == 0))
        return std::nullopt;
    return scaled(digits, 1024, power);
}

std::optional<double> parse_seconds(std::string_view text)
{
    if (const auto ns = parse_time(text))
        return ns;
    text = trim(text);
    const auto number = take_number<double>(text);
    const std::string unit = lower(text);
    if (!number)
        return std::nullopt;
    const double ns = *number * ns_per_second;
    if (is_one_of(unit, {"", "sec", "secs"}))
        return ns;
    if (is_one_of(unit, {"m", "min"}))
        return ns * 60;
    if (unit == "h")
        return ns * 60 * 60;
    if (unit == "d")
        return ns * 60 * 60 * 24;
    return std::nullopt;
}

std::optional<double> parse_time(std::string_view text)
{
    text = trim(text);
    const auto number = take_number<double>(text);
    const std::string unit = lower(text);
    if (!number)
        return std::nullopt;
    if (unit == "ns")
        return *number;
    if (is_one_of(unit, {"us", "\u00b5s", "\u03bcs"}))
        return *number * 1e3;
    if (unit == "ms")
        return *number * 1e6;
    if (unit == "s")
        return *number * ns_per_second;
    return std::nullopt;
}

std::optional<Rate> parse_rate(std::string_view text)
{
    text = trim(text);
    const auto number = take_number<double>(text);
    if (!number)
        return std::nullopt;
    const int power = take_prefix(text);
    const double value = *number * std::pow(1000, power);
    if (text.empty())
        return Rate{value, Rate::Unit::unstated};

    if (lower(text).ends_with("/s"))
        text.remove_suffix(2);
    const std::string unit = lower(text);
    // Only its case tells a byte from a bit.
    if (is_one_of(text, {"B", "Bps"}))
        return Rate{value, Rate::Unit::bytes};
    if (is_one_of(unit, {"b", "bps", "bit", "bits"}))
        return Rate{value / 8, Rate::Unit::bytes};
    if (unit == "ib" && power > 0)
        return Rate{*number * std::pow(1024, power), Rate::Unit::bytes};
    if (is_one_of(unit, {"", "msg", "msgs", "op", "ops", "conn", "reg"}))
        return Rate{value, Rate::Unit::operations};
    return std::nullopt;
}

std::string format_number(double value)
{
    int decimals = 0;
    for (double scaled = std::abs(value); scaled > 0 && scaled < 99.95 && decimals < 9;
         scaled *= 10)
        ++decimals;
    return fmt::format("{:.{}f}", value, decimals);
}

std::string format_bit_rate(double bytes_per_second)
{
    double bits = 8 * bytes_per_second;
    for (const char* prefix : {"", "k", "M"}) {
        if (bits < 999.5)
            return fmt::format("{} {}bit/s", format_number(bits), prefix);
        bits /= 1000;
    }
    return format_number(bits) + " Gbit/s";
}

std::string format_time(double ns)
{
    if (std::abs(ns) < 999.5)
        return fmt::format("{:.0f} ns", ns);
    if (std::abs(ns) < 999.5e3)
        return format_number(ns / 1e3) + " us";
    if (std::abs(ns) < 999.5e6)
        return format_number(ns / 1e6) + " ms";
    return format_number(ns / ns_per_second) + " s";
}

std::string format_size(uint64_t bytes)
{
    const char* unit = "B";
    for (const char* larger : {"KiB", "MiB", "GiB"}) {
        if (bytes == 0 || bytes % 1024 != 0)
            break;
        bytes /= 1024;
        unit = larger;
    }
    return fmt::format("{} {}", bytes, unit);
}

std::string format_change(double share)
{
    return fmt::format("{:+.{}f}%", 100 * share, std::abs(share) < 0.01 ? 1 : 0);
}

std::string format_count(uint64_t count, std::string_view noun)
{
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

} // namespace kcmping
