// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kcmping {

constexpr double ns_per_second = 1e9;
constexpr double bytes_per_mib = 1024.0 * 1024.0;
constexpr double bytes_per_gbit = 1e9 / 8;

struct Rate {
    enum class Unit { unstated, bytes, operations };

    double per_second = 0;
    Unit unit = Unit::unstated;
};

/// Decimal digits and nothing else, as the kernel writes a number.
std::optional<uint64_t> parse_count(std::string_view text);
/// A number as people write it: "1000", "1k", "2.5M", "1Ki" (1024) or "0x68".
std::optional<uint64_t> parse_quantity(std::string_view text);
/// "64", "64k", "64KB", "64KiB", "1.5M" or "0x40", as bytes.
std::optional<uint64_t> parse_size(std::string_view text);
/// "0.5", "100ms", "2s", "5m", "1h" or "1d", as nanoseconds.
std::optional<double> parse_seconds(std::string_view text);
/// "50us" or "2ms", as nanoseconds. The unit is required.
std::optional<double> parse_time(std::string_view text);
/// "10Gbit", "500MiB/s", "1Mmsg/s", "200/s" or "200".
std::optional<Rate> parse_rate(std::string_view text);

/// At least three significant digits, and never an exponent.
std::string format_number(double value);
/// "5.00 Mbit/s" or "93.1 Gbit/s".
std::string format_bit_rate(double bytes_per_second);
std::string format_time(double ns);
std::string format_size(uint64_t bytes);
/// "+12%", for 0.12.
std::string format_change(double share);
/// "1 ping" or "2 pings".
std::string format_count(uint64_t count, std::string_view noun);

} // namespace kcmping
