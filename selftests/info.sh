#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# pmcctl info: the machine, the holders of its rows, and why counting may not work.
# shellcheck disable=SC2317 # run_case calls the functions
# shellcheck source=selftests/support/shell.sh
. "$(dirname "$0")/support/shell.sh"

readonly first_row='(IAP|K8)-0' nl=$'\n'

describes_a_working_machine() {
	run pmcctl info
	expect_equal 0 "$status"
	expect_match "^CPU +(INTEL|AMD|GENERIC)[^$nl]*family 0x" "$stdout"
	expect_match "Status +counting works" "$stdout"
	expect_match "$nl(IAP|K8) +[0-9]+ +4[08] [A-Z ]*USER SYSTEM" "$stdout"
	expect_match "$first_row +$(</sys/devices/system/cpu/online) +free" "$stdout"
	expect_match 'take-overs of the PMU +[0-9]' "$stdout"
	[[ $stdout != *perf_event* ]] || fail_case 'it took the watchdog for perf'
}

# The owner's name is its own to choose, escapes and all.
names_the_owner_of_a_row() {
	cp pmcctl $'own\e[2Jer'
	in_background $'./own\e[2Jer' stat -e branches:u
	run pmcctl info -C 0
	expect_match "$first_row +0 +tasks: branches \(0x100c[24]\) for own\?\[2Jer, pid $background" \
		"$stdout"
	expect_match 'groups now +1' "$stdout"
	run "${as_member[@]}" pmcctl info
	expect_match 'Access +your own tasks, in user mode' "$stdout"
	expect_match "$first_row [^$nl]* tasks: for a process that you cannot see" "$stdout"
	end_background
}

a_file_capability_shows_in_the_access() {
	cp pmcctl capable
	setcap cap_perfmon=p capable
	run "${as_member[@]}" ./capable info
	expect_match 'Access +any task or CPU' "$stdout"
}

names_a_sampler_as_such() {
	in_background pmcctl record -e branches:u -o samples
	run pmcctl info -C 0
	expect_match "sampling tasks: branches [^$nl]* pid $background" "$stdout"
	end_background
}

names_the_perf_that_holds_the_pmu() {
	in_background perf stat -e instructions:u
	run pmcctl info
	expect_equal 1 "$status"
	expect_match 'Status +cannot count: perf_event holds the PMU; stop' "$stdout"
	expect_match "$first_row [^$nl]* the kernel's perf_event" "$stdout"
	expect_match "perf, pid $background, has perf events open" "$stdout"
	end_background
}

tells_an_outsider_what_to_join() {
	run "${as_outsider[@]}" pmcctl info
	expect_equal 1 "$status"
	expect_match 'no permission.*usermod -aG pmc' "$stdout"
}

# without_module SIG_ENFORCE: a view of the machine in which no module was loaded.
without_module() {
	# shellcheck disable=SC2016 # the inner shell expands it
	run unshare --mount sh -ec 'mount -t tmpfs none /dev; mount -t tmpfs none /sys/module
		mount -t tmpfs none /sys/kernel; mkdir -p /sys/module/module/parameters
		echo "$0" >/sys/module/module/parameters/sig_enforce; exec pmcctl info' "$1"
	expect_equal 1 "$status"
	expect_match 'not loaded.*modprobe pmc' "$stdout"
}

blames_secure_boot_only_where_it_applies() {
	without_module N
	[[ $stdout != *'Secure Boot'* ]] || fail_case 'nothing is signed here'
	without_module Y
	expect_match 'Secure Boot.*mokutil --import' "$stdout"
}

says_that_there_is_no_pmu() {
	run pmcctl info
	expect_equal 1 "$status"
	expect_match 'Status +this .* no PMU.* hypervisor' "$stdout"
	expect_match "${nl}TSC +1 +64" "$stdout"
	run pmcctl check
	expect_error 'no PMU'
}

bad_cpu_lists_get_one_line() {
	local list

	for list in '' x '0,' 1-0 -1 0-99999999999999999999; do
		run pmcctl info -C "$list"
		expect_error 'not a list of CPUs'
	done
	run pmcctl info -C 0,8191
	expect_error 'CPU 8191 is not online'
}

run_case describes_a_working_machine pmu
run_case names_the_owner_of_a_row pmu root
run_case a_file_capability_shows_in_the_access root
run_case names_a_sampler_as_such pmu
run_case names_the_perf_that_holds_the_pmu pmu perf
run_case tells_an_outsider_what_to_join root
run_case blames_secure_boot_only_where_it_applies root
run_case says_that_there_is_no_pmu no_pmu
run_case bad_cpu_lists_get_one_line
finish
