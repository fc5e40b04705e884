#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# pmcctl beside Linux's perf: the same counts, and the PMU by turns.
# shellcheck disable=SC2317 # run_case calls the functions
# shellcheck source=selftests/support/shell.sh
. "$(dirname "$0")/support/shell.sh"

expect_perf_to_work() {
	run perf stat -x, -e instructions:u loop
	expect_count "$loop_instructions" "$(field 1 1)"
}

# Fixed addresses, and launch's empty environment, make gzip take the same path each time.
count_gzip() {
	run setarch -R "$1" stat -x, -e "$2" -- launch "$(type -P gzip)" -kf sample
	expect_equal 0 "$status"
}

gzip_counts_equal_perfs() {
	local event ours

	seq 20000 >sample
	gzip -k sample
	# One at a time: perf takes turns where the watchdog leaves it a single counter.
	for event in instructions:u branches:u; do
		count_gzip pmcctl "$event"
		ours=$(field 1 1)
		((ours > 2 * loop_branches)) || fail_case 'gzip did not run'
		count_gzip perf "$event"
		expect_count "$(field 1 1)" "$ours"
	done
}

# survives_kill [PREFIX...]
survives_kill() {
	local before

	before=$(<"$watchdog")
	in_background "$@" pmcctl stat -e instructions
	expect_equal 0 "$(<"$watchdog")"
	kill -9 "$background"
	wait "$background"
	expect_equal "$before" "$(<"$watchdog")"
	expect_perf_to_work
}

kill_9_as_root_gives_the_pmu_back() {
	survives_kill
}

kill_9_as_a_member_gives_the_pmu_back() {
	survives_kill "${as_member[@]}"
}

pmcctl_says_that_perf_holds_the_pmu() {
	in_background perf stat -x, -e instructions:u
	run pmcctl stat -e instructions echo ran
	expect_error 'perf_event holds the PMU' stop
	run pmcctl stat -e task-clock loop
	expect_equal 0 "$status"
	end_background
	expect_match '^[1-9][0-9]*,,instructions' "$(<background.out)"
}

perf_is_locked_out_while_we_count() {
	in_background pmcctl stat -x, -e instructions:u
	run perf stat -x, -e instructions:u loop
	expect_match 'busy|<not supported>' "$stderr"
	end_background
	expect_match '^[1-9][0-9]*,,instructions' "$(<background.out)"
}

run_case gzip_counts_equal_perfs pmu perf
run_case kill_9_as_root_gives_the_pmu_back pmu perf root
run_case kill_9_as_a_member_gives_the_pmu_back pmu perf root
run_case pmcctl_says_that_perf_holds_the_pmu pmu perf
run_case perf_is_locked_out_while_we_count pmu perf
finish
