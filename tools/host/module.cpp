// SPDX-License-Identifier: GPL-2.0-only
#include "host/module.h"

#include "base/file.h"
#include "base/text.h"
#include "host/job.h"
#include "result/failure.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mount.h>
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

/// Runs a program to its end, and returns what it had to say.
std::string run_program(const std::vector<std::string>& command)
{
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        throw system_failure("make a pipe", errno);
    const Descriptor output(ends[0]);
    pid_t child = 0;
    if (const int error = spawn(child, command, Descriptor(ends[1])); error != 0)
        return fmt::format("{}: {}", command.front(), std::strerror(error));
    const std::string text = read_all(output).value_or("");
    waitpid(child, nullptr, 0);
    return join(split(text, '\n'), "; ");
}

void load_module()
{
    if (geteuid() != 0)
        throw Fatal("no_privilege", "the kcmping module is not loaded, and only root can load it",
                    "run it as root");

    std::string complaint = run_program({"modprobe", "kcmping"});
    const char* file = std::getenv("KCMPING_KO");
    if (!module_version() && file != nullptr && *file != '\0') {
        run_program({"modprobe", "-a", "configfs", "ib_cm", "rdma_cm"});
        complaint = run_program({"insmod", file});
    }
    if (!module_version())
        throw Fatal("no_module", "cannot load the kcmping module: " + complaint,
                    "build it for this kernel with \"make module\", and set KCMPING_KO to the path "
                    "of kcmping.ko; \"dmesg\" says why a module was refused");
}

void check_interface()
{
    const std::string interface = read_file("/sys/kernel/kcmping/interface").value_or("unknown");
    if (interface != std::to_string(KCMPING_INTERFACE))
        throw Fatal("no_module",
                    fmt::format("the loaded module ({}) has interface {}, and this tool ({}) "
                                "needs interface {}",
                                module_version().value_or("gone"), interface, KCMPING_VERSION,
                                KCMPING_INTERFACE),
                    "run \"rmmod kcmping\", and load the module that came with this tool");
}

void mount_configfs()
{
    if (exists(jobs_directory))
        return;
    const int error = mount("configfs", "/sys/kernel/config", "configfs",
                            MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr) == 0
                          ? ENOENT
                          : errno;
    // Another command may have mounted it meanwhile.
    if (!exists(jobs_directory))
        throw Fatal(error == EPERM || error == EACCES ? "no_privilege" : "no_module",
                    fmt::format("cannot mount configfs: {}", std::strerror(error)),
                    "as root, run \"mount -t configfs none /sys/kernel/config\"");
}

} // namespace

std::optional<std::string> module_version()
{
    return read_file("/sys/kernel/kcmping/version");
}

void attach_module()
{
    check_interface();
    mount_configfs();
}

void require_module()
{
    if (!module_version())
        load_module();
    attach_module();
    if (faccessat(AT_FDCWD, jobs_directory, W_OK, AT_EACCESS) != 0)
        throw system_failure(fmt::format("make a job in {}", jobs_directory), errno);
}

} // namespace kcmping
