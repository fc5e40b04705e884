#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Where pmcctl report finds names, and where it must not.
# shellcheck source=selftests/report/support.sh
. "$(dirname "$0")/../report/support.sh"

# one_sample FILE [IDENTITY]: in hot(), at the address that $symbols or else FILE gives.
one_sample() {
	{
		echo 'event 1 cycles' && mapping "$1" "${2-}" "${loaded-}"
		symbols=${symbols:-$1} samples 1 hot
	} | record
}

expect_function() {
	report -s function "${@:2}"
	expect_rows "100.00% 1 $1"
}

every_layout() {
	compile fixed -fno-PIE -no-pie
	loaded=0 one_sample fixed
	expect_function hot
	compile shifted -Wl,-Ttext-segment=0x200000,-z,noseparate-code
	one_sample shifted
	expect_function hot
}

separate_debug_files() {
	local id

	id=$(build_id program)
	objcopy --only-keep-debug program saved.debug
	strip -o stripped program
	symbols=program one_sample stripped
	expect_function "$(printf 'stripped+%#x' "$(loaded=0 chain hot)")"

	install -D stripped "root$PWD/stripped"
	install -D saved.debug "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	expect_function hot --symfs root

	objcopy --add-gnu-debuglink=saved.debug stripped
	expect_function hot
	report -s line
	expect_match 'program.c:[0-9]+' "$stdout"

	compile other -DREBUILT
	objcopy --only-keep-debug other saved.debug
	report -s function
	expect_match 'stripped\+0x' "$stdout"
}

expect_flagged() {
	expect_function '[unknown]'
	expect_match "$PWD/changing has changed since the recording.*--symfs" "$stderr"
}

a_rebuilt_binary_is_flagged() {
	compile changing
	install -D changing "old$PWD/changing"
	one_sample changing
	expect_function hot
	compile changing -DREBUILT
	expect_flagged
	expect_function hot --symfs old

	{
		echo 'event 1 cycles' && echo "buildid $(build_id program) $PWD/changing"
		mapping changing - && samples 1 hot
	} | record
	expect_flagged
	rm changing
	expect_function '[unknown]'
	expect_match 'changing: No such file' "$stderr"
}

without_a_build_id_the_inode_and_time_tell() {
	compile changing
	one_sample changing "inode=$(stat -c %i changing)"
	expect_function hot
	touch -d '+1 minute' changing
	expect_flagged
	cp -p program new && mv new changing
	expect_flagged
}

a_path_that_is_no_file_is_not_opened() {
	mkfifo fifo
	printf '%s\n' 'event 1 cycles' "map $pid 0x1000 0x1000 0 - $PWD/fifo" "sample 1 $pid $pid 0x1000" |
		record
	run timeout 10 pmcctl report
	expect_equal 0 "$status"
	expect_match 'fifo.*have no names' "$stderr"
}

names_are_demangled() {
	{
		running_program
		samples 4 _ZN5space5Thing3runEi && samples 3 _ZN5space5Thing3runEPKc
		samples 2 _ZN4core3fmt5write17h0123456789abcdefE
		samples 1 _RNvNtCs1234_7mycrate6parser5parse
	} | record
	report -s function --no-children
	expect_rows '40.00% 4 space::Thing::run(int)' '30.00% 3 space::Thing::run(char const*)' \
		'20.00% 2 core::fmt::write' '10.00% 1 mycrate::parser::parse'
	report --callers space::Thing::run
	expect_rows '40.00% 4 space::Thing::run(int)' '30.00% 3 space::Thing::run(char const*)'
	report --no-demangle
	expect_match ' _ZN5space5Thing3runEi' "$stdout"
}

a_return_address_belongs_to_its_call() {
	{ running_program && echo "sample 1 $pid $pid$(chain hot)$(chain cold)"; } |
		record
	report --folded
	# The bytes before cold() are the end of hot().
	expect_match ';hot;hot 1000' "$stdout"
}

mappings_follow_fork_exec_and_time() {
	cp program library
	{
		running_program
		printf '%s\n' "fork 4200 4200 $pid $pid" "fork 4300 4300 $pid $pid" 'exec 4300 new'
		# Another CPU's ring, with the later sample, is written first.
		printf '%s\n' 'time 200' "$(samples 1 hot main)" 'time 100' "$(samples 2 cold main)"
		echo 'time 150' && mapping library
		printf '%s\n' 'time 300' 'exit 4200 4200' "sample 3 4200 4200$(chain hot main)" \
			"sample 4 4300 4300$(chain hot)"
	} | record
	report --no-children -s process,module,function
	expect_rows '40.00% 4 4300 new [unknown] [unknown]' '30.00% 3 4200 program program hot' \
		'20.00% 2 4100 program program cold' '10.00% 1 4100 program library hot'
}

a_mapping_keeps_the_ends_of_one_that_it_splits() {
	{
		running_program
		echo "map $pid$(chain cold) 1 0 - [hole]"
		samples 3 hot && samples 2 cold && samples 1 work
	} | record
	report --no-children
	expect_rows '50.00% 3 program hot' '33.33% 2 [hole] [unknown]' '16.67% 1 program work'
}

generated_code() {
	local jit=$((5000000 + $$)) # above any real pid

	trap 'rm -f /tmp/perf-$jit.map' EXIT
	printf '%s\n' 'event 1 cycles' "map $jit 0x1000 0x1000 0 - //anon" "sample 4 $jit $jit 0x1005" \
		"sample 3 $jit $jit 0x1105" "sample 2 $jit $jit 0x1125" "sample 1 $jit $jit 0x1200" | record
	report
	expect_match "/tmp/perf-$jit.map: No such file.*perf-basic-prof" "$stderr"
	printf '%s\r\n' $'\xef\xbb\xbf0x1000 0x10 JS:*fib a.js:1 ' '1100 30 old' '' 'no line' \
		$'10f0\t20\tnew' >"/tmp/perf-$jit.map"
	report -s function
	expect_rows '40.00% 4 JS:*fib a.js:1' '30.00% 3 new' '20.00% 2 old' '10.00% 1 [unknown]'
	expect_match "perf-$jit.map:4: expected START SIZE NAME" "$stderr"
	: >"/tmp/perf-$jit.map"
	report
	expect_match "perf-$jit.map is empty" "$stderr"
}

the_kernel_and_its_modules_from_a_copy() {
	printf '%s\n' 'ffffffff81000000 T _text' 'ffffffff81000100 T schedule' \
		'ffffffff81000100 t __schedule_alias' 'ffffffff81000200 t helper' \
		$'ffffffffc0000000 t driver_poll\t[my_driver]' >kallsyms
	{
		running_program
		echo 'map -1 0xffffffff9a000000 0x1000 0xffffffff9a000000 - [kernel.kallsyms]_text'
		echo 'map -1 0xffffffffc0000000 0x1000 0 - /lib/modules/6/my-driver.ko.xz'
		echo "sample 1 $pid $pid 0xffffffffc0000010 0xffffffff9a000201 0xffffffff9a000200$(chain hot main)"
	} | record
	report --folded --kallsyms kallsyms
	expect_lines 'program;main;hot;schedule;helper;driver_poll 1000'
	report --no-children --kallsyms kallsyms
	expect_rows '100.00% 1 [my_driver] driver_poll'
	sed 's/^ffffffff[0-9a-f]*/0000000000000000/' kallsyms >hidden
	report --kallsyms hidden
	expect_match 'hidden has no addresses.*copy /proc/kallsyms as root' "$stderr"
	run pmcctl report --kallsyms .
	expect_error 'cannot read \.: Is a directory'
	# Neither that kernel nor that module is running.
	report --folded
	expect_lines 'program;main;hot;[kernel];[kernel];[my_driver] 1000'
	expect_match 'module \[my_driver\] is not loaded' "$stderr"
}

# kernel_sample TEXT IDENTITY ADDRESS [ANCHOR]
kernel_sample() {
	printf '%s\n' 'event 1 cycles' "map -1 $1 0x4000000 $1 $2 [kernel.kallsyms]${4:-_text}" \
		"sample 1 0 0 $3" | record
}

the_running_kernel() {
	local text schedule

	text=0x$(awk '$3 == "_text" { print $1 }' /proc/kallsyms)
	schedule=0x$(awk '$3 == "schedule" { print $1 }' /proc/kallsyms)
	if ((text == 0)); then
		kernel_sample 0xffffffff81000000 - 0xffffffff81000010
		expect_function '[unknown]'
		expect_match 'kallsyms shows no addresses' "$stderr"
		return
	fi
	kernel_sample "$text" - $((schedule + 1))
	expect_function schedule
	kernel_sample "$text" build=0123456789 $((schedule + 1))
	expect_function '[unknown]'
	expect_match 'not the running one' "$stderr"
	kernel_sample "$text" - $((schedule + 1))$'\nbuildid 0123456789 /boot/vmlinux'
	expect_function '[unknown]'
	expect_match 'not the running one' "$stderr"
}

a_vmlinux() {
	local text=0xffffffff9a000000 start

	start=$(loaded=0 chain _start)
	kernel_sample "$text" "build=$(build_id program)" $((text - start + $(loaded=0 chain hot))) _start
	expect_function hot -k program
	compile other -DREBUILT
	run pmcctl report -k other
	expect_error 'other is not the kernel that was recorded'
}

run_cases every_layout separate_debug_files a_rebuilt_binary_is_flagged \
	without_a_build_id_the_inode_and_time_tell a_path_that_is_no_file_is_not_opened \
	names_are_demangled a_return_address_belongs_to_its_call mappings_follow_fork_exec_and_time \
	a_mapping_keeps_the_ends_of_one_that_it_splits generated_code \
	the_kernel_and_its_modules_from_a_copy the_running_kernel a_vmlinux
