#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# pmcctl on a faulty machine: firmware has counter 1, and counter 3 counts nothing because
# of an erratum whose CPUID bit the kernel was told to hide from the driver.
# shellcheck disable=SC2317 # run_case calls the functions
# shellcheck source=selftests/support/shell.sh
. "$(dirname "$0")/support/shell.sh"

have_the_faults() { [[ ${LAB_OPTIONS-} == tfa=1,firmware=0x2 ]]; }

# First, as nothing has yet taken the PMU and found firmware there.
info_reveals_firmware() {
	run pmcctl info
	expect_match 'IAP-1 +0-1 +firmware' "$stdout"
}

check_reports_the_wrong_counter() {
	run pmcctl check
	expect_equal 1 "$status"
	expect_match 'CPU 1 +IAP-1 +skipped: firmware' "$stdout"
	expect_match 'CPU 1 +IAP-3 +WRONG: 0 instructions' "$stdout"
	expect_match '10 right, 2 wrong, 2 skipped$' "$stdout"
}

run_case info_reveals_firmware the_faults
run_case check_reports_the_wrong_counter the_faults
finish
