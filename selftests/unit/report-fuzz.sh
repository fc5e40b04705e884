#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Fuzzes the log reader under ASan and UBSan: briefly, or for FUZZ_RUNS inputs.
# shellcheck source=selftests/report/support.sh
. "$(dirname "$0")/../report/support.sh"

seed() {
	printf '%s\n' "$1" 'event 2 dummy' 'event 1 cycles cpu period chain' 'buildid 0102 /a' \
		'exec 1 a' 'map 1 16 16 0 build=0304 /b' 'map 1 32 16 0 inode=1.2 /a' 'fork 2 2 1 1' \
		'fork 2 3 2 2' 'comm 2 3 b' 'sample 2 1 1 -65536 -65520 16 32' round 'switch 1 1 5' 'lost 1' \
		throttle round 'use 2' 'sample 1 1 1 7' 'exit 2 3' "${@:2}" | mklog
}

the_reader_survives() {
	local format runs=${FUZZ_RUNS:-15000}
	# A sample of event 3: its words, 20 registers, and a stack of 8 bytes.
	local stack=090000000200e8000300000000000000

	stack+=$(printf '%048d' 1)0200000000000000
	stack+=$(printf '%0320d' 0)0800000000000000ffffffffffffffff0800000000000000
	mkdir corpus
	for format in '' pipe unclosed; do
		seed "$format" >"corpus/plain$format" || fail_case 'mklog failed'
		seed "$format" 'event 3 stacks stack' "raw $stack" >"corpus/stack$format" ||
			fail_case 'mklog failed'
	done
	run pmcctl report -i corpus/stack -e stacks
	expect_match '^stacks: 1 samples' "$stdout"
	run fuzz -seed=1 -runs="$runs" -max_len=4096 -timeout=20 -malloc_limit_mb=128 corpus
	expect_match "Done $runs runs" "$(tail -n 40 <<<"$stderr")"
	expect_equal 0 "$status"
}

run_cases the_reader_survives
