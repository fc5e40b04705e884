#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# `pmcctl stat`: its options, its output, its exit status and its errors.
# shellcheck disable=SC2317 # run_case calls the functions
# shellcheck source=selftests/support/shell.sh
. "$(dirname "$0")/support/shell.sh"

labels() {
	cut -d, -f3 <<<"$stderr" | xargs
}

counts_a_command_exactly() {
	run pmcctl stat -x, -e instructions:u -e branches:u loop
	expect_equal 0 "$status"
	expect_count "$loop_instructions" "$(field 1 1)"
	expect_count "$loop_branches" "$(field 2 1)"
}

counts_children_too() {
	run pmcctl stat -x, -e r00c0:u -- launch ./loop
	expect_count $((1000022 + loop_instructions)) "$(field 1 1)"
}

csv_has_perfs_field_order() {
	run pmcctl stat -x';' -e instructions:u,task-clock loop
	expect_match $'^[0-9]+;;instructions:u;[1-9][0-9]*;100\\.00;[^;]*;[^;]*\n' "$stderr"
	expect_match $'\n[0-9]+\\.[0-9]+;msec;task-clock(:u)?;[1-9][0-9]*;100\\.00;[^;]*;[^;]*$' "$stderr"
}

the_command_keeps_its_streams_and_options() {
	run pmcctl stat -x, -e page-faults sed -e s/in/out/ <<<in
	expect_equal out "$stdout"
	expect_match '^[1-9][0-9]*,,page-faults' "$stderr"
}

the_command_inherits_no_descriptor() {
	run pmcctl stat -o counts -e page-faults ls /proc/self/fd
	expect_equal "$(ls /proc/self/fd)" "$stdout"
}

output_goes_to_a_file() {
	echo stale >counts
	run pmcctl stat -x, -o counts -e instructions:u loop
	expect_equal '' "$stdout$stderr"
	stderr=$(grep -v -e '^#' -e '^$' counts)
	expect_count "$loop_instructions" "$(field 1 1)"

	run pmcctl stat -o no/such/folder -e task-clock echo ran
	expect_error no/such/folder
}

verbose_shows_encodings_and_rows() {
	run pmcctl stat -v -e r00c0:u,task-clock loop
	expect_match $'r00c0:u[^\n]*0x0*100c0' "$stderr"
	expect_match $'r00c0:u[^\n]*(IAP|IAF|K8)-[0-9]' "$stderr"
}

defaults_show_ipc_and_miss_rates() {
	run pmcctl stat loop
	expect_equal 0 "$status"
	expect_match 'task-clock.*page-faults' "$stderr"
	expect_match '[0-9]\.[0-9]+ +insn per cycle' "$stderr"
	expect_match 'seconds time elapsed' "$stderr"

	# Core Duo's two counters have no room for more.
	[[ ${LAB_CPU-} == coreduo ]] || expect_match '[0-9]\.[0-9]+ ?% +of all branches' "$stderr"
}

defaults_fit_without_taking_turns() {
	run pmcctl stat -x, loop
	expect_equal 100.00 "$(cut -d, -f5 <<<"$stderr" | sort -u)"
	expect_match ' cycles.* instructions' "$(labels)"
}

metrics_are_the_ratios_of_the_counts() {
	run pmcctl stat -x, -e cycles:u,instructions:u loop
	expect_equal "0.50,insn per cycle" "$(field 2 6),$(field 2 7)"

	run pmcctl stat -x, -e branches:u,branch-misses:u loop
	expect_match '^[0-9]+\.[0-9]{2}$' "$(field 2 6)"
	expect_equal "$(awk "BEGIN { printf \"%.2f\", 100 * $(field 2 1) / $(field 1 1) }")" \
		"$(field 2 6)"
}

# No x86 core has an event for this one.
a_missing_generic_event_is_a_row() {
	run pmcctl stat -x, -e L1-icache-prefetch-misses,instructions:u loop
	expect_equal 0 "$status"
	expect_match '^<not supported>,,L1-icache-prefetch-misses(:u)?,0,100\.00,,'$'\n' "$stderr"
	expect_count "$loop_instructions" "$(field 2 1)"
}

without_a_pmu_the_rest_is_counted() {
	run pmcctl stat -x, -e instructions,page-faults loop
	expect_equal 0 "$status"
	expect_match '<not supported>,,instructions' "$stderr"
	expect_match '[1-9][0-9]*,,page-faults' "$stderr"

	run pmcctl stat loop
	expect_match '[0-9] +msec task-clock' "$stderr"
	expect_match 'PMU' "$stderr"
}

readonly ringed=instructions,page-faults ringless=tsc,task-clock,context-switches,cpu-migrations

root_counts_the_kernel_too() {
	run pmcctl stat -x, -e "$ringed,$ringless" loop
	expect_equal "${ringed/,/ } ${ringless//,/ }" "$(labels)"
	(($(field 1 1) > loop_instructions + 5000)) || fail_case 'no kernel instructions'
}

a_members_rows_are_labelled() {
	run "${as_member[@]}" pmcctl stat -x, -e "$ringed,$ringless,branches:u" loop
	expect_equal "instructions:u page-faults:u ${ringless//,/ } branches:u" "$(labels)"
	expect_count "$loop_instructions" "$(field 1 1)"
}

# expect_status STATUS COMMAND...
expect_status() {
	run pmcctl stat -x, -e page-faults -- "${@:2}"
	expect_equal "$1" "$status"
}

the_status_is_the_commands() {
	expect_status 7 sh -c 'exit 7'
	expect_match ,page-faults "$stderr"
	expect_status $((128 + 15)) sh -c 'kill -TERM $$'
	expect_match ,page-faults "$stderr"
}

a_command_that_cannot_run_gives_126_or_127() {
	expect_status 127 no-such-command
	expect_match $'^pmcctl: [^\n]*no-such-command[^\n]*$' "$stderr"
	touch not-executable
	expect_status 126 ./not-executable
	expect_match $'^pmcctl: [^\n]*not-executable[^\n]*$' "$stderr"
}

# A terminal sends Ctrl-C to the whole process group.
an_interrupt_still_prints_the_counts() {
	run setsid --wait env --default-signal=INT pmcctl stat -x, -e page-faults sh -c 'kill -INT 0'
	expect_equal $((128 + 2)) "$status"
	expect_match '[1-9][0-9]*,,page-faults' "$stderr"
}

bad_usage_gives_125() {
	run pmcctl stat
	expect_error 'nothing to count'
	run pmcctl stat --no-such-option true
	expect_equal 125 "$status"
	expect_match "unrecognized option '--no-such-option'" "$stderr"
}

an_unknown_event_gets_one_line() {
	run pmcctl stat -e instructoins echo ran
	expect_error instructoins 'pmcctl list|instructions'
}

too_many_events_get_one_line() {
	run pmcctl stat --exact -e "$(printf 'r%x0000c0:u,' {1..19})r140000c0:u" echo ran
	expect_error r10000c0 'fewer|turns'
}

a_missing_permission_gets_one_line() {
	run "${as_outsider[@]}" pmcctl stat -e task-clock echo ran
	expect_error /dev/pmc group
	run "${as_member[@]}" pmcctl stat -e page-faults:k echo ran
	expect_error page-faults:k CAP_PERFMON ':u|root'
}

# The command clears the select register of the first counter, which holds our event.
a_spoiled_count_is_an_error() {
	local msr=0x186

	! grep -q AuthenticAMD /proc/cpuinfo || msr=0xc0010000
	run taskset -c 0 pmcctl stat -x, -e branches:u \
		dd if=/dev/zero of=/dev/cpu/0/msr bs=8 count=1 seek=$((msr)) oflag=seek_bytes status=none
	expect_error spoiled
}

run_case counts_a_command_exactly pmu
run_case counts_children_too pmu
run_case csv_has_perfs_field_order pmu
run_case the_command_keeps_its_streams_and_options
run_case the_command_inherits_no_descriptor
run_case output_goes_to_a_file pmu
run_case verbose_shows_encodings_and_rows pmu
run_case defaults_show_ipc_and_miss_rates pmu
run_case defaults_fit_without_taking_turns pmu
run_case metrics_are_the_ratios_of_the_counts pmu lab
run_case a_missing_generic_event_is_a_row pmu
run_case without_a_pmu_the_rest_is_counted no_pmu
run_case root_counts_the_kernel_too pmu root
run_case a_members_rows_are_labelled pmu root
run_case the_status_is_the_commands
run_case a_command_that_cannot_run_gives_126_or_127
run_case an_interrupt_still_prints_the_counts
run_case bad_usage_gives_125
run_case an_unknown_event_gets_one_line
run_case too_many_events_get_one_line pmu
run_case a_missing_permission_gets_one_line root
run_case a_spoiled_count_is_an_error pmu lab
finish
