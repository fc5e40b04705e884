#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# In each mode, one parser reads the -x and -j of perf and of pmcctl, and gets the same counts.
# shellcheck disable=SC2317 # run_case calls the functions
# shellcheck source=selftests/stat-support.bash
. "$(dirname "$0")/stat-support.bash"

readonly pair=cycles:u,instructions:u

# agree PREFIX SLACK ARGUMENT...: see stat-parse.jq.
agree() {
	local format tool slack=$2

	have_lab || slack=$((slack + 5000000))
	for format in '-x,' -j; do
		for tool in perf pmcctl; do
			run "$tool" stat "$format" -o "$tool.out" -e "$pair" "${@:3}"
			expect_equal 0 "$status"
		done
		run jq -nr --arg prefix "$1" --argjson slack "$slack" --rawfile ours pmcctl.out \
			--rawfile perfs perf.out -f "$selftests/stat-parse.jq"
		expect_equal '0 ' "$status $stdout"
	done
}

# Each tool's own work on the CPUs is part of the count.
readonly system_slack=$((long_instructions / 10)) service_slack=5000
readonly pinned_long=(taskset -c 1 long)

a_command() { agree '' 0 -e L1-icache-prefetch-misses launch ./loop; }
no_inherit() { agree '' 0 -i threads; }
repeats() { agree '' 0 -r 2 loop; }
# If the command ends while perf prints an interval, perf drops what it did since the read.
intervals() { agree interval 100000 -I 10 sh -c 'long; sleep 0.5'; }
all_cpus() { agree '' "$system_slack" -a "${pinned_long[@]}"; }
each_cpu() { agree cpu "$system_slack" -a -A "${pinned_long[@]}"; }
each_core() { agree 'core aggregate-number' "$system_slack" -a --per-core "${pinned_long[@]}"; }

each_socket_in_intervals() {
	agree 'interval socket aggregate-number' "$system_slack" -C 1 -I 100 --per-socket \
		"${pinned_long[@]}"
}

each_thread_of_a_process() {
	start_service 3
	agree thread "$service_slack" -p "$service" --per-thread "${one_request[@]}"
}

some_threads() {
	local tasks

	start_service 3
	tasks=("/proc/$service/task/"*)
	agree '' "$service_slack" -t "${tasks[1]##*/},${tasks[2]##*/}" "${one_request[@]}"
}

# The command gives the orders, and they enclose one of its three loops.
under_control() {
	mkfifo ctl ack
	agree '' 100000 -D -1 --control fifo:ctl,ack sh -c \
		'loop; echo enable >ctl; read -r _ <ack; loop; echo disable >ctl; read -r _ <ack; loop'
}

in_german=(env -u LC_ALL LOCPATH="$programs/locales" LANG=de_DE)

only_people_get_the_locale() {
	run "${in_german[@]}" pmcctl stat -e "task-clock,$pair" loop
	expect_match $'\n +[0-9.]+,[0-9]{2} msec task-clock .*\n {9}2\\.000\\.004      instr' "$stderr"
	run "${in_german[@]}" pmcctl stat -x';' -e "task-clock,$pair" loop
	expect_match '^[0-9]+\.[0-9]{2};msec;[^,]*2000004;[^,]*;0\.50;insn per cycle$' "$stderr"
	run "${in_german[@]}" pmcctl stat -j -e "$pair" loop
	expect_match '"2000004\.000000".*"metric-value" : 0\.500000' "$stderr"
}

only_a_terminal_gets_colours() {
	run env -u NO_COLOR TERM=xterm script -qec 'pmcctl stat -e cs true' /dev/null
	expect_match $'\e\\[1m[0-9]' "$stdout"
	run env NO_COLOR=1 TERM=xterm script -qec 'pmcctl stat -e cs true' /dev/null
	expect_match $'^[^\e]* cs[^\e]*$' "$stdout"
	run env -u NO_COLOR TERM=xterm pmcctl stat -e cs true
	expect_match $'^[^\e]* cs[^\e]*$' "$stderr"
}

run_case only_people_get_the_locale pmu lab
run_case only_a_terminal_gets_colours
for mode in a_command no_inherit repeats intervals all_cpus each_cpu each_core \
	each_socket_in_intervals each_thread_of_a_process some_threads under_control; do
	run_case $mode pmu perf root
done
finish
