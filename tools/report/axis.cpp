// SPDX-License-Identifier: GPL-2.0-only
#include "report/axis.h"

#include "base/units.h"

#include <algorithm>
#include <cmath>

namespace kcmping::report {
namespace {

constexpr int most_steps = 5;

std::string without_zeros(std::string text)
{
    const size_t end = std::min(text.find(' '), text.size());
    if (text.find('.') < end) {
        size_t last = text.find_last_not_of('0', end - 1);
        last -= text[last] == '.' ? 1 : 0;
        text.erase(last + 1, end - last - 1);
    }
    return text;
}

/// The series 1, 2, 5, 10, 20 and so on, where 1 has the index 0.
double round_value(int index)
{
    const double decade = std::floor(index / 3.0);
    const int place = index - 3 * static_cast<int>(decade);
    return std::pow(10, decade) * (place == 2 ? 5 : place + 1);
}

/// The index of the first round value that is not below this one.
int round_up(double value)
{
    constexpr double tolerance = 1 - 1e-9;
    int index = 3 * static_cast<int>(std::floor(std::log10(value)));
    while (round_value(index) < value * tolerance)
        ++index;
    return index;
}

} // namespace

std::string time_tick(double ns)
{
    return ns == 0 ? "0" : without_zeros(format_time(ns));
}

std::string number_tick(double value)
{
    return without_zeros(format_number(value));
}

std::string count_tick(double value)
{
    if (value >= 1e6)
        return number_tick(value / 1e6) + 'M';
    return value >= 1e3 ? number_tick(value / 1e3) + 'k' : number_tick(value);
}

std::string share_tick(double share)
{
    return number_tick(100 * share) + '%';
}

RateUnit rate_unit_for(double bytes_per_second)
{
    RateUnit unit{"bit/s", 1.0 / 8};
    for (const char* larger : {"kbit/s", "Mbit/s", "Gbit/s"})
        if (bytes_per_second >= 1000 * unit.bytes_per_second)
            unit = {larger, 1000 * unit.bytes_per_second};
    return unit;
}

Axis linear_axis(std::string title, double most, Formatter format)
{
    const double step = round_value(round_up((most > 0 ? most : 1) / most_steps));
    const int steps = std::max(1, static_cast<int>(std::ceil(most / step)));
    Axis axis{std::move(title), 0, steps * step};
    for (int index = 0; index <= steps; ++index)
        axis.ticks.push_back({index * step, format(index * step)});
    return axis;
}

Axis logarithmic_axis(std::string title, double least, double most, Formatter format)
{
    const int first = round_up(least) - 1;
    const int last = round_up(most);
    // Every round value if they are few, and otherwise some of the powers of ten.
    const int stride = last - first <= most_steps + 1 ? 1 : 3 * ((last - first) / 18 + 1);
    Axis axis{std::move(title), round_value(first), round_value(last), true};
    for (int index = first; index <= last; ++index)
        if (index % stride == 0)
            axis.ticks.push_back({round_value(index), format(round_value(index))});
    return axis;
}

Axis size_axis(double least, double most)
{
    const int first = static_cast<int>(std::floor(std::log2(least)));
    const int last = std::max(first + 1, static_cast<int>(std::ceil(std::log2(most))));
    const int stride = (last - first + most_steps - 1) / most_steps;
    constexpr double margin = 1.15;
    Axis axis{"message size", std::exp2(first) / margin, std::exp2(last) * margin, true};
    for (int power = first; power <= std::min(last, 63); power += stride)
        axis.ticks.push_back({std::exp2(power), format_size(uint64_t{1} << power)});
    return axis;
}

} // namespace kcmping::report
