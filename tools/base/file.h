// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <cstdint>
#include <fcntl.h>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kcmping {

/// Owns a file descriptor, or the -1 of a failed call.
class Descriptor {
public:
    explicit Descriptor(int fd) : fd_(fd) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor(Descriptor&&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    Descriptor& operator=(Descriptor&&) = delete;
    ~Descriptor();

    int get() const { return fd_; }
    bool valid() const { return fd_ >= 0; }

private:
    int fd_;
};

/// Everything up to the end of the file. Sets errno on failure, to EFBIG if it is too long.
std::optional<std::string> read_all(const Descriptor& file, size_t longest = SIZE_MAX);
/// A file's text without the white space around it. Sets errno on failure.
std::optional<std::string> read_file(const std::string& path, int directory = AT_FDCWD);
/// Writes in one call, as an attribute needs. Returns 0 or an errno.
int write_file(const std::string& path, std::string_view text, int directory = AT_FDCWD);

bool exists(const std::string& path, int directory = AT_FDCWD);
/// The names in a directory, sorted. None if it cannot be read.
std::vector<std::string> list_directory(const std::string& path);

} // namespace kcmping
