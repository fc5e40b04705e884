# SPDX-License-Identifier: GPL-2.0-only
# The suites that only `make test-all` runs; see docs/safety.md.

SAFETY_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard selftests/safety/*.c))

programs: $(SAFETY_TESTS)

$(SAFETY_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(call objects,selftests/storm/*.c) \
			     $(call objects,selftests/support/*.c) $(BUILD)/libpmc.a
	@mkdir -p $(@D)
	ln -sfn ../workloads $(@D)/workloads
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,-z,now $^ -o $@
