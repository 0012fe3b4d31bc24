// SPDX-License-Identifier: GPL-2.0-only
#include "output/doctor.h"

#include "base/console.h"
#include "cli/values.h"
#include "commands/commands.h"
#include "doctor/checks.h"
#include "doctor/prober.h"
#include "host/job.h"
#include "host/module.h"
#include "host/module_file.h"
#include "host/ports.h"
#include "output/explanation.h"
#include "run/setup.h"

#include <fmt/format.h>
#include <unistd.h>

namespace kcmping {
namespace {

Failure check_loaded_module(const std::string& version)
{
    if (auto mismatch = interface_mismatch())
        return std::move(*mismatch);
    if (version == KCMPING_VERSION)
        return {"", version + " is loaded"};
    return {"", fmt::format("{} is loaded, and this tool is {}", version, KCMPING_VERSION),
            "the module reads the tool's options, so it should be of the same release; after an "
            "upgrade, run \"kcmping stop --all && rmmod kcmping\""};
}

Failure check_module_file(const Kernel& kernel, const ModuleFile& file)
{
    if (auto failure = load_failure(kernel, file))
        return std::move(*failure);
    if (file.built_for != kernel.release)
        return {"",
                fmt::format("{} was built for Linux {}, and may not load into {}", file.path,
                            file.built_for, kernel.release),
                "build it for this kernel"};
    if (!kernel.signature_rule.empty() && kernel.keys.empty())
        return {"",
                fmt::format("{} loads only if the kernel trusts \"{}\"", file.path, file.signer),
                "run this as root, who can see the kernel's keys"};
    return {"", "not loaded; the first test will load " + file.path};
}

Failure check_module()
{
    if (const auto version = module_version())
        return check_loaded_module(*version);
    // A test tries each file until one loads.
    Failure finding = no_module_file();
    for (const ModuleFile& file : find_module_files())
        if (!finding.reason.empty())
            finding = check_module_file(running_kernel(), file);
    return finding;
}

Failure check_configfs()
{
    const std::string mounts = read_file("/proc/self/mounts").value_or("");
    const bool mounted = module_version()
                             ? exists(jobs_directory)
                             : mounts.find(" /sys/kernel/config configfs ") != std::string::npos;
    if (mounted)
        return {"", "mounted on /sys/kernel/config"};
    if (exists("/sys/kernel/config") || kernel_has_module("configfs"))
        return {"", "not mounted; the first test will mount it",
                "to do so now, run \"modprobe configfs\" and \"mount -t configfs none "
                "/sys/kernel/config\""};
    return {"no_configfs", "this kernel has no configfs, through which the module is controlled",
            "install the kernel's modules, or use a kernel with CONFIG_CONFIGFS_FS"};
}

Failure check_privilege()
{
    if (geteuid() != 0)
        return {"no_privilege", "only root can run tests", "run them with sudo"};
    if (!module_version() && !may_load_modules())
        return {"no_privilege", "this root may not load modules, as in a container",
                "run kcmping on the host itself"};
    if (exists(jobs_directory) && faccessat(AT_FDCWD, jobs_directory, W_OK, AT_EACCESS) != 0)
        return {"no_privilege", "this root may not write to configfs, as in a container",
                "run kcmping on the host itself"};
    // Only the initial namespace has this sysctl.
    if (exists("/proc/sys/net/core") && !exists("/proc/sys/net/core/netdev_max_backlog"))
        return {"no_privilege",
                "tests run only in the host's own network namespace, and this is another",
                "run kcmping outside the container or \"ip netns exec\""};
    return {"", "root"};
}

void examine_link(const Options& options, Report& report)
{
    const Plan plan = prepare(options);
    Prober link(plan.targets.front(), report);
    try {
        examine(link, options, report);
    } catch (const Fatal& fatal) {
        // The checks so far are still worth having.
        if (report.checks.empty())
            throw;
        report.failure = fatal.failure();
    }
    if (!options.has("json"))
        console::out(diagnosis_text(report));
}

} // namespace

void run_doctor(const Options& options, Report& report)
{
    if (!is_local(options))
        return examine_link(options, report);
    report.ports = read_ports();
    report.checks = {{"module", check_module()},
                     {"configfs", check_configfs()},
                     {"privilege", check_privilege()},
                     {"devices", check_devices(report.ports, ethernet_interface())}};
    if (!options.has("json"))
        console::out(doctor_text(report));
}

void print_versions()
{
    console::out(fmt::format("kcmping {}\n", KCMPING_VERSION));
    if (const auto version = module_version()) {
        console::out(fmt::format("module {}\n", *version));
        if (const auto mismatch = interface_mismatch())
            console::err(explain(*mismatch));
    } else if (const auto files = find_module_files(); !files.empty()) {
        console::out(fmt::format("module {}, not loaded ({})\n", files[0].version, files[0].path));
    } else {
        console::out("module not loaded, and not installed\n");
    }
}

} // namespace kcmping
