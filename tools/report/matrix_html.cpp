// SPDX-License-Identifier: GPL-2.0-only
#include "report/matrix_html.h"

#include "base/units.h"

#include <algorithm>

namespace kcmping::report {
namespace {

/// With more columns than this, a cell has only its sign.
constexpr size_t most_wide_columns = 10;
constexpr size_t most_hosts = 128;

struct Look {
    const char* css_class;
    const char* sign;
};

Look look_of(Health health)
{
    if (health == Health::failed)
        return {"failed", "\u2715"};
    if (health == Health::overlapped)
        return {"fine", "\u2248"};
    if (health == Health::unsupported || health == Health::late)
        return {"fine", "-"};
    return health == Health::slow ? Look{"slow", "\u25b2"} : Look{"fine", "\u00b7"};
}

Html cell_html(const Matrix& matrix, const Link& link, bool dense)
{
    const LinkResult* found = worst_between(matrix, link);
    if (found == nullptr)
        return markup("<td></td>");
    const LinkResult& result = *found;
    const Look look = look_of(result.health);
    if (dense)
        return markup("<td class='{}' title='{}: {} {}'>{}</td>", look.css_class, name_of(link),
                      result.value, result.remark, look.sign);
    if (result.remark.empty())
        return markup("<td class='fine'>{}</td>", result.value);
    return markup("<td class='{}'><b>{} {}</b><span>{}</span></td>", look.css_class, look.sign,
                  result.remark, result.value);
}

/// Where there are too many to draw, those with the most bad links.
std::set<Endpoint> shown(const Matrix& matrix, const std::set<Endpoint>& all, Endpoint Link::*end)
{
    if (all.size() <= most_hosts)
        return all;
    std::map<Endpoint, size_t> bad;
    for (const auto& [link, result] : matrix.links)
        bad[link.*end] += result.health >= Health::unsupported ? 1 : 0;
    for (const auto& source : matrix.failed_sources)
        bad[source.first] += all.size();
    std::vector ranked(all.begin(), all.end());
    std::ranges::stable_sort(ranked, std::greater{}, [&](const Endpoint& one) { return bad[one]; });
    return {ranked.begin(), ranked.begin() + most_hosts};
}

Html matrix_html(const Matrix& matrix)
{
    const auto sources = shown(matrix, matrix.sources, &Link::source);
    const auto destinations = shown(matrix, matrix.destinations, &Link::destination);
    const bool dense = destinations.size() > most_wide_columns;

    Html header;
    for (const Endpoint& destination : destinations)
        header += markup("<th scope='col'><span>{}</span></th>", destination.name);
    Html rows;
    for (const Endpoint& source : sources) {
        Html cells;
        if (const auto why = matrix.failed_sources.find(source); why != matrix.failed_sources.end())
            cells = markup("<td class='failed' colspan='{}'><b>{} FAILED</b> {}</td>",
                           std::to_string(destinations.size()), look_of(Health::failed).sign,
                           why->second);
        else
            for (const Endpoint& destination : destinations)
                cells += cell_html(matrix, {source, destination}, dense);
        rows += markup("<tr><th scope='row'>{}</th>{}</tr>\n", source.name, cells);
    }
    Html body = markup("<div class='scroll' tabindex='0'><table class='matrix{}'>\n<thead><tr>"
                       "<th class='corner'>from \\ to</th>{}</tr></thead>\n"
                       "<tbody>\n{}</tbody></table></div>\n",
                       dense ? " dense" : "", header, rows);
    if (sources.size() + destinations.size() < matrix.sources.size() + matrix.destinations.size())
        body += markup("<p class='note'>Only the {} with the most bad links are shown.</p>\n",
                       format_count(most_hosts, "host"));
    return folded(markup("{} <small>{}</small>", matrix.title, describe(matrix)), body,
                  matrix.leading);
}

} // namespace

Html matrices_html(const std::vector<Matrix>& matrices)
{
    if (matrices.empty())
        return {};
    Html html =
        markup("<p class='note'>Rows are clients and columns are servers. {} marks a link "
               "that failed, and {} one at least {} times slower than the median link. An "
               "empty cell was not tested. Of several links between two hosts, a cell shows "
               "the worst. {} marks a run that overlapped another, and is not judged.</p>\n",
               look_of(Health::failed).sign, look_of(Health::slow).sign,
               fmt::format("{}", slow_factor), look_of(Health::overlapped).sign);
    Html other_sizes;
    for (const Matrix& matrix : matrices)
        (matrix.leading ? html : other_sizes) += matrix_html(matrix);
    if (!other_sizes.empty())
        html += folded(Html("Other sizes"), other_sizes, false);
    return html;
}

} // namespace kcmping::report
