# SPDX-License-Identifier: GPL-2.0-only
#
# The front door. The work is done in scripts/: see Documentation/testing.rst.

KDIR ?= /lib/modules/$(shell uname -r)/build

.PHONY: all module tool demo check lint fuzz bench clean help

all: module tool

module:
	@scripts/build module host '$(KDIR)'

tool:
	@scripts/build tool

demo:
	@scripts/demo

check:
	@scripts/check $(if $(KERNELS),--kernels '$(KERNELS)') $(if $(JOBS),--jobs '$(JOBS)') $(TESTS)

lint:
	@scripts/lint $(LINTERS)

fuzz:
	@scripts/fuzz $(if $(TIME),--time '$(TIME)') $(if $(SEED),--seed '$(SEED)')

bench:
	@scripts/bench $(if $(KERNELS),--kernels '$(KERNELS)') $(if $(ROUNDS),--rounds '$(ROUNDS)') $(PARTS)

clean:
	rm -rf build

help:
	@echo 'For this machine:'
	@echo '  make          the module and the tool'
	@echo '  make module   build/host/kcmping.ko, for the kernel in KDIR (the running one)'
	@echo '  make tool     build/bin/kcmping'
	@echo
	@echo 'With no RDMA hardware, on Debian 12 (these install the packages they need):'
	@echo '  make demo     boot a guest and compare rdma_cm with ib_cm'
	@echo '  make check    run the tests [KERNELS="6.1 6.12 debug"] [TESTS=ping.sh] [JOBS=N]'
	@echo '  make lint     run the linters [LINTERS=checkpatch]'
	@echo '  make fuzz     fuzz the wire decoders with libFuzzer [TIME=60] [SEED=N]'
	@echo '  make bench    measure against perftest, rping and cmtime [KERNELS=] [ROUNDS=] [PARTS=]'
	@echo '  scripts/vm    a shell in a guest; see scripts/vm --help'
	@echo
	@echo '  make clean    remove build/, but not the cached kernels'
