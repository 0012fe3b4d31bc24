// SPDX-License-Identifier: GPL-2.0-only
#include "host/program.h"

#include "base/file.h"
#include "base/text.h"
#include "result/failure.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace kcmping {
namespace {

/// Returns 0 or an errno.
int spawn(pid_t& child, std::vector<std::string> command, const Descriptor& output)
{
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (auto& word : command)
        arguments.push_back(word.data());
    arguments.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output.get(), STDERR_FILENO);

    // The signals that this process holds back should still end the child.
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    // cron and su leave /sbin out of PATH.
    const std::string usual = "/sbin/" + command.front();
    int error =
        posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
    if (error == ENOENT)
        error =
            posix_spawn(&child, usual.c_str(), &actions, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

} // namespace

ProgramResult run_program(const std::vector<std::string>& command)
{
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        throw system_failure("make a pipe", errno);
    const Descriptor output(ends[0]);
    pid_t child = 0;
    if (const int error = spawn(child, command, Descriptor(ends[1])); error != 0)
        return {false, {fmt::format("{}: {}", command.front(), std::strerror(error))}};
    const std::string text = read_all(output).value_or("");
    int status = 0;
    waitpid(child, &status, 0);
    return {status == 0, split(text, '\n')};
}

} // namespace kcmping
