// SPDX-License-Identifier: GPL-2.0-only
#include "run/lock.h"

#include "base/signals.h"
#include "cli/values.h"

#include <poll.h>

namespace kcmping {
namespace {

constexpr std::chrono::milliseconds lock_retry_period{100};

/// A ping that takes the test's path to the host, with none of the test's other settings.
Target lock_target(const Target& host, LockPort port)
{
    Target target = host;
    target.options = {find_command("ping"), {}, {{"cm", chosen_cms(host.options).front()}}};
    for (const char* key : {"address", "dgid", "source", "ipv4", "ipv6", "device", "device_port",
                            "gid_index", "pkey", "tos", "timeout"})
        if (host.options.has(key))
            target.options.values[key] = host.options.get(key);
    // This keeps it from printing.
    target.options.values["json"] = "1";
    target.port = port_number(host, port);
    // The number goes into the job's name, and a source has two such connections at once.
    static size_t connections = 0;
    target.number = ++connections;
    return target;
}

LockConnection::Answer lock_answer(const Run& run)
{
    using enum LockConnection::Answer;
    if (exit_status(run) == ExitStatus::interrupted || !run.failure)
        throw Fatal("cancelled", interrupted() ? "interrupted" : "stopped by another command");
    if (run.failure->reason == "busy")
        return busy;
    if (run.failure->reason == "no_listener")
        return no_listener;
    return run.failure->detail.text("side") == "peer" || connected(run) ? refused : silence;
}

} // namespace

uint64_t port_number(const Target& host, LockPort port)
{
    return host.port.value_or(host.default_port) + static_cast<unsigned>(port);
}

LockConnection::LockConnection(const Target& host, LockPort port, size_t own_place)
    : target_(lock_target(host, port)),
      client_(target_, unused_report_), settings_{{"size", std::to_string(own_place + 1)},
                                                  {"interval", "1d"}}
{
}

LockConnection::Answer LockConnection::connect(const std::function<bool()>& is_wanted)
{
    const Waiter waiter;
    client_.start(client_.cms().front(), settings_, false, {});
    for (; is_wanted(); waiter.wait(lock_retry_period)) {
        if (const auto run = client_.poll())
            return lock_answer(*run);
        if (is_open())
            return Answer::accepted;
    }
    return Answer::silence;
}

LockConnection::Answer LockConnection::connect_in_turn()
{
    for (;; pause_before_retry())
        if (const Answer answer = connect(); answer != Answer::busy)
            return answer;
}

bool LockConnection::is_open()
{
    return client_.job(client_.cms().front()).read("state") == "running";
}

void pause_before_retry()
{
    const Descriptor signals(open_signal_descriptor());
    pollfd source{signals.get(), POLLIN, 0};
    poll(&source, 1, static_cast<int>(lock_retry_period.count()));
}

} // namespace kcmping
