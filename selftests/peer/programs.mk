# SPDX-License-Identifier: GPL-2.0-only

TEST_GEN_FILES += test-peer

$(OUTPUT)/test-peer: $(wildcard peer/*.[ch])
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^) -lrdmacm -libverbs
