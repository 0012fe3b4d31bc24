# SPDX-License-Identifier: GPL-2.0-only

TEST_GEN_FILES += test-attrs

$(OUTPUT)/test-attrs: $(wildcard attrs/*.[ch])
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $(filter %.c,$^)
