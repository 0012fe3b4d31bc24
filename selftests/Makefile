# SPDX-License-Identifier: GPL-2.0-only

TEST_PROGS := configfs.sh
TEST_PROGS += ping.sh
TEST_PROGS += datapath.sh
TEST_PROGS += cancel.sh
TEST_PROGS += tool.sh
TEST_PROGS += hotplug.sh
TEST_PROGS += rtu.sh
TEST_PROGS += loss.sh
TEST_PROGS += faults.sh
TEST_PROGS += connect.sh
TEST_PROGS += errors.sh
TEST_PROGS += iwarp.sh

TEST_FILES := lib.sh net-setup.sh system.sh packets.sh

all:

list:
	@echo $(TEST_PROGS)

# Inside a kernel's tools/testing/selftests, this is a collection like any other.
-include ../lib.mk

.PHONY: all list
