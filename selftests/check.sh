#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# pmcctl check finds every counter of a sound machine right.
# shellcheck disable=SC2317 # run_case calls the functions
# shellcheck source=selftests/support/shell.sh
. "$(dirname "$0")/support/shell.sh"

every_counter_is_right() {
	local rows

	# A line of info's is a row on one CPU; check leaves out only L3 and DF.
	rows=$(for ((cpu = 0; cpu < $(nproc); cpu++)); do pmcctl info -C "$cpu"; done |
		grep -cE '^ *[0-9]+ +[A-Z0-9]+-[0-9]+ .* free$')
	((rows > 0)) || fail_case 'info shows no free row'
	run pmcctl check
	expect_equal 0 "$status"
	expect_match "(^|"$'\n'")$rows right, 0 wrong" "$stdout"
}

a_member_checks_the_cores() {
	run "${as_member[@]}" pmcctl check -v -C 0
	expect_equal 0 "$status"
	expect_match 'CPU 0 +(IAP|K8)-1 +right: 200[0-9]{4} instructions' "$stdout"
}

# The uncore's rows need privilege, and so does a row that another CPU has disabled.
a_file_capability_checks_as_much_as_root() {
	local as_root

	cp pmcctl capable
	setcap cap_perfmon=p capable
	pmcctl disable -C 1 "$(pmcctl info | grep -m1 -oE '(IAP|K8)-1')"
	as_root=$(pmcctl check -C 0)
	run "${as_member[@]}" ./capable check -C 0
	pmcctl enable "$(pmcctl info | grep -m1 -oE '(IAP|K8)-1')"
	expect_equal "$as_root" "$stdout"
}

run_case every_counter_is_right pmu root
run_case a_member_checks_the_cores pmu root
run_case a_file_capability_checks_as_much_as_root pmu root
finish
