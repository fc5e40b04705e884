# SPDX-License-Identifier: GPL-2.0-only

$(BUILD)/selftests/random_ops: $(call objects,selftests/storm/*.c)
