# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# For selftests/unit/report-*.sh: made-up logs of a real program. synth.h describes the scripts.

sources=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
build=$(readlink -f "${PMC_BUILD:-$sources/../../build}")
# shellcheck source=selftests/support/shell.sh
. "$sources/../support/shell.sh" 2>/dev/null
# shellcheck source=selftests/report/perf.sh
. "$sources/perf.sh"
export PATH=$build:$build/selftests/report:$PATH HOME=$scratch

readonly pid=4100 base=0x550000000000

# A failure of `record`, at the end of a pipeline, must end the case and not a subshell.
shopt -s lastpipe

# compile OUTPUT FLAG...
compile() {
	"${CC:-cc}" -O1 -g -fPIE -pie -Wl,--build-id "${@:2}" "$sources/program.c" -o "$1" ||
		fail_case "cannot compile $1"
}

build_id() {
	readelf -n "$1" | sed -n 's/.*Build ID: //p'
}

# mapping FILE [IDENTITY [BASE [PID]]]: its code, as the kernel would map it.
mapping() {
	local offset address size

	read -r _ offset address _ size _ < <(readelf -lW "$1" | grep 'LOAD.* R E')
	printf 'map %d %#x %#x %#x %s %s\n' "${4:-$pid}" $((${3:-$base} + (address & ~4095))) \
		$(((size + (address & 4095) + 4095) & ~4095)) $((offset & ~4095)) \
		"${2:-build=$(build_id "$1")}" "$(readlink -f "$1")"
}

# chain SYMBOL...: the start of the first, then a return address in each of the others.
# The symbols are those of $symbols, loaded at $loaded.
chain() {
	nm "${symbols:-program}" | awk -v wanted="$*" '{ address[$3] = $1 }
		END { n = split(wanted, names); for (i = 1; i <= n; i++) print address[names[i]], (i > 1) }' |
		while read -r address call; do
			printf ' %#x' $((${loaded:-$base} + 0x$address + 4 * call))
		done
}

# samples COUNT SYMBOL...
samples() {
	echo "sample $1 $pid $pid$(chain "${@:2}")"
}

# The start of a script.
running_program() {
	printf '%s\n' 'event 1 cycles cpu period chain' "exec $pid program"
	mapping program
}

# Makes pmc.data from a script.
record() {
	mklog >pmc.data || fail_case 'mklog failed'
}

# report ARGUMENT...: it must succeed. Runs of spaces in stdout become one.
report() {
	run pmcctl report "$@"
	expect_equal 0 "$status"
	stdout=$(sed -e 's/^ *//' -e 's/  */ /g' run.out)
}

# expect_rows ROW...: all that follows a table's heading.
expect_rows() {
	expect_equal "$(printf '%s\n' "$@")" "$(sed 1,3d <<<"$stdout")"
}

expect_lines() {
	expect_equal "$(printf '%s\n' "$@")" "$stdout"
}

# expect_json FILTER EXPECTED
expect_json() {
	expect_equal "$2" "$(jq -c "$1" run.out)"
}

# run_cases FUNCTION...
run_cases() {
	local name

	for name; do
		run_case "$name"
	done
	finish
}

compile program
