# SPDX-License-Identifier: GPL-2.0-only
#
#   make                 libpmc and pmcctl, in build/
#   make module          pmc.ko, for the kernel in KDIR
#   make install         everything, with the module through dkms; `make uninstall` undoes it
#   make install-user    libpmc, its headers and pmcctl, under DESTDIR and PREFIX
#   make dist, make deb  a tarball and Debian packages, in build/
#   make demo            count CMD in the lab
#   make test            lint, then every selftest in the lab
#   make test-all        the same on every kernel, and the installation in a fresh Debian
#   make bench           our costs beside perf_event's, in the lab
#   make hardware-report the selftests and the benchmark on this machine

VERSION := $(file <VERSION)
SONAME := libpmc.so.1

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
KDIR ?= /lib/modules/$(shell uname -r)/build
BUILD ?= build
PMC_LAB_CACHE ?= /var/tmp/pmc-lab
KSELFTEST := $(PMC_LAB_CACHE)/linux/tools/testing/selftests

CFLAGS ?= -O2 -g
override CFLAGS += -Wall -Wextra $(WERROR)
override CPPFLAGS += -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DPMC_VERSION='"$(VERSION)"' -Iinclude -Iinclude/uapi -MMD -MP

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(wildcard $(1))))
LIB_OBJECTS := $(call objects,lib/*.c lib/*/*.c)
PMCCTL_OBJECTS := $(call objects,tools/pmcctl/*.c)

.PHONY: all module programs demo test test-all lint clean
.DELETE_ON_ERROR:

all: $(BUILD)/pmcctl $(BUILD)/libpmc.a $(BUILD)/libpmc.so

$(BUILD)/obj/%.o: %.c VERSION
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(LIB_OBJECTS): override CFLAGS += -Ilib -fPIC -fno-semantic-interposition

$(BUILD)/libpmc.a: $(LIB_OBJECTS)
	$(RM) $@
	$(AR) rcs $@ $^

$(BUILD)/$(SONAME): $(LIB_OBJECTS) lib/libpmc.map
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME) -Wl,-z,defs,-z,nodelete \
		-Wl,-Bsymbolic-functions,--version-script=lib/libpmc.map,--no-undefined-version \
		$(LIB_OBJECTS) -o $@

$(BUILD)/libpmc.so: $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $@

soname_of = $(shell objdump -p "$$($(CC) -print-file-name=lib$(1).so)" | sed -n 's/ *SONAME *//p')
$(BUILD)/obj/tools/pmcctl/lazy.o: override CPPFLAGS += \
	$(foreach library,gsl jansson muparser,-DSONAME_$(library)='"$(call soname_of,$(library))"')

# With libpmc built in, `pmcctl stat` starts sooner and runs from anywhere.
$(BUILD)/pmcctl: $(PMCCTL_OBJECTS) $(BUILD)/libpmc.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcap -o $@

module:
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

# Each part adds what it builds for the tests to the target `programs`.
programs: all
include $(wildcard */Makefile.inc */*/Makefile.inc */*/*/Makefile.inc)

test: RUN := selftests/lab/run-tests
test-all: RUN := selftests/run-all
test-all: SETUP := --all
test test-all:
	scripts/setup $(SETUP)
	$(MAKE) -j$(shell nproc) WERROR=-Werror programs lab-programs
	scripts/lint
	$(RUN)

lint:
	scripts/lint

demo: export CMD ?= gzip -c /usr/bin/bash >/dev/null
demo:
	scripts/setup 6.12
	$(MAKE) -j$(shell nproc) all
	selftests/lab/lab kbuild 6.12
	selftests/lab/lab -k 6.12 -c skylake "insmod \$$PMC_KO && $(BUILD)/pmcctl stat -- $$CMD"

clean:
	$(RM) -r $(BUILD) pmc.ko pmc.o pmc.mod pmc.mod.[co] .module-common.o .*.cmd .*.d \
		Module.symvers modules.order kernel-features.h
	find driver \( -name '*.o' -o -name '.*.cmd' -o -name '.*.d' \) -delete

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)
