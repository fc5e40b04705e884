#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Metrics: -M, --topdown and --metric.
# shellcheck disable=SC2317 # run_case calls the functions
# shellcheck source=selftests/stat-support.bash
. "$(dirname "$0")/stat-support.bash"

# metric NAME
metric() {
	sed -n "s/^,,,,,\(.*\),$1\$/\1/p" <<<"$stderr"
}

# expect_share NAME EVENT SLOTS: the metric is that many percent.
expect_share() {
	expect_match '[1-9]' "$(metric "$1")"
	expect_equal "$(awk -F, -v event="$2" -v slots="$3" '{ count[$3] = $1 }
		END { printf "%.2f", 100 * count[event] / (slots * count["cycles"]) }' <<<"$stderr")" \
		"$(metric "$1")"
}

a_formula_is_worked_out_from_the_counts() {
	count -e r00c0,usr,name=mine --metric 'per branch = ({mine} - 4) / {branches:u} * 1.5' \
		--metric 'none={mine}/0' loop
	expect_equal '3.000 <undefined>' "$(metric 'per branch') $(metric none)"
	run pmcctl stat -j --all-user -M IPC loop
	expect_equal '0.5 ipc' "$(jq -sr '.[2] | "\(."metric-value") \(."metric-unit")"' <<<"$stderr")"
}

each_ready_group_has_values() {
	count --rerun --all-user -M branch,cache,tlb loop
	expect_match '^( [0-9]+\.[0-9]+){7}$' \
		"$(grep '^,' <<<"$stderr" | cut -d, -f6 | sed 's/^/ /' | tr -d '\n')"
}

topdown_shares_the_slots_out() {
	count --rerun --all-user --topdown loop
	expect_equal 4 "$(grep -cE '^,+[0-9.]+,tma_' <<<"$stderr")"
	if [[ $LAB_CPU == skylake ]]; then
		expect_share tma_retiring uops_retired.retire_slots 4
		expect_share tma_frontend_bound idq_uops_not_delivered.core 4
		expect_match '^(99\.9.|100\.0.)$' \
			"$(awk -F, '/^,/ { sum += $6 } END { printf "%.2f", sum }' <<<"$stderr")"
	else
		expect_share tma_retiring ex_ret_ops 6
		expect_share tma_backend_bound de_no_dispatch_per_slot.backend_stalls 6
	fi
}
have_topdown() { [[ ${LAB_CPU-} == @(skylake|zen4) ]]; }

a_metric_that_the_cpu_cannot_give_says_so() {
	run pmcctl stat -M memory --metric 'x={L1-icache-prefetch-misses}/{cycles}' loop
	expect_equal 0 "$status"
	expect_match '<not supported> +dram_bandwidth +# no formula' "$stderr"
	expect_match '<not supported> +x +# this CPU lacks the event L1-icache-prefetch-misses' "$stderr"
}

a_bad_metric_names_the_cause() {
	local definition

	for definition in 'x={cycles' 'x={cycles}+' 'x={cycles}*1,5' 'x=cycles' '{cycles}' 'x='; do
		run pmcctl stat --metric "$definition" echo ran
		expect_error metric
	done
	run pmcctl stat -M nothing echo ran
	expect_error nothing '-M list'
}

run_case a_formula_is_worked_out_from_the_counts pmu lab
run_case each_ready_group_has_values topdown
run_case topdown_shares_the_slots_out topdown
run_case a_metric_that_the_cpu_cannot_give_says_so topdown
run_case a_bad_metric_names_the_cause pmu
finish
