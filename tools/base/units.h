// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kcmping {

constexpr double ns_per_second = 1e9;
constexpr double bytes_per_mib = 1024.0 * 1024.0;

enum class Unit { ns, bytes_per_second, per_second };

/// Digits and nothing else, as the kernel writes a number.
std::optional<uint64_t> parse_count(std::string_view text, int base = 10);

/// At least three significant digits, and never an exponent.
std::string format_number(double value);
/// "5.00 Mbit/s" or "93.1 Gbit/s".
std::string format_bit_rate(double bytes_per_second);
std::string format_time(double ns);
std::string format_size(uint64_t bytes);
/// "3.10 us", "93.1 Gbit/s" or "780/s".
std::string format_value(Unit unit, double value);
/// "1 ping" or "2 pings".
std::string format_count(uint64_t count, std::string_view noun);

} // namespace kcmping
