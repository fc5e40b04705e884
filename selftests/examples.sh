#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The examples, which the build makes from installed files, as an ordinary member of the group.
# shellcheck disable=SC2317 # run_case calls the functions
# shellcheck source=selftests/support/shell.sh
. "$(dirname "$0")/support/shell.sh"

built=${PMC_BUILD:-$selftests/../build}/examples
mkdir examples
cp "$built"/{ioctl,loop,fenced,freebsd,prefix/lib/libpmc.so.1} "$selftests/../examples/count.py" \
	examples

run_example() {
	LD_LIBRARY_PATH=examples run "${as_member[@]}" "examples/$1"
	expect_equal 0 "$status"
}

# figure LABEL: the number in front of it.
figure() {
	sed -n "s/^\(-\?[0-9]*\) $1\$/\1/p" <<<"$stdout"
}

# expect_loop LABEL: two million instructions, and those of the calls around them.
expect_loop() {
	near "$(figure "$1")" 2002000 2000 || fail_case "wrong $1"
}

raw_ioctls_count_a_loop() {
	run_example ioctl
	expect_loop instructions
}

libpmc_times_a_loop() {
	run_example loop
	expect_loop instructions:u
	(($(figure cycles:u) > 400000)) || fail_case 'too few cycles'
}

fenced_reads_find_fifty_instructions() {
	run_example fenced
	expect_equal 50 "$(figure instructions:u)"
}

python_counts_twice_the_work() {
	local once twice

	run_example count.py
	once=$(figure 'instructions in sum(range(10000))')
	twice=$(figure 'instructions in sum(range(20000))')
	((once > 100000)) || fail_case 'too few instructions'
	near "$twice" $((2 * once)) $((once / 5)) || fail_case 'not twice as many'
}

a_freebsd_program_counts_and_samples() {
	run_example freebsd
	expect_match "^$(getconf _NPROCESSORS_CONF) CPUs of type [A-Z]" "$stdout"
	expect_match 'row (IAP|K8)-0: (IAP|K8), .*row TSC-0: TSC, FREE' "$stdout"
	expect_loop instructions
	expect_equal 42 "$(figure 'is the cookie')"
	near "$(figure samples)" 20 1 || fail_case 'not one sample in 100,000 instructions'
}

for name in raw_ioctls_count_a_loop libpmc_times_a_loop fenced_reads_find_fifty_instructions \
	python_counts_twice_the_work a_freebsd_program_counts_and_samples; do
	run_case "$name" root pmu
done
finish
