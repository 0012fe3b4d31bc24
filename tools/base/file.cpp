// SPDX-License-Identifier: GPL-2.0-only
#include "base/file.h"

#include "base/text.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <unistd.h>

namespace kcmping {

Descriptor::~Descriptor()
{
    // Callers read errno after the descriptor has left its scope.
    const int error = errno;
    if (valid())
        close(fd_);
    errno = error;
}

std::optional<std::string> read_all(const Descriptor& file, size_t longest)
{
    std::string text;
    std::array<char, 4096> buffer{};
    while (text.size() <= longest) {
        const ssize_t length = read(file.get(), buffer.data(), buffer.size());
        if (length < 0)
            return std::nullopt;
        if (length == 0)
            return text;
        text.append(buffer.data(), length);
    }
    errno = EFBIG;
    return std::nullopt;
}

std::optional<std::string> read_file(const std::string& path, int directory)
{
    const Descriptor file(openat(directory, path.c_str(), O_RDONLY | O_CLOEXEC));
    const auto text = file.valid() ? read_all(file) : std::nullopt;
    if (!text)
        return std::nullopt;
    return std::string(trim(*text));
}

int write_file(const std::string& path, std::string_view text, int directory)
{
    const Descriptor file(openat(directory, path.c_str(), O_WRONLY | O_CLOEXEC));
    return file.valid() && write(file.get(), text.data(), text.size()) >= 0 ? 0 : errno;
}

bool exists(const std::string& path, int directory)
{
    return faccessat(directory, path.c_str(), F_OK, 0) == 0;
}

std::vector<std::string> list_directory(const std::string& path)
{
    std::vector<std::string> names;
    // A directory of configfs or sysfs can go away while it is being read, so nothing here throws.
    std::error_code error;
    for (std::filesystem::directory_iterator entry(path, error), end; entry != end;
         entry.increment(error))
        names.push_back(entry->path().filename());
    std::ranges::sort(names);
    return names;
}

} // namespace kcmping
