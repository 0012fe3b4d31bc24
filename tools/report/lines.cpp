// SPDX-License-Identifier: GPL-2.0-only
#include "report/lines.h"

#include "base/text.h"
#include "result/failure.h"

#include <fmt/format.h>
#include <utility>

namespace kcmping::report {
namespace {

/// The length of a leading "node1:", "root@fe80::1%eth0:" or "node[1-4]:", or else 0.
size_t prefix_length(std::string_view text)
{
    constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                         "0123456789_.:@%-,[]";
    const auto word = text.substr(0, text.find_first_not_of(letters));
    return word.size() > 1 && word.ends_with(':') && word.find_first_of("[],") != 0 ? word.size()
                                                                                    : 0;
}

} // namespace

InputLines::InputLines(std::string name, TextSource source)
    : name_(std::move(name)), source_(std::move(source))
{
}

InputLine* InputLines::first()
{
    while (lines_.empty() && read_line())
        continue;
    return lines_.empty() ? nullptr : &lines_.front();
}

void InputLines::drop_first()
{
    const InputLine& line = lines_.front();
    if (line.next == nullptr)
        latest_.erase(latest_.find(line.prefix));
    held_ -= sizeof(line) + line.whole.size();
    lines_.pop_front();
}

InputLine* InputLines::after(const InputLine& line)
{
    while (line.next == nullptr && read_line())
        continue;
    return line.next;
}

void InputLines::hold(size_t bytes)
{
    held_ += bytes;
    if (held_ > most_held_mib << 20)
        throw Fatal("bad_input",
                    fmt::format("{}:{}:1: {} MiB of text without the end of a result", name_,
                                lines_.empty() ? count_ + 1 : lines_.front().number, most_held_mib),
                    "if it is not cut short, put each document on a line of its own");
}

/// Returns false at the end of the input.
bool InputLines::read_line()
{
    if (ended_)
        return false;
    std::string whole;
    while (!ended_) {
        const size_t end = std::min(piece_.find('\n', used_), piece_.size());
        hold(end - used_);
        whole.append(piece_, used_, end - used_);
        used_ = end + 1;
        if (end < piece_.size())
            break;
        piece_ = source_();
        used_ = 0;
        ended_ = piece_.empty();
    }
    held_ -= whole.size();
    add_line(std::move(whole));
    return true;
}

void InputLines::add_line(std::string whole)
{
    // Files that were joined have a byte order mark wherever one of them began.
    if (whole.find("\ufeff") != std::string::npos)
        replace_all(whole, "\ufeff", "");
    InputLine& line = lines_.emplace_back(InputLine{++count_, std::move(whole)});
    line.text = trim(line.whole);
    const char* const start = line.text.data();
    while (const size_t length = prefix_length(line.text)) {
        line.prefix = {start, line.text.data() + length};
        line.text = trim(line.text.substr(length));
    }
    if (line.text.empty()) {
        lines_.pop_back();
        return;
    }
    if (InputLine* previous = std::exchange(latest_[std::string(line.prefix)], &line))
        previous->next = &line;
    hold(sizeof(line) + line.whole.size());
}

} // namespace kcmping::report
