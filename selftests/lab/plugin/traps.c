// SPDX-License-Identifier: GPL-2.0-only
/* The instructions that the plugin runs in QEMU's place. */
#include <string.h>

#include "../truth.h"
#include "pmu.h"

#define CR4_PCE		  BIT(8)
#define INT3		  0xcc
#define HLT		  0xf4
#define LONGEST_WAIT_LOOP 32 /* instructions */
#define NAP_MICROSECONDS  100

/* Only for a hook that generated code calls: that keeps the CPU state in the frame pointer. */
#define THIS_TRAP(cpu)                                                     \
	((struct trap){ &vcpus[cpu], *(void **)__builtin_frame_address(0), \
			(uintptr_t)__builtin_return_address(0) })

static bool in_user_mode(struct vcpu *v)
{
	return guest_register(v, CS) & 3;
}

static void on_rdmsr(unsigned int cpu, void *pc)
{
	struct trap trap = THIS_TRAP(cpu);
	u32 number = guest_register(trap.v, RCX);
	u64 value;

	if (!is_pmu_msr(number))
		return;
	if (in_user_mode(trap.v) || !msr_read(trap.v, number, &value))
		guest_fault(&trap);
	guest_retire(&trap, value);
}

/* QEMU goes on to run the instruction, and ignores these registers. */
static void on_wrmsr(unsigned int cpu, void *pc)
{
	struct trap trap = THIS_TRAP(cpu);
	u32 number = guest_register(trap.v, RCX);
	u64 value;

	if (!is_pmu_msr(number))
		return;
	value = guest_register(trap.v, RDX) << 32 | (u32)guest_register(trap.v, RAX);
	if (in_user_mode(trap.v) || !msr_write(trap.v, number, value))
		guest_fault(&trap);
}

static void on_rdpmc(unsigned int cpu, void *pc)
{
	struct trap trap = THIS_TRAP(cpu);
	struct vcpu *v = trap.v;
	u32 index = guest_register(v, RCX);
	u64 value;

	if (in_user_mode(v) && !(guest_register(v, CR4) & CR4_PCE))
		guest_fault(&trap);
	if (!(machine.model.amd ? amd_rdpmc(v, index, &value) : intel_rdpmc(v, index, &value)))
		guest_fault(&trap);
	v->rdpmcs++;
	guest_retire(&trap, value);
}

static struct cpuid truth(const struct vcpu *v, u32 subleaf)
{
	const u64 totals[LAB_TRUTHS] = {
		[LAB_USER_INSTRUCTIONS] = v->retired[USER][INSTRUCTIONS],
		[LAB_KERNEL_INSTRUCTIONS] = v->retired[KERNEL][INSTRUCTIONS],
		[LAB_RDMSRS] = v->rdmsrs,
		[LAB_WRMSRS] = v->wrmsrs,
		[LAB_RDPMCS] = v->rdpmcs,
		[LAB_NMIS] = v->nmis,
		[LAB_WAITING_INSTRUCTIONS] = v->waiting,
	};
	u64 total = totals[subleaf % LAB_TRUTHS];

	return (struct cpuid){ .eax = total, .ebx = LAB_SIGNATURE, .edx = total >> 32 };
}

static void on_cpuid(unsigned int cpu, void *pc)
{
	struct trap trap = THIS_TRAP(cpu);
	u32 leaf = guest_register(trap.v, RAX), subleaf = guest_register(trap.v, RCX);
	struct cpuid stock, id;

	cpu_x86_cpuid(trap.env, leaf, subleaf, &stock.eax, &stock.ebx, &stock.ecx, &stock.edx);
	id = stock;
	if (leaf == LAB_TRUTH_LEAF)
		id = truth(trap.v, subleaf);
	else if (machine.model.amd)
		amd_cpuid(leaf, subleaf, &id);
	else
		intel_cpuid(trap.v, leaf, subleaf, &id);
	if (!memcmp(&id, &stock, sizeof(id)))
		return;
	guest_set_register(trap.v, RBX, id.ebx);
	guest_set_register(trap.v, RCX, id.ecx);
	guest_retire(&trap, (u64)id.edx << 32 | id.eax);
}

/*
 * Linux patches live code through a passing INT3. QEMU 7.2 can keep that translation when
 * another CPU finishes the patch meanwhile, and the guest would oops.
 */
static void on_int3(unsigned int cpu, void *pc)
{
	u8 now;

	if (!guest_read(&vcpus[cpu], (uintptr_t)pc, &now, 1) || now == INT3)
		return;
	cpu_restore_state(qemu_get_cpu((int)cpu), (uintptr_t)__builtin_return_address(0));
	tb_flush(qemu_get_cpu((int)cpu));
	cpu_loop_exit_noexc(qemu_get_cpu((int)cpu));
}

static void on_hlt(unsigned int cpu, void *pc)
{
	counters_halt(&vcpus[cpu]);
}

/* How long one CPU waits for another is up to the host's scheduler, so it is counted apart. */
static void on_kernel_pause(unsigned int cpu, void *pc)
{
	struct vcpu *v = &vcpus[cpu];

	if (v->pause_address == (uintptr_t)pc && v->clock - v->pause_clock <= LONGEST_WAIT_LOOP)
		v->waiting += v->clock - v->pause_clock;
	v->pause_address = (uintptr_t)pc;
	v->pause_clock = v->clock;
}

/* Lets a guest keep more CPUs busy than the host has. */
static void on_user_pause(unsigned int cpu, void *pc)
{
	g_usleep(NAP_MICROSECONDS);
}

/* The hook to run before this instruction, if any. It takes the instruction's address. */
qemu_hook *trap_for(const u8 *code, size_t size, bool kernel)
{
	if (size == 1 && kernel && code[0] == INT3)
		return on_int3;
	if (size == 1 && kernel && code[0] == HLT)
		return on_hlt;
	if (size == 2 && code[0] == 0xf3 && code[1] == 0x90)
		return kernel ? on_kernel_pause : on_user_pause;
	if (size != 2 || code[0] != 0x0f)
		return NULL;
	switch (code[1]) {
	case 0x30:
		return on_wrmsr;
	case 0x32:
		return on_rdmsr;
	case 0x33:
		return on_rdpmc;
	case 0xa2:
		return on_cpuid;
	default:
		return NULL;
	}
}
