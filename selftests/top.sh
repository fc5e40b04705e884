#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# pmcctl top, as tmux shows it.
# shellcheck disable=SC2317 # run_case calls the functions
# shellcheck source=selftests/record/support.sh
. "$(dirname "$0")/record/support.sh"

have_tmux() { command -v tmux >/dev/null; }

# A server of our own, which ends with its one session.
terminal() { LC_ALL=C.UTF-8 SHELL=/bin/sh tmux -S "$scratch/tmux" -f /dev/null "$@"; }

# start_top ARGUMENT...
start_top() {
	terminal new-session -d -x 100 -y 20 bash -c \
		'trap : INT; pmcctl top -d 0.5 "$@"; echo "status $?"; read -r' top "$@" ||
		fail_case 'tmux does not start'
	trap 'terminal kill-server; kill -KILL ${busy-} 2>/dev/null' EXIT
}

shows() {
	stdout=$(terminal capture-pane -p)
	[[ $stdout =~ $1 ]]
}

# press KEY REGEX
press() {
	terminal send-keys "$1"
	eventually shows "$2"
}

it_needs_a_terminal_and_a_sane_delay() {
	run pmcctl top
	expect_error 'needs a terminal'
	run pmcctl top -d 0
	expect_error '-d takes seconds'
}

wrong_kernel_symbols_are_refused_before_the_screen_opens() {
	start_top -k split
	eventually shows $'^pmcctl: split is not the running kernel[^\n]*\nstatus 125'
}

a_process_scrolls_resizes_and_quits() {
	start_busy ./split -1 nap
	start_top -e instructions:u,branches:u -c 300007 -g -p "$busy"
	eventually shows '^instructions:u: [0-9]+ samples.*self +total +samples +module +function
 +[78][0-9]\.[^a-z]+split +three_quarters
 +[12][0-9]\.[^a-z]+split +one_quarter
.* 100\.00% +0 +split +main
.*so far 0 lost, [0-9]+ throttled'
	terminal resize-window -x 40 -y 6
	eventually shows $'\nq quits . rows 1-2 of '
	terminal resize-window -x 100 -y 6
	press Down $'function\n[^\n]*one_quarter\n.*rows 2-3 of '
	press End 'rows 4-5 of 5'
	press Tab $'^branches:u: .*function\n[^\n]*three_quarters\n.*rows 1-2 of '
	press q 'status 0'
}

the_machine_is_the_default_and_names_stay_text() {
	local name=$'\e[2Jé\a'

	cp split "$name"
	start_busy "./$name" -1 nap
	start_top "${by_period[@]}" -s comm,sym
	eventually shows $'comm +function\n.*\\?\\[2Jé\\? +three_quarters'
	press C-c 'status 0'
}

a_command_is_kept_off_the_screen_and_gives_its_status() {
	start_top "${by_period[@]}" -- \
		sh -c 'echo noise; until [ -e enough ]; do ./split 3 nap; done; exit 7'
	eventually shows 'split +three_quarters'
	touch enough
	eventually shows 'status 7'
	expect_no_match noise "$stdout"
}

# A FIFO stands in for a kernel that is slow to list its symbols.
tables_do_not_wait_for_the_kernels_names() {
	mkfifo symbols
	start_top -e instructions:k -c "$period" --kallsyms symbols
	eventually shows 'kernel, loading names'
	echo 'ffffffff81000000 T _text' >symbols
	eventually shows '\[kernel\] +_text'
	press q 'status 0'
}

quitting_ends_the_command() {
	start_top "${by_period[@]}" -- sh -c 'echo $$ >pid; exec ./split -1 nap'
	eventually shows 'split +three_quarters'
	press q 'status 0'
	[[ ! -e /proc/$(<pid) ]] || fail_case 'it runs on'
}

losses_and_throttling_are_stated() {
	start_busy ./split -1 nap
	start_top -e instructions:u -c 1 -m 1 -p "$busy"
	eventually shows 'so far [1-9][0-9]* lost, [1-9][0-9]* throttled'
}

a_jit_map_is_read_again() {
	start_busy ./host
	start_top "${by_period[@]}" -p "$busy"
	eventually shows "perf-$busy.map +.unknown."
	echo "$(<busy.out) compiled_late" >"/tmp/perf-$busy.map"
	eventually shows "perf-$busy.map +compiled_late"
	rm "/tmp/perf-$busy.map"
}

run_case it_needs_a_terminal_and_a_sane_delay
for name in a_process_scrolls_resizes_and_quits quitting_ends_the_command a_jit_map_is_read_again \
	a_command_is_kept_off_the_screen_and_gives_its_status \
	wrong_kernel_symbols_are_refused_before_the_screen_opens; do
	run_case $name pmu tmux
done
run_case the_machine_is_the_default_and_names_stay_text pmu tmux root
run_case tables_do_not_wait_for_the_kernels_names pmu tmux root
if have_root; then
	shortest=$(<"$mincount")
	echo 1 >"$mincount"
fi
run_case losses_and_throttling_are_stated pmu tmux root
! have_root || echo "$shortest" >"$mincount"
finish
