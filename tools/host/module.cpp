// SPDX-License-Identifier: GPL-2.0-only
#include "host/module.h"

#include "base/signals.h"
#include "base/text.h"
#include "base/units.h"
#include "host/job.h"
#include "host/module_file.h"

#include <cstring>
#include <fmt/format.h>
#include <linux/capability.h>
#include <map>
#include <poll.h>
#include <sstream>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

namespace kcmping {
namespace {

std::optional<std::string> status_text(const std::string& name)
{
    return read_file("/sys/kernel/kcmping/" + name);
}

uint64_t status_number(const std::string& name)
{
    return parse_count(status_text(name).value_or("")).value_or(0);
}

void load_module()
{
    if (!may_load_modules())
        throw Fatal("no_privilege", "the kcmping module is not loaded, and only root can load it",
                    "run it as root, outside any container");

    Failure failure = no_module_file();
    for (const ModuleFile& file : find_module_files()) {
        const int error = insert_module(file);
        // Another command may have loaded it meanwhile, so the errno does not decide.
        if (module_version())
            return;
        failure = load_failure(running_kernel(), file, error)
                      .value_or(Failure{"no_module", "a rule for modprobe skips it",
                                        "look for it in /etc/modprobe.d"});
    }
    failure.message.insert(0, "cannot load the kcmping module: ");
    throw Fatal(failure);
}

void mount_configfs()
{
    if (exists(jobs_directory))
        return;
    constexpr auto flags = MS_NOSUID | MS_NODEV | MS_NOEXEC;
    const int error =
        mount("configfs", "/sys/kernel/config", "configfs", flags, nullptr) == 0 ? ENOENT : errno;
    // Another command may have mounted it meanwhile.
    if (!exists(jobs_directory))
        throw Fatal(error == EPERM || error == EACCES ? "no_privilege" : "no_configfs",
                    fmt::format("cannot mount configfs: {}", std::strerror(error)),
                    "as root, run \"mount -t configfs none /sys/kernel/config\"");
}

} // namespace

std::optional<std::string> module_version()
{
    return status_text("version");
}

std::optional<Failure> interface_mismatch()
{
    const uint64_t interface = status_number("interface");
    const uint64_t revision = status_number("revision");
    if (interface == KCMPING_INTERFACE && revision >= KCMPING_REVISION)
        return std::nullopt;
    return Failure{"wrong_interface",
                   fmt::format("the loaded module ({}) has interface {}.{}, and this tool ({}) "
                               "needs interface {}.{}: the {} is too old for the other",
                               module_version().value_or("gone"), interface, revision,
                               KCMPING_VERSION, KCMPING_INTERFACE, KCMPING_REVISION,
                               interface > KCMPING_INTERFACE ? "tool" : "module"),
                   "install both from one release; an upgrade leaves the old module loaded until "
                   "its jobs are removed and \"rmmod kcmping\" is run"};
}

bool may_load_modules()
{
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
    syscall(SYS_capget, &header, sets.data());
    return (sets[CAP_TO_INDEX(CAP_SYS_MODULE)].effective & CAP_TO_MASK(CAP_SYS_MODULE)) != 0;
}

void attach_module()
{
    // Any revision will do, since an old module's jobs have to be stopped to upgrade it.
    if (const auto mismatch = interface_mismatch();
        mismatch && status_number("interface") != KCMPING_INTERFACE)
        throw Fatal(*mismatch);
    mount_configfs();
}

void require_module()
{
    // If another command is loading it, the kernel makes this load wait for that.
    if (!module_version() || read_file("/sys/module/kcmping/initstate") == "coming")
        load_module();
    if (const auto mismatch = interface_mismatch())
        throw Fatal(*mismatch);
    mount_configfs();
    if (faccessat(AT_FDCWD, jobs_directory, W_OK, AT_EACCESS) != 0)
        throw system_failure(fmt::format("make a job in {}", jobs_directory), errno);
}

std::optional<std::string> leftover_note()
{
    struct Group {
        uint64_t count = 0;
        uint64_t seconds = 0;
    };
    std::map<std::pair<std::string, std::string>, Group> groups;
    std::istringstream lines(status_text("reaper").value_or(""));
    uint64_t seconds = 0;
    uint64_t shown = 0;
    for (std::string kind, name; std::getline(lines >> kind >> seconds >> std::ws, name); ++shown)
        ++groups.try_emplace({kind, name}, Group{.seconds = seconds}).first->second.count;
    if (groups.empty())
        return std::nullopt;

    std::vector<std::string> items;
    items.reserve(groups.size() + 1);
    for (const auto& [key, group] : groups)
        items.push_back(fmt::format("{} {} ({} s so far)",
                                    key.first == "job"
                                        ? "what is left of the job"
                                        : format_count(group.count, key.first) + " on",
                                    key.second, group.seconds));
    if (const uint64_t total = status_number("live/leftovers"); total > shown)
        items.push_back(fmt::format("{} more", total - shown));
    return "the kernel has yet to free " + join(items, ", ") + "; rmmod is refused until then";
}

std::vector<std::string> dead_cms()
{
    return split(status_text("dead_cms").value_or(""), '\n');
}

std::vector<std::string> dead_cm_notes()
{
    std::vector<std::string> notes;
    for (const auto& device : dead_cms())
        notes.push_back(fmt::format("nothing listens on {}, whose CM has been dead since it lost "
                                    "its link or an address: delete the RDMA link and add it again",
                                    printable(device)));
    return notes;
}

void await_reaper()
{
    using namespace std::chrono_literals;
    using Clock = std::chrono::steady_clock;

    uint64_t fewest = UINT64_MAX;
    Clock::time_point deadline;
    while (status_number("live/leftovers") > 0 && !interrupted()) {
        if (const uint64_t left = status_number("live/connections"); left < fewest) {
            fewest = left;
            deadline = Clock::now() + 2s;
        } else if (Clock::now() > deadline) {
            return;
        }
        std::this_thread::sleep_for(10ms);
    }
}

Waiter::Waiter()
    : events_(open("/sys/kernel/kcmping/events", O_RDONLY | O_CLOEXEC)),
      signals_(open_signal_descriptor())
{
    if (!events_.valid() || !signals_.valid())
        throw system_failure("watch for the module's events", errno);
    acknowledge();
}

void Waiter::wait(std::chrono::milliseconds limit) const
{
    std::array<pollfd, 2> sources{{{events_.get(), POLLPRI, 0}, {signals_.get(), POLLIN, 0}}};
    const int timeout = limit == for_ever ? -1 : static_cast<int>(limit.count());
    if (poll(sources.data(), sources.size(), timeout) < 0 && errno != EINTR)
        throw system_failure("wait for the module's events", errno);
    if (sources[0].revents != 0)
        acknowledge();
}

void Waiter::acknowledge() const
{
    std::array<char, 32> counter{};
    // ENODEV means that the module has gone, and the jobs before it, as the caller will find.
    if (pread(events_.get(), counter.data(), counter.size(), 0) < 0 && errno != ENODEV)
        throw system_failure("read the module's events", errno);
}

} // namespace kcmping
