# SPDX-License-Identifier: GPL-2.0-only
# `make hardware-report [SUITES=…] [JOBS=…]`. It needs no lab. See docs/install.md.

# The harness is no part of the kernel's headers, so take it from a source package.
HARNESS := $(if $(wildcard $(KSELFTEST)/kselftest_harness.h),$(KSELFTEST),$(BUILD)/kselftest)
LINUX_TARBALL = $(lastword $(shell ls -v /usr/src/linux-source-*.tar.* 2>/dev/null))

$(BUILD)/kselftest/kselftest_harness.h:
	$(if $(LINUX_TARBALL),,$(error the selftests need the harness of Linux 6.12 or later; \
		install linux-source, or set KSELFTEST to tools/testing/selftests of a kernel tree))
	mkdir -p $(@D)
	tar -xmf $(LINUX_TARBALL) -C $(@D) --strip-components=4 --no-same-owner --wildcards \
		'*/tools/testing/selftests/kselftest*.h'

.PHONY: hardware-report hardware-programs
hardware-programs: $(HARNESS)/kselftest_harness.h
	$(MAKE) -j$(shell nproc) KSELFTEST=$(HARNESS) all selftests bench-programs record-programs \
		$(STAT_PROGRAMS) $(STAT_RECIPES) $(STAT_LOCALE)

hardware-report: hardware-programs
	$(if $(filter 0,$(shell id -u)),,sudo) selftests/hardware/report -s '$(SUITES)' -b '$(JOBS)'
