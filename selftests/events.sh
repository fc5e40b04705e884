#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A named core event counts what perf counts for its raw code.
# shellcheck source=selftests/support/shell.sh
. "$(dirname "$0")/support/shell.sh"

# The last name is for the CPUs that libpfm4 does not know.
a_named_event_counts_as_in_perf() {
	local name select ours

	for name in uops_retired.any uops_retired.all uops_ret retired_uops retired_ops \
		mispredicted_branch_retired; do
		read -r _ _ select < <(pmcctl encode "$name" 2>/dev/null) && break
	done
	run pmcctl stat -x, -e "$name:u" -- ./loop
	expect_equal "$name:u" "$(field 1 3)"
	ours=$(field 1 1)
	((ours > 0)) || fail_case 'nothing was counted'
	run perf stat --no-scale -x, -e "$(printf r%x:u $((select & ~0x30000)))" -- ./loop
	# A hybrid CPU has a row for each type of core, and the lab rounds at each start.
	near "$ours" "$(awk -F, '{ sum += $1 } END { print sum }' <<<"$stderr")" $((ours / 500)) ||
		fail_case "pmcctl counted $ours"
}

a_name_says_that_there_is_no_pmu() {
	run pmcctl stat -e uops_retired.any -- ./loop
	expect_error 'uops_retired.any' 'PMU'
}

if have_pmu; then
	run_case a_named_event_counts_as_in_perf perf
else
	run_case a_name_says_that_there_is_no_pmu
fi
finish
