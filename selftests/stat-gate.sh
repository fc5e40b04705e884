#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The baseline gate, and `pmcctl compare`.
# shellcheck disable=SC2317 # run_case calls the functions
# shellcheck source=selftests/stat-support.bash
. "$(dirname "$0")/stat-support.bash"

have_skylake() { [[ ${LAB_CPU-} == skylake ]]; }

save_loop() {
	count -e instructions:u,branches:u --save base.json loop
}

# gate ARGUMENT...
gate() {
	run pmcctl stat -x, --baseline base.json "$@"
}

the_file_has_the_documented_fields() {
	save_loop
	expect_equal "pmcctl-baseline 1 loop instructions:u user $loop_instructions" \
		"$(jq -r '[.format, .version, .command[0], (.events[0] | .name, .rings, .count)] |
			join(" ")' base.json)"
	expect_match '"cpu": "(Intel|AMD) family [0-9]+ model [0-9]+".*"(IAP|K8).0 select=0xc0 extra=0x0"' \
		"$(<base.json)"
}

a_baseline_of_release_0_1_0_still_gates() {
	cp "$selftests/stored/0.1.0-baseline.json" base.json
	gate --fail-over instructions=0%,branches=0% loop
	expect_equal 0 "$status"
	gate --fail-over instructions=50% launch ./loop
	expect_match "grew from $loop_instructions to 3000026" "$stderr"
}

# `launch ./loop` has 50.001% more instructions than `loop`.
only_growth_over_the_limit_gives_3() {
	save_loop
	gate --fail-over instructions=0%,branches:u=0% loop
	expect_equal 0 "$status"
	gate --fail-over instructions=50.01% launch ./loop
	expect_equal 0 "$status"
	gate --fail-over instructions=50% --save base.json launch ./loop
	expect_equal 3 "$status"
	expect_match "regression: 'instructions:u' grew from $loop_instructions to 3000026" "$stderr"
	expect_match ": $loop_instructions" "$(<base.json)"

	run pmcctl stat --baseline base.json --fail-over instructions=1% true
	expect_equal 0 "$status"
	expect_match "$loop_instructions +instructions:u +-[0-9.]+% +within" "$stderr"
}

a_failed_command_keeps_its_status_and_the_file() {
	save_loop
	gate --fail-over instructions=1% --save base.json sh -c 'long; exit 7'
	expect_equal 7 "$status"
	expect_match ": $loop_instructions" "$(<base.json)"
	gate --fail-over instructions=1% sh -c "trap '' TERM; kill \$PPID; sleep 1"
	expect_equal 143 "$status"
	expect_equal base.json "$(echo base.json*)"
}

# expect_refusal SED-SCRIPT REGEX
expect_refusal() {
	sed "$1" good.json >base.json
	gate --fail-over instructions=1% echo ran
	expect_error "$2"
}

a_mismatch_is_an_error() {
	save_loop
	cp base.json good.json
	expect_refusal 's/model /model 1/' 'other hardware'
	expect_refusal 's/select=0xc0/select=0x1c0/' 'other encodings'
	expect_refusal 's/"version": 1/"version": 2/' 'version 2'
	expect_refusal 's/"instructions:u"/"cycles:u"/' "lacks the event 'instructions'"
	expect_refusal 's/"count": /&-/' negative
	expect_refusal "\$d" 'base.json:[0-9]+: not JSON'

	cp good.json base.json
	gate --fail-over instructions=1% -e branches:u echo ran
	expect_error 'not being counted'
	gate -e instructions:k loop
	expect_equal 125 "$status"
	expect_match "lacks the event 'instructions:k'" "$stderr"
	count -e instructions --save base.json loop
	run "${as_member[@]}" pmcctl stat --baseline base.json loop
	expect_equal 125 "$status"
	expect_match 'other rings' "$stderr"
}

a_count_that_is_not_exact_is_an_error() {
	run pmcctl stat -e "$(many_events 12)" --save new.json echo ran
	expect_error rerun
	run pmcctl stat -e L1-icache-prefetch-misses --save new.json echo ran
	expect_error lacks
	run pmcctl stat -e instructions:u -D 600000 --save new.json loop
	expect_equal 125 "$status"
	expect_match 'is missing or an estimate' "$stderr"
	run pmcctl stat --save no/such/folder echo ran
	expect_error no/such/folder
	[[ ! -e new.json ]] || fail_case 'it was saved'
}

compare_finds_a_difference_and_no_other() {
	run pmcctl compare -x, -r 2 -e instructions:u,L1-icache-prefetch-misses loop 'launch ./loop'
	expect_equal 0 "$status"
	expect_equal "instructions:u,,2000004.00,3000026.00,50.001000,50.001000,50.001000,more
L1-icache-prefetch-misses,,,,,,,<not supported>" "$stderr"

	run pmcctl compare -r 2 --no-aslr --all-user loop loop
	expect_match ' duration_time .* instructions +0.000% +0.000% +0.000% +no difference' "$stderr"
}

# B's runs take 2, 40 and 2 million instructions, so the interval is 12,666,666.67 times
# 1 +- 4.302653, the quantile of Student's t for two degrees of freedom.
compare_has_students_interval() {
	local steps='loop loop long loop loop loop'

	echo "$steps" | tr ' ' '\n' >steps
	# shellcheck disable=SC2016 # the hook's shell expands it
	run pmcctl compare -j -r 3 --warmup 0 -e instructions:u \
		--pre 'read -r s <steps; ln -sf $s next; sed -i 1d steps' loop ./next
	expect_equal '633 -2092 3358 no difference' \
		"$(jq -r '[(.change, ."change-low", ."change-high" | round), .verdict] | join(" ")' \
			<<<"$stderr")"
}

compare_takes_turns_and_stops_at_a_failure() {
	run pmcctl compare -r 3 -e cs 'echo A' 'echo B'
	expect_equal 'B A A B B A A B' "$(xargs <<<"$stdout")"
	run pmcctl compare -e cs true 'true; exit 7'
	expect_equal 7 "$status"
	expect_match $'^pmcctl: [^\n]*exit 7[^\n]*$' "$stderr"
}

run_case the_file_has_the_documented_fields pmu lab
run_case a_baseline_of_release_0_1_0_still_gates skylake
run_case only_growth_over_the_limit_gives_3 pmu lab
run_case a_failed_command_keeps_its_status_and_the_file pmu lab
run_case a_mismatch_is_an_error pmu root
run_case a_count_that_is_not_exact_is_an_error pmu
run_case compare_finds_a_difference_and_no_other pmu lab
run_case compare_has_students_interval pmu lab
run_case compare_takes_turns_and_stops_at_a_failure
finish
