// SPDX-License-Identifier: GPL-2.0-only
/* Reaches into a guest CPU, which the plugin API has no calls for. */
#include <string.h>

#include "pmu.h"

#define GENERAL_PROTECTION 13

#define LVTPC	     0xfee00340
#define LVT_MASKED   BIT(16)
#define LVT_MODE     BITS(10, 8)
#define LVT_MODE_NMI 0x400

u64 guest_register(struct vcpu *v, enum guest_register number)
{
	GByteArray *bytes = g_byte_array_set_size(v->register_bytes, 0);
	u64 value = 0;

	x86_cpu_gdb_read_register(qemu_get_cpu(v->index), bytes, number);
	memcpy(&value, bytes->data, MIN(bytes->len, sizeof(value)));
	return value;
}

void guest_set_register(struct vcpu *v, enum guest_register number, u64 value)
{
	x86_cpu_gdb_write_register(qemu_get_cpu(v->index), &value, number);
}

bool guest_read(struct vcpu *v, u64 address, void *bytes, size_t size)
{
	return !cpu_memory_rw_debug(qemu_get_cpu(v->index), address, bytes, size, false);
}

/* Through the local APIC's entry for the counters, which only Intel masks on delivery. */
void guest_send_nmi(struct vcpu *v)
{
	u32 lvt;

	cpu_physical_memory_rw(LVTPC, &lvt, sizeof(lvt), false);
	if ((lvt & (LVT_MASKED | LVT_MODE)) != LVT_MODE_NMI)
		return;
	if (!machine.model.amd) {
		lvt |= LVT_MASKED;
		cpu_physical_memory_rw(LVTPC, &lvt, sizeof(lvt), true);
	}
	v->nmis++;
	qemu_mutex_lock_iothread_impl(__FILE__, __LINE__);
	cpu_interrupt(qemu_get_cpu(v->index), QEMU_INTERRUPT_NMI);
	qemu_mutex_unlock_iothread();
}

/* Ends a two-byte instruction with this result, without QEMU running it. */
void guest_retire(const struct trap *trap, u64 edx_eax)
{
	struct vcpu *v = trap->v;

	cpu_restore_state(qemu_get_cpu(v->index), trap->host_pc);
	guest_set_register(v, RAX, (u32)edx_eax);
	guest_set_register(v, RDX, edx_eax >> 32);
	guest_set_register(v, RIP, guest_register(v, RIP) + 2);
	cpu_loop_exit_noexc(qemu_get_cpu(v->index));
}

void guest_fault(const struct trap *trap)
{
	raise_exception_err_ra(trap->env, GENERAL_PROTECTION, 0, trap->host_pc);
}
