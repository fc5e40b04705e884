# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# What the suites of `pmcctl stat` share.

programs=${PMC_BUILD:-$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../build}
programs+=/selftests/stat-programs
# shellcheck source=selftests/support/shell.sh
. "$(dirname "${BASH_SOURCE[0]}")/support/shell.sh"
PATH=$programs:$PATH

# From workloads/lengths.h.
readonly long_instructions=40000004 migrate_instructions=2000184
readonly thread_instructions=200006 threads_instructions=10000691

# count ARGUMENT...: a `stat -x,` that must succeed.
count() {
	run pmcctl stat -x, "$@"
	expect_equal 0 "$status"
}

# column FIELDS: those of every line, joined by blanks.
column() {
	cut -d, -f"$1" <<<"$stderr" | paste -sd' '
}

# expect_between LOW HIGH SEEN
expect_between() {
	if [[ ! $3 =~ ^[0-9]+$ ]] || (($3 < $1 || $3 > $2)); then
		fail_case "expected $1 to $2, not '$3'"
	fi
}

# many_events N: so many different events. In the lab, each counts the instructions.
many_events() {
	local umask events=()

	for ((umask = 2; umask < $1 + 2; umask++)); do
		events+=("$(printf 'r%02xc0:u' $umask)")
	done
	(IFS=, && echo "${events[*]}")
}

# start_service ARGUMENT...: sets service to its PID. It ends with the case.
start_service() {
	rm -f requests answers
	mkfifo requests answers
	service "$@" <requests >answers &
	service=$!
	exec {requests}>requests {answers}<answers
	read -r -u "$answers"
}

# A command that has each of the service's workers do a million instructions.
one_request=(sh -c 'echo >requests; read -r _ <answers')
