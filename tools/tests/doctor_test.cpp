// SPDX-License-Identifier: GPL-2.0-only
#include "host/module_file.h"
#include "output/json.h"
#include "tests/sysfs.h"

namespace kcmping {
namespace {

using Ports = MadeUpSysfs;

TEST_F(Ports, InfiniBandWithIpoib)
{
    EXPECT_EQ(text({{"ib0", {"192.0.2.1", "fe80::1"}}, {"ib1", {"192.0.2.2"}}}),
              "hca0 port 1\n"
              "  state       active, physically LinkUp\n"
              "  link layer  InfiniBand, 100 Gb/sec (4X EDR), LID 26, subnet manager at LID 1\n"
              "  link rate   100 Gbit/s of data, 4 lanes\n"
              "  netdev      ib0\n"
              "  addresses   192.0.2.1, fe80::1%ib0\n"
              "  GIDs        0  fe80::2:c903:0:1\n"
              "  MTU         2044 on ib0, the subnet manager sets each path's\n"
              "  rdma_cm     can work\n"
              "  ib_cm       can work\n"
              "  storage     not known: only the loaded module can tell\n"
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
    EXPECT_EQ(check_devices(ports(), "").reason, "port_down");
}

TEST_F(Ports, RoceHasTheInterfacesOfItsGids)
{
    set("link_layer", "Ethernet");
    set("gid_attrs/ndevs/0", "eth2");
    set("gids/5", "0000:0000:0000:0000:0000:ffff:c000:0201");
    set("gid_attrs/types/5", "RoCE v2");
    set("gid_attrs/ndevs/5", "eth2.7");
    put("net/eth2/mtu", "9000");
    EXPECT_EQ(check_devices(ports(), "").reason, "no_device");

    const std::string shown = text({{"eth2.7", {"192.0.2.1"}}});
    for (const char* part : {"netdev      eth2, eth2.7", "RoCE v1  eth2\n", "up to 4096",
                             "5  ::ffff:192.0.2.1  RoCE v2  eth2.7", "ib_cm       can work\n"})
        EXPECT_THAT(shown, HasSubstr(part));
}

TEST_F(Ports, AnUnknownKindOfDeviceHasNeitherCm)
{
    put("infiniband/hca0/node_type", "7: unspecified");
    EXPECT_FALSE(usability(ports().at(0), rdma_cm).usable);
    EXPECT_FALSE(usability(ports().at(0), ib_cm).usable);
}

class Storage : public MadeUpSysfs {
protected:
    void module_says(const std::string& lines) const { put("../kernel/kcmping/storage", lines); }
};

TEST_F(Storage, EachSideHasItsOwnVerdict)
{
    module_says("nvme:client:local_inv:0:1:sometimes,smb:client:send_sges:4:6:always,"
                "smb:server:fast_reg:0:1:always,smb:server:novelty:1:2:always 1 hca0");
    EXPECT_THAT(text(),
                HasSubstr("  NVMe-oF     partly supported as host: it lacks LOCAL_INV (for a peer "
                          "that does\n"
                          "              not invalidate remotely)\n"
                          "              supported as target\n"
                          "  NFS         supported as client and server\n"
                          "  SMB Direct  not supported as client: it lacks 6 SGEs in a send (it "
                          "has 4)\n"
                          "              not supported as server: it lacks fast registration and "
                          "novelty of\n"
                          "              2 (it has 1)\n"));

    const std::string json = to_json(Report{.checks = {{"devices"}}, .ports = ports()});
    EXPECT_THAT(json, HasSubstr(R"("nvme":{"client":{"usable":true,"remark":"it lacks LOCAL)"));
    EXPECT_THAT(json, HasSubstr(R"("smb":{"client":{"usable":false,)"));
    EXPECT_THAT(json, HasSubstr(R"([{"feature":"send_sges","has":4,"needs":6,"always":true}])"));
}

TEST_F(Storage, OnlyAPortsOwnLineCounts)
{
    module_says("none 2 hca0\nnone 1 hca01\nnone 1 my hca0");
    EXPECT_FALSE(ports().at(0).storage_lacks);
    module_says("nfs:client:rc 1 hca0");
    EXPECT_FALSE(ports().at(0).storage_lacks);
    module_says("nfs:client:rc:0:1:always 2 hca0\nnone 1 hca0");
    EXPECT_THAT(text(), HasSubstr("NFS         supported as client and server\n"));
}

TEST(Doctor, APathMtuLeavesRoomForTheHeaders)
{
    const auto mtu = [](uint64_t ethernet) {
        return largest_path_mtu({.transport = "roce", .netdevs = {{"eth0", ethernet}}});
    };
    EXPECT_EQ(mtu(4192), 4096U);
    EXPECT_EQ(mtu(4191), 2048U);
    EXPECT_EQ(mtu(351), std::nullopt);
}

TEST(Doctor, NoDeviceComesWithTheTwoCommandsAndDecidesTheStatus)
{
    const Check check{"devices", check_devices({}, "enp1s0")};
    EXPECT_THAT(check.finding.hint, HasSubstr("\"modprobe rdma_rxe\""));
    EXPECT_THAT(check.finding.hint, HasSubstr("\"rdma link add rxe0 type rxe netdev enp1s0\""));
    EXPECT_EQ(exit_status(Report{.checks = {check}}), ExitStatus::failed);
    EXPECT_EQ(exit_status(Report{.checks = {{"module", {"", "a warning", "a hint"}}}}),
              ExitStatus::passed);
}

class Loading : public testing::Test {
protected:
    /// "reason: message", or empty.
    std::string failure(int error = 0) const
    {
        const auto found = load_failure(kernel, file, error);
        if (!found)
            return {};
        EXPECT_EQ(exit_status(*found), ExitStatus::cannot_run);
        EXPECT_THAT(found->hint, Not(IsEmpty()));
        return found->reason + ": " + found->message;
    }

    Kernel kernel{"6.1.0-9"};
    ModuleFile file{"/k.ko", "0.1.0", "6.1.0-9"};
};

TEST_F(Loading, SymbolVersionsFromTheFileOrFromTheErrno)
{
    EXPECT_EQ(failure(), "");
    EXPECT_THAT(failure(EINVAL), HasSubstr("symbol_mismatch: /k.ko disagrees with the running"));
    file.mismatches = {"ib_a", "ib_b", "ib_c"};
    file.exporter = "/updates/ib_core.ko";
    EXPECT_EQ(failure(), "symbol_mismatch: /k.ko disagrees with /updates/ib_core.ko about the "
                         "version of ib_a and 2 other symbols");
}

TEST_F(Loading, AnotherReleaseIsBlamedOnlyIfItDoesNotFit)
{
    kernel.release = "6.1.0-10";
    EXPECT_EQ(failure(), "");
    EXPECT_EQ(failure(ENOEXEC),
              "wrong_kernel: /k.ko was built for Linux 6.1.0-9, and this is 6.1.0-10");
}

TEST_F(Loading, ASignatureMattersOnlyIfTheKernelInsists)
{
    kernel.keys = {"1 I--- 1 perm 1f030000 0 0 asymmetri Debian Secure Boot CA: 6cce: X509.rsa"};
    EXPECT_EQ(failure(), "");
    kernel.signature_rule = "Secure Boot";
    EXPECT_THAT(failure(), HasSubstr("bad_signature: /k.ko is not signed"));
    file.signer = "DKMS module signing key";
    EXPECT_THAT(failure(), HasSubstr("\"DKMS module signing key\", a key that the kernel does"));
    kernel.keys.emplace_back("2 I--- 1 perm 1f010000 0 0 asymmetri DKMS module signing key: 77");
    EXPECT_EQ(failure(), "");
    for (const int error : {EKEYREJECTED, ENOKEY, EBADMSG, EPERM})
        EXPECT_THAT(failure(error), HasSubstr("bad_signature: the kernel rejected"));
}

TEST_F(Loading, MissingDependenciesAndAnythingElse)
{
    EXPECT_EQ(failure(ENOMEM), "no_module: /k.ko: Cannot allocate memory");
    EXPECT_THAT(failure(EPERM), HasSubstr("no_privilege"));
    EXPECT_THAT(failure(ENOENT), HasSubstr("needs a symbol"));
    file.missing_modules = {"rdma_cm", "configfs"};
    EXPECT_THAT(failure(), HasSubstr("needs rdma_cm, configfs, which this kernel lacks"));
}

} // namespace
} // namespace kcmping
