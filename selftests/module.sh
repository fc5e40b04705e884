#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The life of pmc.ko. Outside the lab, set PMC_KO to its absolute path to allow unloading it.
# shellcheck disable=SC2317 # run_case calls the functions
# shellcheck source=selftests/support/shell.sh
. "$(dirname "$0")/support/shell.sh"

have_PMC_KO() { [[ -f ${PMC_KO-} ]]; }

device_group=$(stat -c %g /dev/pmc)

load() {
	[[ -e /dev/pmc ]] || { insmod "$PMC_KO" && chgrp "$device_group" /dev/pmc; }
}

# The module comes back when the case ends, however it does.
unload() {
	trap load EXIT
	run rmmod pmc
	expect_equal 0 "$status"
	[[ ! -e /dev/pmc && ! -e /sys/module/pmc ]] || fail_case 'the module left something behind'
}

rmmod_is_refused_while_the_device_is_open() {
	trap load EXIT
	exec {device}</dev/pmc
	run rmmod pmc
	expect_match 'in use' "$stderr"
	exec {device}<&-
	unload
}

# Straight after a run, the hooks are still lingering.
rmmod_is_clean_after_a_count() {
	local before

	before=$(<"$watchdog")
	run pmcctl stat launch ./threads
	expect_equal 0 "$status"
	unload
	expect_equal "$before" "$(<"$watchdog")"
	# A timer or a hook that was left behind would now run freed code.
	sleep 1.1
	launch ./migrate

	load
	expect_equal '660 root' "$(stat -c '%a %U' /dev/pmc)"
	run pmcctl stat -x, -e page-faults loop
	expect_match '^[1-9][0-9]*,,page-faults' "$stderr"
}

# A probe that served to find an address would be gone again, or come with a call to kallsyms.
its_one_kprobe_is_a_hook() {
	mountpoint -q /sys/kernel/debug || mount -t debugfs debugfs /sys/kernel/debug
	expect_match $'^[^\n]* k +perf_event_mmap\\+0x[0-4] [^\n]*$' \
		"$(</sys/kernel/debug/kprobes/list)"
	run objdump -r -j .text -j .init.text -j .text.unlikely "$PMC_KO"
	expect_equal register_kprobe "$(grep -oE '\b(register_k(ret)?probes?|kallsyms_\w+)' <<<"$stdout")"
}

a_missing_module_gets_one_line() {
	unload
	run pmcctl stat echo ran
	expect_error /dev/pmc 'modprobe pmc|insmod'
}

run_case rmmod_is_refused_while_the_device_is_open root PMC_KO
run_case rmmod_is_clean_after_a_count root PMC_KO
run_case its_one_kprobe_is_a_hook lab
run_case a_missing_module_gets_one_line root PMC_KO
finish
