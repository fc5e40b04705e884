# SPDX-License-Identifier: GPL-2.0-only
# The executable behind `pmcctl report` and `pmcctl top`.

PROFILER := $(BUILD)/libexec/pmc/pmcctl-profile
PROFILER_OWN_OBJECTS := $(call objects,tools/pmcctl/profile/*.c)
PROFILER_PACKAGES := glib-2.0 jansson libdw libelf libcap ncursesw
PROFILER_SHARED := main message command cpulist targets watch sampling sampling-options

$(PROFILER_OWN_OBJECTS): override CPPFLAGS += -Itools/pmcctl \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PROFILER_PACKAGES)))

$(BUILD)/obj/tools/pmcctl/profile/flamegraph.o: tools/pmcctl/profile/flamegraph.js

$(PROFILER): $(PROFILER_OWN_OBJECTS) $(call objects,$(PROFILER_SHARED:%=tools/pmcctl/%.c)) \
		$(BUILD)/libpmc.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(shell pkg-config --libs $(PROFILER_PACKAGES)) -liberty -o $@

.PHONY: install-profiler
install-profiler: $(PROFILER)
	install -D -t $(DESTDIR)$(PREFIX)/libexec/pmc $<

all: $(PROFILER)
install-user: install-profiler

-include $(PROFILER_OWN_OBJECTS:.o=.d)
