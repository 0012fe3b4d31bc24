# SPDX-License-Identifier: GPL-2.0-only

TEST_PROGS := configfs.sh
TEST_PROGS += ping.sh
TEST_PROGS += datapath.sh
TEST_PROGS += io.sh
TEST_PROGS += cancel.sh
TEST_PROGS += tool.sh
TEST_PROGS += habits.sh
TEST_PROGS += compare.sh
TEST_PROGS += repeat.sh
TEST_PROGS += all-pairs.sh
TEST_PROGS += hotplug.sh
TEST_PROGS += rtu.sh
TEST_PROGS += loss.sh
TEST_PROGS += times.sh
TEST_PROGS += faults.sh
TEST_PROGS += connect.sh
TEST_PROGS += errors.sh
TEST_PROGS += paths.sh
TEST_PROGS += iwarp.sh
TEST_PROGS += attrs.sh
TEST_PROGS += peer.sh
TEST_PROGS += peer-server.sh
TEST_PROGS += peer-io.sh
TEST_PROGS += doctor.sh
TEST_PROGS += diagnose.sh
TEST_PROGS += watch.sh
TEST_PROGS += krping.sh
TEST_PROGS += ib.sh
TEST_PROGS += ib-sa.sh
TEST_PROGS += counters.sh
TEST_PROGS += verdicts.sh
TEST_PROGS += limits.sh
TEST_PROGS += memory.sh
TEST_PROGS += listeners.sh
TEST_PROGS += failover.sh
TEST_PROGS += reaper.sh
TEST_PROGS += soak.sh
TEST_PROGS += hardware.sh
TEST_PROGS += io-real.sh
TEST_PROGS += conform.sh
TEST_PROGS += conform-defects.sh
TEST_PROGS += conform-findings.sh
TEST_PROGS += peer-conform.sh

# These need the facilities of a debug kernel, and would only skip on another.
DEBUG_PROGS := kunit.sh
DEBUG_PROGS += nomem.sh
DEBUG_PROGS += dma.sh

# These need a kernel that was booted with swiotlb=force, or with ib_core.force_mr=1.
TEST_PROGS_EXTENDED := cards.sh force-mr.sh

TEST_FILES := lib conform-failures.txt net-setup.sh ib-setup.sh

OUTPUT ?= $(CURDIR)
CFLAGS += -O2 -g -Wall -Wextra -Wno-unused-parameter -D_GNU_SOURCE=

all:

# A folder with helper programs adds them to TEST_GEN_FILES, and has their rules.
include $(wildcard */programs.mk)

all: $(addprefix $(OUTPUT)/,$(TEST_GEN_FILES))

list:
	@echo $(filter-out $(DEBUG_PROGS),$(TEST_PROGS))

list-debug:
	@echo $(DEBUG_PROGS)

# Inside a kernel's tools/testing/selftests, this is a collection like any other.
TEST_PROGS += $(DEBUG_PROGS)
-include ../lib.mk

.PHONY: all list list-debug
