/* SPDX-License-Identifier: GPL-2.0-only */
/* The hardware, as data. Classes fill it in while the module loads; then it is constant. */
#ifndef PMC_PMU_H
#define PMC_PMU_H

#define pr_fmt(fmt) "pmc: " fmt

#include <linux/math64.h>
#include <linux/pmc.h>
#include <linux/sched/clock.h>
#include <linux/types.h>

#include "compat.h"
#include "rows.h"

#define PMC_SELECT_RINGS  (PMC_SELECT_USR | PMC_SELECT_OS)
#define PMC_SELECT_CODE	  (PMC_SELECT_EVENT | PMC_SELECT_UMASK)
#define PMC_SELECT_INT	  BIT_ULL(20)
#define PMC_SELECT_ENABLE BIT_ULL(22)

/* What every programmable core counter understands. */
#define PMC_SELECT_COMMON \
	(PMC_SELECT_CODE | PMC_SELECT_RINGS | PMC_SELECT_EDGE | PMC_SELECT_INV | PMC_SELECT_CMASK)
#define PMC_CAPS_PROGRAMMABLE                                                               \
	(PMC_CAP_READ | PMC_CAP_WRITE | PMC_CAP_EDGE | PMC_CAP_THRESHOLD | PMC_CAP_INVERT | \
	 PMC_CAP_QUALIFIER)

#define PMC_TSC_SHIFT 24

#define pmc_for_each_bit(bit, mask)                                                          \
	for (unsigned long left__ = (u32)(mask), bit; left__ && (bit = __ffs(left__), true); \
	     left__ &= left__ - 1)

/* Everything that a PMC can count is a source that only goes up. Rows come first. */
enum pmc_source {
	PMC_SOURCE_TSC = PMC_ROWS_MAX,
	PMC_SOURCE_CLOCK,
	PMC_SOURCE_SWITCHES,
	PMC_SOURCE_MIGRATIONS,
	PMC_SOURCE_USER_FAULTS,
	PMC_SOURCE_KERNEL_FAULTS,
	PMC_SOURCE_FAULTS,
	PMC_SOURCE_NONE,
	PMC_NR_SOURCES
};

enum pmc_extra { PMC_EXTRA_OFFCORE0, PMC_EXTRA_OFFCORE1, PMC_EXTRA_FRONTEND, PMC_NR_EXTRAS };

/**
 * struct pmc_row - one counter of a core
 * @mask: its width
 * @limit: a step so near to a whole turn that it must be one backwards
 * @rdpmc: the operand that reads it
 * @select_msr: zero for a fixed counter
 * @counter_msr: where to write it
 * @write_width: how many bits a write can set at will
 */
struct pmc_row {
	u64 mask;
	u64 limit;
	u32 rdpmc;
	u32 select_msr;
	u32 counter_msr;
	u32 write_width;
};

/**
 * struct pmc_core - one type of core
 * @info: what GETCPUINFO says of it
 * @select_bits: the select bits that a caller may set
 * @extras: the extra registers that it has, as bits
 * @second_offcore: XORed into a select, makes it use the other offcore register
 * @model: Intel's tables for it
 */
struct pmc_core {
	struct pmc_core_type info;
	u64 select_bits;
	u32 extras;
	u64 second_offcore;
	const struct pmc_intel_model *model;
};

enum pmc_quirk {
	PMC_QUIRK_ONE_ENABLE = BIT(0),	   /* Core Duo AE49: row 0's enable bit serves both */
	PMC_QUIRK_RESET = BIT(1),	   /* AAK100, AAP53, BD53: new events need a reset */
	PMC_QUIRK_SHARED_OFFCORE = BIT(2), /* SMT siblings share the offcore registers */
	PMC_QUIRK_SMT_LEAK = BIT(3),	   /* BJ122, BV98, HSD29: events leak to the sibling */
	PMC_QUIRK_BUS_EVENTS = BIT(4),	   /* L2 and bus events can take in other cores */
};

/**
 * struct pmc_pmu - the core PMU
 * @absent: why there is none, or zero
 * @vendor: the CPU's maker
 * @perfmon: its version
 * @masks_nmi: sending an NMI is sure to mask the APIC's entry for it
 * @quirks: &enum pmc_quirk
 * @global_ctrl_msr: enables all rows at once; zero if there is no such register
 * @global_clear_msr: clears their overflow bits
 * @faulty_rows: never used, because of an erratum
 * @fold_period: nanoseconds in which no counter can run through half its range
 * @tsc_mult: turns the TSC into nanoseconds; zero if it does not keep time
 * @rows: every row that some core has
 * @ncores: types of core; at least one, if only to hold no rows
 * @cores: the types
 * @identify: describes the calling CPU
 */
struct pmc_pmu {
	enum pmc_reason absent;
	enum pmc_vendor vendor;
	unsigned int perfmon;
	bool masks_nmi;
	unsigned int quirks;
	u32 global_ctrl_msr;
	u32 global_clear_msr;
	u32 faulty_rows;
	u32 fold_period;
	u32 tsc_mult;
	struct pmc_row rows[PMC_ROWS_MAX];
	unsigned int ncores;
	struct pmc_core cores[PMC_CORE_TYPES_MAX];
	void (*identify)(struct pmc_core *core);
};

/**
 * struct pmc - one event of a group
 * @class: its class
 * @log_id: what its records bear
 * @setting: its sampling period, or its frequency
 * @interval: nanoseconds between samples, at that frequency
 * @tag: the caller's number for it
 * @rings: PMC_CAP_USER and PMC_CAP_SYSTEM, as counted
 * @sees_others: it counts the work of other logical CPUs too
 * @source: what it counts, if it needs no row; in a box, its row
 * @needs: what it asks of each type of core; of a box, in the first
 */
struct pmc {
	const struct pmc_class_desc *class;
	u64 log_id;
	u64 setting;
	u32 interval;
	u32 tag;
	u8 rings;
	bool sees_others;
	u8 source;
	struct pmc_need needs[PMC_CORE_TYPES_MAX];
};

/**
 * struct pmc_unit - counters that several CPUs share; one instance is a box
 * @rows: its rows
 * @row: their registers
 * @global_ctrl_msr: as for a core, or zero
 * @domain: a number that exactly the CPUs of one box have in common
 */
struct pmc_unit {
	u32 rows;
	struct pmc_row row[PMC_GENERAL_MAX + 1];
	u32 global_ctrl_msr;
	u32 (*domain)(unsigned int cpu);
};

/**
 * struct pmc_class_desc - a class of counters, or a subclass
 * @id: its number in the ABI
 * @subclass: likewise
 * @name: the prefix of its rows' names
 * @caps: &enum pmc_caps
 * @width: bits in a counter
 * @rows: its rows; empty if this machine lacks the class. For TSC and SOFT only
 *	the number of bits matters.
 * @core: the rows are those of struct pmc_pmu
 * @unit: the rows are those of this shared unit
 * @translate: checks @config and fills in @pmc for core type @type. Rings that
 *	the caller left open are those of @open_rings. Returns why not, or zero.
 */
struct pmc_class_desc {
	enum pmc_class id;
	enum pmc_subclass subclass;
	const char *name;
	u32 caps;
	u32 width;
	u32 rows;
	bool core;
	const struct pmc_unit *unit;
	enum pmc_reason (*translate)(struct pmc *pmc, const struct pmc_config *config,
				     unsigned int type, u64 open_rings);
};

extern struct pmc_pmu pmc_pmu;
extern const u32 pmc_extra_msrs[PMC_NR_EXTRAS];

/* In the order of GETPMCINFO's rows, and ending in NULL. */
extern const struct pmc_class_desc *const pmc_classes[];
extern struct pmc_class_desc pmc_class_iap, pmc_class_iaf, pmc_class_k8, pmc_class_l3, pmc_class_df,
	pmc_class_ucp, pmc_class_ucf, pmc_class_tsc, pmc_class_soft;

#define pmc_for_each_class(desc) \
	for (const struct pmc_class_desc *const *next__ = pmc_classes, *desc; ((desc) = *next__++);)

/* pmu.c */
void pmc_pmu_probe(void);
int pmc_pmu_core_type(void);
u64 pmc_choose_rings(struct pmc *pmc, u64 select, u64 open_rings);

/* class/ */
bool pmc_intel_detect(void);
void pmc_iap_describe(u32 rows);
void pmc_iaf_describe(u32 rows);
u32 pmc_iaf_rows(u64 select);
u64 pmc_iaf_control(u64 select, unsigned int row);
bool pmc_amd_detect(void);
void pmc_amd_describe(u32 rows);
void pmc_uncore_describe(void);
const char *pmc_soft_name(unsigned int event);

/* The bits of a global control or status register that stand for @rows. */
static inline u64 pmc_global_bits(u32 rows)
{
	return (rows & PMC_GENERAL_ROWS) | (u64)(rows >> PMC_GENERAL_MAX) << 32;
}

/* As much of @value as a write to @row's counter can set. */
static inline u64 pmc_writable(const struct pmc_row *row, u64 value)
{
	return value & GENMASK_ULL(row->write_width - 1, 0);
}

static __always_inline u64 pmc_rdpmc(const struct pmc_row *row)
{
	unsigned long low, high;

	asm volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(row->rdpmc));
	return (u64)high << 32 | low;
}

/* Nanoseconds, comparable on one CPU only. local_clock() alone costs as much as a fold. */
static __always_inline u64 pmc_clock(void)
{
	if (unlikely(!pmc_pmu.tsc_mult))
		return local_clock();
	return mul_u64_u32_shr(rdtsc(), pmc_pmu.tsc_mult, PMC_TSC_SHIFT);
}

/* Both are native: only a paravirtual guest needs the indirection, and it has no PMU for us. */
static __always_inline void pmc_wrmsr(u32 msr, u64 value)
{
	native_wrmsr(msr, lower_32_bits(value), upper_32_bits(value));
}

static __always_inline u64 pmc_rdmsr(u32 msr)
{
	return __rdmsr(msr);
}

#endif
