#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Linux's perf, which knows nothing of the lab, gets the documented counts from it.
# shellcheck source=selftests/lab/tests/support/tap.sh
. "$(dirname "$0")/support/tap.sh"

readonly loop=build/selftests/lab/loop instructions=2000004 branches=1000000
readonly last_cpu=$(($(nproc) - 1))

# set_for_now SYSCTL VALUE
set_for_now() {
	local file=/proc/sys/kernel/$1

	(($(<"$file") != $2)) || return 0
	restore+="echo $(<"$file") >$file;"
	echo "$2" >"$file"
}

restore=
trap 'eval "$restore"' EXIT
# The counter that the watchdog holds would make perf take turns.
set_for_now nmi_watchdog 0
# perf record would spend most of a minute on /proc/kallsyms.
set_for_now kptr_restrict 2

# stat CPU PERF-ARGUMENTS...: runs the loop there, and sets counts to perf's rows.
stat() {
	mapfile -t counts < <(taskset -c "$1" perf stat -x, "${@:2}" "$loop" 2>&1 | cut -d, -f1)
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

	rm -f /tmp/perf.data
	taskset -c "$1" perf record -q -B -N --no-bpf-event --synth=no -o /tmp/perf.data \
		-e "$2/instructions/u" -c $period "$loop"
	taken=$(perf report -i /tmp/perf.data --stats | awk '/SAMPLE/ { print $3; exit }')
	check "$2 samples" near "$taken" $((instructions / period))
}

# agrees CPU PMU [NAME EVENT EXPECTED]...: counts the events together, as perf places them.
agrees() {
	local cases=("${@:3}") events=() i

	for ((i = 0; i < ${#cases[@]}; i += 3)); do
		events+=(-e "$2/${cases[i + 1]}/u")
	done
	stat "$1" "${events[@]}"
	for ((i = 0; i < ${#cases[@]}; i += 3)); do
		check "$2 counts ${cases[i]}" near "${counts[i / 3]}" "${cases[i + 2]}" 20
	done
}

# Events that perf has to place with care, beside those that would take their counters.
core_events() {
	local qualified=(qualifiers 'event=0xc5,umask=1,cmask=2,edge,inv' "$(synthetic 0xc5 1 2 1 1)")
	local reference=('reference cycles' 'event=0,umask=3' $((instructions * 3 / 2)))
	local offcore=event=0xb7,umask=1,offcore_rsp
	local two_masks=('an offcore mask' "$offcore=0x701" "$(synthetic 0xb7 1 0 0 0 0x701)"
		'a second mask' "$offcore=0x102" "$(synthetic 0xbb 1 0 0 0 0x102)")

	case $LAB_CPU in
	coreduo) agrees 0 cpu 'a constrained event' event=0x12 "$(synthetic 0x12 0)" "${qualified[@]}" ;;
	core2)
		agrees 0 cpu "${qualified[@]}" "${reference[@]}" \
			'a constrained event' event=0xcb,umask=1 "$(synthetic 0xcb 1)"
		;;
	atom) agrees 0 cpu "${qualified[@]}" "${reference[@]}" ;;
	nehalem)
		agrees 0 cpu "${qualified[@]}" "${reference[@]}" "${two_masks[@]:0:3}" \
			'a constrained event' event=0x40,umask=1 "$(synthetic 0x40 1)"
		;;
	westmere)
		agrees 0 cpu "${qualified[@]}" "${reference[@]}" "${two_masks[@]}" \
			'a constrained event' event=0xb3,umask=1 "$(synthetic 0xb3 1)"
		;;
	haswell | skylake)
		agrees 0 cpu "${qualified[@]}" "${reference[@]}" "${two_masks[@]}" \
			'a constrained event' event=0xc0,umask=1 $instructions
		;;
	alderlake)
		agrees 0 cpu_core "${qualified[@]}" "${reference[@]}" \
			'an offcore mask' event=0x2a,umask=1,offcore_rsp=1 "$(synthetic 0x2a 1 0 0 0 1)"
		agrees $last_cpu cpu_atom "${qualified[@]}" "${two_masks[@]:0:3}"
		;;
	zen*) agrees 0 cpu "${qualified[@]}" 'with Merge' event=3,umask=1 "$(synthetic 3 1)" ;;
	# Debian's kernels ignore the constraints of family 15h: see docs/lab.md.
	*) agrees 0 cpu "${qualified[@]}" ;;
	esac
}

# distinct FILE: how many values that file of sysfs has among the CPUs.
distinct() {
	sort -u /sys/devices/system/cpu/cpu[0-9]*/"$1" | wc -l
}

# is_a_quarter PART WHOLE
is_a_quarter() {
	near "$1" $(($2 / 4)) $(($2 / 40)) && (($1 > 0))
}

# shared PMU INSTANCES: event 0x0e happens once in four instructions.
shared() {
	local rows total events

	perf stat -x, -a -A -o /tmp/rows -e "instructions,$1/event=0x0e/" \
		taskset -c $last_cpu sh -c "for i in \$(seq 20); do $loop; done"
	read -r rows events total < <(awk -F, -v pmu="$1" '/instructions/ { total += $2 }
		index($4, pmu) == 1 { rows++; events += $2 }
		END { printf "%d %.0f %.0f\n", rows, events, total }' /tmp/rows)
	check "$1 exists $2 times" near "$rows" "$2"
	check "$1 counts the work of its CPUs" is_a_quarter "$events" "$total"
}

shared_counters() {
	local packages

	packages=$(distinct topology/physical_package_id)
	case $LAB_CPU in
	nehalem | westmere)
		insmod /kmods/arch/x86/events/intel/intel-uncore.ko*
		shared uncore "$packages"
		rmmod intel_uncore
		;;
	zen*)
		shared amd_df "$packages"
		shared amd_l3 "$(distinct cache/index3/shared_cpu_list)"
		;;
	esac
}

echo 'TAP version 13'
case $LAB_CPU in
none)
	stat 0 -e instructions:u
	check 'perf finds no PMU' test "${counts[0]}" = '<not supported>'
	finish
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
core_events
shared_counters
finish
