// SPDX-License-Identifier: GPL-2.0-only
#include "output/json.h"
#include "tests/sysfs.h"

namespace kcmping {
namespace {

const std::string root_port = "pci0000:00/0000:00:01.0";
const std::string switch_port = root_port + "/0000:01:00.0";
const std::string slot_port = switch_port + "/0000:02:08.0";
const std::string adapter = slot_port + "/0000:03:00.0";

/// The port is on a card behind a PCIe switch, and every link has 16 GT/s on 16 lanes.
class Cards : public MadeUpSysfs {
protected:
    void SetUp() override
    {
        MadeUpSysfs::SetUp();
        for (const auto& device : {root_port, switch_port, slot_port, adapter}) {
            add_device(device, "pci", device == adapter ? "mlx5_core" : "pcieport");
            set_link(device, "current", "16.0 GT/s PCIe", "16");
            set_link(device, "max", "16.0 GT/s PCIe", "16");
        }
        put("../devices/" + adapter + "/numa_node", "1");
        put("infiniband/hca0/fw_ver", "20.43.1014");
        attach(adapter);
    }

    void point(const std::string& name, const std::string& target) const
    {
        const std::filesystem::path path = root() + '/' + name;
        std::filesystem::create_directories(root() + '/' + target);
        create_directories(path.parent_path());
        std::filesystem::remove(path);
        create_directory_symlink(root() + '/' + target, path);
    }

    void add_device(const std::string& device, const std::string& bus,
                    const std::string& driver) const
    {
        point("devices/" + device + "/subsystem", "bus/" + bus);
        point("devices/" + device + "/driver", "bus/" + bus + "/drivers/" + driver);
    }

    void attach(const std::string& device) const
    {
        point("class/infiniband/hca0/device", "devices/" + device);
    }

    void set_link(const std::string& device, const std::string& which, const std::string& speed,
                  const std::string& width) const
    {
        put("../devices/" + device + '/' + which + "_link_speed", speed);
        put("../devices/" + device + '/' + which + "_link_width", width);
    }

    /// Both ends of a link show its state.
    void train(const std::string& speed, const std::string& width) const
    {
        set_link(adapter, "current", speed, width);
        set_link(slot_port, "current", speed, width);
    }

    void make_roce(const std::string& rate, const std::string& megabits) const
    {
        set("link_layer", "Ethernet");
        set("gid_attrs/ndevs/0", "eth2");
        set("rate", rate);
        put("net/eth2/speed", megabits);
    }

    std::string json() const { return to_json(Report{.checks = {{"devices"}}, .ports = ports()}); }
    std::vector<std::string> limits() const { return pcie_limits(ports().at(0)); }
    std::string status() const { return Check{"", check_devices(ports(), "")}.status(); }
};

TEST_F(Cards, AHealthyOneHasNoLimit)
{
    EXPECT_THAT(text(),
                HasSubstr("  link rate   100 Gbit/s of data, 4 lanes\n"
                          "  card        driver mlx5_core, firmware 20.43.1014, NUMA node 1\n"
                          "  PCIe        0000:03:00.0, 16 GT/s x16 (252 Gbit/s)\n"
                          "  netdev "));
    EXPECT_EQ(status(), "ok");
    EXPECT_THAT(json(), HasSubstr(R"("link":{"bytes_per_second":12500000000,"lanes":4},)"
                                  R"("driver":"mlx5_core","firmware":"20.43.1014","numa_node":1,)"
                                  R"("pcie":{"address":"0000:03:00.0","function":"physical",)"
                                  R"("current":{"megatransfers_per_second":16000,"lanes":16,)"
                                  R"("bytes_per_second":31507692307},)"));
    EXPECT_THAT(json(), HasSubstr(R"("degraded":false,"bottleneck":false,"limits":[]})"));
}

TEST_F(Cards, ALinkBelowBothOfItsEndsIsDegraded)
{
    train("16.0 GT/s PCIe", "8");
    EXPECT_THAT(limits(), ElementsAre("degraded: card and slot can do 16 GT/s x16 (252 Gbit/s)"));
    EXPECT_THAT(text(), HasSubstr("x8 (126 Gbit/s)\n              degraded: "));
    EXPECT_THAT(text(), HasSubstr("warning  devices    tests can run on 1 of 1 port; PCIe limits "
                                  "hca0\n"));
    EXPECT_THAT(json(), HasSubstr(R"("degraded":true,"bottleneck":false)"));
}

TEST_F(Cards, ALesserSlotIsAWarningOnlyBelowTheLinkRate)
{
    const std::string better = "in a better slot the card can do 16 GT/s x16 (252 Gbit/s)";
    set_link(slot_port, "max", "8.0 GT/s PCIe", "16");
    train("8.0 GT/s PCIe", "16");
    EXPECT_THAT(limits(), ElementsAre(better));
    EXPECT_EQ(status(), "ok");

    set("rate", "200 Gb/sec (4X HDR)");
    EXPECT_THAT(limits(), ElementsAre(better, "PCIe carries less than the link's 200 Gbit/s"));
    EXPECT_EQ(status(), "warning");
    EXPECT_THAT(json(), HasSubstr(R"("degraded":false,"bottleneck":true)"));

    set("state", "1: DOWN");
    EXPECT_THAT(limits(), ElementsAre(better));
}

TEST_F(Cards, TheSlowestBridgeAboveIsNamed)
{
    set_link(switch_port, "current", "8.0 GT/s PCIe", "8");
    set_link(root_port, "current", "8.0 GT/s PCIe", "8");
    EXPECT_THAT(limits(), ElementsAre("bridge 0000:01:00.0 above it has 8 GT/s x8 (63.0 Gbit/s)",
                                      HasSubstr("less than the link's 100 Gbit/s")));
    EXPECT_THAT(json(), HasSubstr(R"("bridge_address":"0000:01:00.0")"));
}

TEST_F(Cards, BothLineEncodingsAreCounted)
{
    // Each of these is 40 Gbit/s on the wire.
    train("5.0 GT/s PCIe", "8");
    set("rate", "40 Gb/sec (4X QDR)");
    EXPECT_THAT(text(), HasSubstr("link rate   32.0 Gbit/s"));
    EXPECT_THAT(json(), HasSubstr(R"("bottleneck":false)"));
    make_roce("40 Gb/sec (4X QDR)", "40000");
    EXPECT_THAT(limits().back(), HasSubstr("less than the link's 40.0 Gbit/s"));

    EXPECT_EQ(format_link({2500, 1}), "2.5 GT/s x1 (2.00 Gbit/s)");
    EXPECT_EQ(format_link({32000, 16}), "32 GT/s x16 (504 Gbit/s)");
    EXPECT_EQ(format_link({64000, 16}), "64 GT/s x16 (1024 Gbit/s)");
}

TEST_F(Cards, InfiniBandsRatesAreOfData)
{
    for (const auto& [rate, shown] :
         {std::pair{"2.5 Gb/sec (1X SDR)", "2.00 Gbit/s of data, 1 lane"},
          {"40 Gb/sec (4X FDR10)", "40.0 Gbit/s of data, 4 lanes"},
          {"56 Gb/sec (4X FDR)", "54.5 Gbit/s of data, 4 lanes"},
          {"1200 Gb/sec (12X NDR)", "1200 Gbit/s of data, 12 lanes"}}) {
        set("rate", rate);
        EXPECT_THAT(text(), HasSubstr(shown));
    }
    set("rate", "");
    EXPECT_THAT(json(), HasSubstr(R"("link":null)"));
}

TEST_F(Cards, OnEthernetTheInterfaceIsBelieved)
{
    make_roce("100 Gb/sec (2X HDR)", "100000");
    EXPECT_THAT(text(), HasSubstr("link rate   100 Gbit/s of data, 2 lanes\n"));
    make_roce("2.5 Gb/sec (1X SDR)", "1000");
    EXPECT_THAT(text(), HasSubstr("link rate   1.00 Gbit/s of data\n"));
    put("infiniband/hca0/node_type", "4: RNIC");
    EXPECT_THAT(text(), HasSubstr("iWARP\n  link rate   1.00 Gbit/s of data\n"));
    put("net/eth2/speed", "-1");
    EXPECT_THAT(text(), Not(HasSubstr("link rate")));
}

TEST_F(Cards, WhatTheKernelDoesNotKnowIsLeftOut)
{
    put("../devices/" + adapter + "/numa_node", "-1");
    set_link(adapter, "max", "16.0 GT/s PCIe", "255");
    set_link(root_port, "current", "Unknown speed", "1");
    train("16 GT/s", "8");
    EXPECT_THAT(text(), HasSubstr("20.43.1014\n  PCIe        0000:03:00.0, 16 GT/s x8 (126 "));
    EXPECT_THAT(limits(), IsEmpty());
    EXPECT_THAT(json(), HasSubstr(R"("numa_node":null)"));
}

TEST_F(Cards, AVirtualFunctionHasItsParentsLinkExceptInAGuest)
{
    const std::string function = slot_port + "/0000:03:00.2";
    add_device(function, "pci", "mlx5_core");
    set_link(function, "current", "Unknown", "0");
    set_link(function, "max", "16.0 GT/s PCIe", "16");
    set_link(root_port, "current", "2.5 GT/s PCIe", "1");
    attach(function);
    EXPECT_THAT(text(), HasSubstr("PCIe        0000:03:00.2, link not known\n  netdev"));
    EXPECT_EQ(status(), "ok");

    point("devices/" + function + "/physfn", "devices/" + adapter);
    EXPECT_THAT(text(), HasSubstr("0000:03:00.2, virtual function, 16 GT/s x16"));
    EXPECT_EQ(status(), "warning");
}

TEST_F(Cards, ASubfunctionHasItsParentsLinkAndNode)
{
    add_device(adapter + "/mlx5_core.sf.2", "auxiliary", "mlx5_core.sf");
    attach(adapter + "/mlx5_core.sf.2");
    EXPECT_THAT(text(), HasSubstr("driver mlx5_core.sf, firmware 20.43.1014, NUMA node 1\n"
                                  "  PCIe        0000:03:00.0, subfunction, 16 GT/s x16"));
}

TEST_F(Cards, OneOnAnotherBusOrOnNoneHasNoPcie)
{
    add_device("platform/hca", "platform", "hca_driver");
    attach("platform/hca");
    EXPECT_THAT(text(), HasSubstr("driver hca_driver, firmware 20.43.1014\n  netdev"));

    std::filesystem::remove(root() + "/class/infiniband/hca0/device");
    put("infiniband/hca0/fw_ver", "");
    EXPECT_THAT(json(), HasSubstr(R"("driver":null,"firmware":null,"numa_node":null,"pcie":null)"));
}

TEST_F(Cards, OneWithoutRcForTheKernelIsNeitherUsableNorSuggested)
{
    const AddressBook addresses{{"eth2", {"192.0.2.1"}}};
    make_roce("100 Gb/sec (4X EDR)", "100000");
    EXPECT_THAT(rdma_devices(root()), ElementsAre("hca0"));
    EXPECT_EQ(rdma_addresses(ports(addresses)).size(), 1U);

    for (const std::string driver : {"mana", "efa", "usnic_verbs"}) {
        add_device(adapter, "pci", driver);
        EXPECT_THAT(text(addresses), HasSubstr("cannot work: the " + driver + " driver has no RC"));
        EXPECT_THAT(text(addresses), Not(HasSubstr("can work")));
        EXPECT_EQ(exit_status(check_devices(ports(addresses), "")), ExitStatus::cannot_run);
        EXPECT_THAT(rdma_devices(root()), IsEmpty());
        EXPECT_THAT(rdma_addresses(ports(addresses)), IsEmpty());
    }
}

TEST(Doctor, ADeviceWithoutRcIsBlamedOnlyIfThereWasNoOther)
{
    const std::vector<Netdev> eth0{{"eth0", 1500, {"192.0.2.1"}}};
    std::vector<Port> ports{
        {.device = "mana_0", .state = "active", .netdevs = eth0, .card = {.driver = "mana"}}};
    EXPECT_EQ(check_choice(ports, "", "192.0.2.1").value_or(Failure{}).reason, "unsupported");
    EXPECT_FALSE(check_choice(ports, "", "192.0.2.9"));

    ports.push_back({.device = "rxe0", .state = "down", .netdevs = eth0});
    EXPECT_FALSE(check_choice(ports, "", "192.0.2.1"));
    EXPECT_TRUE(check_choice(ports, "mana_0", "192.0.2.1"));
    EXPECT_EQ(check_devices(ports, "").reason, "port_down");
}

} // namespace
} // namespace kcmping
