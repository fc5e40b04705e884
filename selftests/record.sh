#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# pmcctl record, read back by pmcctl report and by perf.
# shellcheck disable=SC2317 # run_case calls the functions
# shellcheck source=selftests/record/support.sh
. "$(dirname "$0")/record/support.sh"
# shellcheck source=selftests/report/perf.sh
. "$selftests/report/perf.sh"

samples_by_perf() {
	perf script -i "$1" -F ip -G 2>perf.err | wc -l
}

expect_stacks_as_in_perf() {
	report --folded
	expect_equal "$(folded_by_perf | grep "$1")" "$(sort <<<"$stdout" | grep "$1")"
}

perf_sees_the_same_shares_and_stacks() {
	local ours

	record "${by_period[@]}" -g -- ./split 5
	expect_between $((40000000 / period - 2)) $((40400000 / period)) "$written"
	# Mappings from before the exec mislead perf's unwinder whenever they happen to lie lower.
	expect_equal 0 "$(grep -ca "$scratch/pmcctl" pmc.data)"
	count_samples --no-children
	expect_equal "$written" "$samples"
	expect_split split
	ours=$(awk '/_quarter/ { print $1, $2, $4 }' <<<"$stdout")
	run perf report -i pmc.data --stdio -n -g none --no-children -s sym
	expect_equal "$ours" "$(awk '/_quarter/ { print $1, $2, $4 }' <<<"$stdout")"
	expect_stacks_as_in_perf ';main;one_round;'
	expect_match ';main;one_round;three_quarters [0-9]+' "$stdout"
}

perf_unwinds_the_same_stacks() {
	record -e instructions:u -c 400009 --call-graph dwarf -- ./split 1
	expect_stacks_as_in_perf ';main;one_round;'
	expect_match 'split;_start;[^ ]*;main;one_round;three_quarters [0-9]+' "$stdout"
}

# It is stripped, so main is the function of its own that the C library calls.
gzip_is_unwound_down_to_main() {
	local pattern='^gzip;.*__libc_start_main[^;]*;[^;]*;(main|gzip\+0x[0-9a-f]+);' whole all

	head -c 150000 "$BASH" >input
	record -e instructions:u -c 400009 --call-graph dwarf -- gzip -kf input
	report --folded
	all=$((written * 400009))
	whole=$(grep -E "$pattern" <<<"$stdout" | awk '{ sum += $NF } END { printf "%d", sum }')
	expect_between $((all * 9 / 10)) "$all" "$whole"
	expect_equal $((whole / 400009)) \
		"$(perf script -i pmc.data --no-inline -F ip,sym | grep -c ' __libc_start_main')"
}

the_defaults_and_the_old_file() {
	echo precious >pmc.data
	record -- ./split 3
	expect_equal precious "$(<pmc.data.old)"
	expect_equal 600 "$(stat -c %a pmc.data)"
	run perf evlist -F -i pmc.data
	expect_match '^cycles: sample_freq=4000' "$stdout"

	run pmcctl record -e no-such-event -- true
	expect_error no-such-event
	expect_equal precious "$(<pmc.data.old)"
}

a_recording_that_never_starts_displaces_none() {
	echo newer >kept && echo older >kept.old
	run pmcctl record -o kept -- ./no-such-command
	expect_equal '127 newer older' "$status $(cat kept* | xargs)"
	run pmcctl record -o kept --call-graph dwarf -m 1 -- true
	expect_error 'raise -m'
	expect_equal 'newer older' "$(cat kept* | xargs)"
}

a_library_that_comes_and_goes_has_symbols() {
	record "${by_period[@]}" -- ./host ./plugin.so
	report
	expect_match ' plugin.so +three_quarters' "$stdout"
}

# It retires two million instructions, and is gone before the log's first round.
a_brief_process_has_symbols() {
	record "${by_period[@]}" -- sh -c './loop; :'
	report -s comm,module,function
	expect_match ' (1[89]|20) +loop +loop +_start' "$stdout"
}

a_rebuilt_program_is_flagged() {
	cp split changing
	record "${by_period[@]}" -- ./changing
	cp rebuilt changing
	report
	expect_no_match 'impostor|quarter' "$stdout"
	expect_match 'changing has changed since the recording' "$stderr"
}

a_setuid_program_stays_hidden() {
	install -m 4755 -o 64002 split secret
	install -d -m 777 open
	run "${as_member[@]}" pmcctl record -c "$period" -g -o open/log -- sh -c './loop; ./secret'
	expect_equal 0 "$status"
	expect_match partial "$stderr"
	grep -qa "$scratch/loop" open/log || fail_case 'no mapping at all'
	expect_equal 0 "$(grep -ca -e "$scratch/secret" -e kernel.kallsyms open/log)"
	report -i open/log -s comm
	expect_no_match secret "$stdout"
}

a_pipe_carries_the_same() {
	pmcctl record "${by_period[@]}" -o - -- sh -c './split 5; echo noise' 2>record.err | cat >piped
	count_samples -i - < <(cat piped)
	expect_split split
	expect_match "noise.*wrote $samples samples" "$(<record.err)"
	expect_equal "$samples" "$(samples_by_perf - <piped)"
}

expect_cut_short() {
	count_samples -i "$1"
	expect_match 'cut short' "$stderr"
	expect_match three_quarters "$stdout"
	expect_between 1 "$samples" "$(samples_by_perf "$1")"
}

is_larger() { [[ -e $1 ]] && (($(stat -c %s "$1") > $2)); }

a_killed_recording_opens() {
	start_busy ./split -1 nap
	pmcctl record "${by_period[@]}" -p "$busy" -o killed &
	eventually is_larger killed 40000
	kill -KILL $!
	wait $!
	expect_cut_short killed
}

# A running target's mappings come before any sample, so they always fit.
a_full_disk_leaves_what_fitted() {
	start_busy ./split -1
	mkdir small
	mount -t tmpfs -o size=32k small small || fail_case 'cannot mount'
	# shellcheck disable=SC2016 # the inner shell expands it
	run pmcctl record "${by_period[@]}" -p "$busy" -o small/log -- \
		sh -c 'until [ "$(stat -f -c %a small)" = 0 ]; do sleep 0.2; done; sleep 1'
	cp small/log full
	umount small
	expect_equal 125 "$status"
	expect_match 'No space left on device; it holds what came before' "$stderr"
	expect_cut_short full
	# Only the record that did not fit is lost, not all of that write.
	[[ $stderr =~ end\ at\ offset\ ([0-9]+) ]] || fail_case "no offset in: $stderr"
	expect_between 0 100 $(($(stat -c %s full) - BASH_REMATCH[1]))
}

running_tasks_and_cpus() {
	local target

	start_busy ./split -1
	taskset -pc 1 "$busy" >/dev/null
	for target in "-p $busy" "-t $busy" -a '-C 1'; do
		# shellcheck disable=SC2086 # an option and its argument
		record "${by_period[@]}" $target -- taskset -c 0 ./long
		report -s cpu,process,function
		expect_match " 1 +$busy split +three_quarters" "$stdout"
		expect_equal "$([[ $target == -a ]] && echo 1 || echo 0)" \
			"$(grep -cE ' 0 +[0-9]+ long +_start' <<<"$stdout")"
	done
}

kernel_samples_have_names() {
	record -e instructions:k -c "$period" -g -- dd if=/dev/zero of=/dev/null count=3000 status=none
	report --folded
	expect_match 'dd;[^ ]*read[^ ]*;do_syscall_64;[^ ]*vfs_read' "$stdout"
}

the_period_in_force_is_told() {
	record -e instructions:u -c 1 -- true
	expect_match "the period is $(<"$mincount"), " "$stderr"
}

for name in perf_sees_the_same_shares_and_stacks perf_unwinds_the_same_stacks \
	gzip_is_unwound_down_to_main the_defaults_and_the_old_file a_pipe_carries_the_same \
	a_killed_recording_opens; do
	run_case $name pmu perf
done
for name in a_library_that_comes_and_goes_has_symbols a_brief_process_has_symbols \
	a_rebuilt_program_is_flagged the_period_in_force_is_told \
	a_recording_that_never_starts_displaces_none; do
	run_case $name pmu
done
for name in a_setuid_program_stays_hidden running_tasks_and_cpus kernel_samples_have_names; do
	run_case $name pmu root
done
run_case a_full_disk_leaves_what_fitted pmu perf root
finish
