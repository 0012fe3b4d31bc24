// SPDX-License-Identifier: GPL-2.0-only
#include "host/module.h"

#include "base/file.h"
#include "base/text.h"
#include "host/job.h"
#include "host/module_file.h"
#include "host/program.h"

#include <array>
#include <cerrno>
#include <cstring>
#include <fmt/core.h>
#include <sys/mount.h>
#include <unistd.h>

namespace kcmping {
namespace {

/// What the kernel logs from its construction on; nothing for a user who may not read that.
class KernelLog {
public:
    KernelLog() : device_(open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC))
    {
        lseek(device_.get(), 0, SEEK_END);
    }

    std::vector<std::string> lines() const
    {
        std::vector<std::string> lines;
        std::array<char, 8192> record{};
        for (ssize_t length = 0; (length = read(device_.get(), record.data(), record.size())) > 0;)
            lines.push_back(split({record.data(), static_cast<size_t>(length)}, '\n').at(0));
        return lines;
    }

private:
    Descriptor device_;
};

void load_module()
{
    if (geteuid() != 0)
        throw Fatal("no_privilege", "the kcmping module is not loaded, and only root can load it",
                    "run it as root");

    std::optional<KernelLog> log(std::in_place);
    ProgramResult attempt = run_program({"modprobe", "kcmping"});
    const std::string file = named_module_file();
    if (!module_version() && !file.empty()) {
        run_program({"modprobe", "-a", "configfs", "ib_cm", "rdma_cm"});
        log.emplace();
        attempt = run_program({"insmod", file});
    }
    if (module_version())
        return;

    LoadFacts facts = gather_load_facts(exists(file) ? file : "");
    facts.complaint = join(attempt.lines, "; ");
    facts.log = log->lines();
    Failure failure = load_obstacle(facts).value_or(
        Failure{"no_module", "modprobe skipped it", "look for it in /etc/modprobe.d"});
    failure.message.insert(0, "cannot load the kcmping module: ");
    throw Fatal(failure);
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
        throw Fatal(error == EPERM || error == EACCES ? "no_privilege" : "no_configfs",
                    fmt::format("cannot mount configfs: {}", std::strerror(error)),
                    "as root, run \"mount -t configfs none /sys/kernel/config\"");
}

} // namespace

std::optional<std::string> module_version()
{
    return read_file("/sys/kernel/kcmping/version");
}

std::optional<Failure> loaded_mismatch()
{
    return interface_mismatch(module_version().value_or("gone"),
                              read_file("/sys/kernel/kcmping/interface").value_or("unknown"));
}

void attach_module()
{
    if (const auto mismatch = loaded_mismatch())
        throw Fatal(*mismatch);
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
