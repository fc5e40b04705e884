# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
# How every guest is run and judged. It needs common.sh, and the caller's $out for the logs.

readonly plugin=build/selftests/lab/pmu.so
readonly complaints='^\[[ 0-9.]*\] (WARNING: |BUG: |UBSAN: |INFO: task |rcu: INFO: |Oops)|'\
'kernel BUG at|Kernel panic|Call Trace:|NMI received for unknown|unchecked MSR access|'\
'(soft|hard) (lockup|LOCKUP) |irq loop stuck'
readonly boot_arguments=(
	console=ttyS0 loglevel=5 cryptomgr.notests
	# A kernel that is stuck ends the run at once.
	panic=-1 oops=panic softlockup_panic=1
	sysctl.kernel.hung_task_panic=1 sysctl.kernel.panic_on_rcu_stall=1
	# A busy host must not look like a broken clock, or make perf throttle its samples.
	tsc=reliable no_timer_check sysctl.kernel.perf_cpu_time_max_percent=0
)

check_qemu() {
	local version

	command -v qemu-system-x86_64 >/dev/null || die "QEMU is missing: run scripts/setup"
	version=$(qemu-system-x86_64 --version | sed -n '1s/.*version //p')
	[[ $version == 7.2.* ]] ||
		die "this is QEMU $version, but the PMU plugin calls into Debian 12's QEMU 7.2:" \
			"run the lab on Debian 12, or in a container of it"
}

build_plugin() {
	mkdir -p "${plugin%/*}"
	MAKEFLAGS='' flock "${plugin%/*}" make -s -f "$lab/Makefile.inc" BUILD=build "$plugin"
}

# run_qemu SECONDS CPU FEATURES ARGUMENT...: a guest without a network, its console in $out.
run_qemu() {
	# QEMU 7.2 can corrupt EFLAGS after CMPXCHG16B, which crashes the slab allocator.
	timeout --foreground --kill-after=5 "$1" qemu-system-x86_64 \
		-nodefaults -nic none -display none -no-reboot -m 2G -accel tcg,thread=multi \
		-cpu "$(lookup cpus "$2" | xargs),hypervisor=${hypervisor:-off},-cx16$3" \
		-serial "file:$out/console" "${@:4}" </dev/null 2>&1 |
		{ grep -vE "TCG doesn't support|hyperthreading|configure -smp" >&2 || true; }
}

fail() {
	echo "lab: $*" >&2
	exit 125
}

# The console has what a test cleared from dmesg, and dmesg what the console had yet to print.
check_kernel_log() {
	local log

	for log in "$out"/{console,dmesg}; do
		if grep -saE -m1 -A40 "$complaints" "$log" >&2; then
			fail "the kernel warned"
		fi
	done
}
