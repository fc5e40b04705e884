#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# pmcctl report's tables, trees, formats and messages.
# shellcheck source=selftests/report/support.sh
. "$(dirname "$0")/../report/support.sh"

three_to_one() {
	running_program
	samples 50 hot work main
	samples 25 hot main
	samples 25 cold work main
}

by_function() {
	three_to_one | record
	report
	expect_match '^cycles: 100 samples, 100000 events, 0.00% of stacks broken' "$stdout"
	expect_rows '75.00% 75.00% 75 program hot' '25.00% 25.00% 25 program cold' \
		'0.00% 100.00% 0 program main' '0.00% 75.00% 0 program work'
	expect_equal '' "$stderr"
	report --children -s sym --percent-limit 50
	expect_rows '0.00% 100.00% 0 main' '75.00% 75.00% 75 hot' '0.00% 75.00% 0 work'
	report --no-children -s dso
	expect_rows '100.00% 100 program'
}

perf_gives_the_same_numbers_and_stacks() {
	{ three_to_one && echo 'period 7000' && samples 3 cold work work main; } | record
	report --children -s function
	expect_equal "$(perf report -i pmc.data --stdio -q -n -g none -s sym |
		awk 'NF { print $2, $1, $3, $5 }' | sort)" "$(sed 1,3d <<<"$stdout" | sort)"
	report --folded
	expect_equal "$(folded_by_perf)" "$(sort <<<"$stdout")"
}

by_line() {
	local hot cold

	hot=$(sed -n "/hot's line/=" "$sources/program.c")
	cold=$(sed -n "/cold's line/=" "$sources/program.c")
	# clang writes no .debug_aranges. Unoptimised, a function starts at its brace.
	for compiler in cc clang; do
		CC=$compiler compile lines -O0
		{
			echo 'event 1 cycles' && mapping lines
			symbols=lines samples 3 hot && symbols=lines samples 1 cold
		} | record
		report -s line
		expect_rows "75.00% 3 program.c:$hot" "25.00% 1 program.c:$cold"
	done
	report -s line -j
	expect_json '.profiles[0].rows[0].file' "\"$sources/program.c\""
}

several_tasks() {
	running_program
	printf '%s\n' "fork $pid 4101 $pid $pid" "comm $pid 4101 worker" "fork 4200 4200 $pid 4101" \
		'cpu 0' "sample 5 $pid $pid$(chain hot main)" 'cpu 7' \
		"sample 3 $pid 4101$(chain cold main)" "sample 2 4200 4200$(chain hot main)"
}

by_process_thread_and_cpu() {
	several_tasks | record
	report -s process
	expect_rows '80.00% 8 4100 program' '20.00% 2 4200 worker'
	report -s thread
	expect_rows '50.00% 5 4100 program' '30.00% 3 4101 worker' '20.00% 2 4200 worker'
	report -s cpu,comm
	expect_rows '50.00% 5 0 program' '50.00% 5 7 worker'
	printf '%s\n' 'event 1 cycles' 'sample 1 1 1 1' | record
	report -s cpu
	expect_match 'do not name their CPU' "$stderr"
}

filters() {
	several_tasks | record
	report --folded --pid 4200
	expect_lines 'worker;main;hot 2000'
	report --folded --tid 4100,4101 -c worker
	expect_lines 'worker;main;cold 3000'
	run pmcctl report --pid 1
	expect_error 'passes the filters'
}

callers_and_callees() {
	{ three_to_one && samples 100 hot work work main; } | record
	run pmcctl report --callers hot
	expect_rows '  87.50%       175  hot' '  75.00%       150    work' \
		'  50.00%       100      work' '  50.00%       100        main' \
		'  25.00%        50      main' '  12.50%        25    main'
	run pmcctl report --callees work --percent-limit 20
	expect_rows '  87.50%   0.00%       175  work' '  50.00%   0.00%       100    work' \
		'  50.00%  50.00%       100      hot' '  25.00%  25.00%        50    hot'
	report --callers cold -j
	expect_json '[.profiles[0].trees[0] | recurse(.callers[]) | .function]' '["cold","work","main"]'
	run pmcctl report --callers lukewarm
	expect_error "no sample has a function 'lukewarm'"
}

events_stay_apart_and_their_cpus_merge() {
	{
		printf '%s\n' 'event 2 misses' 'event 3 misses' 'event 4 dummy' 'event 5 counting'
		three_to_one
		printf '%s\n' 'use 2' "$(samples 1 cold)" 'use 3' "$(samples 2 cold)" 'use 4' \
			"$(samples 9 hot)" 'use 5' "count $pid $pid 12345"
	} | record
	report -j
	expect_json '[.profiles[] | [.event, .samples, .rows[0].function, .rows[0].self.percent]]' \
		'[["misses",3,"cold",100],["cycles",100,"hot",75]]'
	report --folded
	expect_match 'those of misses; -e chooses among misses, cycles' "$stderr"
	report --folded -e cycles
	expect_lines 'program;main;hot 25000' 'program;main;work;cold 25000' 'program;main;work;hot 50000'
	run pmcctl report -e cycle
	expect_error "no event 'cycle'; it has misses, counting, cycles"
}

callgrind_annotate_agrees() {
	three_to_one | record
	report --callgrind out.callgrind
	expect_lines ''
	run callgrind_annotate --auto=no out.callgrind
	expect_equal '' "$stderr"
	expect_match '75,000 [^:]*program.c:hot .*25,000 [^:]*program.c:cold ' "$stdout"
	run callgrind_annotate --auto=no --inclusive=yes --threshold=100 out.callgrind
	expect_match '100,000 [^:]*program.c:main .*75,000 [^:]*program.c:work ' "$stdout"
}

box() {
	xmllint --xpath "string(//*[*[name()='text']='$1'][last()]/@$2)" out.svg
}

flame_graph() {
	{ running_program && samples 3 hot work main && samples 1 cold work main; } | record
	report --flamegraph out.svg
	expect_equal '0.000000% 25.000000% 25.000000% 75.000000%' \
		"$(box cold x) $(box cold width) $(box hot x) $(box hot width)"
	expect_equal $(($(box main y) - 2 * $(box main height))) "$(box hot y)"
	expect_equal 'http://www.w3.org/2000/svg' "$(grep -oE '(https?|file):[^"]*|href|src=' out.svg)"
	expect_equal 1 "$(grep -c 'function zoom' out.svg)"
	report --flamegraph out.svg --percent-limit 30
	expect_equal ' 25.000000%' "$(box cold x) $(box hot x)"
}

names_stay_text() {
	local name=$'</text><script>alert(1)</script>]]>&"\e[31m;\xc2\x9b\xff\xef\xbf\xbf\xc3\xa9' form

	mkdir -p root/tmp
	echo "1000 10 $name" >"root/tmp/perf-$pid.map"
	printf '%s\n' $'event 1 \e]0;<b>\a chain' "exec $pid "$'\e[2J<i>' \
		"map $pid 0x1000 0x1000 0 - //anon" "map $pid 0x2000 0x1000 0 - /"$'\e[1m\r' \
		"sample 1 $pid $pid 0x1000 0x2001" | record
	for form in '-s comm,module,function' --folded -j '--callgrind -' '--flamegraph -'; do
		# shellcheck disable=SC2086
		report --symfs root $form
		expect_match 'alert' "$stdout"
		expect_equal 0 "$(cat run.out run.err | grep -caP '[\x00-\x08\x0b-\x1f\xff]|\xc2\x9b')"
	done
	expect_equal 1 "$(xmllint --xpath "count(//*[name()='script'])" run.out)"
	expect_equal 1 "$(xmllint --xpath "count(//*[name()='text'][starts-with(., '</text><script>')])" run.out)"
	report --symfs root -j
	expect_equal "${name/$'\xff'/$'\xef\xbf\xbd'}" "$(jq -r '.profiles[0].rows[0].function' run.out)"
	report --symfs root --folded
	expect_equal 3 "$(awk -F';' '{ print NF }' run.out)"
}

losses_are_stated_with_the_fix() {
	{
		running_program && samples 60 hot work main && samples 20 hot work
		printf '%s\n' 'lost 15' 'lost 5' throttle throttle
	} | record
	report
	expect_match '25.00% of stacks broken, 20 samples lost, throttled 2 times' "$stdout"
	expect_match '20 samples \(20.00%\) were lost.*a lower -F' "$stderr"
	expect_match 'throttled 2 times.*a lower -F' "$stderr"
	expect_match '20 of 80 stacks \(25.00%\) break off.*--call-graph dwarf' "$stderr"
	report -j
	expect_json '[.lost, .throttled, .profiles[0].broken_stacks, (.notes | length)]' '[20,2,20,3]'
	report -j --no-children
	expect_json '.profiles[0] | [.broken_stacks, (.rows[] | .function, .self.samples)]' '[20,"hot",80]'
}

pipes() {
	local format

	for format in pipe ''; do
		report -i - --folded < <({ echo "$format" && three_to_one; } | mklog)
		expect_match 'program;main;work;hot 50000' "$stdout"
		expect_equal '' "$stderr"
	done
}

a_pipe_that_does_not_block_is_waited_for() {
	{ echo pipe && three_to_one; } | record
	run perl -MFcntl -e 'fcntl STDIN, F_SETFL, O_NONBLOCK; exec @ARGV' pmcctl report -i - \
		< <(sleep 0.3 && cat pmc.data)
	expect_match '^cycles: 100 samples' "$stdout"
}

# From `pmcctl record -e instructions:u,branches:u -c 400009 -g -- ./split 1` in the lab.
logs_of_release_0_1_0_open() {
	local format

	for format in file pipe; do
		report -i "$sources/../stored/0.1.0-$format.data" -j -s comm,module
		expect_json '[.complete, (.profiles[] | .event, .samples, .events)]' \
			'[true,"instructions:u",20,8000180,"branches:u",10,4000090]'
		expect_json '[.profiles[0].rows[] | .comm, .module, .self.samples, .total.samples]' \
			'["split","split",20,20,"split","libc.so.6",0,20]'
	done
}

a_recording_cut_short_opens() {
	{ echo unclosed && three_to_one; } | record
	truncate -s -1 pmc.data
	report -j
	expect_json '[.complete, .profiles[0].samples]' '[false,99]'
	expect_match "cut short.*offset $(($(stat -c %s pmc.data) + 1 - 96))" "$stderr"
}

damage_is_an_error_with_the_offset() {
	local offset

	{ echo unclosed && three_to_one; } | record
	offset=$(stat -c %s pmc.data)
	{ three_to_one && echo 'raw 0900000002000300' && samples 5 cold; } | record
	run pmcctl report
	expect_equal 125 "$status"
	expect_match '^cycles: 100 samples' "$stdout"
	expect_match "pmc.data: the log is damaged at offset $offset: " "$stderr"
}

mistakes_are_explained() {
	local arguments expected

	running_program | mklog >empty.data
	three_to_one | record
	while IFS='|' read -r arguments expected; do
		# shellcheck disable=SC2086
		run pmcctl report $arguments
		expect_error "$expected"
	done <<-END
		-i missing|missing does not exist.*pmcctl record
		-i program|program: not a log
		-i .|Is a directory
		-i empty.data|has no samples
		pmc.data|named with -i
		-s colour|cannot sort by 'colour'
		--pid me|'me' is no process
		--percent-limit 1,5|from 0 to 100
		--folded -j|only one form
		--callers a --callees b|only one of
		--symfs missing|no folder missing
		--flamegraph /dev/full|cannot write /dev/full: No space
	END
}

progress_shows_only_on_a_terminal() {
	local slowly='{ cat pmc.data; sleep 0.6; tail -c +17 pmc.data; } | pmcctl report -i -'

	{ echo pipe && three_to_one && printf '%s\n' round round; } | record
	run script -qec "$slowly" /dev/null </dev/null
	expect_match $'\rReading: [0-9]+ samples.*\r\e\\[Kcycles: 200 samples' "$stdout"
	run bash -c "$slowly"
	expect_equal '' "$stderr"
}

# measure_peak SAMPLES: sets peak to the kilobytes that their report takes.
measure_peak() {
	{
		running_program
		yes "$(samples 5000 hot work main)"$'\nround' | head -n $((2 * $1 / 5000))
	} | record
	run command time -o peak -f %M pmcctl report
	expect_match "^cycles: $1 samples" "$stdout"
	peak=$(<peak)
}

memory_does_not_follow_the_samples() {
	local small

	measure_peak 50000
	small=$peak
	measure_peak 500000
	near "$peak" "$small" 2000
}

stat_does_not_load_what_report_needs() {
	expect_match 'libdw' "$(ldd "$build/libexec/pmc/pmcctl-profile")"
	run ldd "$build/pmcctl" "$build/libpmc.so"
	expect_equal 0 "$status"
	expect_no_match 'libdw|libelf|glib|stdc\+\+' "$stdout"
}

it_runs_when_installed() {
	three_to_one | record
	install -D "$build/pmcctl" usr/bin/pmcctl
	ln -s usr/bin/pmcctl link
	run ./link report
	expect_error 'libexec/pmc/pmcctl-profile is missing'
	cp -r "$build/libexec" usr
	run ./link report
	expect_match '^cycles: 100 samples' "$stdout"
}

subcommands() {
	pmcctl --help | awk '/^  [a-z]/ { print $1 }'
}

help_has_options_under_every_heading() {
	local name

	for name in $(subcommands); do
		run "$build/pmcctl" "$name" --help
		expect_equal 0 "$status"
		expect_equal '' "$(awk 'heading && !/^ +-/ { print heading }
			{ heading = /^ [A-Z].*:$/ ? $0 : "" }' <<<"$stdout")"
	done
	run "$build/pmcctl" report --help
	expect_match 'Samples:.*--input.*Tables:.*--sort.*Trees.*--callers.*Symbols:' "$stdout"
}

every_subcommand_takes_h() {
	local name

	for name in $(subcommands); do
		run "$build/pmcctl" "$name" -h
		expect_equal 0 "$status"
		expect_equal "$("$build/pmcctl" "$name" --help)" "$stdout"
	done
}

# offers WORD...: the completions of the last, then "files" if bash may fall back on those.
offers() {
	local files=files

	# shellcheck source=tools/pmcctl/completion.bash
	. "$selftests/../tools/pmcctl/completion.bash"
	compopt() { files=; }
	pmcctl() {
		[[ $1 != list ]] || set -- "$@" --cpu skl
		"$build/pmcctl" "$@"
	}
	COMP_WORDS=(pmcctl "$@") COMP_CWORD=$#
	_pmcctl
	echo "${COMPREPLY[*]}${files:+ $files}"
}

completion_offers_only_what_an_option_takes() {
	expect_equal task-clock "$(offers record -e task-c)"
	expect_equal '' "$(offers report -e task-c)"
	expect_equal '' "$(offers report --pid $$)"
	expect_match "(^| )1,$$( [0-9, ]*)?$" "$(offers stat -t 1,$$)"
	expect_equal '' "$(offers stat -r '')"
	expect_equal ' files' "$(offers report -i '')"
	expect_equal ' files' "$(offers report --flamegraph = cpu)"
	expect_equal ' files' "$(offers stat --control fifo : ctl)"
}

run_cases by_function perf_gives_the_same_numbers_and_stacks by_line by_process_thread_and_cpu \
	filters callers_and_callees events_stay_apart_and_their_cpus_merge callgrind_annotate_agrees \
	flame_graph names_stay_text losses_are_stated_with_the_fix pipes a_recording_cut_short_opens \
	a_pipe_that_does_not_block_is_waited_for logs_of_release_0_1_0_open \
	damage_is_an_error_with_the_offset mistakes_are_explained progress_shows_only_on_a_terminal \
	memory_does_not_follow_the_samples stat_does_not_load_what_report_needs it_runs_when_installed \
	help_has_options_under_every_heading every_subcommand_takes_h \
	completion_offers_only_what_an_option_takes
