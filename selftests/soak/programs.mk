# SPDX-License-Identifier: GPL-2.0-only
#
# The programs behind soak.sh, cancel.sh and hotplug.sh. Part of ../Makefile.

SOAK_COMMON := $(addprefix soak/,job.c link.c net.c os.c)

TEST_GEN_FILES += random-jobs cancel-states

$(OUTPUT)/random-jobs: $(addprefix soak/,random-jobs.c plan.c round.c tally.c upset.c verdict.c)
$(OUTPUT)/cancel-states: $(addprefix soak/,cancel-states.c scene.c)

$(OUTPUT)/random-jobs $(OUTPUT)/cancel-states: $(SOAK_COMMON) $(wildcard soak/*.h)
	$(CC) $(CFLAGS) -pthread -I/usr/include/libnl3 -o $@ $(filter %.c,$^) -lnl-3
