# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# What the suites of `pmcctl record` and `pmcctl top` share.

# shellcheck source=selftests/stat-support.bash
. "$(dirname "${BASH_SOURCE[0]}")/../stat-support.bash"

cp -r "${PMC_BUILD:-$selftests/../build}"/{libexec,selftests/record-programs/*} .
export HOME=$scratch

# As PERIOD in support/ring.h.
readonly period=100003
readonly mincount=/sys/module/pmc/parameters/mincount
readonly by_period=(-e instructions:u -c "$period")

# eventually COMMAND...: it must succeed within a minute, as a loaded emulator is slow.
eventually() {
	local deadline=$((SECONDS + 60))

	until "$@"; do
		((SECONDS < deadline)) || fail_case "never true: $*"
		sleep 0.5
	done
}

# start_busy PROGRAM ARGUMENT...: runs it until the case ends. Sets busy to its PID.
start_busy() {
	"$@" >busy.out 2>&1 &
	busy=$!
	trap 'kill -KILL $busy' EXIT
	eventually test "/proc/$busy/exe" -ef "$1"
}

# record ARGUMENT...: it must succeed. Sets written to the number of samples.
record() {
	run pmcctl record "$@"
	expect_equal 0 "$status"
	expect_match 'wrote ([0-9]+) samples' "$stderr"
	written=${BASH_REMATCH[1]}
}

report() {
	run pmcctl report "$@"
	expect_equal 0 "$status"
}

# Sets samples to the number in the report.
count_samples() {
	report "$@"
	expect_match ': ([0-9]+) samples' "$stdout"
	samples=${BASH_REMATCH[1]}
}

# expect_split MODULE: the last report has 75% and 25%, each within a point.
expect_split() {
	expect_match " 7[45]\.[0-9]+% [^a-z]+ $1 +three_quarters" "$stdout"
	expect_match " 2[45]\.[0-9]+% [^a-z]+ $1 +one_quarter" "$stdout"
}
