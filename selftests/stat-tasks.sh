#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# `pmcctl stat` on tasks: running ones, each process, too many events, and capabilities.
# shellcheck disable=SC2317 # run_case calls the functions
# shellcheck source=selftests/stat-support.bash
. "$(dirname "$0")/stat-support.bash"

readonly million=1000000

# order WORD: gives it, and waits for the answer.
order() {
	local answer

	echo "$1" >&"$ctl"
	IFS= read -r -t 60 -d '' -u "$ack" answer || fail_case "no answer to $1"
	expect_equal $'ack\n' "$answer"
}

# in_control ARGUMENT...: starts a `stat` that waits for orders, and sets counter to its PID.
in_control() {
	rm -f ctl ack
	mkfifo ctl ack
	exec {ctl}<>ctl {ack}<>ack
	pmcctl stat -x, -o counts -D -1 --control fifo:ctl,ack "$@" {requests}>&- &
	counter=$!
	trap 'kill "$counter" 2>/dev/null' EXIT
	order ping
}

request() {
	echo >&"$requests"
	read -r -u "$answers"
}

end_of_counter() {
	wait "$counter" || fail_case "pmcctl ended with $?"
	stderr=$(tail -n +3 counts)
}

threads_that_come_and_go_during_the_attach_count_once() {
	start_service 8 churn
	in_control -e instructions:u -p "$service"
	request
	order enable
	request
	order disable
	request
	kill -INT "$counter"
	end_of_counter
	expect_between $((8 * million)) $((8 * million + 20000)) "$(field 1 1)"
}

it_ends_with_the_last_of_its_processes() {
	local sleeper tasks

	sleep 1000 &>/dev/null &
	sleeper=$!
	start_service 2
	tasks=("/proc/$service/task/"*)
	in_control -e instructions:u -p "$service,$sleeper,$service,${tasks[1]##*/}"
	order enable
	kill "$sleeper"
	request
	exec {requests}>&-
	end_of_counter
	expect_between $((2 * million)) $((2 * million + 20000)) "$(field 1 1)"
}

it_ends_with_its_thread() {
	local tasks

	start_service 2
	tasks=("/proc/$service/task/"*)
	in_control -e instructions:u -t "${tasks[1]##*/}"
	order enable
	request
	exec {requests}>&-
	end_of_counter
	expect_between "$million" $((million + 5000)) "$(field 1 1)"

	run pmcctl stat -p "$service" echo ran
	expect_error "$service" 'no such'
}

a_delay_leaves_the_start_out() {
	count -D 600000 -e instructions:u loop
	expect_equal '<not counted>' "$(field 1 1)"
	count -D 1 -e instructions:u -- sh -c 'sleep 2; loop'
	expect_between "$loop_instructions" $((loop_instructions + 2 * million)) "$(field 1 1)"
}

each_process_has_its_exact_share() {
	count --per-process -e instructions:u -- launch ./loop
	expect_match '^loop-[0-9]+ launch-[0-9]+$' "$(column 1)"
	expect_count $((500008 + loop_instructions)) "$(field 1 2)"
	expect_count 500014 "$(field 2 2)"

	run pmcctl stat --per-process -e instructions:u,task-clock -- launch ./loop
	expect_match $'\n process +parent +instructions:u +task-clock\n loop-[0-9]+ +[0-9]+ +[0-9]+ ' \
		"$stderr"
}

each_thread_has_too() {
	count --per-thread -e instructions:u threads
	expect_equal 49 "$(grep -c "^threads-[0-9]*,$thread_instructions," <<<"$stderr")"
}

# The intervals make it reap while the processes come and go, and the namespace reuses their ids.
processes_with_one_id_stay_apart() {
	# shellcheck disable=SC2016 # the inner shell expands it
	local script='for i in 1 2 3; do echo 99 >/proc/sys/kernel/ns_last_pid; loop; done'

	run unshare --pid --fork pmcctl stat -x, --per-process -e instructions:u sh -c "$script"
	expect_equal 3 "$(grep -c '^loop-100,20[0-9]\{5\},' <<<"$stderr")"
	count --per-process -I 10 -e instructions:u launch ./long
	expect_count $((1000022 + long_instructions)) \
		"$(awk -F, '{ sum += $3 } END { print sum }' <<<"$stderr")"
}

a_tasks_name_stays_text() {
	cp loop $'=a,"\e\xff'
	count --per-process -e instructions:u $'./=a,"\e\xff'
	expect_match $'^"\'=a,""\\?\xff-[0-9]+",' "$stderr"
	run pmcctl stat -j --per-process -e instructions:u $'./=a,"\e\xff'
	expect_match $'^=a,"\e\\?-[0-9]+$' "$(jq -r .process <<<"$stderr")"
}

too_many_events_take_turns_and_are_marked() {
	local value percent seen=0

	count -e "task-clock,cpu-migrations,$(many_events 8)" sh -c 'long; long; long'
	expect_equal '100.00 100.00' "$(field 1 5) $(field 2 5)"
	while IFS=, read -r value _ _ _ percent _; do
		expect_between 1 99 "${percent%.*}"
		expect_between "$long_instructions" $((9 * long_instructions)) "$value"
		seen=$((seen + 1))
	done < <(tail -n +3 <<<"$stderr")
	expect_equal 8 "$seen"

	run pmcctl stat -d -e "$(many_events 8)" long
	expect_match '\([0-9]+\.[0-9]+%\).* L1-dcache-load-misses .*estimates' "$stderr"
	run pmcctl stat -e "{$(many_events 12)}" echo ran
	expect_error braces
}

a_rerun_counts_them_all_exactly() {
	count --rerun --pre 'echo run' -e "$(many_events 9)" loop
	expect_equal "$loop_instructions,100.00" "$(cut -d, -f1,5 <<<"$stderr" | sort -u)"
	expect_equal 9 "$(wc -l <<<"$stderr")"
	expect_match $'^run\nrun(\nrun)?$' "$stdout"
}

# Runs of 2, 40 and 2 million instructions.
repeats_give_the_mean_and_its_standard_error() {
	ln -sf loop next
	count -r 3 --post 'mv next last; mv later next; ln -sf loop later' \
		--pre '[ -e later ] || ln -s long later' -e instructions:u ./next
	expect_equal '14666671 86.36%' "$(field 1 1) $(field 1 4)"
}

file_capabilities_stay_with_pmcctl() {
	local grep_caps='grep -E "Cap(Prm|Eff|Amb|Inh)" /proc/self/status'

	cp pmcctl capable
	setcap cap_perfmon=p capable
	run "${as_member[@]}" ./capable stat -x, -e page-faults:k --pre "$grep_caps" sh -c "$grep_caps"
	expect_equal 0 "$status"
	expect_equal '8 0000000000000000' "$(cut -f2 <<<"$stdout" | uniq -c | xargs)"

	# The program counts its regions itself, so it can see only user mode.
	run "${as_member[@]}" ./capable stat -x, --regions -e instructions marked plain
	expect_match $'\ninner,100,[0-9]+,,instructions:u,' "$stderr"
}

pin_keeps_the_command_on_one_cpu() {
	count --pin -e cs grep Cpus_allowed_list /proc/self/status
	expect_match $'\t0$' "$stdout"
	count --pin=1 -e cs grep Cpus_allowed_list /proc/self/status
	expect_match $'\t1$' "$stdout"
}

run_case threads_that_come_and_go_during_the_attach_count_once pmu
run_case it_ends_with_the_last_of_its_processes pmu
run_case it_ends_with_its_thread pmu
run_case a_delay_leaves_the_start_out pmu
run_case each_process_has_its_exact_share pmu
run_case each_thread_has_too pmu lab
run_case processes_with_one_id_stay_apart pmu root
run_case a_tasks_name_stays_text pmu
run_case too_many_events_take_turns_and_are_marked pmu lab
run_case a_rerun_counts_them_all_exactly pmu lab
run_case repeats_give_the_mean_and_its_standard_error pmu lab
run_case file_capabilities_stay_with_pmcctl pmu root
run_case pin_keeps_the_command_on_one_cpu lab
finish
