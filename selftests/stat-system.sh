#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# `pmcctl stat` on CPUs: -a, -C, the breakdowns, shared counters, hybrid CPUs and KVM hosts.
# shellcheck disable=SC2317 # run_case calls the functions
# shellcheck source=selftests/stat-support.bash
. "$(dirname "$0")/stat-support.bash"

ncpus=$(nproc)
last_cpu=$((ncpus - 1))
nsockets=$(sort -u /sys/devices/system/cpu/cpu[0-9]*/topology/physical_package_id | wc -l)

# The lab counts a shared event as the instructions of its CPUs, over a divisor.
case ${LAB_CPU-} in
nehalem | westmere) shared=uncore/event=0x2c/ divisor=$((3 + 7 * 0x2c % 97)) ;;
zen2 | zen4) shared=amd_df/event=0x07/ divisor=$((3 + 7 * 0x07 % 97)) ;;
esac

have_shared_counters() { [[ -v shared ]]; }
have_hybrid() { [[ -e /sys/bus/event_source/devices/cpu_atom ]]; }

# `long` dwarfs whatever else runs meanwhile.
expect_long() {
	expect_between $((long_instructions * 99 / 100)) $((long_instructions * 5 / 4)) "$1"
}

all_cpus_add_up() {
	count -a -e instructions:u -- taskset -c "$last_cpu" long
	expect_long "$(field 1 1)"
}

each_cpu_has_its_own_count() {
	count -a -A -e instructions:u,branches:u -- taskset -c "$last_cpu" long
	expect_equal "$(seq -f CPU%g 0 "$last_cpu" | xargs) $(seq -f CPU%g 0 "$last_cpu" | xargs)" \
		"$(column 1)"
	expect_long "$(field "$ncpus" 2)"
	expect_between 0 $((long_instructions / 4)) "$(field 1 2)"
}

a_list_counts_only_its_cpus() {
	count -C "$last_cpu" -e instructions:u -- taskset -c "$last_cpu" long
	expect_long "$(field 1 1)"
	count -C 0 -A -e instructions:u -- taskset -c "$last_cpu" long
	expect_equal CPU0 "$(column 1)"
	expect_between 0 $((long_instructions / 4)) "$(field 1 2)"
}

a_socket_is_the_sum_of_its_cpus() {
	count -a --per-socket -e instructions:u -- taskset -c "$last_cpu" long
	expect_equal "$(seq -f "S%g $((ncpus / nsockets))" 0 $((nsockets - 1)) | xargs)" \
		"$(column 1,2 | tr , ' ')"
	expect_long "$(field "$nsockets" 3)"
}

without_a_command_it_counts_until_it_is_told() {
	count -a --timeout 100 -e cpu-clock
	expect_between $((ncpus * 99)) $((ncpus * 30000)) "$(field 1 1 | cut -d. -f1)"
}

too_many_events_take_turns_on_each_cpu() {
	count -a -e "$(many_events 20)" -- sleep 0.3
	expect_equal 20 "$(grep -cE '^[0-9]+,,r[0-9a-f]+:u,[0-9]+,[0-9]{1,2}\.[0-9]+,' <<<"$stderr")"
}

a_shared_counter_is_counted_once() {
	count -a -e "instructions,$shared" -- long
	expect_between $(($(field 1 1) * 4 / 5)) $(($(field 1 1) * 5 / 4)) $(($(field 2 1) * divisor))

	count -a -A -e "$shared" true
	expect_equal "$(seq -f CPU%g 0 $((ncpus / nsockets)) "$last_cpu" | xargs)" "$(column 1)"
	count -C "$last_cpu" -A -e "$shared" true
	expect_equal "CPU$last_cpu" "$(column 1)"

	run pmcctl stat -e "$shared" echo ran
	expect_error 'add -a'
}

each_cache_has_its_own_counter() {
	count -a -A -e amd_l3/event=0x04/ true
	expect_equal "$(seq -f CPU%g 0 "$last_cpu" | xargs)" "$(column 1)"
}
have_a_cache_for_each_cpu() { [[ ${LAB_OPTIONS-} == *l3=1* ]]; }

a_thread_has_one_total_across_core_types() {
	count -e instructions:u,branches:u migrate
	expect_equal 'instructions:u branches:u' "$(column 3)"
	expect_count "$migrate_instructions" "$(field 1 1)"
}

an_event_of_one_core_type_says_so() {
	run pmcctl stat -e cpu_core/event=0xc0/u migrate
	expect_match "'cpu_core/event=0xc0/u' is partial" "$stderr"
	run pmcctl stat -e cpu_core/event=0xc0/u --save partial.json migrate
	expect_equal 125 "$status"
	expect_match 'is partial, and a baseline takes only exact ones' "$stderr"

	count -a -A -e cpu_atom/event=0xc0/ true
	expect_equal "$(seq -f CPU%g $((ncpus / 2)) "$last_cpu" | xargs)" "$(column 1)"
}

# on_kvm_host REFERENCES COMMAND...: the lab has no hypervisor, so its module's folder is mocked.
on_kvm_host() {
	# shellcheck disable=SC2016 # the inner shell expands them
	run unshare --mount sh -ec 'mount -t tmpfs mock /sys/module; mkdir /sys/module/kvm_amd
		echo "$0" >/sys/module/kvm_amd/refcnt; exec "$@"' "$@"
}

counts_on_a_kvm_host_are_labelled() {
	on_kvm_host 0 pmcctl stat -a -e instructions true
	expect_match "'system wide' \(including KVM guests\)" "$stderr"
	on_kvm_host 0 pmcctl stat -a -j -e instructions true
	expect_equal true "$(jq '."includes-guests"' <<<"$stderr")"
	on_kvm_host 2 pmcctl stat -a -x, -e instructions true
	expect_match 'KVM guests' "$stderr"

	on_kvm_host 2 pmcctl stat -e instructions true
	expect_equal 0 "$status"
	expect_no_match KVM "$stderr"
	run pmcctl stat -a -e instructions true
	expect_equal 0 "$status"
	expect_no_match KVM "$stderr"
}

bad_requests_name_the_cause() {
	run pmcctl stat -C 9999 echo ran
	expect_error 9999
	run pmcctl stat -A echo ran
	expect_error 'needs -a'
	run pmcctl stat -a -A --per-core echo ran
	expect_error no-aggr per-core
	run "${as_member[@]}" pmcctl stat -a echo ran
	expect_error CAP_PERFMON
}

run_case all_cpus_add_up pmu root
run_case each_cpu_has_its_own_count pmu root lab
run_case a_list_counts_only_its_cpus pmu root lab
run_case a_socket_is_the_sum_of_its_cpus pmu root lab
run_case without_a_command_it_counts_until_it_is_told root
run_case too_many_events_take_turns_on_each_cpu pmu root
run_case a_shared_counter_is_counted_once shared_counters
run_case each_cache_has_its_own_counter a_cache_for_each_cpu
run_case a_thread_has_one_total_across_core_types hybrid
run_case an_event_of_one_core_type_says_so hybrid root lab
run_case counts_on_a_kvm_host_are_labelled pmu lab
run_case bad_requests_name_the_cause root
finish
