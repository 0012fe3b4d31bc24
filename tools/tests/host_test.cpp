// SPDX-License-Identifier: GPL-2.0-only
#include "host/address.h"
#include "host/owned_job.h"
#include "tests/runs.h"

#include <array>
#include <sys/wait.h>
#include <unistd.h>

namespace kcmping {
namespace {

TEST(Owner, ThisProcessIsAlive)
{
    EXPECT_FALSE(owner_is_dead(owned_name("ping-ib_cm")));
}

TEST(Owner, AReusedPidIsNotTheOwner)
{
    EXPECT_TRUE(owner_is_dead(owned_name("ping-ib_cm") + "1"));
}

TEST(Owner, IsDeadEvenBeforeItIsReaped)
{
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    const pid_t child = fork();
    if (child == 0) {
        const std::string name = owned_name("bw");
        _exit(write(ends[1], name.data(), name.size()) > 0 ? 0 : 1);
    }
    close(ends[1]);
    const std::string name = read_all(Descriptor(ends[0])).value_or("");
    siginfo_t info{};
    ASSERT_EQ(waitid(P_PID, child, &info, WEXITED | WNOWAIT), 0);
    EXPECT_TRUE(owner_is_dead(name)) << name;
    waitpid(child, nullptr, 0);
    EXPECT_TRUE(owner_is_dead(name)) << name;
}

TEST(Owner, OtherPeoplesJobsHaveNone)
{
    for (const char* name : {"cli", "server-ib_cm", "a@b", "job@192.0.2.1", "x@1.2-ib_cm", "1.2"})
        EXPECT_FALSE(owner_is_dead(name)) << name;
}

TEST(JobName, CannotLeaveTheDirectoryOrReachTheTerminal)
{
    for (const char* name : {"", "..", "../x", "a/b", "/abs", "a\nb", "\033[2J", "\xff"})
        EXPECT_EQ(failure_of([&] { check_job_name(name); }).reason, "usage") << name;
    EXPECT_NO_THROW(check_job_name("rack 7.n\u0153ud"));
}

TEST(Address, AnAddressNeedsNoLookUp)
{
    EXPECT_THAT(resolve("fe80::1%eth9"), ElementsAre("fe80::1%eth9"));
    EXPECT_EQ(family_of("fe80::1%eth9"), AF_INET6);
    EXPECT_EQ(family_of("192.0.2.1"), AF_INET);
    EXPECT_EQ(family_of("node2"), AF_UNSPEC);
}

TEST(Address, AMistypedAddressIsNoName)
{
    for (const char* text : {"", "192.0.2", "192.0.2.256", "2001:db8:::1", "node2:7174", "a b"})
        EXPECT_FALSE(is_host(text)) << text;
    EXPECT_TRUE(is_host("node-2.example.org"));
}

} // namespace
} // namespace kcmping
