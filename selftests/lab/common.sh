# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# The paths and tables that the lab's scripts share.

lab=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
root=${lab%/selftests/lab}
cache=${PMC_LAB_CACHE:-/var/tmp/pmc-lab}
# The kernel whose folder in the cache is a Debian 13 root, which builds every backport.
backport_root=new

die() {
	echo "${0##*/}: $*" >&2
	exit 2
}

# Prints the comment at the top of the running script.
usage() {
	sed -n '3,/^[^#]/s/^# \?//p' "$0" >&2
	exit 2
}

# rows FILE: a table without its comments and blank lines.
rows() {
	sed -E '/^\s*(#|$)/d' "$1"
}

# boots_of MATRIX: its rows, with the lists that it defines (@NAME WORD...) written out.
boots_of() {
	rows "$1" | awk '{ for (i = 2; i <= NF; i++) if ($i in list) $i = list[$i] }
		/^@/ { name = $1; $1 = ""; list[name] = list[name] $0; next } { print }'
}

# lookup TABLE NAME: the rest of that row.
lookup() {
	rows "$lab/$1" | awk -v name="$2" '$1 "" == name { $1 = ""; print; n++ } END { exit !n }' ||
		die "'$2' is none of the lab's $1: $(rows "$lab/$1" | awk '{ print $1 }' | xargs)"
}

# kernel_kind KERNEL: native, backport, older, built or i386.
kernel_kind() {
	lookup kernels "$1" | awk '{ print $1 }'
}

kernel_is_ready() {
	[[ -f $cache/$1/release && -f $cache/$1/headers/Makefile ]]
}

need_kernel() {
	lookup kernels "$1" >/dev/null
	kernel_is_ready "$1" || die "kernel $1 is not in $cache: run scripts/setup $1"
}

# Reads a metapackage's dependencies and prints the kernel release that it stands for.
release_in_depends() {
	grep -oP 'linux-headers-\K\d\S+' | sed -n 1p
}
