# SPDX-License-Identifier: GPL-2.0-only

TEST_GEN_FILES += random-jobs

$(OUTPUT)/random-jobs: $(wildcard soak/*.[ch] lib/*.[ch])
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -I/usr/include/libnl3 -o $@ $(filter %.c,$^) -lnl-3
