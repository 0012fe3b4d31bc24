// SPDX-License-Identifier: GPL-2.0-only
#include "report/html.h"

#include "base/text.h"

#include <span>

namespace kcmping::report {
namespace {

/// On a phone, such a table has each row's first cell above the others. Wider ones scroll.
constexpr size_t most_stacked_columns = 5;

const char* alignment_class(const Table& table, size_t column)
{
    return table.alignment.at(column) == 'r' ? "number" : "words";
}

} // namespace

Html::Html(std::string_view text) : markup_(escape_markup(text))
{
    // A line could break in the middle of the terminal's arrow.
    replace_all(markup_, " -&#62; ", " \u2192 ");
}

Html Html::trusted(std::string markup)
{
    Html html;
    html.markup_ = std::move(markup);
    return html;
}

Html& Html::operator+=(const Html& more)
{
    markup_ += more.markup_;
    return *this;
}

Html folded(const Html& title, const Html& body, bool open)
{
    return markup("<details{}><summary>{}</summary>\n{}</details>\n", open ? " open" : "", title,
                  body);
}

const char* class_of(Tone tone)
{
    switch (tone) {
    case Tone::good:
        return "good";
    case Tone::warning:
        return "warning";
    case Tone::bad:
        return "bad";
    default:
        return "plain";
    }
}

Html left_out_html(size_t count)
{
    if (count <= most_listed)
        return {};
    return markup("<p class='note'>{} more are left out. <code>kcmping report --json</code> has "
                  "them all.</p>\n",
                  std::to_string(count - most_listed));
}

Html table_html(const Table& table, bool open)
{
    Html header;
    for (size_t column = 0; column < table.header.size(); ++column)
        header += markup("<th scope='col' class='{}'>{}</th>", alignment_class(table, column),
                         table.header[column]);
    Html rows;
    for (const auto& row : std::span(table.rows).first(std::min(table.rows.size(), most_listed))) {
        Html cells;
        for (size_t column = 0; column < row.size(); ++column)
            cells += markup("<td class='{} {}'>{}</td>", alignment_class(table, column),
                            class_of(row[column].tone), row[column].text);
        rows += markup("<tr>{}</tr>\n", cells);
    }

    Html body;
    if (!rows.empty())
        body = markup("<div class='scroll' tabindex='0'><table class='{}'>\n"
                      "<thead><tr>{}</tr></thead>\n<tbody>\n{}</tbody></table></div>\n",
                      table.header.size() <= most_stacked_columns ? "list stacked" : "list", header,
                      rows);
    body += left_out_html(table.rows.size());
    for (const auto& note : table.notes)
        body += markup("<p class='note'>{}</p>\n", note);
    return folded(Html(table.title), body, open);
}

} // namespace kcmping::report
