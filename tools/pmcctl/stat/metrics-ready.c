// SPDX-License-Identifier: GPL-2.0-only
/*
 * The ready metrics, as data. Event codes and the top-down method are the vendors', as Linux has
 * them in tools/perf/pmu-events.
 */
#include <string.h>

#include "cpus.h"
#include "metrics.h"

const struct ready_metric ready_metrics[] = {
	{ "ipc", "ipc", false, "instructions per cycle" },
	{ "branch", "branch_miss_rate", true, "of all branches" },
	{ "branch", "branch_mpki", false, "branch misses per 1000 instructions" },
	{ "cache", "cache_miss_rate", true, "of all cache references" },
	{ "cache", "cache_mpki", false, "cache misses per 1000 instructions" },
	{ "cache", "l1d_mpki", false, "L1 data load misses per 1000 instructions" },
	{ "tlb", "dtlb_mpki", false, "data TLB load misses per 1000 instructions" },
	{ "tlb", "itlb_mpki", false, "instruction TLB misses per 1000 instructions" },
	{ "TopdownL1", "tma_retiring", true, "of slots did useful work" },
	{ "TopdownL1", "tma_bad_speculation", true, "of slots were lost to misprediction" },
	{ "TopdownL1", "tma_frontend_bound", true, "of slots waited for instructions" },
	{ "TopdownL1", "tma_backend_bound", true, "of slots waited for data or execution units" },
	{ "memory", "dram_bandwidth", false, "MB/s through the memory controllers" },
	{},
};

struct formula {
	const char *metric, *text;
};

/* Each list of formulas or events ends with NULL. */
static const struct formula portable[] = {
	{ "ipc", "{instructions} / {cycles}" },
	{ "branch_miss_rate", "100 * {branch-misses} / {branches}" },
	{ "branch_mpki", "1000 * {branch-misses} / {instructions}" },
	{ "cache_miss_rate", "100 * {cache-misses} / {cache-references}" },
	{ "cache_mpki", "1000 * {cache-misses} / {instructions}" },
	{ "l1d_mpki", "1000 * {L1-dcache-load-misses} / {instructions}" },
	{ "dtlb_mpki", "1000 * {dTLB-load-misses} / {instructions}" },
	{ "itlb_mpki", "1000 * {iTLB-load-misses} / {instructions}" },
	{},
};

#define SHARE(part, slots) "100 * max(0, " part ") / (" slots ")"
#define TOPDOWN(slots, retiring, bad_speculation, frontend, backend)      \
	((const struct formula[]){                                        \
		{ "tma_retiring", SHARE(retiring, slots) },               \
		{ "tma_bad_speculation", SHARE(bad_speculation, slots) }, \
		{ "tma_frontend_bound", SHARE(frontend, slots) },         \
		{ "tma_backend_bound", SHARE(backend, slots) },           \
		{},                                                       \
	})

#define EVENTS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define EVENT(pmu, code, name) pmu "/" code ",name=" name "/"

/* Sandy Bridge to Skylake. Siblings share the slots of the cycles in which both run. */
#define FOUR_WIDE_EVENTS(recovery)                                                       \
	EVENTS(EVENT("cpu", "event=0xc2,umask=2", "uops_retired.retire_slots"),          \
	       EVENT("cpu", "event=0x0e,umask=1", "uops_issued.any"),                    \
	       EVENT("cpu", "event=0x0d," recovery, "int_misc.recovery_cycles"),         \
	       EVENT("cpu", "event=0x9c,umask=1", "idq_uops_not_delivered.core"),        \
	       EVENT("cpu", "event=0x3c,umask=2", "cpu_clk_unhalted.one_thread_active"), \
	       EVENT("cpu", "event=0x3c,umask=1", "cpu_clk_unhalted.ref_xclk"))
#define FOUR_WIDE(slots)                                                                            \
	TOPDOWN(slots, "{uops_retired.retire_slots}",                                               \
		"{uops_issued.any} - {uops_retired.retire_slots} + 4 * {int_misc.recovery_cycles}", \
		"{idq_uops_not_delivered.core}",                                                    \
		slots " - {idq_uops_not_delivered.core} - {uops_issued.any}"                        \
		      " - 4 * {int_misc.recovery_cycles}")
#define ALONE "4 * {cycles}"
#define BESIDE_SIBLING \
	"2 * {cycles} * (1 + {cpu_clk_unhalted.one_thread_active} / {cpu_clk_unhalted.ref_xclk})"

/* Ice Lake and later big cores count the slots themselves. */
#define SLOTS_EVENTS(pmu, dropping)                                                  \
	EVENTS(EVENT(pmu, "event=0xa4,umask=1", "topdown.slots_p"),                  \
	       EVENT(pmu, "event=0xc2,umask=2", "uops_retired.slots"),               \
	       EVENT(pmu, "event=0x9c,umask=1", "idq_uops_not_delivered.core"),      \
	       EVENT(pmu, "event=" dropping ",umask=0x10", "int_misc.uop_dropping"), \
	       EVENT(pmu, "event=0xa4,umask=2", "topdown.backend_bound_slots"))
#define NOT_DELIVERED "({idq_uops_not_delivered.core} - {int_misc.uop_dropping})"
#define COUNTED_SLOTS                                                                                        \
	TOPDOWN("{topdown.slots_p}", "{uops_retired.slots}",                                                 \
		"{topdown.slots_p} - {uops_retired.slots} - {topdown.backend_bound_slots} - " NOT_DELIVERED, \
		NOT_DELIVERED, "{topdown.backend_bound_slots}")

/* Tremont and Gracemont count each share. */
#define SHARES_EVENTS(bad_speculation)                                                           \
	EVENTS(EVENT("cpu", "event=0xc2", "topdown_retiring.all"),                               \
	       EVENT("cpu", "event=0x73,umask=" bad_speculation, "topdown_bad_speculation.all"), \
	       EVENT("cpu", "event=0x71", "topdown_fe_bound.all"),                               \
	       EVENT("cpu", "event=0x74", "topdown_be_bound.all"))
#define COUNTED_SHARES(width)                                                                   \
	TOPDOWN(width " * {cycles}", "{topdown_retiring.all}", "{topdown_bad_speculation.all}", \
		"{topdown_fe_bound.all}", "{topdown_be_bound.all}")

#define ZEN_EVENTS                                                       \
	EVENTS(EVENT("cpu", "event=0xc1", "ex_ret_ops"),                 \
	       EVENT("cpu", "event=0xaa,umask=7", "de_src_op_disp.all"), \
	       EVENT("cpu", "event=0x1a0,umask=1",                       \
		     "de_no_dispatch_per_slot.no_ops_from_frontend"),    \
	       EVENT("cpu", "event=0x1a0,umask=0x1e", "de_no_dispatch_per_slot.backend_stalls"))
#define ZEN(width)                                                                          \
	TOPDOWN(width " * {cycles}", "{ex_ret_ops}", "{de_src_op_disp.all} - {ex_ret_ops}", \
		"{de_no_dispatch_per_slot.no_ops_from_frontend}",                           \
		"{de_no_dispatch_per_slot.backend_stalls}")

#define BANDWIDTH(lines)                                                                          \
	((const struct formula[]){ { "dram_bandwidth", "64000 * (" lines ") / {duration_time}" }, \
				   {} })
#define QMC_EVENTS                                                                \
	EVENTS(EVENT("uncore", "event=0x2c,umask=7", "unc_qmc_normal_reads.any"), \
	       EVENT("uncore", "event=0x2f,umask=7", "unc_qmc_writes.full.any"))
#define CHANNEL(number, code) EVENT("amd_df", "event=" code ",umask=0x38", "dram_channel_" number)
#define CHANNEL_EVENTS                                                              \
	EVENTS(CHANNEL("0", "0x007"), CHANNEL("1", "0x047"), CHANNEL("2", "0x087"), \
	       CHANNEL("3", "0x0c7"), CHANNEL("4", "0x107"), CHANNEL("5", "0x147"), \
	       CHANNEL("6", "0x187"), CHANNEL("7", "0x1c7"))
#define CHANNELS                                                                       \
	"{dram_channel_0} + {dram_channel_1} + {dram_channel_2} + {dram_channel_3} + " \
	"{dram_channel_4} + {dram_channel_5} + {dram_channel_6} + {dram_channel_7}"

/* Intel's models are listed, and AMD's are a range. */
#define INTEL(...)           \
	PMC_VENDOR_INTEL, 6, \
	{                    \
		__VA_ARGS__  \
	}
#define AMD(family, first, last) \
	PMC_VENDOR_AMD, family,  \
	{                        \
		first, last      \
	}

static const struct design {
	uint8_t vendor, family, models[12];
	const char *const *events;
	const struct formula *formulas;
	const struct formula *with_smt; /* if they differ */
} designs[] = {
	{ INTEL(0x1a, 0x1e, 0x1f, 0x25, 0x2c), QMC_EVENTS,
	  BANDWIDTH("{unc_qmc_normal_reads.any} + {unc_qmc_writes.full.any}"), NULL },
	{ INTEL(0x2a, 0x2d, 0x3a, 0x3e, 0x3c, 0x3f, 0x45, 0x46, 0x3d, 0x47, 0x4f, 0x56),
	  FOUR_WIDE_EVENTS("umask=3,cmask=1"), FOUR_WIDE(ALONE), FOUR_WIDE(BESIDE_SIBLING) },
	{ INTEL(0x4e, 0x5e, 0x55, 0x8e, 0x9e, 0xa5, 0xa6), FOUR_WIDE_EVENTS("umask=1"),
	  FOUR_WIDE(ALONE), FOUR_WIDE(BESIDE_SIBLING) },
	{ INTEL(0x6a, 0x6c, 0x7d, 0x7e, 0x8c, 0x8d, 0xa7), SLOTS_EVENTS("cpu", "0x0d"),
	  COUNTED_SLOTS, NULL },
	{ INTEL(0x8f, 0xcf, 0xad, 0xae), SLOTS_EVENTS("cpu", "0xad"), COUNTED_SLOTS, NULL },
	{ INTEL(0x97, 0x9a, 0xb7, 0xba, 0xbf), SLOTS_EVENTS("cpu_core", "0xad"), COUNTED_SLOTS,
	  NULL },
	{ INTEL(0x86, 0x96, 0x9c), SHARES_EVENTS("6"), COUNTED_SHARES("4"), NULL },
	{ INTEL(0xbe), SHARES_EVENTS("0"), COUNTED_SHARES("5"), NULL },
	{ AMD(0x17, 0x00, 0xff), CHANNEL_EVENTS, BANDWIDTH(CHANNELS), NULL },
	{ AMD(0x19, 0x10, 0x1f), ZEN_EVENTS, ZEN("6"), NULL },
	{ AMD(0x19, 0x60, 0xff), ZEN_EVENTS, ZEN("6"), NULL },
	{ AMD(0x1a, 0x00, 0xff), ZEN_EVENTS, ZEN("8"), NULL },
};

static bool describes(const struct design *design, const struct pmc_op_getcpuinfo *machine)
{
	uint32_t model = machine->out_model;

	if (design->vendor != machine->out_vendor || design->family != machine->out_family)
		return false;
	if (design->vendor == PMC_VENDOR_AMD)
		return model >= design->models[0] && model <= design->models[1];
	return model && memchr(design->models, model, sizeof(design->models));
}

/* A virtual machine may lack the counters that its model has. */
static bool has_events(const struct design *design)
{
	struct pmc_event_config config;

	return !pmc_encode(design->events[0], NULL, &config);
}

static const struct design *this_design(void)
{
	struct pmc_op_getcpuinfo machine;

	must(pmc_machine(&machine, sizeof(machine)));
	for (size_t i = 0; i < ARRAY_SIZE(designs); i++)
		if (describes(&designs[i], &machine) && has_events(&designs[i]))
			return &designs[i];
	return NULL;
}

static const char *look_up(const struct formula *formula, const char *name)
{
	while (formula->metric && strcmp(formula->metric, name) != 0)
		formula++;
	return formula->text;
}

const char *ready_formula(const char *name)
{
	const struct design *design = this_design();

	if (!design || look_up(portable, name))
		return look_up(portable, name);
	return look_up(design->with_smt && smt_is_active() ? design->with_smt : design->formulas,
		       name);
}

const char *ready_event(const char *name)
{
	const struct design *design = this_design();
	size_t length = strlen(name);

	for (const char *const *spec = design ? design->events : NULL; spec && *spec; spec++) {
		const char *own = strrchr(*spec, '=') + 1;

		if (!strncmp(own, name, length) && own[length] == '/')
			return *spec;
	}
	return name;
}
