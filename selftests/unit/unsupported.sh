#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A kernel that pmc cannot run on stops the build with one sentence.
# shellcheck disable=SC2317 # check calls the functions
# shellcheck source=selftests/lab/common.sh
. "$(dirname "$(readlink -f "$0")")/../lab/common.sh"
# shellcheck source=selftests/lab/tests/support/tap.sh
. "$lab/tests/support/tap.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$root"/{Kbuild,VERSION,driver,include} "$scratch"
unset MAKEFLAGS MAKELEVEL

# refused REASON HEADER LINE...: builds for a kernel whose HEADER ends in those lines.
refused() {
	local overlay=$scratch/overlay

	rm -rf "$overlay"
	printf '%s\n' "#include_next <$2>" "${@:3}" | install -D /dev/stdin "$overlay/$2"
	! make -s -j2 -C "$cache/6.1/headers" M="$scratch" NOSTDINC_FLAGS="-nostdinc -I$overlay" \
		modules >"$scratch/log" 2>&1 &&
		grep -vE '^make|differs from the one|was built by|You are using' "$scratch/log" |
		sed 's/for Linux [^:]*/for Linux X/' |
			diff - <(echo "pmc cannot be built for Linux X: $1.")
}

check an_old_kernel refused 'it needs Linux 6.1 or later' \
	linux/version.h '#undef LINUX_VERSION_CODE' '#define LINUX_VERSION_CODE 0x050f00'
check a_missing_option refused 'it needs a kernel with CONFIG_TRACEPOINTS' \
	generated/autoconf.h '#undef CONFIG_TRACEPOINTS'
check broken_headers refused 'its headers do not compile; install the compiler that built it' \
	linux/mm.h '#include <no/such/header.h>'
finish
