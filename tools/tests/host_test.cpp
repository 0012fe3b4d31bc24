// SPDX-License-Identifier: GPL-2.0-only
#include "host/address.h"
#include "tests/runs.h"

namespace kcmping {
namespace {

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
