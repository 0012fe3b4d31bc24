// SPDX-License-Identifier: GPL-2.0-only
#include "report/framing.h"

#include "base/text.h"

#include <algorithm>
#include <fmt/core.h>
#include <map>

namespace kcmping::report {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr size_t none = std::string_view::npos;

/// Results are five deep, and the limit keeps all that walks them off the end of the stack.
constexpr size_t deepest_nesting = 32;

bool starts_with_any(std::string_view text, std::string_view letters)
{
    return !text.empty() && letters.find(text.front()) != none;
}

/// Files that were joined have a byte order mark wherever one of them began.
std::string_view skip_space(std::string_view text)
{
    while (starts_with_any(text, " \t\r") || text.starts_with(byte_order_mark))
        text.remove_prefix(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 1);
    return text;
}

/// The length of a leading "node1:", "root@fe80::1%eth0:" or "node[1-4]:", or else 0.
size_t prefix_length(std::string_view text)
{
    constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                         "0123456789_.:@%-,[]";
    const auto word = text.substr(0, text.find_first_not_of(letters));
    return word.size() > 1 && word.ends_with(':') && !starts_with_any(word, "[],") ? word.size()
                                                                                   : 0;
}

/// Not "[sudo] password", nor the "[ 12.3]" of a kernel message.
bool starts_value(std::string_view text)
{
    if (!text.starts_with('['))
        return text.starts_with('{');
    text = skip_space(text.substr(1));
    return text.empty() || starts_with_any(text, "{[]");
}

bool continues_value(std::string_view text)
{
    const auto word = text.substr(0, text.find_last_not_of(" ,]}") + 1);
    return starts_value(text) || starts_with_any(text, "\"}],:") || word == "true" ||
           word == "false" || word == "null" || word.find_first_not_of("0123456789+-.eE[") == none;
}

bool is_fragment(std::string_view text)
{
    return starts_with_any(text, "}],") || text.ends_with("]}") ||
           text.find("\"schema\"") != none ||
           (text.find("\":") != none && std::string_view(",{}[]").find(text.back()) != none);
}

/// The length of the JSON string that starts the text, or none if it is not closed.
size_t string_length(std::string_view text)
{
    for (size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2 : 1)
        if (text[at] == '"')
            return at + 1;
    return none;
}

class Framer {
public:
    Framer(const std::string& file, const std::function<void(const Frame&)>& found)
        : file_(file), found_(found)
    {
    }

    void add_line(std::string_view line);
    std::vector<StrayLine> finish();

private:
    struct OpenFrame {
        Frame frame;
        size_t depth = 0;
    };

    std::string_view extend(std::string_view host, std::string_view text);
    void set_aside(std::string_view text);
    size_t column_of(std::string_view text) const { return text.data() - line_.data() + 1; }
    Fatal error_at(std::string_view text, std::string_view problem) const;

    const std::string& file_;
    const std::function<void(const Frame&)>& found_;
    std::map<std::string_view, OpenFrame> open_; ///< By prefix.
    std::vector<StrayLine> strays_;
    std::string_view line_;
    size_t line_number_ = 0;
};

Fatal cut_short(const Frame& frame)
{
    return frame.error_at(frame.text().size(), "the result is cut short");
}

Fatal Framer::error_at(std::string_view text, std::string_view problem) const
{
    Frame frame(file_);
    frame.append({}, line_number_, column_of(text));
    return frame.error_at(0, problem);
}

void Framer::add_line(std::string_view line)
{
    ++line_number_;
    if (line.starts_with(byte_order_mark))
        line.remove_prefix(byte_order_mark.size());
    line_ = line.substr(0, line.find_last_not_of(" \t\r") + 1);

    std::string_view text = skip_space(line_);
    const char* const start = text.data();
    std::string_view host;
    while (const size_t length = prefix_length(text)) {
        host = {start, text.data() + length};
        text = skip_space(text.substr(length));
    }

    // Every document starts like this, so the one before it will never be finished.
    if (const auto open = open_.find(host); open != open_.end() &&
                                            open->second.frame.text().starts_with('{') &&
                                            text.starts_with("{\"schema\""))
        throw cut_short(open->second.frame);

    while (!text.empty() && (open_.contains(host) ? continues_value(text) : starts_value(text)))
        text = skip_space(extend(host, text));
    if (!text.empty())
        set_aside(text);
}

/// Gives the host's frame as much of the text as belongs to it, and returns the rest.
std::string_view Framer::extend(std::string_view host, std::string_view text)
{
    auto& [frame, depth] = open_.try_emplace(host, OpenFrame{Frame(file_)}).first->second;
    size_t at = 0;
    do {
        const size_t length = text[at] == '"' ? string_length(text.substr(at)) : 1;
        if (length == none) {
            // Whatever the parser finds first is the better explanation.
            frame.append(text, line_number_, column_of(text));
            found_(frame);
            throw cut_short(frame);
        }
        if ((text[at] == '{' || text[at] == '[') && ++depth > deepest_nesting)
            throw error_at(text.substr(at), "nested too deeply to be a result");
        if (text[at] == '}' || text[at] == ']')
            --depth;
        at += length;
    } while (depth > 0 && at < text.size());

    frame.append(text.substr(0, at), line_number_, column_of(text));
    if (depth == 0) {
        found_(frame);
        open_.erase(host);
    }
    return text.substr(at);
}

void Framer::set_aside(std::string_view text)
{
    if (is_fragment(text))
        throw error_at(text, "this is only part of a result, or has other text in front of it");
    const bool after_value = line_.substr(0, column_of(text) - 1).find('}') != none;
    strays_.push_back({line_number_, std::string(after_value ? text : line_)});
}

std::vector<StrayLine> Framer::finish()
{
    if (!open_.empty()) {
        found_(open_.begin()->second.frame);
        throw cut_short(open_.begin()->second.frame);
    }
    return std::move(strays_);
}

} // namespace

void Frame::append(std::string_view piece, size_t line, size_t column)
{
    if (!text_.empty())
        text_ += '\n';
    pieces_.push_back({text_.size(), line, column});
    text_ += piece;
}

Fatal Frame::error_at(size_t offset, std::string_view problem, std::string hint) const
{
    const Piece& piece = *std::prev(std::ranges::upper_bound(pieces_, offset, {}, &Piece::offset));
    return {"bad_input",
            fmt::format("{}:{}:{}: {}", file_, piece.line, piece.column + offset - piece.offset,
                        printable(problem)),
            std::move(hint)};
}

size_t Frame::offset_of(std::string_view path) const
{
    struct Level {
        std::string path;
        bool is_array;
        size_t index = 0;
    };
    std::vector<Level> levels;
    std::string here;
    bool at_key = false;

    const std::string_view text = text_;
    for (size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (starts_with_any(text.substr(at), " \t\r\n:"))
            continue;
        if (!at_key && here == path)
            return at;
        if (letter == '"') {
            const size_t length = string_length(text.substr(at));
            if (at_key)
                here = fmt::format("{}.{}", levels.back().path, text.substr(at + 1, length - 2));
            at_key = false;
            at += length - 1;
        } else if (letter == '}' || letter == ']') {
            levels.pop_back();
        } else if (letter == '{' || letter == '[' || letter == ',') {
            if (letter != ',')
                levels.push_back({here, letter == '['});
            at_key = !levels.back().is_array;
            here = fmt::format("{}[{}]", levels.back().path, levels.back().index++);
        }
    }
    return 0;
}

std::vector<StrayLine> find_frames(const std::string& file, std::string_view text,
                                   const std::function<void(const Frame&)>& found)
{
    Framer framer(file, found);
    while (!text.empty()) {
        const size_t length = std::min(text.find('\n'), text.size());
        framer.add_line(text.substr(0, length));
        text.remove_prefix(std::min(length + 1, text.size()));
    }
    return framer.finish();
}

} // namespace kcmping::report
