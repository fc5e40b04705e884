#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Linux's perf, which knows nothing of the lab, gets the documented counts from it.
# shellcheck source=selftests/lab/tests/support/tap.sh
. "$(dirname "$0")/support/tap.sh"

readonly loop=build/selftests/lab/loop instructions=2000004 branches=1000000
readonly last_cpu=$(($(nproc) - 1))

# The counter that the watchdog holds would make perf take turns.
watchdog=$(</proc/sys/kernel/nmi_watchdog)
if ((watchdog)); then
	echo 0 >/proc/sys/kernel/nmi_watchdog
	trap 'echo 1 >/proc/sys/kernel/nmi_watchdog' EXIT
fi

# stat CPU PERF-ARGUMENTS...: runs the loop there, and sets counts to perf's rows.
stat() {
	mapfile -t counts < <(taskset -c "$1" perf stat -x, "${@:2}" "$loop" 2>&1 |
		awk -F, '/^(S|CPU)[0-9]/ { print $(NF > 8 ? 3 : 2); next } { print $1 }')
}

# synthetic EVENT UMASK [CMASK EDGE INV EXTRA]: restates the formula of docs/lab.md.
synthetic() {
	local sum=$((7 * $1 + $2 + 11 * ${3:-0} + 29 * ${4:-0} + 43 * ${5:-0} + 13 * ${6:-0}))

	echo $((instructions / (3 + sum % 97)))
}

# counts_exactly CPU PMU
counts_exactly() {
	stat "$1" -e "$2/instructions/u,$2/branch-instructions/u"
	check "$2 counts instructions" near "${counts[0]}" $instructions
	check "$2 counts branches" near "${counts[1]}" $branches
}

# samples CPU PMU
samples() {
	local period=100003 taken

	taskset -c "$1" perf record -q -B -N --no-bpf-event --synth=no -o /tmp/perf.data \
		-e "$2/instructions/u" -c $period "$loop"
	taken=$(perf report -i /tmp/perf.data --stats | awk '/SAMPLE/ { print $3; exit }')
	check "$2 samples" near "$taken" $((instructions / period))
}

echo 'TAP version 13'
case $LAB_CPU in
none)
	stat 0 -e instructions:u
	check 'perf finds no PMU' test "${counts[0]}" = '<not supported>'
	;;
alderlake)
	counts_exactly 0 cpu_core
	counts_exactly $last_cpu cpu_atom
	samples 0 cpu_core
	samples $last_cpu cpu_atom
	;;
*)
	counts_exactly $last_cpu cpu
	samples $last_cpu cpu
	;;
esac
finish
