// SPDX-License-Identifier: GPL-2.0-only
#include "base/console.h"
#include "commands/commands.h"
#include "host/job.h"
#include "host/module.h"
#include "host/module_file.h"
#include "host/ports.h"
#include "output/checkup_text.h"

#include <fmt/core.h>
#include <unistd.h>

namespace kcmping {
namespace {

Check check_loaded_module(const std::string& version)
{
    if (auto mismatch = loaded_mismatch())
        return {"module", Check::Status::problem, std::move(*mismatch)};
    if (version == KCMPING_VERSION)
        return {"module", Check::Status::ok, {"", version + " is loaded"}};
    return {"module",
            Check::Status::warning,
            {"", fmt::format("{} is loaded, and this tool is {}", version, KCMPING_VERSION),
             "they work together, but only with the options that both have; after an upgrade, run "
             "\"kcmping stop --all && rmmod kcmping\""}};
}

Check check_module()
{
    if (const auto version = module_version())
        return check_loaded_module(*version);
    LoadFacts facts = gather_load_facts();
    // A test falls back on the named file if the installed one is refused.
    if (facts.file && facts.file->path != facts.named_file && exists(facts.named_file) &&
        load_obstacle(facts))
        facts = gather_load_facts(named_module_file());
    if (auto obstacle = load_obstacle(facts))
        return {"module", Check::Status::problem, std::move(*obstacle)};

    const ModuleFile file = facts.file.value_or(ModuleFile{});
    if (file.built_for != facts.kernel)
        return {"module",
                Check::Status::warning,
                {"",
                 fmt::format("{} was built for Linux {}, and may not load into {}", file.path,
                             file.built_for, facts.kernel),
                 "build it for this kernel"}};
    if (!facts.signature_rule.empty() && facts.keys.empty())
        return {"module",
                Check::Status::warning,
                {"",
                 fmt::format("{} loads only if the kernel trusts \"{}\"", file.path, file.signer),
                 "run this as root, who can see the kernel's keys"}};
    return {"module", Check::Status::ok, {"", "not loaded; the first test will load " + file.path}};
}

Check check_configfs()
{
    const std::string mounts = read_file("/proc/self/mounts").value_or("");
    const bool mounted = module_version()
                             ? exists(jobs_directory)
                             : mounts.find(" /sys/kernel/config configfs ") != std::string::npos;
    if (mounted)
        return {"configfs", Check::Status::ok, {"", "mounted on /sys/kernel/config"}};
    if (exists("/sys/kernel/config") || kernel_has_module("configfs"))
        return {"configfs",
                Check::Status::warning,
                {"", "not mounted; the first test will mount it",
                 "to do so now, run \"modprobe configfs\" and \"mount -t configfs none "
                 "/sys/kernel/config\""}};
    return {"configfs",
            Check::Status::problem,
            {"no_configfs", "this kernel has no configfs, through which the module is controlled",
             "install the kernel's modules, or use a kernel with CONFIG_CONFIGFS_FS"}};
}

bool may_load_modules()
{
    constexpr int cap_sys_module = 16;
    const std::string status = read_file("/proc/self/status").value_or("");
    const size_t field = status.find("CapEff:");
    return field == std::string::npos ||
           (std::stoull(status.substr(status.find('\t', field)), nullptr, 16) >> cap_sys_module &
            1U) != 0;
}

Check check_privilege()
{
    const auto lacking = [](const char* message, const char* hint) {
        return Check{"privilege", Check::Status::problem, {"no_privilege", message, hint}};
    };
    if (geteuid() != 0)
        return lacking("only root can run tests", "run them with sudo");
    if (!module_version() && !may_load_modules())
        return lacking("this root may not load modules, as in a container",
                       "run kcmping on the host itself");
    if (exists(jobs_directory) && faccessat(AT_FDCWD, jobs_directory, W_OK, AT_EACCESS) != 0)
        return lacking("this root may not write to configfs, as in a container",
                       "run kcmping on the host itself");
    // Only the initial namespace has this sysctl.
    if (exists("/proc/sys/net/core") && !exists("/proc/sys/net/core/netdev_max_backlog"))
        return lacking("tests run only in the host's own network namespace, and this is another",
                       "run kcmping outside the container or \"ip netns exec\"");
    return {"privilege", Check::Status::ok, {"", "root"}};
}

} // namespace

void run_doctor(const Options& options, Report& report)
{
    Checkup& checkup = report.checkup.emplace();
    checkup.ports = read_ports();
    checkup.checks = {check_module(), check_configfs(), check_privilege(),
                      check_devices(checkup.ports, ethernet_interface())};
    if (!options.has("json"))
        console::out(checkup_text(checkup));
}

} // namespace kcmping
