#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# run-tests fails on everything that it promises to fail on. Runs on the host.
# shellcheck source=selftests/lab/tests/support/tap.sh
. "$(dirname "$0")/support/tap.sh"

readonly lab=selftests/lab
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export PMC_LAB_MATRIX=$work/matrix PMC_LAB_SKIPS=$work/skips PMC_LAB_LOGS=$work/logs
echo 'k8,zen* lab/fixtures/skip *' >"$PMC_LAB_SKIPS"

# gives STATUS PATTERN COMMAND...
gives() {
	local output status=0

	output=$("${@:3}" 2>&1) || status=$?
	echo "$output"
	((status == $1)) && [[ $output =~ $2 ]]
}

# run MATRIX-LINE [ARGUMENT...]
run() {
	echo "$1" >"$PMC_LAB_MATRIX"
	"$lab/run-tests" "${@:2}"
}

# on_host FIXTURE [ARGUMENT...]
on_host() {
	run "host - - - lab/fixtures/$1" -t 2 "${@:2}"
}

fake_qemu() {
	printf '#!/bin/sh\necho QEMU emulator version 9.0.1\n' >"$work/qemu-system-x86_64"
	chmod +x "$work/qemu-system-x86_64"
	PATH=$work:$PATH "$@"
}

echo 'TAP version 13'
check 'a pass passes' gives 0 $'\n1 passed, 0 failed$' on_host pass
check 'a failure fails' gives 1 'FAIL.*broken.*1 passed, 1 failed$' on_host fail
check 'an unexpected skip fails' gives 1 'unexpected skip: absent' on_host skip
check 'a short run fails' gives 1 'planned 2 tests and ran 1' on_host short
check 'an empty suite fails' gives 1 'ran no test' on_host empty
check 'a bad exit status fails' gives 1 'exit status 3' on_host crash
check 'a suite that hangs fails' gives 1 'did not finish' on_host hang
check 'an empty run fails' gives 1 '0 passed, 1 failed$' on_host pass no-such-suite
check 'a slow suite is left out' gives 0 $'\n1 passed, 0 failed$' on_host 'pass [ lab/fixtures/fail ]'
check 'a slow suite runs on request' gives 1 'FAIL.*broken' on_host 'pass [ lab/fixtures/fail ]' --slow
echo 'k8,host lab/fixtures/skip abs*' >"$PMC_LAB_SKIPS"
check 'an expected skip passes' gives 0 '1 passed, 0 failed$' on_host skip

check 'an unknown NMI fails' gives 1 'the kernel warned.*NMI received.*1 passed, 1 failed$' \
	run '6.1 skylake 1 boot:nmi_watchdog=0 lab/fixtures/nmi'
check 'a guest that hangs fails' gives 125 'the guest hung' $lab/lab -t 1 'sleep 1000'
check 'another QEMU is refused' gives 2 'this is QEMU 9.0.1' fake_qemu $lab/lab true
check 'a wrong option is refused' gives 125 'width=24 is no valid option on k8' \
	$lab/lab -c k8 -p width=24 true
finish
