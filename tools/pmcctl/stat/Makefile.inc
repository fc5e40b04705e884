# SPDX-License-Identifier: GPL-2.0-only
# `pmcctl stat` and `pmcctl compare`.

STAT_OBJECTS := $(call objects,tools/pmcctl/stat/*.c)

# Without errno, sqrt() is one instruction and needs no libm.
$(STAT_OBJECTS): override CFLAGS += -Itools/pmcctl -fno-math-errno

# As ordinary prerequisites they would be linked after libpmc.a, which they need.
$(BUILD)/pmcctl: private .EXTRA_PREREQS += $(STAT_OBJECTS)
$(BUILD)/pmcctl: private override LDFLAGS += $(STAT_OBJECTS)

.PHONY: install-completion
install-completion:
	install -D -m 644 tools/pmcctl/completion.bash \
		$(DESTDIR)$(PREFIX)/share/bash-completion/completions/pmcctl

install-user: install-completion

-include $(STAT_OBJECTS:.o=.d)
