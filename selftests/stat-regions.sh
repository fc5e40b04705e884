#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Regions: `pmcctl stat --regions` on the scenes of stat-programs/marked.c.
# shellcheck disable=SC2317 # run_case calls the functions
# shellcheck source=selftests/stat-support.bash
. "$(dirname "$0")/stat-support.bash"

readonly four=instructions:u,cycles:u,branches:u,branch-misses:u

# expect_region NAME CALLS SPINS [SLACK]: a spin is 10,000 instructions. The slack is for the
# program's own few around each; a marker whose cost was left in would add a hundred. A read that
# is preempted runs again, which adds a little more.
expect_region() {
	local calls value

	IFS=, read -r _ calls value _ < <(grep "^$1,.*,instructions" <<<"$stderr")
	expect_equal "$1 $2" "$1 $calls"
	expect_between $(($3 * 10000)) $(($3 * 10000 + ${4:-20} * ($3 + $2) + 200)) "$value"
}

nested_regions_are_counted_without_their_markers() {
	count --regions -e "$four" marked plain
	expect_region empty 100 0 3
	expect_region inner 100 100 3
	expect_region outer 1 100
	expect_match $'\ninner,100,500[0-9]{3},,branches:u' "$stderr"
	expect_match '^\(total\),1,[0-9]+,,instructions:u' "$stderr"
}

long_names_buffers_overlaps_and_recursion_are_too() {
	count --regions -e "$four" marked awkward
	expect_region around-long 1 100
	expect_region a-name-that-is-too-long-for-the-markers-cache 100 100
	expect_region around-buffer 1 100 30
	expect_region name-0 50 50
	expect_region name-1 50 50
	expect_region first 1 2
	expect_region second 1 3
	expect_region recursive 100 100
}

threads_and_killed_children_add_up() {
	count --regions -e instructions:u -- sh -c 'marked threads children; marked children'
	expect_region thread 12 1200
	expect_region in-thread 1200 1200
	expect_region process 8 8
}

a_pair_costs_250_instructions_and_10_without_pmcctl() {
	count --regions -e "$four" marked cost
	echo "# a pair: $stdout" >&3
	expect_between 50 250 "$stdout"
	run marked cost
	echo "# without pmcctl: $stdout" >&3
	expect_between 1 10 "$stdout"
}

unpaired_markers_are_reported_and_names_stay_text() {
	count --regions -e instructions:u marked unpaired
	expect_match "'never-begun': 1 end" "$stderr"
	expect_match "'never-ended': 1 call" "$stderr"
	expect_match $'\n"\'=a,""b""\\?\\[2J",1,100[0-9]{2},' "$stderr"

	run pmcctl stat -j -o json --regions -e instructions:u marked unpaired
	expect_equal $'(total)\n=a,"b"\e[2J' "$(tail -n +3 json | jq -r .region)"

	run pmcctl stat --regions -e instructions:u marked endless
	expect_error "end of 'leak' missing"
}

people_get_a_table_with_repeats_reruns_and_metrics() {
	run pmcctl stat --regions -r 2 --rerun -e "$(many_events 9)" -M ipc marked plain
	expect_equal 0 "$status"
	expect_match $'\n region +calls +r02c0:u .* ipc\n' "$stderr"
	expect_match $'\n inner +100( +1000[0-9]{3} \\+-0.00%){9} ' "$stderr"
}

what_regions_cannot_do_is_refused() {
	run pmcctl stat --regions -e task-clock echo ran
	expect_error RDPMC
	run pmcctl stat --regions -e "$(many_events 12)" echo ran
	expect_error rerun
}

exec 3>&1
run_case nested_regions_are_counted_without_their_markers pmu lab
run_case long_names_buffers_overlaps_and_recursion_are_too pmu lab
run_case threads_and_killed_children_add_up pmu lab
run_case a_pair_costs_250_instructions_and_10_without_pmcctl pmu
run_case unpaired_markers_are_reported_and_names_stay_text pmu
run_case people_get_a_table_with_repeats_reruns_and_metrics pmu lab
run_case what_regions_cannot_do_is_refused pmu
finish
