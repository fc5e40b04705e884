# SPDX-License-Identifier: GPL-2.0-only
# The lab's programs. `lab` also runs this file alone, to keep the plugin current.

LAB_BUILD := $(BUILD)/selftests/lab
LAB_BUILD_I386 := $(BUILD)/i386/selftests/lab
LAB_TESTS := $(patsubst selftests/lab/%.c,%,$(wildcard selftests/lab/tests/*.c))
LAB_TEST_SUPPORT := $(wildcard selftests/lab/tests/support/*) selftests/lab/truth.h
LAB_PLUGIN_SOURCES := $(wildcard selftests/lab/plugin/*) selftests/lab/truth.h

.PHONY: lab-programs
lab-programs: $(LAB_BUILD)/pmu.so \
	$(foreach dir,$(LAB_BUILD) $(LAB_BUILD_I386),$(addprefix $(dir)/,loop $(LAB_TESTS)))

# QEMU loads this, so the project's CFLAGS, such as sanitizers, do not apply. Guests that are
# running keep the file that they have mapped.
$(LAB_BUILD)/pmu.so: $(LAB_PLUGIN_SOURCES)
	@mkdir -p $(@D)
	$(CC) -O2 -g -flto -Wall -Wextra -Wno-unused-parameter -Werror -fno-omit-frame-pointer \
		-shared -fPIC -Wl,--version-script=$(filter %.map,$^) \
		$$(pkg-config --cflags glib-2.0) $(filter %.c,$^) -o $@.$$$$ && mv $@.$$$$ $@

$(LAB_BUILD_I386)/%: LAB_ARCH := -m32 -static

$(LAB_BUILD)/loop $(LAB_BUILD_I386)/loop: selftests/lab/loop.S
	@mkdir -p $(@D)
	$(CC) $(LAB_ARCH) -nostdlib -static $< -o $@

lab_link_test = $(CC) $(CFLAGS) $(LAB_ARCH) -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	-isystem $(KSELFTEST) $(filter %.c,$^) -o $@

$(LAB_TESTS:%=$(LAB_BUILD)/%): $(LAB_BUILD)/%: selftests/lab/%.c $(LAB_TEST_SUPPORT)
	@mkdir -p $(@D)
	$(lab_link_test)

$(LAB_TESTS:%=$(LAB_BUILD_I386)/%): $(LAB_BUILD_I386)/%: selftests/lab/%.c $(LAB_TEST_SUPPORT)
	@mkdir -p $(@D)
	$(lab_link_test)
