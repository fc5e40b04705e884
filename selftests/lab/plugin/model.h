/* SPDX-License-Identifier: GPL-2.0-only */
/* The description of a CPU's PMU, and of the machine that the options build from it. */
#ifndef LAB_MODEL_H
#define LAB_MODEL_H

#include "qemu.h"

#define BIT(n)		(1ULL << (n))
#define BITS(high, low) ((~0ULL >> (63 - (high))) & (~0ULL << (low)))

#define MAX_CPUS  64
#define MAX_GP	  8
#define MAX_FIXED 4

/* Events first to last count only on some counters. The first match in a table decides. */
struct constraint {
	u16 first, last;
	u8 counters;
	bool (*when)(u8 umask); /* NULL: whatever the unit mask */
};

/* One type of core; a hybrid CPU has two. */
struct core {
	int gp;				      /* general-purpose counters */
	u8 fixed;			      /* a bit for each fixed counter */
	u8 hybrid_type;			      /* CPUID 0x1a */
	bool topdown;			      /* has the PERF_METRICS register */
	const struct constraint *constraints; /* ends with a zeroed entry */
	u16 offcore_events[2]; /* the umask and event that use MSR 0x1a6 and 0x1a7, or 0 */
	u64 offcore_bits;
};

/* Counters that several CPUs share. */
struct bank_model {
	int counters;
	u64 select_bits;
	u64 everything; /* the filter bits that select every slice, core and thread */
	u64 filters[2]; /* fields that count nothing when they are zero */
};

enum erratum {
	ONE_ENABLE_BIT = 1 << 0,
	NEEDS_RESET = 1 << 1,
	NEEDS_MERGE = 1 << 2,
	LEAKS_TO_SIBLING = 1 << 3,
	TSX_TAKES_PMC3 = 1 << 4,
};

struct model {
	const char *name;
	bool amd;
	int version; /* of Intel's perfmon; 2 for AMD's PerfMonV2 */
	int width;
	u64 select_bits;
	bool full_width_writes;
	bool shared_offcore;	  /* the threads of a core have one pair of offcore registers */
	bool gp_reference_cycles; /* event 0x3c, umask 1, is the same as fixed counter 2 */
	int unreported_fixed;	  /* so many fixed counters are missing from CPUID */
	unsigned int errata;
	int nmi_delay; /* instructions from an overflow to its NMI */
	struct core core, small_core;
	struct bank_model uncore, l3, df;
};

struct machine {
	struct model model;
	int cpus, sockets, threads, cpus_per_l3;
	bool i386, trace;
	u64 headroom; /* if not 0, counters power on this far from their end */
	u64 firmware; /* counters that power on enabled, as bits of the global control */
};

extern struct machine machine;

const struct model *find_model(const char *name);
bool parse_options(int argc, char **argv);

static inline u64 counter_mask(void)
{
	return BIT(machine.model.width) - 1;
}

static inline bool has_global_control(void)
{
	return machine.model.version >= 2;
}

static inline bool is_hybrid(void)
{
	return machine.model.small_core.gp;
}

#endif
