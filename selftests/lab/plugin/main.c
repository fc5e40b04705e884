// SPDX-License-Identifier: GPL-2.0-only
/*
 * An x86 PMU for Debian's stock QEMU 7.2, as a TCG plugin. The guest runs real RDMSR, WRMSR,
 * RDPMC and CPUID, counts what it really executes, and takes real NMIs. See docs/lab.md.
 */
#include "pmu.h"

int qemu_plugin_version = 1;

struct vcpu vcpus[MAX_CPUS];

static void on_reset(void *unused)
{
	for (int i = 0; i < machine.cpus; i++)
		counters_reset(&vcpus[i]);
	banks_reset();
}

int qemu_plugin_install(u64 id, void *info, int argc, char **argv)
{
	if (!parse_options(argc, argv))
		return -1;
	for (int i = 0; i < machine.cpus; i++) {
		bool small = is_hybrid() && i >= (machine.cpus + 1) / 2;

		vcpus[i].index = i;
		vcpus[i].core = small ? &machine.model.small_core : &machine.model.core;
		vcpus[i].register_bytes = g_byte_array_sized_new(sizeof(u64));
	}
	qemu_register_reset(on_reset, NULL);
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translate);
	return 0;
}
