// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/table.h"

#include <fmt/format.h>

namespace kcmping::report {

/// Markup. A string becomes one only by being escaped, or by being called trusted.
class Html {
public:
    Html() = default;
    explicit Html(std::string_view text);
    static Html trusted(std::string markup);

    Html& operator+=(const Html& more);
    const std::string& str() const { return markup_; }
    bool empty() const { return markup_.empty(); }

private:
    std::string markup_;
};

/// Fills each {} of a literal with text, which is escaped, or with other markup.
template <size_t length, typename... Parts>
Html markup(const char (&pattern)[length], const Parts&... parts)
{
    return Html::trusted(fmt::format(fmt::runtime(pattern), Html(parts).str()...));
}

/// A title, and a body that can be folded away without a script.
Html folded(const Html& title, const Html& body, bool open);

const char* class_of(Tone tone);

/// A list or a table stops after this many items, or a browser could not open the page.
constexpr size_t most_listed = 10'000;

/// Says so if a list of this many has been cut short.
Html left_out_html(size_t count);

/// With its title and notes.
Html table_html(const Table& table, bool open);

} // namespace kcmping::report
