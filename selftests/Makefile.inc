# SPDX-License-Identifier: GPL-2.0-only
# Builds each selftests/NAME.c and selftests/workloads/NAME.S, for x86-64 and for i386.

SELFTEST_SOURCES := $(wildcard selftests/*.c)
SELFTEST_SUPPORT := $(call objects,selftests/support/*.c)
SELFTESTS := $(SELFTEST_SOURCES:%.c=$(BUILD)/%)
WORKLOADS := $(patsubst %.S,$(BUILD)/%,$(wildcard selftests/workloads/*.S))

.PHONY: selftests selftests-i386
programs: selftests selftests-i386
selftests: $(SELFTESTS)

# The same rules again, so that the i386 programs have a libpmc of their own.
selftests-i386:
	$(MAKE) --no-print-directory BUILD=$(BUILD)/i386 CC='$(CC) -m32' SELFTEST_STATIC=1 selftests

$(BUILD)/obj/selftests/%.o: override CPPFLAGS += -D_FILE_OFFSET_BITS=64 -isystem $(KSELFTEST)

SELFTEST_LIBPMC = $(BUILD)/libpmc.a
ifdef SELFTEST_STATIC
SELFTEST_LDFLAGS := -static
else
# Lazy binding would add its instructions to the code that a test counts.
SELFTEST_LDFLAGS := -Wl,-z,now
$(BUILD)/selftests/libpmc: $(BUILD)/libpmc.so
$(BUILD)/selftests/libpmc: SELFTEST_LIBPMC = -L$(BUILD) -lpmc -Wl,-rpath,'$$ORIGIN/..'
endif

$(SELFTESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(SELFTEST_SUPPORT) $(BUILD)/libpmc.a | $(WORKLOADS)
	$(CC) $(CFLAGS) $(LDFLAGS) $(SELFTEST_LDFLAGS) $(filter %.o,$^) $(SELFTEST_LIBPMC) -o $@

$(WORKLOADS): $(BUILD)/%: %.S selftests/workloads/workload.inc selftests/workloads/lengths.h
	@mkdir -p $(@D)
	$(CC) -nostdlib -static $< -o $@
