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

struct Stream {
    int fd = -1;
    int error = 0;
};

Stream standard_output{STDOUT_FILENO};
Stream standard_error{STDERR_FILENO};
bool status_shown = false;

/// Signals are blocked, so a write that waited for a stalled reader would miss them.
void write_all(Stream& stream, std::string_view text)
{
    constexpr int timeout_ms = 1000;
    while (!text.empty() && stream.error == 0) {
        if (pollfd room{stream.fd, POLLOUT, 0}; poll(&room, 1, timeout_ms) == 0) {
            stream.error = interrupted() ? EPIPE : 0;
            continue;
        }
        const ssize_t length =
            write(stream.fd, text.data(), std::min<size_t>(text.size(), PIPE_BUF));
        if (length >= 0)
            text.remove_prefix(length);
        else if (errno != EAGAIN)
            stream.error = errno;
    }
}

void print(Stream& stream, std::string_view text)
{
    std::string safe;
    for (size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
        safe += printable(text.substr(0, end)) + '\n';
        text.remove_prefix(end + 1);
    }
    status("");
    write_all(stream, safe + printable(text));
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
    write_all(standard_error, "\r\033[K" + printable(line).substr(0, status_width()));
    status_shown = !line.empty();
}

bool err_is_terminal()
{
    static const bool terminal = isatty(STDERR_FILENO) != 0;
    return terminal;
}

int out_error()
{
    return standard_output.error == EPIPE ? 0 : standard_output.error;
}

} // namespace kcmping::console
