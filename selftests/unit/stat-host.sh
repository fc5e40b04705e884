#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What `pmcctl stat` does around the counting. With -n, that needs no driver.
# shellcheck disable=SC2317,SC2016 # run_case calls the functions; inner shells expand their text
# shellcheck source=selftests/stat-support.bash
. "$(dirname "$0")/../stat-support.bash" 2>/dev/null

# on_terminal COMMAND: sets stdout to all that it shows.
on_terminal() {
	run env -u NO_COLOR TERM=xterm script -qec "$1" /dev/null
}

# In the second run, pmcctl has had handlers of its own.
the_command_gets_what_pmcctl_got() {
	local look=(grep -hE '^(Sig(Ign|Blk)|Umask)|^Max' /proc/self/status /proc/self/limits)
	local odd=(prlimit --nofile=77 env '--ignore-signal=INT,CHLD' --block-signal=USR1) expected

	expected=$("${odd[@]}" "${look[@]}")
	run "${odd[@]}" pmcctl stat -n -r 2 --timeout 60000 "${look[@]}"
	expect_equal "0 $expected"$'\n'"$expected" "$status $stdout"

	mkfifo fifo
	expected=$(ls /proc/self/fd <&- 9</dev/null)
	run pmcctl stat -n -r 2 -o out --control fifo:fifo ls /proc/self/fd <&- 9</dev/null
	expect_equal "$expected"$'\n'"$expected" "$stdout"
	run pmcctl stat -n printf '[%s]' '' -x 'a b' -- '*'
	expect_equal '[][-x][a b][--][*]' "$stdout"
}

int_and_term_are_passed_on() {
	local signal

	for signal in INT TERM; do
		run env --default-signal pmcctl stat -n -r 5 --post 'echo post' \
			sh -c "trap 'echo got; exit 9' $signal; kill -$signal \$PPID; while :; do :; done"
		expect_equal $'9 got\npost' "$status $stdout"
		expect_match 'seconds time elapsed' "$stderr"
	done
}

hooks_surround_each_run() {
	run pmcctl stat -n -r 2 --pre 'echo pre' --post 'echo post' echo run
	expect_equal 'pre run post pre run post' "$(xargs <<<"$stdout")"
	expect_match '\(2 runs\).* \+- [0-9.]+ seconds time elapsed +\( \+-' "$stderr"
	run pmcctl stat -n --pre 'exit 4' echo ran
	expect_error --pre 'status 4'
}

the_first_failure_is_the_status() {
	run pmcctl stat -n -r 3 sh -c '[ -e failed ] || { touch failed; exit 7; }'
	expect_equal 7 "$status"
	run pmcctl stat -n -I 10 sh -c 'exit 7'
	expect_equal 7 "$status"
}

a_timeout_ends_the_command_and_is_no_failure() {
	run timeout 60 pmcctl stat -n --timeout 20 sleep 1000
	expect_equal 0 "$status"
	expect_match 'seconds time elapsed' "$stderr"
	run timeout 60 pmcctl stat -n -I 10 --interval-count 2 sleep 1000
	expect_equal 0 "$status"
}

control_takes_descriptors_and_answers_as_perf() {
	mkfifo ctl ack
	run pmcctl stat -n -D -1 --control fd:7,8 7<>ctl 8<>ack \
		sh -c 'printf "enable\nnonsense\0" >&7; timeout 20 head -c 10 <&8 | od -An -tx1'
	expect_equal ' 61 63 6b 0a 00 61 63 6b 0a 00' "$stdout"
	expect_match "ignoring 'nonsense'" "$stderr"
}

append_keeps_the_file() {
	pmcctl stat -n -o log true
	pmcctl stat -n -o log --append true
	pmcctl stat -n --log-fd 3 true 3>>log
	expect_equal '2 3' "$(grep -c '^# started' log) $(grep -c elapsed log)"
	run pmcctl stat -n -o /dev/full true
	expect_error 'No space'
}

no_aslr_repeats_the_addresses() {
	run pmcctl stat -n -r 2 --no-aslr grep stack /proc/self/maps
	expect_equal 2 "$(uniq -c <<<"$stdout" | awk '{ print $1 }')"
	run pmcctl stat -n --no-aslr --post 'cat /proc/self/personality' true
	expect_equal "$(</proc/self/personality)" "$stdout"
}
have_personalities() { setarch -R true 2>/dev/null; }

pin_needs_no_driver() {
	run pmcctl stat -n --pin grep Cpus_allowed_list /proc/self/status
	expect_match $'^Cpus_allowed_list:\t[0-9]+$' "$stdout"
}

progress_is_only_for_a_terminal() {
	on_terminal 'pmcctl stat -n -r 3 true'
	expect_match 'run 1 of 3.*run 3 of 3' "$stdout"
	run pmcctl stat -n -r 3 true
	expect_match '\(3 runs\)' "$stderr"
	expect_no_match 'run 1' "$stderr"
}

# expect_refusal REGEX ARGUMENT...
expect_refusal() {
	run pmcctl stat -n "${@:2}" echo ran
	expect_error "$1"
}

bad_options_name_the_cause() {
	expect_refusal "-r takes.*'3x'" -r 3x
	expect_refusal "-I takes.*'-5'" -I -5
	expect_refusal "'1,x' is not a list" -p 1,x
	expect_refusal 'do not go together' -p 1 -t 1
	expect_refusal 'do not go together' -x, -j
	expect_refusal 'add --control' -D -1
	expect_refusal mkfifo --control fifo:no-such-fifo
	expect_refusal 'not open' --control fd:99
	expect_refusal 'needs --baseline' --fail-over instructions=1%
	expect_refusal 'other tasks' --per-process -r 2
	run pmcctl compare true
	expect_error 'two commands'
}

# All that needs no driver; stat-gate.sh has the rest.
a_baseline_of_release_0_1_0_is_read() {
	local file=$selftests/stored/0.1.0-baseline.json

	run pmcctl stat --baseline "$file" --fail-over instructions=1%,branches:u=1%,cycles=1% true
	expect_error "lacks the event 'cycles'"
}

markers_do_nothing_without_a_collector() {
	run env PMC_REGIONS=2147483647 marked plain awkward threads unpaired
	expect_equal 0 "$status$stdout$stderr"
}

every_help_has_examples() {
	local name names

	names=$(pmcctl --help | awk '/^  [a-z]/ { print $1 }')
	expect_match 'compare.*stat' "$names"
	expect_equal "$(sort <<<"$names")" "$names"
	for name in $names; do
		run "$programs/../../pmcctl" "$name" --help
		expect_match "Examples?:.*pmcctl $name" "$stdout"
	done
}

# expect_completion REGEX WORD...
expect_completion() {
	COMP_WORDS=(pmcctl "${@:2}") COMP_CWORD=$(($# - 1))
	_pmcctl
	expect_match "$1" "${COMPREPLY[*]}"
}

completion_knows_subcommands_options_and_events() {
	# shellcheck source=tools/pmcctl/completion.bash
	. "$selftests/../tools/pmcctl/completion.bash"
	# The host has no driver to say which CPU it is.
	pmcctl() {
		[[ $1 != list ]] || set -- "$@" --cpu skl
		command pmcctl "$@"
	}
	expect_completion '^compare$' comp
	expect_completion '^L2_RQSTS.MISS$' stat -e l2_rqsts.mis
	expect_completion '^--per-process$' stat -x , --per-p
	expect_completion '^cs,task-clock$' stat -e cs,task-c
	expect_completion '^page-faults$' compare --event = page-f
	expect_completion '^TopdownL1$' stat -M topd
	expect_completion '(^| )pmcctl( |$)' stat -a -- pmcct
	expect_completion '(^| )pmcctl( |$)' top -- pmcct
	expect_completion '^$' stat ls --per-p
}

run_case the_command_gets_what_pmcctl_got
run_case int_and_term_are_passed_on
run_case hooks_surround_each_run
run_case the_first_failure_is_the_status
run_case a_timeout_ends_the_command_and_is_no_failure
run_case control_takes_descriptors_and_answers_as_perf
run_case append_keeps_the_file
run_case no_aslr_repeats_the_addresses personalities
run_case pin_needs_no_driver
run_case progress_is_only_for_a_terminal
run_case bad_options_name_the_cause
run_case a_baseline_of_release_0_1_0_is_read
run_case markers_do_nothing_without_a_collector
run_case every_help_has_examples
run_case completion_knows_subcommands_options_and_events
finish
