# SPDX-License-Identifier: GPL-2.0-only
#
# The module's wire format, built for user space: see scripts/fuzz.

OUTPUT ?= $(CURDIR)
KMOD ?= ../../kmod
CLANG ?= clang

PRODUCT := $(addprefix $(KMOD)/base/,error.c request.c setting_table.c wire.c words.c)
HEADERS := $(wildcard *.h $(KMOD)/base/*.h)
KERNEL_HEADERS := $(addprefix $(OUTPUT)/include/linux/, \
	build_bug.h cpumask.h ctype.h in.h in6.h kernel.h ktime.h limits.h math64.h sizes.h \
	socket.h stddef.h string.h time64.h types.h)

# As in the kernel, char is unsigned.
FLAGS := -std=gnu11 -O1 -g -funsigned-char -fno-strict-aliasing
FLAGS += -Wall -Werror -Wno-address-of-packed-member
FLAGS += -include shim.h -I$(KMOD) -I$(OUTPUT)/include
SANITIZE := -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

all: $(OUTPUT)/fuzz-wire $(OUTPUT)/seeds

$(KERNEL_HEADERS):
	mkdir -p $(@D)
	touch $@

$(OUTPUT)/fuzz-wire: wire.c $(PRODUCT) $(HEADERS) Makefile | $(KERNEL_HEADERS)
	$(CLANG) $(FLAGS) $(SANITIZE) -o $@ $(filter %.c,$^)

$(OUTPUT)/seeds: seeds.c $(PRODUCT) $(HEADERS) Makefile | $(KERNEL_HEADERS)
	$(CLANG) $(FLAGS) -o $@ $(filter %.c,$^)

.PHONY: all
