# SPDX-License-Identifier: GPL-2.0-only
# The log reader's tests, and the programs that selftests/unit/report-*.sh use.

REPORT_TESTS := $(BUILD)/selftests/report
REPORT_OBJECTS := $(BUILD)/obj/selftests/report
REPORT_PROGRAMS := $(REPORT_TESTS)/mklog $(REPORT_TESTS)/snapshot $(BUILD)/selftests/unit/pmclog
FUZZ_CC ?= clang

.PHONY: report-programs
programs: report-programs
report-programs: $(REPORT_PROGRAMS) $(REPORT_TESTS)/fuzz

$(REPORT_TESTS)/mklog: $(REPORT_OBJECTS)/mklog.o $(REPORT_OBJECTS)/synth.o
$(REPORT_TESTS)/snapshot: $(REPORT_OBJECTS)/snapshot.o
$(BUILD)/selftests/unit/pmclog: $(REPORT_OBJECTS)/pmclog.o $(REPORT_OBJECTS)/synth.o $(BUILD)/libpmc.a
$(REPORT_PROGRAMS):
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

$(REPORT_TESTS)/fuzz: selftests/report/fuzz.c lib/error.c $(wildcard lib/log/read*) \
		lib/log/format.h include/pmclog.h
	@mkdir -p $(@D)
	$(FUZZ_CC) $(filter-out -MMD -MP,$(CPPFLAGS)) -Ilib -O1 -g -fno-sanitize-recover=all \
		-fsanitize=fuzzer,address,undefined $(filter %.c,$^) -o $@
