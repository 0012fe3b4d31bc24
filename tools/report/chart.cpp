// SPDX-License-Identifier: GPL-2.0-only
#include "report/chart.h"

#include "base/text.h"
#include "base/units.h"
#include "report/document.h"
#include "report/gnuplot.h"
#include "report/lettering.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace kcmping::report {
namespace {

struct Style {
    const char* colour;
    const char* dashes;
};

/// The colours are Okabe and Ito's, which readers with any colour vision can tell apart.
constexpr std::array<Style, distinct_styles + 1> styles{{{"#0072b2", ""},
                                                         {"#d55e00", "7,3"},
                                                         {"#009e73", "2,2"},
                                                         {"#cc79a7", "9,3,2,3"},
                                                         {"#e69f00", "13,3"},
                                                         {"#30343b", "4,5"},
                                                         {"#c3c8d0", ""}}};

/// Small, so that the text is still legible when the plot is scaled to a phone.
constexpr int width = 440;
constexpr int bottom_margin = 50;

const Style& style_at(size_t index)
{
    return styles.at(std::min(index, distinct_styles));
}

/// gnuplot cannot measure labels that it never sees, so the margins are given in pixels.
std::string preamble(int height, int left, int right, double top)
{
    return fmt::format("set terminal svg size {0},{1} dynamic noenhanced font 'sans-serif,{6}'\n"
                       "set lmargin at screen {2}./{0}\n"
                       "set rmargin at screen 1-{3}./{0}\n"
                       "set tmargin at screen {4}\n"
                       "set bmargin at screen {5}\n"
                       "unset key\n"
                       "set xtics offset 0,0.35\n"
                       "set tics nomirror out scale 0.4,0 textcolor rgb '#4a5160'\n"
                       "set style line 100 linetype 1 linecolor rgb '#e4e7ec'\n"
                       "set style line 101 linetype 1 linecolor rgb '#8a919e'\n",
                       width, height, left, right, 1 - top / height, 1.0 * bottom_margin / height,
                       font_pixels);
}

std::string line_command(const Line& line, bool mark_points)
{
    const Style& style = style_at(line.style);
    const bool background = line.style >= distinct_styles;
    std::string command =
        fmt::format("'-' with {} linewidth {} linecolor rgb '{}'",
                    mark_points ? "linespoints pointtype 7 pointsize 0.55" : "lines",
                    background ? 1 : 2, style.colour);
    if (*style.dashes != '\0')
        command += fmt::format(" dashtype ({})", style.dashes);
    return command;
}

/// A <title> would be a tooltip that says "Gnuplot" or "gnuplot_plot_1".
void remove_elements(std::string& svg, std::string_view name)
{
    const std::string opening = fmt::format("<{}>", name);
    const std::string closing = fmt::format("</{}>", name);
    for (size_t at = svg.find(opening); at != std::string::npos; at = svg.find(opening, at))
        svg.erase(at, std::min(svg.find(closing, at), svg.size()) + closing.size() - at);
}

/// The value in the largest of the units, each a thousand of the last, of which it is at least one.
std::string with_unit(double value, const std::array<const char*, 4>& units)
{
    size_t unit = 0;
    for (; value >= 1000 && unit + 1 < units.size(); ++unit)
        value /= 1000;
    return value == 0 ? "0" : fmt::format("{:g}{}", value, units.at(unit));
}

std::string tick_label(Quantity quantity, double value)
{
    if (quantity == Quantity::ns)
        return with_unit(value, {" ns", " us", " ms", " s"});
    if (quantity == Quantity::share)
        return fmt::format("{:g}%", 100 * value);
    if (quantity == Quantity::bytes)
        return format_size(static_cast<uint64_t>(std::min(std::round(value), 0x1p63)));
    return with_unit(value, {"", "k", "M", "G"});
}

/// Where the markup puts the text that follows it.
Point place_after(const std::string& markup)
{
    const std::string_view call = "translate(";
    const size_t start = markup.rfind(call);
    const size_t comma = markup.find(',', start);
    if (comma == std::string::npos)
        throw Fatal("local_error", "gnuplot drew a label without a place",
                    "it must be version 5 or later, with the svg terminal");
    return {std::stod(markup.substr(start + call.size())), std::stod(markup.substr(comma + 1))};
}

/// Exchanges the tokens of one axis's ticks for labels, and leaves out as many as would touch.
void label_ticks(std::vector<std::string>& pieces, const std::vector<size_t>& ticks,
                 Quantity quantity, bool level)
{
    std::vector<TickLabel> labels;
    for (const size_t index : ticks) {
        const Point place = place_after(pieces[index - 1]);
        pieces[index] = tick_label(quantity, std::stod(pieces[index].substr(1)));
        labels.push_back(level ? TickLabel{place.x, text_width(pieces[index])}
                               : TickLabel{place.y, line_pixels});
    }
    const size_t stride = clear_stride(labels, level ? font_pixels / 2.0 : 0);
    for (size_t tick = 0; tick < ticks.size(); ++tick)
        if (tick % stride != 0)
            pieces[ticks[tick]].clear();
}

/// Whether the values are more than a factor of ten apart. A logarithmic axis covers whole powers
/// of ten, so closer ones would fill little of it.
bool is_wide(const std::vector<Line>& lines, double Point::*coordinate)
{
    double least = HUGE_VAL;
    double most = 0;
    for (const Line& line : lines) {
        for (const Point& point : line.points) {
            least = std::min(least, point.*coordinate);
            most = std::max(most, point.*coordinate);
        }
    }
    return most > 10 * least;
}

} // namespace

std::string Plotter::token(std::string text)
{
    labels_.push_back(std::move(text));
    return fmt::format("'~{}~'", labels_.size() - 1);
}

std::string Plotter::axis_commands(char name, const Axis& axis, bool wide)
{
    const char* scale = axis.quantity == Quantity::bytes ? "set logscale {} 2\n"
                        : axis.logarithmic && wide       ? "set logscale {}\n"
                                                         : "set {}range [0:*]\n";
    return fmt::format(fmt::runtime(scale), name) +
           fmt::format("set format {0} '~{0}%.12g~'\n", name) +
           // The title of y is above its ticks, where the widest of them cannot reach it.
           fmt::format("set label {} at {} textcolor rgb '#4a5160'\n", token(axis.title),
                       name == 'x' ? "graph 0.5, character 0.5 center"
                                   : "character 0.5, screen 0.96 left");
}

/// In one pass, so that a label which looks like a token stays as it is.
std::string Plotter::fill_tokens(const std::string& svg, Quantity x, Quantity y) const
{
    std::vector<std::string> pieces = split(svg, '~');
    std::map<char, std::vector<size_t>> ticks;
    for (size_t index = 1; index < pieces.size(); index += 2) {
        std::string& piece = pieces[index];
        if (piece.starts_with('x') || piece.starts_with('y'))
            ticks[piece.front()].push_back(index);
        else
            piece = Html(labels_.at(std::stoul(piece))).str();
    }
    label_ticks(pieces, ticks['x'], x, true);
    label_ticks(pieces, ticks['y'], y, false);
    return join(pieces, "");
}

Html Plotter::render(const std::string& title, const std::string& script, Quantity x, Quantity y)
{
    std::string svg = run_gnuplot(script);
    remove_elements(svg, "title");
    remove_elements(svg, "desc");
    replace_all(svg, "\t", "");
    // Every picture has the same ids, and a page may have each only once.
    ++drawn_;
    for (const char* lead : {" id='", " id=\"", "href='#", "href=\"#", "url(#"})
        replace_all(svg, lead, fmt::format("{}plot{}-", lead, drawn_));
    svg = fill_tokens(svg, x, y);
    labels_.clear();
    return markup("<figure><figcaption>{0}</figcaption>\n<svg role='img' aria-label='{0}'{1}"
                  "</figure>\n",
                  title, Html::trusted(svg.substr(std::string_view("<svg").size())));
}

Html Plotter::draw(const LineChart& chart)
{
    std::string script = preamble(296, 84, 34, 30);
    script += axis_commands('x', chart.x, is_wide(chart.lines, &Point::x));
    script += axis_commands('y', chart.y, is_wide(chart.lines, &Point::y));
    script += "set border 3 linestyle 101\nset grid xtics ytics linestyle 100\nset clip two\n";

    std::vector<std::string> commands;
    std::string data;
    // The first line is drawn last, on top.
    for (auto line = chart.lines.rbegin(); line != chart.lines.rend(); ++line) {
        commands.push_back(line_command(*line, chart.mark_points));
        for (const Point& point : line->points)
            data += fmt::format("{:e} {:e}\n", point.x, point.y);
        data += "e\n";
    }
    return render(chart.title, fmt::format("{}plot {}\n{}", script, join(commands, ", "), data),
                  chart.x.quantity, chart.y.quantity);
}

Html Plotter::draw(const BarChart& chart)
{
    constexpr size_t longest_label = 160;
    constexpr int left = 12;
    constexpr int top = 4;
    constexpr int thickness = 18;
    constexpr int gap = 8;
    // A bar has its label above it, on as many lines as that takes, and its total in the margin.
    // The y axis counts pixels from the top.
    std::string labels;
    std::string data;
    int y = 0;
    double right = 34;
    for (const Bar& bar : chart.bars) {
        for (auto& line : wrap(abridge(bar.label, longest_label), width - 2 * left)) {
            labels += fmt::format("set label {} at graph 0, first {} left front\n",
                                  token(std::move(line)), y + line_pixels / 2);
            y += line_pixels;
        }
        const int middle = y + 2 + thickness / 2;
        labels += fmt::format("set label {} at screen 0.995, first {} right front\n",
                              token(bar.total), middle);
        right = std::max(right, text_width(bar.total) + gap);
        double start = 0;
        for (size_t part = 0; part < bar.parts.size(); ++part) {
            data += fmt::format("{0:e} {1} {0:e} {2:e} {3} {4} 0x{5}\n", start, middle,
                                start + bar.parts[part], middle - thickness / 2,
                                middle + thickness / 2, style_at(part).colour + 1);
            start += bar.parts[part];
        }
        y += 2 + thickness + gap;
    }
    std::string script = preamble(top + y + bottom_margin, left, static_cast<int>(right), top);
    script += axis_commands('x', chart.x) + labels;
    script += fmt::format("set yrange [{}:0]\nunset ytics\nset border 1 linestyle 101\n"
                          "set grid xtics linestyle 100\n",
                          y);
    return render(chart.title,
                  script +
                      "plot '-' using 1:2:3:4:5:6:7 with boxxyerror linecolor rgb "
                      "variable fillstyle solid border linecolor rgb 'white'\n" +
                      data + "e\n",
                  chart.x.quantity);
}

Html line_sample(size_t style)
{
    return markup("<svg viewBox='0 0 34 12' width='34' height='12' aria-hidden='true'><path "
                  "d='M0 6h34' stroke='{}' stroke-width='2.5' stroke-dasharray='{}'/></svg>",
                  style_at(style).colour,
                  *style_at(style).dashes != '\0' ? style_at(style).dashes : "none");
}

Html bar_sample(size_t style)
{
    return markup("<svg viewBox='0 0 12 12' width='12' height='12' aria-hidden='true'><rect "
                  "width='12' height='12' fill='{}'/></svg>",
                  style_at(style).colour);
}

} // namespace kcmping::report
