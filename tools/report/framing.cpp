// SPDX-License-Identifier: GPL-2.0-only
#include "report/framing.h"

#include "base/text.h"
#include "report/lines.h"
#include "result/failure.h"

#include <fmt/format.h>
#include <istream>
#include <nlohmann/json.hpp>
#include <tuple>
#include <utility>

namespace kcmping::report {
namespace {

using Json = nlohmann::json;

constexpr size_t none = std::string_view::npos;

bool starts_with_any(std::string_view text, std::string_view letters)
{
    return !text.empty() && letters.find(text.front()) != none;
}

/// Not "[sudo] password", nor the "[ 12.3]" of a kernel message.
bool starts_value(std::string_view text)
{
    if (!text.starts_with('['))
        return text.starts_with('{');
    text = trim(text.substr(1));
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

/// What the JSON parser reads: a line, and then those with the same prefix that can go on from it.
class HostText : public std::streambuf {
public:
    HostText(InputLines& lines, InputLine& first) : lines_(&lines), first_(&first), line_(&first) {}

    bool at_end_of_line() const { return read_ > line_->text.size(); }

    /// The "line:column" of the last character that was read.
    std::string place() const { return place_of(read_ - 1); }

    /// The same for the start of the number that the last character ended.
    std::string place_of_number() const
    {
        return place_of(line_->text.substr(0, read_ - 1).find_last_not_of("0123456789+-.eE") + 1);
    }

    /// To find where a number ends, the parser reads one character more than it counts.
    void step_back_to(size_t counted) { read_ -= counted < total_ ? 1 : 0; }

    /// Takes what was read out of the lines, and leaves those that were passed over.
    void consume()
    {
        for (InputLine* line = first_; line != line_; line = line->next)
            if (continues_value(line->text))
                line->text = {};
        line_->text = trim(line_->text.substr(read_));
    }

private:
    std::string place_of(size_t offset) const
    {
        return fmt::format("{}:{}", line_->number, line_->offset() + offset + 1);
    }

    int_type underflow() override
    {
        if (at_end_of_line()) {
            InputLine* next = lines_->after(*line_);
            while (next != nullptr && !continues_value(next->text))
                next = lines_->after(*next);
            // Every document starts like this, so the one before it will never be finished.
            if (next == nullptr ||
                (first_->text.starts_with('{') && next->text.starts_with("{\"schema\"")))
                return traits_type::eof();
            line_ = next;
            read_ = 0;
        }
        return traits_type::to_int_type(read_ < line_->text.size() ? line_->text[read_] : '\n');
    }

    int_type uflow() override
    {
        const int_type letter = underflow();
        if (letter != traits_type::eof()) {
            ++read_;
            ++total_;
        }
        return letter;
    }

    InputLines* lines_;
    InputLine* first_;
    InputLine* line_;
    size_t read_ = 0;  ///< Characters of the line's text, and then its newline.
    size_t total_ = 0; ///< Characters of all the lines.
};

std::string start_of(const InputLine& line)
{
    return fmt::format("{}:{}", line.number, line.offset() + 1);
}

Fatal damage(const std::string& file, const std::string& place, std::string_view problem)
{
    return {"bad_input", fmt::format("{}:{}: {}", file, place, printable(problem))};
}

/// Reads one value and no further.
Json parse_value(const std::string& file, HostText& text)
{
    try {
        Json json;
        std::istream stream(&text);
        stream >> json;
        return json;
    } catch (const Json::out_of_range&) {
        throw damage(file, text.place_of_number(), "the number is too large");
    } catch (const Json::parse_error& error) {
        text.step_back_to(error.byte);
        if (text.at_end_of_line())
            throw damage(file, text.place(), "the result is cut short");
        // The parser's own idea of the place comes before the dash, and its copy of the text last.
        std::string_view what = error.what();
        if (const size_t dash = what.find(" - "); dash != none)
            what.remove_prefix(dash + 3);
        throw damage(file, text.place(),
                     fmt::format("damaged JSON: {}", what.substr(0, what.find("; last read"))));
    }
}

/// Parsed values keep no positions, so this parses the one that starts on the line again.
std::string locate(InputLines& lines, InputLine& first, std::string_view path)
{
    using Step = Json::parse_event_t;
    struct Level {
        std::string path;
        bool is_array = false;
        size_t count = 0;
    };
    std::vector<Level> levels;
    std::string here;
    HostText text(lines, first);
    HostText after_last_step = text;
    HostText found = text;

    const auto follow = [&](int /*depth*/, Step step, const Json& parsed) {
        if (step == Step::key) {
            here = levels.back().path + '.' + parsed.get<std::string>();
        } else if (step == Step::object_end || step == Step::array_end) {
            levels.pop_back();
        } else {
            if (!levels.empty() && levels.back().is_array)
                here = fmt::format("{}[{}]", levels.back().path, levels.back().count++);
            if (here == path)
                found = after_last_step;
            if (step != Step::value)
                levels.push_back({here, step == Step::array_start});
        }
        after_last_step = text;
        return true;
    };
    std::istream stream(&text);
    std::ignore = Json::parse(stream, follow, false);

    while (std::string_view(" \t\r\n:,").find(static_cast<char>(found.sbumpc())) != none)
        continue;
    return found.place();
}

/// Results are five deep, and the limit keeps all that walks them off the end of the stack.
bool too_deep(const Json& json, size_t levels = 32)
{
    return json.is_structured() &&
           (levels == 0 || std::any_of(json.begin(), json.end(), [&](const Json& part) {
                return too_deep(part, levels - 1);
            }));
}

/// Reads the value that starts the line's text, and takes it out of the lines.
void take_value(const std::string& file, InputLines& lines, InputLine& line,
                const ValueHandler& found)
{
    // Nearly every value has one line to itself, which is much faster to parse than a stream.
    Json json = Json::parse(line.text, nullptr, false);
    const bool has_line_to_itself = !json.is_discarded() && line.text.find('\0') == none;
    HostText text(lines, line);
    if (!has_line_to_itself)
        json = parse_value(file, text);
    if (too_deep(json))
        throw damage(file, start_of(line), "nested too deeply to be a result");
    found(json, [&](std::string_view path) { return file + ':' + locate(lines, line, path); });
    if (has_line_to_itself)
        line.text = {};
    else
        text.consume();
}

} // namespace

std::vector<StrayLine> find_values(const std::string& file, TextSource source,
                                   const ValueHandler& found)
{
    std::vector<StrayLine> strays;
    for (InputLines lines(file, std::move(source)); InputLine* line = lines.first();
         lines.drop_first()) {
        while (starts_value(line->text))
            take_value(file, lines, *line, found);
        if (line->text.empty())
            continue;
        if (is_fragment(line->text))
            throw damage(file, start_of(*line),
                         "this is only part of a result, or has other text in front of it");
        const bool after_value = line->whole.find('}') < line->offset();
        strays.push_back({line->number, std::string(after_value ? line->text : trim(line->whole))});
        lines.hold(sizeof(StrayLine) + strays.back().text.size());
    }
    return strays;
}

} // namespace kcmping::report
