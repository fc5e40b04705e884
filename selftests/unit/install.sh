#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# `make install` and `make uninstall` into a DESTDIR. selftests/install does it for real.
# shellcheck disable=SC2317 # check calls the functions
cd "$(dirname "$(readlink -f "$0")")/../.." || exit
# shellcheck source=selftests/lab/tests/support/tap.sh
. selftests/lab/tests/support/tap.sh

dest=$(mktemp -d)
trap 'rm -rf "$dest"' EXIT
version=$(<VERSION) prefix=$dest/opt/pmc
unset MAKEFLAGS MAKELEVEL

# Without kernel headers, and without building.
run_make() {
	make -s -o all DESTDIR="$dest" PREFIX=/opt/pmc KDIR=/nonexistent "$@"
}

installs_each_part() {
	local page

	run_make install-user install-module || return
	for page in docs/man/*.[1-8]; do
		cmp "$page" "$prefix/share/man/man${page##*.}/${page##*/}" || return
	done
	ls "$prefix"/{lib/libpmc.a,include/{pmc,pmclog,linux/pmc,sys/pmc,sys/pmclog}.h} \
		"$prefix/share/bash-completion/completions/pmcctl" \
		"$dest"/etc/{udev/rules.d/60-pmc.rules,{modules-load,sysusers}.d/pmc.conf} &&
		"$prefix/bin/pmcctl" report --help
}

# dkms_version FILE
dkms_version() {
	# shellcheck disable=SC2016 # the inner shell expands them
	(cd / && bash -c '. "$0"; echo "$PACKAGE_VERSION"' "$1")
}

every_part_has_the_one_version() {
	{
		dkms_version "$PWD/dkms.conf"
		dkms_version "$dest/usr/src/pmc-$version/dkms.conf"
		pkg-config --modversion "$prefix/lib/pkgconfig/libpmc.pc"
	} | diff - <(cat VERSION VERSION VERSION)
}

pkg_config_names_the_prefix() {
	pkg-config --cflags --libs "$prefix/lib/pkgconfig/libpmc.pc" | xargs |
		diff - <(echo '-I/opt/pmc/include -L/opt/pmc/lib -lpmc')
}

# The compiler lists the functions that the headers declare and do not define.
declared_functions() {
	printf '#include <%s>\n' pmc.h pmclog.h |
		gcc -I"$prefix/include" -fsyntax-only -aux-info /dev/stdout -x c - |
		grep -oP ':NC \*/ extern .*?\b\Kpmc\w+(?= \()' | sort
}

the_library_exports_what_the_headers_declare() {
	objdump -p "$prefix/lib/libpmc.so" | grep 'SONAME *libpmc.so.1$' &&
		nm -D --defined-only "$prefix/lib/libpmc.so.1" |
		sed -n 's/.* T \(.*\)@@LIBPMC_.*/\1/p' | sort | diff - <(declared_functions)
}

uninstall_leaves_only_what_is_not_ours() {
	touch "$prefix/include/linux/other.h"
	run_make uninstall &&
		(cd "$dest" && find . ! -type d -o -name '*pmc*') |
		diff - <(printf '%s\n' ./opt/pmc ./opt/pmc/include/linux/other.h)
}

a_space_in_a_folder_is_refused() {
	run_make -n uninstall DESTDIR="$dest/a b" 2>&1 | grep 'cannot contain spaces'
}

for name in installs_each_part every_part_has_the_one_version pkg_config_names_the_prefix \
	the_library_exports_what_the_headers_declare uninstall_leaves_only_what_is_not_ours \
	a_space_in_a_folder_is_refused; do
	check "$name" "$name"
done
finish
