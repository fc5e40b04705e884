# SPDX-License-Identifier: GPL-2.0-only
# Builds the examples for selftests/examples.sh as a user would: from installed files alone.

EXAMPLES := $(BUILD)/examples
EXAMPLES_PREFIX := $(abspath $(EXAMPLES))/prefix

.PHONY: examples
programs: examples
examples: $(EXAMPLES)/built

$(EXAMPLES)/built: $(BUILD)/$(SONAME) \
		$(wildcard examples/* include/*.h include/*/*.h packaging/*) | all
	$(RM) -r $(EXAMPLES)
	$(MAKE) -s install-user DESTDIR= PREFIX=$(EXAMPLES_PREFIX) LIBDIR=$(EXAMPLES_PREFIX)/lib
	PKG_CONFIG_PATH=$(EXAMPLES_PREFIX)/lib/pkgconfig $(MAKE) -s -C $(EXAMPLES) \
		-f $(CURDIR)/examples/Makefile CFLAGS='$(CFLAGS)'
	touch $@
