# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# TAP for the lab's own scripts.

tests=0 failures=0

# check NAME COMMAND...: the command's output explains a failure.
check() {
	local output

	tests=$((tests + 1))
	if output=$("${@:2}" 2>&1); then
		echo "ok $tests $1"
	else
		failures=$((failures + 1))
		echo "# ${output//$'\n'/$'\n'# }"
		echo "not ok $tests $1"
	fi
}

# near ACTUAL EXPECTED [TOLERANCE]
near() {
	echo "got '$1', expected $2 within ${3:-0}"
	[[ $1 =~ ^[0-9]+$ ]] && (($1 >= $2 - ${3:-0} && $1 <= $2 + ${3:-0}))
}

finish() {
	echo "1..$tests"
	exit $((failures > 0))
}
