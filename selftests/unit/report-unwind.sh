#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# pmcctl report on copies of real programs' stacks.
# shellcheck source=selftests/report/support.sh
. "$(dirname "$0")/../report/support.sh"

# expect_every_stack REGEX
expect_every_stack() {
	report --folded
	expect_match . "$stdout"
	expect_equal '' "$(grep -vE "$1" <<<"$stdout")$stderr"
}

# Once round the program's loop, so through every prologue and epilogue.
from_every_instruction() {
	local flags

	for flags in {-m64,-m32}\ -f{,no-}omit-frame-pointer; do
		# shellcheck disable=SC2086
		compile stepped $flags
		SINGLE_STEP=1 snapshot 400 4096 ./stepped | record
		expect_every_stack '^stepped;_start;.*;main(;work(;hot|;cold)?)?(;__x86.get_pc[^;]*)? '
		expect_match 'main;work;cold .*main;work;hot ' "$stdout"
	done
}

perf_gives_the_same_stacks() {
	snapshot 100 8192 ./program | record
	report --folded
	expect_match 'main;work;hot ' "$stdout"
	expect_equal "$(folded_by_perf | grep -o ';main;work;hot .*')" \
		"$(grep -o ';main;work;hot .*' <<<"$stdout")"
}

through_the_vdso() {
	snapshot 100 8192 ./program clock | record
	expect_every_stack '^program;_start;.*;main'
	report -s module --no-children
	expect_match '\[vdso\]' "$stdout"
	report --folded
	expect_match 'main;read_clock;clock_gettime;(__vdso_|\[vdso\]\+0x)' "$stdout"
	expect_equal '' "$(grep -F -e '[vdso] ' -e '[vdso];' <<<"$stdout")"
}

# It is stripped, so main() is the frame that the C library calls.
debians_gzip() {
	snapshot 100 16384 gzip -c </dev/urandom | record
	expect_every_stack '^gzip;gzip\+0x[0-9a-f]+;__libc_start_main;[^;]+;gzip\+0x[0-9a-f]+;'
}

a_small_copy_is_counted_as_broken() {
	snapshot 50 512 ./program | record
	report -j
	expect_json '.profiles[0].broken_stacks > 25' true
	expect_match 'where the copy of the stack ends.*dwarf,32768' "$stderr"
}

a_missing_binary_is_counted_as_broken() {
	compile gone -fomit-frame-pointer
	snapshot 50 8192 ./gone | record
	rm gone
	report -j
	expect_json '.profiles[0].broken_stacks > 0' true
	expect_match 'missing or without unwind tables' "$stderr"
}

run_cases from_every_instruction perf_gives_the_same_stacks through_the_vdso debians_gzip \
	a_small_copy_is_counted_as_broken a_missing_binary_is_counted_as_broken
