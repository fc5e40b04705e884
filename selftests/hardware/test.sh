#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The report that a user makes on real hardware, narrowed to a few suites and one job.
# `make test-all` runs this in the lab.
# shellcheck disable=SC2317 # run_case calls the functions
# shellcheck source=selftests/support/shell.sh
. "$(dirname "$0")/../support/shell.sh"

a_report_has_the_machine_the_tests_and_the_costs() {
	local report

	echo 'an old message' >/dev/kmsg
	run env -u LAB_KERNEL "$selftests/hardware/report" -o report.md -b self \
		-s 'libpmc_rows lab/fixtures/fail'
	report=$(<report.md)
	expect_equal 1 "$status"
	expect_match $'\n[1-9][0-9]* passed, [1-9][0-9]* failed' "$stdout"
	expect_match "^# pmc [0-9.]+ on Linux .*model name.*IAP.*## pmcctl check" "$report"
	expect_match '\| libpmc_rows \| [1-9] \| 0 \| 0 \|' "$report"
	expect_match '### lab/fixtures/fail.*not ok' "$report"
	expect_match 'TSC cycles.*\| read-self/1[^|]* \| *[0-9]' "$report"
	[[ $report != *'an old message'* ]] || fail_case 'it has messages from before the run'
}

an_unknown_suite_is_refused() {
	run "$selftests/hardware/report" -o refused.md -s nonesuch
	expect_equal 2 "$status"
	expect_match "no suite 'nonesuch'" "$stderr"
}

run_case a_report_has_the_machine_the_tests_and_the_costs root lab pmu
run_case an_unknown_suite_is_refused root
finish
