// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/html.h"

namespace kcmping::report {

/// How many lines can be told apart, by colour and by dashes alike.
constexpr size_t distinct_styles = 6;

/// How an axis is labelled: "2 ms", "20k", "0.1%" or "4 KiB".
enum class Quantity { ns, count, share, bytes };

/// gnuplot chooses its range and its ticks.
struct Axis {
    std::string title;
    Quantity quantity = Quantity::count;
    bool logarithmic = false; ///< Unless the values are all within a factor of ten.
};

struct Point {
    double x = 0;
    double y = 0;
};

struct Line {
    std::vector<Point> points;
    size_t style = 0; ///< From distinct_styles up, a thin grey line behind the others.
};

struct LineChart {
    std::string title;
    Axis x;
    Axis y;
    std::vector<Line> lines;
    bool mark_points = false;
};

struct Bar {
    std::string label;
    std::string total;
    std::vector<double> parts; ///< Stacked, each in the colour of the style with its index.
};

struct BarChart {
    std::string title;
    Axis x;
    std::vector<Bar> bars;
};

/// Draws the charts of one page as inline SVG.
///
/// gnuplot's language can run commands, so its input has no text at all, only numbers. Each label
/// goes in as a numbered token, which is exchanged for the escaped text in what comes out. Each
/// tick comes out as a token too, with its value, and is given its unit here.
class Plotter {
public:
    Html draw(const LineChart& chart);
    Html draw(const BarChart& chart);

private:
    std::string token(std::string text);
    std::string axis_commands(char name, const Axis& axis, bool wide = false);
    std::string fill_tokens(const std::string& svg, Quantity x, Quantity y) const;
    Html render(const std::string& title, const std::string& script, Quantity x, Quantity y = {});

    std::vector<std::string> labels_;
    size_t drawn_ = 0;
};

/// Samples for a legend.
Html line_sample(size_t style);
Html bar_sample(size_t style);

} // namespace kcmping::report
