// SPDX-License-Identifier: GPL-2.0-only
#include "report/lettering.h"

#include <cmath>

namespace kcmping::report {
namespace {

/// In ems. A letter beyond ASCII has all its width in its first byte.
double letter_width(char letter)
{
    const auto among = [letter](std::string_view letters) {
        return letters.find(letter) != std::string_view::npos;
    };
    if (static_cast<unsigned char>(letter) >= 0x80)
        return (letter & 0xc0) == 0x80 ? 0 : 1.1;
    if (among(" ,-./:;()'fijlrt"))
        return 0.42;
    if ((letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z' && !among("mw")))
        return 0.64;
    return letter >= 'A' && letter <= 'Z' && !among("MW") ? 0.79 : 1;
}

bool is_clear(const std::vector<TickLabel>& labels, size_t stride, double gap)
{
    for (size_t index = stride; index < labels.size(); index += stride) {
        const TickLabel& one = labels[index - stride];
        const TickLabel& next = labels[index];
        if (std::abs(next.centre - one.centre) < (one.extent + next.extent) / 2 + gap)
            return false;
    }
    return true;
}

} // namespace

double text_width(std::string_view text)
{
    double ems = 0;
    for (const char letter : text)
        ems += letter_width(letter);
    return ems * font_pixels;
}

std::vector<std::string> wrap(std::string_view text, double width)
{
    std::vector<std::string> lines;
    while (text_width(text) > width) {
        size_t length = 1;
        while (text_width(text.substr(0, length + 1)) <= width)
            ++length;
        const size_t space = text.rfind(' ', length);
        const bool at_space = space != std::string_view::npos && space > 0;
        lines.emplace_back(text.substr(0, at_space ? space : length));
        text.remove_prefix(at_space ? space + 1 : length);
    }
    lines.emplace_back(text);
    return lines;
}

size_t clear_stride(const std::vector<TickLabel>& labels, double gap)
{
    size_t stride = 1;
    while (!is_clear(labels, stride, gap))
        ++stride;
    return stride;
}

} // namespace kcmping::report
