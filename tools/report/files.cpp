// SPDX-License-Identifier: GPL-2.0-only
#include "report/files.h"

#include "base/text.h"
#include "result/failure.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstring>
#include <fmt/core.h>
#include <iconv.h>
#include <memory>
#include <sys/stat.h>
#include <unistd.h>

namespace kcmping::report {
namespace {

constexpr size_t largest_input_mib = 512;

/// Not system_failure(), which would advise running as root.
Fatal file_failure(std::string_view action, std::string_view name, int error = errno)
{
    return {"local_error",
            fmt::format("cannot {} {}: {}", action, printable(name), std::strerror(error))};
}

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

bool write_all(const Descriptor& file, std::string_view text)
{
    while (!text.empty()) {
        const ssize_t length = write(file.get(), text.data(), text.size());
        if (length < 0)
            return false;
        text.remove_prefix(length);
    }
    return true;
}

/// So that a symbolic link stays one.
std::string target_of(const std::string& path)
{
    std::array<char, PATH_MAX> target{};
    return realpath(path.c_str(), target.data()) != nullptr ? target.data() : path;
}

mode_t new_file_mode()
{
    const mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

/// Returns 0 or an errno.
int write_and_rename(const std::string& target, std::string_view text, mode_t mode)
{
    std::string draft = target.substr(0, target.rfind('/') + 1) + ".kcmping-XXXXXX";
    const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
    if (!file.valid())
        return errno;
    // Some file systems have no modes.
    fchmod(file.get(), mode);
    if (write_all(file, text) && fsync(file.get()) == 0 &&
        rename(draft.c_str(), target.c_str()) == 0)
        return 0;
    const int error = errno;
    unlink(draft.c_str());
    return error;
}

} // namespace

std::string input_name(const std::string& path)
{
    return path == standard_stream ? "standard input" : printable(path);
}

std::string read_input(const std::string& path)
{
    const std::string name = input_name(path);
    const Descriptor file(path == standard_stream ? dup(STDIN_FILENO)
                                                  : open(path.c_str(), O_RDONLY | O_CLOEXEC));
    auto text = file.valid() ? read_all(file, largest_input_mib << 20) : std::nullopt;
    if (!text && errno == EFBIG)
        throw Fatal("bad_input", fmt::format("{} is larger than {} MiB", name, largest_input_mib));
    if (!text)
        throw file_failure("read", name);
    // A file is UTF-8 unless it declares itself UTF-16, as those of PowerShell's ">" do.
    if (text->starts_with("\xff\xfe") || text->starts_with("\xfe\xff"))
        return from_utf16(std::move(*text), name);
    return std::move(*text);
}

void check_output(const std::string& output, const std::vector<std::string>& inputs)
{
    if (output.empty())
        throw usage_error("the name of the page is empty");
    // As after "-o *.json", where the first match is no longer among the inputs.
    if (lower(output).ends_with(".json") || lower(output).ends_with(".jsonl"))
        throw usage_error(
            fmt::format("-o names the HTML page, and {} is a name for results", printable(output)));
    struct stat page {};
    if (output == standard_stream || stat(output.c_str(), &page) != 0 || !S_ISREG(page.st_mode))
        return;
    for (const auto& input : inputs) {
        struct stat file {};
        const int status =
            input == standard_stream ? fstat(STDIN_FILENO, &file) : stat(input.c_str(), &file);
        if (status == 0 && file.st_dev == page.st_dev && file.st_ino == page.st_ino)
            throw usage_error(fmt::format("the page {} would overwrite an input, {}",
                                          printable(output), input_name(input)));
    }
}

void replace_file(const std::string& path, std::string_view text)
{
    struct stat old {};
    const bool existed = stat(path.c_str(), &old) == 0;
    if (existed && !S_ISREG(old.st_mode)) {
        const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
        if (!file.valid() || !write_all(file, text))
            throw file_failure("write", path);
        return;
    }

    const std::string target = target_of(path);
    // A signal has to wait, or it would leave the draft behind.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    const int error =
        write_and_rename(target, text, existed ? old.st_mode & ACCESSPERMS : new_file_mode());
    sigprocmask(SIG_SETMASK, &before, nullptr);
    if (error != 0)
        throw file_failure("write", path, error);
}

} // namespace kcmping::report
