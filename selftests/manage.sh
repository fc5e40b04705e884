#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# pmcctl disable, enable and evict, and what check makes of them. They need the lab to themselves.
# shellcheck disable=SC2317 # run_case calls the functions
# shellcheck source=selftests/support/shell.sh
. "$(dirname "$0")/support/shell.sh"

readonly nl=$'\n'
read -r index row _ < <(pmcctl info | grep -E '^ *[0-9]+ +(IAP|K8)-0 ')

# expect_holders REGEX: what info says of the row, on one line.
expect_holders() {
	expect_match "$1" "$(pmcctl info | awk -v row="$row" '$2 == row { $1 = $2 = ""; print }' | xargs)"
}

a_row_goes_by_name_or_index() {
	trap 'pmcctl enable "$row"' EXIT
	pmcctl disable "${row,,}"
	expect_holders '^0-1 disabled$'
	pmcctl enable -C 0 "$index"
	expect_holders '^0 free 1 disabled$'
	pmcctl enable "$row"
	pmcctl disable -C 0 "$index"
	expect_holders '^0 disabled 1 free$'
}

check_skips_a_disabled_row_only_where_it_is_disabled() {
	trap 'pmcctl enable "$row"' EXIT
	pmcctl disable -C 1 "$row"
	run pmcctl check
	expect_equal 0 "$status"
	expect_match "CPU 1 +$row +skipped: disabled$nl.* 0 wrong, 1 skipped" "$stdout"
}

check_skips_a_held_row() {
	in_background pmcctl stat -e branches:u
	run pmcctl check -C 0
	expect_equal 0 "$status"
	expect_match "CPU 0 +$row +skipped: tasks: branches .* 0 wrong, 1 skipped" "$stdout"
	end_background
}

# CPU 1 has no row to spare, so CPU 0 gets its row back.
a_row_in_need_is_disabled_on_no_cpu() {
	local events

	events=$(pmcctl info | awk '$1 == "IAP" || $1 == "K8" {
		for (i = 1; i <= $2; i++) printf "%sr%02x00c4", (i > 1 ? "," : ""), i }')
	in_background pmcctl stat -C 1 -e "{$events}"
	run pmcctl disable -C 0-1 "$row"
	expect_error 'CPU 1' 'do not fit'
	expect_holders '^0 free 1 system-wide'
	end_background
}

evict_spoils_the_owners_count_and_lets_perf_in() {
	in_background pmcctl stat -e instructions:u
	run pmcctl evict
	expect_equal 0 "$status"
	run perf stat -x, -e instructions:u loop
	expect_count "$loop_instructions" "$(field 1 1)"
	end_background
	expect_equal 125 $?
	expect_match 'spoiled' "$(<background.out)"
}

mistakes_get_one_line() {
	run pmcctl disable
	expect_error 'name a row'
	run pmcctl enable $'IAP-\e99'
	expect_error "no row 'IAP-\?99'"
	run pmcctl disable TSC-0
	expect_error 'not a hardware counter'
	run "${as_member[@]}" pmcctl disable "$row"
	expect_error 'run as root'
	run "${as_member[@]}" pmcctl evict
	expect_error 'run as root'
}

run_case a_row_goes_by_name_or_index lab
run_case check_skips_a_disabled_row_only_where_it_is_disabled lab
run_case check_skips_a_held_row lab
run_case a_row_in_need_is_disabled_on_no_cpu lab
run_case evict_spoils_the_owners_count_and_lets_perf_in lab
run_case mistakes_get_one_line root pmu
finish
