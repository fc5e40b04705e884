/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The state of the emulated PMU. Each CPU runs on its own host thread, which alone writes
 * its struct vcpu, except where a field says otherwise.
 */
#ifndef LAB_PMU_H
#define LAB_PMU_H

#include <stdalign.h>

#include "model.h"

#define SELECT_USR	  BIT(16)
#define SELECT_OS	  BIT(17)
#define SELECT_INT	  BIT(20)
#define SELECT_ANY_THREAD BIT(21)
#define SELECT_ENABLE	  BIT(22)

/* The first fixed counter's bit in the global control and status. */
#define FIXED_BIT 32

enum ring { KERNEL, USER, RINGS };
enum source { INSTRUCTIONS, BRANCHES, SOURCES };

/* An event happens @times for every @per of its source. */
struct rate {
	enum source source;
	u64 times, per;
};

struct counter {
	u64 select, value;
	u64 mark; /* the source's total when value was last brought up to date */
	bool live;
	u16 last_event; /* NEEDS_RESET: what it counted since the last reset */
	bool confused;	/* NEEDS_RESET: it has changed events since then */
	u64 leaked;	/* LEAKS_TO_SIBLING: the sibling adds to this atomically */
};

struct vcpu {
	alignas(128) u64 retired[RINGS][SOURCES];
	u64 clock;    /* instructions started, in any ring */
	u64 deadline; /* the counters need no attention until the clock gets here */
	u64 last_user_tag;
	u64 nmi_due; /* the clock at which a late NMI arrives, or 0 */
	u64 rdmsrs, wrmsrs, rdpmcs, nmis, waiting;
	u64 pause_address, pause_clock; /* of the kernel's last PAUSE */

	int index;
	const struct core *core;
	struct counter gp[MAX_GP], fixed[MAX_FIXED];
	u64 global_control, global_status, fixed_control, metrics, force_abort;
	u64 offcore[2]; /* with shared_offcore, the sibling writes these too */
	u64 computed;	/* the value of a read-only register, during its RDMSR */
	u8 reset_steps; /* NEEDS_RESET: the dummy events seen so far */
	GByteArray *register_bytes;
};

extern struct vcpu vcpus[MAX_CPUS];

static inline struct vcpu *sibling_of(const struct vcpu *v)
{
	return machine.threads > 1 ? &vcpus[v->index ^ 1] : NULL;
}

static inline u16 event_of(u64 select)
{
	return (select & 0xff) | (select >> 24 & 0xf00);
}

static inline bool in_range(u32 number, u32 first, int count)
{
	return number - first < (u32)count;
}

enum msr_kind { PLAIN, READ_ONLY, SIGN_EXTENDS, CLEARS_BITS, SETS_BITS };

/* A register as RDMSR and WRMSR see it. A write with a bit outside @bits faults. */
struct msr {
	u64 *value; /* NULL: this CPU has no such register */
	u64 bits;
	enum msr_kind kind;
	struct bank *bank; /* NULL for a register of the core */
};

static inline struct msr msr_of(u64 *value, u64 bits, enum msr_kind kind)
{
	return (struct msr){ .value = value, .bits = bits, .kind = kind };
}

static inline struct msr missing_msr(void)
{
	return (struct msr){};
}

struct cpuid {
	u32 eax, ebx, ecx, edx;
};

/* An instruction that the plugin has stopped before QEMU runs it. */
struct trap {
	struct vcpu *v;
	void *env;
	uintptr_t host_pc;
};

/* GDB's numbers. */
enum guest_register { RAX, RBX, RCX, RDX, RSP = 7, RIP = 16, CS = 18, CR4 = 30 };

/* guest.c */
u64 guest_register(struct vcpu *v, enum guest_register number);
void guest_set_register(struct vcpu *v, enum guest_register number, u64 value);
bool guest_read(struct vcpu *v, u64 address, void *bytes, size_t size);
void guest_send_nmi(struct vcpu *v);
_Noreturn void guest_retire(const struct trap *trap, u64 edx_eax);
_Noreturn void guest_fault(const struct trap *trap);

/* translate.c */
void on_translate(u64 id, void *block);

/* traps.c */
qemu_hook *trap_for(const u8 *code, size_t size, bool kernel);

/* msr.c */
bool is_pmu_msr(u32 number);
bool msr_read(struct vcpu *v, u32 number, u64 *value);
bool msr_write(struct vcpu *v, u32 number, u64 value);
u64 msr_load(const struct msr *msr);
void msr_store(const struct msr *msr, u64 value);

/* counters.c */
void counters_reset(struct vcpu *v);
void counters_update(struct vcpu *v);
void counters_reprogram(struct vcpu *v);
void counters_halt(struct vcpu *v);
u64 counter_read(const struct vcpu *v, int index);
u64 global_counter_bits(const struct vcpu *v);

/* events.c */
struct rate gp_rate(struct vcpu *v, int index);
struct rate fixed_rate(int index);
u64 *offcore_registers(struct vcpu *v);

/* errata.c */
bool errata_enable_bit(const struct vcpu *v, int index);
void errata_reprogram(struct vcpu *v);
bool errata_silence(const struct vcpu *v, int index);
bool errata_merged(const struct vcpu *v, int index);
void errata_leak(const struct vcpu *v, int index, u64 events);

/* intel.c, amd.c */
struct msr intel_msr(struct vcpu *v, u32 number);
bool intel_rdpmc(struct vcpu *v, u32 index, u64 *value);
void intel_cpuid(const struct vcpu *v, u32 leaf, u32 subleaf, struct cpuid *id);
struct msr amd_msr(struct vcpu *v, u32 number);
bool amd_rdpmc(struct vcpu *v, u32 index, u64 *value);
void amd_cpuid(u32 leaf, u32 subleaf, struct cpuid *id);

/* banks.c */
void banks_reset(void);
struct msr uncore_msr(const struct vcpu *v, u32 number);
struct msr l3_msr(const struct vcpu *v, u32 offset);
struct msr df_msr(const struct vcpu *v, u32 offset);
u64 bank_read(const struct msr *msr);
void bank_write(const struct msr *msr, u64 value);

#endif
