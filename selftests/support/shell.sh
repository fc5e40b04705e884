# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# For the suites that test pmcctl. A case is a function; an expect_* that fails ends it.

selftests=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/..
# shellcheck source=selftests/lab/tests/support/tap.sh
. "$selftests/lab/tests/support/tap.sh"

# The programs are copied to where every user can run them.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
cp "${PMC_BUILD:-$selftests/../build}"/{pmcctl,selftests/workloads/*} "$scratch"
cd "$scratch" || exit
export PATH=$scratch:$PATH LC_ALL=C

readonly loop_instructions=2000004 loop_branches=1000000
readonly watchdog=/proc/sys/kernel/nmi_watchdog

# Prefixes for a command that root runs as an ordinary user, inside the device's group or not.
as_outsider=(setpriv --reuid=64001 --regid=64001 --clear-groups)
as_member=(setpriv --reuid=64001 --regid=64001 --groups="$(stat -c %g /dev/pmc)")

have_root() { ((EUID == 0)); }
have_lab() { [[ -v LAB_KERNEL ]]; }
have_pmu() { compgen -G '/sys/bus/event_source/devices/cpu*' >/dev/null; }
have_no_pmu() { ! have_pmu; }
have_perf() { command -v perf >/dev/null; }

# run_case FUNCTION [NEED...]: skips it unless each have_NEED holds.
run_case() {
	local need

	for need in "${@:2}"; do
		if ! "have_$need"; then
			echo "ok $((++tests)) $1 # SKIP needs $need"
			return
		fi
	done
	check "$1" "$1"
}

# run COMMAND...: sets status, stdout and stderr.
run() {
	status=0
	"$@" >run.out 2>run.err || status=$?
	stdout=$(<run.out) stderr=$(<run.err)
}

fail_case() {
	printf '%s\n' "$1" "status: ${status-}" "stdout: ${stdout-}" "stderr: ${stderr-}"
	exit 1
}

# expect_equal EXPECTED SEEN
expect_equal() {
	[[ $2 == "$1" ]] || fail_case "expected '$1', not '$2'"
}

# expect_match REGEX TEXT
expect_match() {
	[[ $2 =~ $1 ]] || fail_case "expected /$1/ in '$2'"
}

# expect_no_match REGEX TEXT
expect_no_match() {
	[[ ! $2 =~ $1 ]] || fail_case "expected no /$1/ in '$2'"
}

# expect_count EXPECTED SEEN: as EXPECT_COUNT in test.h.
expect_count() {
	local tolerance=0

	have_lab || tolerance=$((1000 + $1 / 500))
	near "$2" "$1" $tolerance || fail_case 'a wrong count'
}

# expect_error REGEX...: pmcctl failed with one line that has them all, and ran nothing.
expect_error() {
	local pattern

	expect_equal 125 "$status"
	expect_equal '' "$stdout"
	expect_match $'^pmcctl: [^\n]+$' "$stderr"
	for pattern; do
		expect_match "$pattern" "$stderr"
	done
}

# field ROW COLUMN: from the output of `stat -x,`.
field() {
	local rows columns

	mapfile -t rows <<<"$stderr"
	IFS=, read -ra columns <<<"${rows[$1 - 1]}"
	echo "${columns[$2 - 1]}"
}

# in_background COMMAND...: runs it with a waiting program as its last arguments, until
# end_background. Sets background to its PID once that program has started.
in_background() {
	rm -f started proceed
	mkfifo -m 666 started proceed
	exec {started}<>started {proceed}<>proceed
	"$@" sh -c 'echo >started; read -r _ <proceed' >background.out 2>&1 \
		{started}>&- {proceed}>&- &
	background=$!
	read -r -t 60 -u "$started" || fail_case "it never started: $(<background.out)"
}

end_background() {
	echo >&"$proceed"
	wait "$background"
}
