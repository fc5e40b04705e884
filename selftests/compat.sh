#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The 32-bit selftests against a 64-bit module. Between them they use every op.
# shellcheck disable=SC2317 # run_case calls the functions
# shellcheck source=selftests/support/shell.sh
. "$(dirname "$0")/support/shell.sh"

# passes SUITE
passes() {
	local program=${PMC_BUILD:-$selftests/../build}/i386/selftests/$1

	expect_equal x86_64 "$(uname -m)"
	expect_equal 1 $(($(od -An -j4 -N1 -tu1 "$program"))) # ELFCLASS32
	run "$program"
	expect_equal 0 "$status"
	expect_match 'Totals: pass:[1-9]' "$stdout"
}

for suite in arguments system_wide rdpmc samples; do
	check "$suite" passes "$suite"
done
finish
