// SPDX-License-Identifier: GPL-2.0-only
#include "report/files.h"

#include "base/text.h"
#include "output/saving.h"

#include <algorithm>
#include <cerrno>
#include <fmt/format.h>
#include <iconv.h>
#include <memory>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace kcmping::report {
namespace {

/// The text starts with a byte order mark, from which iconv takes the order.
std::string from_utf16(std::string text, const std::string& name)
{
    iconv_t handle = iconv_open("UTF-8", "UTF-16");
    if (reinterpret_cast<intptr_t>(handle) == -1)
        throw file_failure("convert UTF-16 in", name);
    const std::unique_ptr<void, int (*)(iconv_t)> owner(handle, iconv_close);

    std::string utf8(text.size() * 2, '\0');
    char* from = text.data();
    char* to = utf8.data();
    size_t unread = text.size();
    size_t room = utf8.size();
    iconv(handle, &from, &unread, &to, &room);
    utf8.resize(utf8.size() - room);
    if (unread > 0)
        throw Fatal("bad_input", fmt::format("{}:{}:{}: damaged UTF-16", name,
                                             std::ranges::count(utf8, '\n') + 1,
                                             utf8.size() - (utf8.rfind('\n') + 1) + 1));
    return utf8;
}

std::string read_piece(const Descriptor& file, const std::string& name)
{
    std::string piece(size_t{64} << 10, '\0');
    const ssize_t length = read(file.get(), piece.data(), piece.size());
    if (length < 0)
        throw file_failure("read", name);
    piece.resize(length);
    return piece;
}

/// A file is UTF-8 unless it declares itself UTF-16, as those of PowerShell's ">" do. Then its
/// first piece is all of it.
std::string read_first_piece(const Descriptor& file, const std::string& name)
{
    std::string text = read_piece(file, name);
    if (text.size() == 1)
        text += read_piece(file, name);
    if (!text.starts_with("\xff\xfe") && !text.starts_with("\xfe\xff"))
        return text;
    const auto rest = read_all(file, most_held_mib << 20);
    if (!rest && errno == EFBIG)
        throw Fatal("bad_input",
                    fmt::format("{} is UTF-16 and larger than {} MiB", name, most_held_mib),
                    "convert it with \"iconv -f UTF-16 -t UTF-8\"");
    if (!rest)
        throw file_failure("read", name);
    return from_utf16(text + *rest, name);
}

} // namespace

std::string input_name(const std::string& path)
{
    return path == standard_stream ? "standard input" : printable(path);
}

TextSource open_input(const std::string& path)
{
    const std::string name = input_name(path);
    const auto file = std::make_shared<Descriptor>(
        path == standard_stream ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file->valid())
        throw file_failure("read", name);
    return [name, file, first = true]() mutable {
        return std::exchange(first, false) ? read_first_piece(*file, name)
                                           : read_piece(*file, name);
    };
}

void check_output(const std::string& output, std::string_view option, std::string_view noun,
                  const std::vector<std::string>& inputs)
{
    if (output.empty())
        throw usage_error(fmt::format("the name of the {} is empty", noun));
    // As after "-o *.json", where the first match is no longer among the inputs.
    if (lower(output).ends_with(".json") || lower(output).ends_with(".jsonl"))
        throw usage_error(fmt::format("{} names the {}, and {} is a name for results", option, noun,
                                      printable(output)));
    struct stat old {};
    if (output == standard_stream || stat(output.c_str(), &old) != 0 || !S_ISREG(old.st_mode))
        return;
    for (const auto& input : inputs) {
        struct stat file {};
        const int status =
            input == standard_stream ? fstat(STDIN_FILENO, &file) : stat(input.c_str(), &file);
        if (status == 0 && file.st_dev == old.st_dev && file.st_ino == old.st_ino)
            throw usage_error(fmt::format("the {} {} would overwrite an input, {}", noun,
                                          printable(output), input_name(input)));
    }
}

} // namespace kcmping::report
