// SPDX-License-Identifier: GPL-2.0-only
#include "output/doctor.h"
#include "tests/model_link.h"

namespace kcmping {
namespace {

class Diagnosis : public testing::Test, public ModelLink {
protected:
    /// The last line of doctor's text.
    std::string verdict()
    {
        Report report;
        examine(*this, options, report);
        text = diagnosis_text(report);
        return text.substr(text.rfind("\n\n") + 2);
    }

    const std::string nothing = "Found nothing wrong.\n";
    Options options{find_command("doctor"), {"node2"}};
    std::string text;
};

TEST_F(Diagnosis, ACardThatFillsItsLinkIsHealthy)
{
    EXPECT_EQ(verdict(), nothing);
    EXPECT_THAT(text, Not(HasSubstr("warning")));
}

TEST_F(Diagnosis, ACardIsHeldToItsLinkRate)
{
    rate = {3e9, 3e9};
    EXPECT_EQ(verdict(), "Found: slow (both)\n");
    EXPECT_THAT(text, HasSubstr("24.0 Gbit/s out and 24.0 Gbit/s back, on a link of 100 Gbit/s"));
    rate = {4.5e9, 12e9};
    EXPECT_EQ(verdict(), "Found: slow (out)\n");
    rate = {12e9, 4.5e9};
    EXPECT_EQ(verdict(), "Found: slow (back)\n");
}

TEST_F(Diagnosis, OnePortOfABondIsNotSlow)
{
    port.link = LinkRate{25'000'000'000};
    EXPECT_EQ(verdict(), nothing);
}

TEST_F(Diagnosis, ASoftwareDeviceHasNoLinkRateToMeet)
{
    port.card = {};
    rate = {1e8, 2e8};
    EXPECT_EQ(verdict(), nothing);
}

TEST_F(Diagnosis, StreamsThatWereHeldUpAreRepeated)
{
    held_up_streams = 5;
    EXPECT_EQ(verdict(), nothing);
}

TEST_F(Diagnosis, TheOtherRoceVersionIsTried)
{
    other_version_only = true;
    EXPECT_EQ(verdict(), "Found: roce_version\n");
    EXPECT_THAT(text, HasSubstr("this end uses RoCE v2, but only RoCE v1 reaches the server"));
    loss.back = 0.01;
    EXPECT_EQ(verdict(), "Found: roce_version, loss (back)\n");
    port.gids.pop_back();
    EXPECT_EQ(verdict(), "Found: blocked\n");
    refuses = true;
    EXPECT_EQ(verdict(), "Found: blocked (out)\n");
    EXPECT_THAT(text, HasSubstr("RoCE v2, and not only v1"));
}

TEST_F(Diagnosis, RdmaCmAloneCannotTryTheOtherVersion)
{
    other_version_only = true;
    options.values["cm"] = "RDMA-CM";
    EXPECT_EQ(verdict(), "Found: blocked\n");
}

TEST_F(Diagnosis, DamageInOneClassIsFound)
{
    damaged_tos = "104";
    EXPECT_EQ(verdict(), "Found: corrupt\n");
}

TEST_F(Diagnosis, EveryDscpIsTried)
{
    for (int dscp = 0; dscp < 64; ++dscp) {
        dropped_tos = std::to_string(4 * dscp);
        EXPECT_EQ(verdict(), "Found: tos\n");
        EXPECT_THAT(text, HasSubstr("(DSCP " + std::to_string(dscp) + ") is dropped"));
    }
}

TEST_F(Diagnosis, SilenceOnInfiniBandIsTheServersCm)
{
    transport = "infiniband";
    silent = true;
    EXPECT_EQ(verdict(), "Found: dead_cm\n");
    EXPECT_THAT(text, HasSubstr("end=peer"));
}

TEST_F(Diagnosis, LossIsNamedAndNotTheSlownessThatItCauses)
{
    loss.out = 0.005;
    rate.out = 1e9;
    EXPECT_EQ(verdict(), "Found: loss (out)\n");
    EXPECT_THAT(text, HasSubstr("about 0.5% of the packets to the server are lost"));
}

TEST_F(Diagnosis, LossIsFoundWithoutCounters)
{
    has_counters = false;
    EXPECT_EQ(verdict(), nothing);
    loss.back = 0.005;
    EXPECT_EQ(verdict(), "Found: loss (back)\n");
}

TEST_F(Diagnosis, LatePacketsAreNotLost)
{
    late.out = 0.01;
    EXPECT_EQ(verdict(), nothing);
    EXPECT_THAT(text, HasSubstr("warning  loss"));
    loss.back = 0.01;
    EXPECT_EQ(verdict(), "Found: loss (back)\n");
}

TEST_F(Diagnosis, LatePacketsAreNotLostOnALinkTooSlowToConfirmIt)
{
    late.out = 0.01;
    late_twice = 0.5;
    round_trips = 100;
    EXPECT_EQ(verdict(), nothing);
}

TEST_F(Diagnosis, LossToOtherPeersIsNotThisLinks)
{
    others_gaps = 100'000;
    EXPECT_EQ(verdict(), nothing);
}

TEST_F(Diagnosis, AnUnfinishedExaminationIsNoPass)
{
    runs_until_timeout = 5;
    EXPECT_EQ(verdict(), "Found: timeout\n");
}

} // namespace
} // namespace kcmping
