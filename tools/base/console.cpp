// SPDX-License-Identifier: GPL-2.0-only
#include "base/console.h"

#include "base/signals.h"
#include "base/text.h"

#include <cerrno>
#include <climits>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace kcmping::console {
namespace {

class Stream {
public:
    explicit Stream(int fd) noexcept : fd_(fd) {}

    int error() const { return error_; }

    void write(std::string_view text)
    {
        while (!text.empty() && error_ == 0) {
            const auto piece = text.substr(0, PIPE_BUF);
            const ssize_t length = await_room() ? ::write(fd_, piece.data(), piece.size()) : -1;
            if (length >= 0)
                text.remove_prefix(length);
            else if (errno != EAGAIN)
                error_ = errno;
        }
    }

private:
    /// Signals are blocked, so the tool would miss them in a write to a reader that has stalled.
    bool await_room() const
    {
        constexpr int timeout_ms = 1000;
        pollfd stream{fd_, POLLOUT, 0};
        while (poll(&stream, 1, timeout_ms) == 0) {
            if (interrupted()) {
                errno = EPIPE;
                return false;
            }
        }
        return true;
    }

    int fd_;
    int error_ = 0;
};

Stream standard_output(STDOUT_FILENO);
Stream standard_error(STDERR_FILENO);
bool status_shown = false;

void print(Stream& stream, std::string_view text)
{
    std::string safe;
    for (size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
        safe += printable(text.substr(0, end)) + '\n';
        text.remove_prefix(end + 1);
    }
    status("");
    stream.write(safe + printable(text));
}

/// A line that wraps could not be erased.
size_t status_width()
{
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col - 1 : 79;
}

} // namespace

void out(std::string_view text)
{
    print(standard_output, text);
}

void err(std::string_view text)
{
    print(standard_error, text);
}

void warn(const std::string& sentence)
{
    err("kcmping: warning: " + sentence + '\n');
}

void status(std::string_view line)
{
    if ((line.empty() && !status_shown) || !err_is_terminal())
        return;
    standard_error.write("\r\033[K" + printable(line).substr(0, status_width()));
    status_shown = !line.empty();
}

bool err_is_terminal()
{
    static const bool terminal = isatty(STDERR_FILENO) != 0;
    return terminal;
}

int out_error()
{
    return standard_output.error() == EPIPE ? 0 : standard_output.error();
}

} // namespace kcmping::console
