// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <string>
#include <vector>

/// How much room a chart's text takes. gnuplot cannot know, since it never sees the text.
namespace kcmping::report {

constexpr int font_pixels = 13;
constexpr int line_pixels = 16;

/// At least its width in DejaVu Sans, the widest of the fonts that a browser is likely to choose.
double text_width(std::string_view text);

/// Lines that are no wider than this. A line ends at a space if it has one.
std::vector<std::string> wrap(std::string_view text, double width);

/// A label that is centred on a point of an axis, and how far it extends along it.
struct TickLabel {
    double centre = 0;
    double extent = 0;
};

/// The smallest N for which every Nth label, from the first, stands clear of the next.
size_t clear_stride(const std::vector<TickLabel>& labels, double gap);

} // namespace kcmping::report
