# SPDX-License-Identifier: GPL-2.0-only
# The driver's placement, in user space and under the sanitizers.

programs: $(BUILD)/selftests/unit/rows

$(BUILD)/selftests/unit/rows: selftests/rows/properties.c driver/rows.c driver/rows.h \
		$(wildcard selftests/rows/shim/linux/*)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -D_GNU_SOURCE -fsanitize=address,undefined -fno-sanitize-recover=all \
		-Iselftests/rows/shim -isystem $(KSELFTEST) $(filter %.c,$^) -o $@
