# SPDX-License-Identifier: GPL-2.0-only
# The programs that record.sh and top.sh sample.

SAMPLED := $(BUILD)/selftests/record-programs
SAMPLED_CC = mkdir -p $(@D) && $(CC) -D_GNU_SOURCE -Wall -Wextra $(WERROR) -O0 -Wl,--build-id

.PHONY: record-programs
programs: record-programs
record-programs: $(addprefix $(SAMPLED)/,split rebuilt plugin.so host)

$(SAMPLED)/split: selftests/record/split.c
	$(SAMPLED_CC) $< -o $@

$(SAMPLED)/rebuilt: selftests/record/split.c
	$(SAMPLED_CC) -Dthree_quarters=impostor $< -o $@

$(SAMPLED)/plugin.so: selftests/record/split.c
	$(SAMPLED_CC) -shared -fPIC $< -o $@

$(SAMPLED)/host: selftests/record/host.c
	$(SAMPLED_CC) $< -o $@

# Not in support/, or every suite would link libpmc.
$(addprefix $(BUILD)/selftests/,sampling periods samples log permissions): \
	$(BUILD)/obj/selftests/record/log.o
