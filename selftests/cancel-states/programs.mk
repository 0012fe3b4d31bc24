# SPDX-License-Identifier: GPL-2.0-only

TEST_GEN_FILES += cancel-states

$(OUTPUT)/cancel-states: $(wildcard cancel-states/*.[ch] lib/*.[ch])
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -I/usr/include/libnl3 -o $@ $(filter %.c,$^) -lnl-3
