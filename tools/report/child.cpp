// SPDX-License-Identifier: GPL-2.0-only
#include "report/child.h"

#include "base/file.h"
#include "base/text.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace kcmping::report {
namespace {

/// Standard input, output and error, in the order of their numbers.
using ChildStreams = std::array<Descriptor, 3>;

/// Returns 0 or an errno.
int start_child(pid_t& child, std::vector<std::string>& command, const ChildStreams& streams)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int number = 0; number < std::ssize(streams); ++number)
        posix_spawn_file_actions_adddup2(&actions, streams.at(number).get(), number);

    // The signals that this process holds back should still end the child.
    sigset_t unblocked;
    sigemptyset(&unblocked);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &unblocked);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    const std::vector<char*> words = argument_vector(command);
    const int error = posix_spawnp(&child, words[0], &actions, &attributes, words.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

std::string written_to(const Descriptor& file)
{
    lseek(file.get(), 0, SEEK_SET);
    return read_all(file).value_or("");
}

} // namespace

ChildResult run_child(std::vector<std::string> command, std::string_view input)
{
    // A file in memory never fills up as a pipe does, so neither process can block the other.
    const auto in_memory = [] { return Descriptor(memfd_create("child", MFD_CLOEXEC)); };
    const ChildStreams streams{in_memory(), in_memory(), in_memory()};
    const auto& [in, out, err] = streams;
    if (!in.valid() || !out.valid() || !err.valid())
        return {errno};
    if (const ssize_t length = pwrite(in.get(), input.data(), input.size(), 0);
        length != std::ssize(input))
        return {length < 0 ? errno : ENOSPC};

    pid_t child = 0;
    if (const int error = start_child(child, command, streams); error != 0)
        return {error};
    int status = 0;
    waitpid(child, &status, 0);
    return {0, status == 0, written_to(out), written_to(err)};
}

} // namespace kcmping::report
