# SPDX-License-Identifier: GPL-2.0-only
# The event-name tests that run on the host. EVENTS_TESTS play libpmc_machine() themselves.

EVENTS_SOURCES := lib/error.c $(wildcard lib/events/*.c)
EVENTS_TESTS := $(addprefix $(BUILD)/selftests/unit/events-,libpfm machine)

programs: $(EVENTS_TESTS) $(BUILD)/selftests/unit/events-allocate $(BUILD)/selftests/events-fuzzer

$(BUILD)/obj/selftests/events/%.o: override CPPFLAGS += -Ilib

$(EVENTS_TESTS): $(BUILD)/selftests/unit/events-%: $(BUILD)/obj/selftests/events/%.o \
		$(call objects,$(EVENTS_SOURCES))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lpfm -o $@

$(BUILD)/selftests/unit/events-allocate: $(BUILD)/obj/selftests/events/allocate.o $(BUILD)/libpmc.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

$(BUILD)/selftests/events-fuzzer: selftests/events/fuzz.c $(EVENTS_SOURCES) $(wildcard lib/events/*.h)
	@mkdir -p $(@D)
	clang -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -D_GNU_SOURCE \
		-Iinclude -Iinclude/uapi -Ilib $(filter %.c,$^) -o $@
