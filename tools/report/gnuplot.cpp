// SPDX-License-Identifier: GPL-2.0-only
#include "report/gnuplot.h"

#include "base/text.h"
#include "report/document.h"
#include "report/files.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

namespace kcmping::report {
namespace {

Fatal cannot_start(int error)
{
    if (error == ENOENT)
        return {"no_gnuplot", "gnuplot draws the plots, and there is none on PATH",
                "install gnuplot-nox (Debian, Ubuntu) or gnuplot-minimal (Fedora, RHEL), or copy "
                "the results to a machine that has it"};
    return {"no_gnuplot", fmt::format("cannot run gnuplot: {}", std::strerror(error))};
}

/// A gnuplot, which does not outlive this.
class Child {
public:
    Child(const Descriptor& input, const Descriptor& output, const Descriptor& errors)
    {
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
        posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, errors.get(), STDERR_FILENO);
        std::string program = "gnuplot";
        std::string option = "--default-settings";
        const std::array<char*, 3> arguments{program.data(), option.data(), nullptr};
        const int error =
            posix_spawnp(&pid_, program.c_str(), &actions, nullptr, arguments.data(), environ);
        posix_spawn_file_actions_destroy(&actions);
        if (error != 0)
            throw cannot_start(error);
    }
    Child(const Child&) = delete;
    Child(Child&&) = delete;
    Child& operator=(const Child&) = delete;
    Child& operator=(Child&&) = delete;

    ~Child()
    {
        if (pid_ != 0) {
            kill(pid_, SIGKILL);
            wait();
        }
    }

    /// Whether it succeeded.
    bool wait()
    {
        int status = 0;
        waitpid(std::exchange(pid_, 0), &status, 0);
        return status == 0;
    }

private:
    pid_t pid_ = 0;
};

/// With its script and its complaints in memory files, there is only one pipe to wait on.
std::string output_of(const Descriptor& script, const Descriptor& errors)
{
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        throw cannot_start(errno);
    const Descriptor reader(ends[0]);
    std::optional<Descriptor> writer(std::in_place, ends[1]);
    Child child(script, *writer, errors);
    writer.reset();
    std::string output = read_to_end(reader, "gnuplot's output");
    // After an error, gnuplot still closes the picture.
    return child.wait() ? std::move(output) : "";
}

} // namespace

std::string run_gnuplot(std::string_view script)
{
    const Descriptor input(memfd_create("script", MFD_CLOEXEC));
    const Descriptor errors(memfd_create("errors", MFD_CLOEXEC));
    if (!input.valid() || !errors.valid() ||
        pwrite(input.get(), script.data(), script.size(), 0) != std::ssize(script))
        throw cannot_start(errno);

    const std::string output = output_of(input, errors);
    const size_t start = output.find("<svg");
    if (const size_t end = output.rfind("</svg>"); start < end && end != std::string::npos)
        return output.substr(start, end - start) + "</svg>";

    lseek(errors.get(), 0, SEEK_SET);
    const auto lines = split(read_all(errors).value_or(""), '\n');
    constexpr size_t longest_complaint = 200;
    throw Fatal("local_error",
                "gnuplot failed" +
                    (lines.empty() ? "" : ": " + abridge(trim(lines.back()), longest_complaint)),
                "it must be version 5 or later, with the svg terminal");
}

} // namespace kcmping::report
