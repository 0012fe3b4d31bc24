// SPDX-License-Identifier: GPL-2.0-only
#include "host/kernel_state.h"

#include "base/file.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/units.h"

#include <chrono>
#include <fmt/core.h>
#include <map>
#include <sstream>
#include <thread>

namespace kcmping {
namespace {

std::string status_text(const std::string& name)
{
    return read_file("/sys/kernel/kcmping/" + name).value_or("");
}

uint64_t live_count(const std::string& name)
{
    return parse_count(status_text("live/" + name)).value_or(0);
}

} // namespace

std::vector<std::string> leftover_notes()
{
    struct Group {
        uint64_t count = 0;
        uint64_t seconds = 0;
    };
    std::map<std::pair<std::string, std::string>, Group> groups;
    std::istringstream lines(status_text("reaper"));
    uint64_t seconds = 0;
    uint64_t shown = 0;
    for (std::string kind, name; std::getline(lines >> kind >> seconds >> std::ws, name); ++shown)
        ++groups.try_emplace({kind, name}, Group{.seconds = seconds}).first->second.count;
    if (groups.empty())
        return {};

    std::vector<std::string> items;
    items.reserve(groups.size() + 1);
    for (const auto& [key, group] : groups)
        items.push_back(fmt::format("{} {} ({} s so far)",
                                    key.first == "job"
                                        ? "what is left of the job"
                                        : format_count(group.count, key.first) + " on",
                                    key.second, group.seconds));
    if (const uint64_t total = live_count("leftovers"); total > shown)
        items.push_back(fmt::format("{} more", total - shown));
    return {"the kernel has yet to free " + join(items, ", ") + "; rmmod is refused until then"};
}

std::vector<std::string> dead_cm_notes()
{
    std::vector<std::string> notes;
    for (const auto& device : split(status_text("dead_cms"), '\n'))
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
    while (live_count("leftovers") > 0 && !interrupted()) {
        if (const uint64_t left = live_count("connections"); left < fewest) {
            fewest = left;
            deadline = Clock::now() + 2s;
        } else if (Clock::now() > deadline) {
            return;
        }
        std::this_thread::sleep_for(10ms);
    }
}

} // namespace kcmping
