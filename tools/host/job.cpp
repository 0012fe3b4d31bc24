// SPDX-License-Identifier: GPL-2.0-only
#include "host/job.h"

#include "base/text.h"
#include "base/units.h"

#include <cerrno>
#include <cstring>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace kcmping {
namespace {

/// The most that configfs passes in one read or write.
constexpr size_t page = 4096;

std::string path_of(const std::string& name)
{
    return fmt::format("{}/{}", jobs_directory, name);
}

} // namespace

JobGone::JobGone(const std::string& name)
    : Fatal("cancelled", fmt::format("the job {} was removed", printable(name)))
{
}

Job::Job(std::string name)
    : name_(std::move(name)),
      directory_(open(path_of(name_).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC))
{
    if (!directory_.valid() && errno != ENOENT)
        throw system_failure("open the job " + printable(name_), errno);
}

std::vector<std::string> Job::names()
{
    return list_directory(jobs_directory);
}

bool Job::create(const std::string& name)
{
    if (mkdir(path_of(name).c_str(), 0755) == 0)
        return true;
    if (errno == EEXIST)
        return false;
    throw system_failure("make the job " + printable(name), errno);
}

bool Job::present() const
{
    return read_file("role", directory_.get()).has_value();
}

bool Job::ended() const
{
    const std::string state = read("state");
    return state == "passed" || state == "failed" || state == "cancelled";
}

std::string Job::read(const std::string& attribute) const
{
    if (auto text = read_file(attribute, directory_.get()))
        return std::move(*text);
    const int error = errno;
    if (error == ENOENT || !present())
        throw JobGone(name_);
    throw system_failure(fmt::format("read {} of the job {}", attribute, printable(name_)), error);
}

Record Job::read_record(const std::string& attribute) const
{
    return Record::parse(read(attribute));
}

std::vector<Row> Job::read_list(const std::string& attribute, uint64_t first)
{
    // More than any list holds, so that only the chase after a growing one is cut short.
    constexpr size_t most_rows = 8192;
    constexpr size_t longest_line = 512;

    std::vector<Row> rows;
    for (bool more = true; more && rows.size() < most_rows;) {
        write(attribute, std::to_string(first));
        const std::string text = read(attribute);
        for (const auto& line : split(text, '\n')) {
            Row row = split(line, ' ');
            if (const auto number = parse_count(row.at(0)); number >= first) {
                first = *number + 1;
                rows.push_back(std::move(row));
            }
        }
        more = text.size() > page - longest_line;
    }
    return rows;
}

Record Job::describe() const
{
    Record facts;
    facts.set("name", name());
    for (const char* attribute : {"role", "cm", "state", "address"})
        if (std::string value = read(attribute); !value.empty())
            facts.set(attribute, std::move(value));
    facts.set("port", parse_count(read("port")).value_or(0));
    if (facts.text("role") == "client")
        facts.set("workload", read("workload"));

    const Record snapshot = read_record("result/snapshot");
    for (const char* key : {"ops", "bytes", "clients.active", "clients.finished"})
        if (const auto number = snapshot.number(key))
            facts.set(key, *number);
    for (const char* key : {"reason", "message"})
        if (std::string text = snapshot.section("error").text(key); !text.empty())
            facts.set(key, std::move(text));
    return facts;
}

std::optional<std::string> Job::try_write(const std::string& attribute, std::string_view value)
{
    // configfs would cut it short, and might accept what was left.
    if (value.size() >= page - 1)
        return attribute + ": is too long";

    const std::scoped_lock lock(writing_);
    const int error = write_file(attribute, std::string(value) + '\n', directory_.get());
    if (error == 0)
        return std::nullopt;
    if (error == ENOENT && present() && !exists(attribute, directory_.get()))
        throw Fatal("wrong_interface",
                    fmt::format("the loaded module has no setting {}: it is older than this tool",
                                attribute),
                    "compare their releases with \"kcmping --version\"");
    if (error == ENOENT)
        throw JobGone(name_);
    const std::string why = read("last_error");
    if (error == EINVAL || error == EIO)
        return why;
    if (error == EOPNOTSUPP)
        throw Fatal("unsupported", why.substr(why.find(' ') + 1),
                    "run it in the host's own network namespace");
    throw system_failure(fmt::format("write {} of the job {}", attribute, printable(name_)), error);
}

void Job::write(const std::string& attribute, std::string_view value)
{
    if (const auto why = try_write(attribute, value))
        throw Fatal("local_error", fmt::format("the job {} refused {}", printable(name_), *why));
}

int Job::remove() const
{
    return !present() || rmdir(path_of(name_).c_str()) == 0 || errno == ENOENT ? 0 : errno;
}

void Job::claim() const
{
    flock(directory_.get(), LOCK_EX);
}

bool Job::claimed() const
{
    const bool held = flock(directory_.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    flock(directory_.get(), LOCK_UN);
    return held;
}

void check_job_name(std::string_view name)
{
    constexpr size_t longest = 200;
    if (name.empty() || name.size() > longest || name == "." || name == ".." ||
        name.find('/') != std::string_view::npos || printable(name) != name)
        throw usage_error(
            fmt::format("--name \"{}\": must be 1 to {} printable characters without a \"/\"",
                        printable(name), longest));
}

} // namespace kcmping
