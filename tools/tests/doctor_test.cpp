// SPDX-License-Identifier: GPL-2.0-only
#include "host/ports.h"
#include "output/checkup_text.h"
#include "result/loading.h"
#include "result/report.h"
#include "tests/runs.h"

#include <filesystem>
#include <fstream>

namespace kcmping {
namespace {

/// A sysfs with one InfiniBand port and its IPoIB interface.
class Ports : public testing::Test {
protected:
    void SetUp() override
    {
        ASSERT_NE(mkdtemp(root_.data()), nullptr);
        put("infiniband/hca0/node_type", "1: CA");
        set("state", "4: ACTIVE");
        set("phys_state", "5: LinkUp");
        set("link_layer", "InfiniBand");
        set("rate", "100 Gb/sec (4X EDR)");
        set("lid", "0x1a");
        set("sm_lid", "0x1");
        set("gids/0", "fe80:0000:0000:0000:0002:c903:0000:0001");
        set("gids/1", "fe80:0000:0000:0000:0000:0000:0000:0000");
        set("gid_attrs/types/0", "IB/RoCE v1");
        put("net/ib0/address", "80:00:02:08:fe:80:00:00:00:00:00:00:00:02:c9:03:00:00:00:01");
        put("net/ib0/mtu", "2044");
        put("net/ib1/address", "80:00:02:09:fe:80:00:00:00:00:00:00:00:02:c9:03:00:00:00:02");
    }

    void TearDown() override { std::filesystem::remove_all(root_); }

    void put(const std::string& name, const std::string& text) const
    {
        const std::filesystem::path path = root_ + "/class/" + name;
        create_directories(path.parent_path());
        std::ofstream(path) << text << '\n';
    }

    void set(const std::string& name, const std::string& text) const
    {
        put("infiniband/hca0/ports/1/" + name, text);
    }

    std::vector<Port> ports(const AddressBook& addresses = {}) const
    {
        return read_ports(root_, addresses);
    }

    std::string text(const AddressBook& addresses = {}) const
    {
        return checkup_text({{check_devices(ports(addresses), "eth0")}, ports(addresses)});
    }

private:
    std::string root_ = testing::TempDir() + "kcmping-XXXXXX";
};

TEST_F(Ports, InfiniBandWithIpoib)
{
    EXPECT_EQ(text({{"ib0", {"192.0.2.1", "fe80::1"}}, {"ib1", {"192.0.2.2"}}}),
              "hca0 port 1\n"
              "  state       active, physically LinkUp\n"
              "  link layer  InfiniBand, 100 Gb/sec (4X EDR), LID 26, subnet manager at LID 1\n"
              "  netdev      ib0\n"
              "  addresses   192.0.2.1, fe80::1%ib0\n"
              "  GIDs        0  fe80::2:c903:0:1\n"
              "  MTU         2044 on ib0, the subnet manager sets each path's\n"
              "  rdma_cm     can work\n"
              "  ib_cm       can work\n"
              "\n"
              "ok       devices    tests can run on 1 of 1 port\n");
}

TEST_F(Ports, WithoutAnAddressOnlyIbCmWorks)
{
    EXPECT_THAT(text(), HasSubstr("rdma_cm     cannot work: its IPoIB interface has no IP"));
    EXPECT_THAT(text(), HasSubstr("ib_cm       can work with --dgid"));
    put("net/ib0/address", "00:02:c9:03:00:01");
    EXPECT_THAT(text(), HasSubstr("modprobe ib_ipoib"));
}

TEST_F(Ports, InitMeansNoSubnetManager)
{
    set("state", "2: INIT");
    EXPECT_THAT(text(), HasSubstr("ib_cm       cannot work: no subnet manager"));
    EXPECT_EQ(check_devices(ports(), "").finding.reason, "port_down");
}

TEST_F(Ports, RoceHasTheInterfacesOfItsGids)
{
    set("link_layer", "Ethernet");
    set("gid_attrs/ndevs/0", "eth2");
    set("gids/5", "0000:0000:0000:0000:0000:ffff:c000:0201");
    set("gid_attrs/types/5", "RoCE v2");
    set("gid_attrs/ndevs/5", "eth2.7");
    put("net/eth2/mtu", "9000");
    EXPECT_EQ(check_devices(ports(), "").finding.reason, "no_device");

    const std::string shown = text({{"eth2.7", {"192.0.2.1"}}});
    for (const char* part : {"netdev      eth2, eth2.7", "RoCE v1  eth2\n", "up to 4096",
                             "5  ::ffff:192.0.2.1  RoCE v2  eth2.7", "ib_cm       can work\n"})
        EXPECT_THAT(shown, HasSubstr(part));
}

TEST_F(Ports, AnUnknownKindOfDeviceHasNeitherCm)
{
    put("infiniband/hca0/node_type", "7: unspecified");
    EXPECT_FALSE(prospect(ports().at(0), rdma_cm).usable);
    EXPECT_FALSE(prospect(ports().at(0), ib_cm).usable);
}

TEST(Checkup, APathMtuLeavesRoomForTheHeaders)
{
    const auto mtu = [](uint64_t ethernet) {
        return largest_path_mtu({.transport = "roce", .netdevs = {{"eth0", ethernet}}});
    };
    EXPECT_EQ(mtu(4192), 4096U);
    EXPECT_EQ(mtu(4191), 2048U);
    EXPECT_EQ(mtu(351), std::nullopt);
}

TEST(Checkup, NoDeviceComesWithTheTwoCommandsAndDecidesTheStatus)
{
    const Check check = check_devices({}, "enp1s0");
    EXPECT_THAT(check.finding.hint, HasSubstr("\"modprobe rdma_rxe\""));
    EXPECT_THAT(check.finding.hint, HasSubstr("\"rdma link add rxe0 type rxe netdev enp1s0\""));
    EXPECT_EQ(exit_status(Report{.checkup = Checkup{{check}}}), ExitStatus::failed);
    EXPECT_EQ(exit_status(Report{.checkup = Checkup{{{"module", Check::Status::warning}}}}),
              ExitStatus::passed);
}

class Loading : public testing::Test {
protected:
    /// "reason: message", or empty.
    std::string obstacle() const
    {
        const auto failure = load_obstacle(facts);
        if (!failure)
            return {};
        EXPECT_EQ(exit_status(*failure), ExitStatus::cannot_run);
        EXPECT_THAT(failure->hint, Not(IsEmpty()));
        return failure->reason + ": " + failure->message;
    }

    LoadFacts facts{"6.1.0-9", ModuleFile{"/k.ko", "0.1.0", "6.1.0-9"}};
};

TEST_F(Loading, AMissingFile)
{
    EXPECT_EQ(obstacle(), "");
    facts.file.reset();
    facts.named_file = "/typo.ko";
    EXPECT_EQ(obstacle(), "no_module: kcmping.ko is not installed for Linux 6.1.0-9, and "
                          "KCMPING_KO (/typo.ko) is not a module");
}

TEST_F(Loading, SymbolVersionsFromTheFileOrFromTheLog)
{
    facts.file->mismatches = {"ib_a", "ib_b", "ib_c"};
    facts.file->exporter = "/updates/ib_core.ko";
    EXPECT_EQ(obstacle(), "symbol_mismatch: /k.ko disagrees with /updates/ib_core.ko about the "
                          "version of ib_a and 2 other symbols");
    facts.file = {"/k.ko", "0.1.0", "6.1.0-9"};
    facts.log = {"4,9,1,-;kcmping: disagrees about version of symbol ib_a",
                 "4,10,1,-;kcmping: Unknown symbol ib_a (err -22)"};
    EXPECT_EQ(obstacle(),
              "symbol_mismatch: /k.ko disagrees with the running kernel about the version of ib_a");
}

TEST_F(Loading, AnotherReleaseIsBlamedOnlyIfItDoesNotFit)
{
    facts.kernel = "6.1.0-10";
    EXPECT_EQ(obstacle(), "");
    facts.complaint = "insmod: ERROR: could not insert module /k.ko: Invalid module format";
    EXPECT_EQ(obstacle(), "wrong_kernel: /k.ko was built for Linux 6.1.0-9, and this is 6.1.0-10");
}

TEST_F(Loading, ASignatureMattersOnlyIfTheKernelInsists)
{
    facts.keys = {"1 I--- 1 perm 1f030000 0 0 asymmetri Debian Secure Boot CA: 6cce: X509.rsa"};
    EXPECT_EQ(obstacle(), "");
    facts.signature_rule = "Secure Boot";
    EXPECT_THAT(obstacle(), HasSubstr("bad_signature: /k.ko is not signed"));
    facts.file->signer = "DKMS module signing key";
    EXPECT_THAT(obstacle(), HasSubstr("\"DKMS module signing key\", a key that the kernel does"));
    facts.keys.emplace_back("2 I--- 1 perm 1f010000 0 0 asymmetri DKMS module signing key: 77");
    EXPECT_EQ(obstacle(), "");
    facts.complaint = "modprobe: ERROR: could not insert 'kcmping': Key was rejected by service";
    EXPECT_THAT(obstacle(), HasSubstr("bad_signature: the kernel rejected"));
}

TEST_F(Loading, MissingDependenciesAndAnythingElse)
{
    facts.complaint = "Cannot allocate memory";
    EXPECT_EQ(obstacle(), "no_module: Cannot allocate memory");
    facts.complaint = "Operation not permitted";
    EXPECT_THAT(obstacle(), HasSubstr("no_privilege"));
    facts.file->missing_modules = {"rdma_cm", "configfs"};
    EXPECT_THAT(obstacle(), HasSubstr("needs rdma_cm, configfs, which this kernel lacks"));
}

TEST(Interface, AMismatchSaysWhichEndIsOld)
{
    const auto message = [](int interface) {
        return interface_mismatch("9.9", std::to_string(interface)).value_or(Failure{}).message;
    };
    EXPECT_EQ(message(KCMPING_INTERFACE), "");
    EXPECT_THAT(message(KCMPING_INTERFACE + 1), HasSubstr("the tool is too old"));
    EXPECT_THAT(message(KCMPING_INTERFACE - 1), HasSubstr("the module is too old"));
}

} // namespace
} // namespace kcmping
