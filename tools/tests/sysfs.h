// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "host/ports.h"
#include "output/doctor.h"
#include "result/report.h"
#include "tests/runs.h"

#include <filesystem>
#include <fstream>

namespace kcmping {

/// A sysfs with one InfiniBand port and its IPoIB interface.
class MadeUpSysfs : public testing::Test {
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
        return doctor_text({.checks = {{"devices", check_devices(ports(addresses), "eth0")}},
                            .ports = ports(addresses)});
    }

    const std::string& root() const { return root_; }

private:
    std::string root_ = testing::TempDir() + "kcmping-XXXXXX";
};

} // namespace kcmping
