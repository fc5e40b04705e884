# SPDX-License-Identifier: GPL-2.0-only
# `make bench [KERNEL=…] [CPU=…] [JOBS=…]`. See docs/performance.md.

BENCH_BACKENDS := pmc perf
BENCH_PROGRAMS := $(BENCH_BACKENDS:%=$(BUILD)/bench/cost-%)

bench_objects = $(patsubst bench/cost/%.c,$(BUILD)/obj/bench/$(1)/%.o, \
	$(wildcard bench/cost/*.c bench/cost/$(1)/*.c))

# Call chains need frame pointers, and merging equal functions would add a jump to one of them.
define bench_backend
$(BUILD)/obj/bench/$(1)/%.o: bench/cost/%.c
	@mkdir -p $$(@D)
	$$(CC) $$(CPPFLAGS) -Ibench/cost -Ibench/cost/$(1) -Iselftests/lab $$(CFLAGS) \
		-fno-omit-frame-pointer -fno-ipa-icf -c $$< -o $$@

$(BUILD)/bench/cost-$(1): $(call bench_objects,$(1))
-include $(patsubst %.o,%.d,$(call bench_objects,$(1)))
endef
$(foreach backend,$(BENCH_BACKENDS),$(eval $(call bench_backend,$(backend))))

# The shared library, as most programs will have it. Lazy binding would add to a first call.
$(BUILD)/bench/cost-pmc: $(BUILD)/libpmc.so
$(BUILD)/bench/cost-pmc: BENCH_LIBS = -L$(BUILD) -lpmc -Wl,-rpath,'$$ORIGIN/..'

# perf_event's program with two more jobs.
BENCH_PROGRAMS += $(BUILD)/bench/cost-peers
$(BUILD)/bench/cost-peers: $(call bench_objects,perf) \
	$(BUILD)/obj/bench/perf/peers/papi.o $(BUILD)/obj/bench/perf/peers/likwid.o
$(BUILD)/bench/cost-peers: BENCH_LIBS = -lpapi -llikwid

$(BENCH_PROGRAMS):
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,-z,now $(filter %.o,$^) $(BENCH_LIBS) -o $@

.PHONY: bench bench-programs
programs: bench-programs
bench-programs: all $(BENCH_PROGRAMS)

bench: KERNEL = 6.12
bench: CPU = skylake
bench:
	scripts/setup $(sort $(KERNEL) 6.12)
	$(MAKE) -j$(shell nproc) bench-programs
	for kernel in $(sort $(KERNEL) 6.12); do selftests/lab/lab kbuild $$kernel || exit; done
	bench/run -k $(KERNEL) -c $(CPU) $(JOBS); status=$$?; \
		$(if $(JOBS),,bench/report && bench/peers &&) exit $$status
