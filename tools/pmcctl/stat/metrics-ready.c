// SPDX-License-Identifier: GPL-2.0-only
/*
 * The ready metrics, as data. Event codes and the top-down method are the vendors', as Linux has
 * them in tools/perf/pmu-events.
 */
#include <string.h>

#include "cpus.h"
#include "metrics.h"

const struct ready_metric ready_metrics[] = {
	{ "ipc", "ipc", "instructions per cycle", "{instructions} / {cycles}" },
	{ "branch", "branch_miss_rate", "of all branches", "100 * {branch-misses} / {branches}" },
	{ "branch", "branch_mpki", "branch misses per 1000 instructions",
	  "1000 * {branch-misses} / {instructions}" },
	{ "cache", "cache_miss_rate", "of all cache references",
	  "100 * {cache-misses} / {cache-references}" },
	{ "cache", "cache_mpki", "cache misses per 1000 instructions",
	  "1000 * {cache-misses} / {instructions}" },
	{ "cache", "l1d_mpki", "L1 data load misses per 1000 instructions",
	  "1000 * {L1-dcache-load-misses} / {instructions}" },
	{ "tlb", "dtlb_mpki", "data TLB load misses per 1000 instructions",
	  "1000 * {dTLB-load-misses} / {instructions}" },
	{ "tlb", "itlb_mpki", "instruction TLB misses per 1000 instructions",
	  "1000 * {iTLB-load-misses} / {instructions}" },
	{ "TopdownL1", "tma_retiring", "of slots did useful work", "100 * [retiring] / [slots]" },
	{ "TopdownL1", "tma_bad_speculation", "of slots were lost to misprediction",
	  "100 * max(0, [misspeculated]) / [slots]" },
	{ "TopdownL1", "tma_frontend_bound", "of slots waited for instructions",
	  "100 * max(0, [frontend]) / [slots]" },
	{ "TopdownL1", "tma_backend_bound", "of slots waited for data or execution units",
	  "100 * max(0, [backend]) / [slots]" },
	{ "memory", "dram_bandwidth", "MB/s through the memory controllers",
	  "64000 * [lines] / {duration_time}" },
	{},
};

/* A [term] of a formula, or the code of an {event}. Lists of them end with NULL. */
struct definition {
	const char *name, *text;
};

/* Siblings share the slots of the cycles in which both run. */
static const struct definition sandy_bridge_to_skylake[] = {
	{ "slots", "4 * {cycles}" },
	{ "slots with SMT",
	  "2 * {cycles} * (1 + {cpu_clk_unhalted.one_thread_active}/{cpu_clk_unhalted.ref_xclk})" },
	{ "retiring", "{uops_retired.retire_slots}" },
	{ "misspeculated", "{uops_issued.any} - [retiring] + 4 * {int_misc.recovery_cycles}" },
	{ "frontend", "{idq_uops_not_delivered.core}" },
	{ "backend", "[slots] - [retiring] - [misspeculated] - [frontend]" },
	{ "uops_retired.retire_slots", "event=0xc2,umask=2" },
	{ "uops_issued.any", "event=0x0e,umask=1" },
	{ "idq_uops_not_delivered.core", "event=0x9c,umask=1" },
	{ "cpu_clk_unhalted.one_thread_active", "event=0x3c,umask=2" },
	{ "cpu_clk_unhalted.ref_xclk", "event=0x3c,umask=1" },
	{},
};

static const struct definition ice_lake_and_later[] = {
	{ "slots", "{topdown.slots_p}" },
	{ "retiring", "{uops_retired.slots}" },
	{ "misspeculated", "[slots] - [retiring] - [frontend] - [backend]" },
	{ "frontend", "{idq_uops_not_delivered.core} - {int_misc.uop_dropping}" },
	{ "backend", "{topdown.backend_bound_slots}" },
	{ "topdown.slots_p", "event=0xa4,umask=1" },
	{ "uops_retired.slots", "event=0xc2,umask=2" },
	{ "idq_uops_not_delivered.core", "event=0x9c,umask=1" },
	{ "topdown.backend_bound_slots", "event=0xa4,umask=2" },
	{},
};

static const struct definition tremont_and_later[] = {
	{ "slots", "[retiring] + [misspeculated] + [frontend] + [backend]" },
	{ "retiring", "{topdown_retiring.all}" },
	{ "misspeculated", "{topdown_bad_speculation.all}" },
	{ "frontend", "{topdown_fe_bound.all}" },
	{ "backend", "{topdown_be_bound.all}" },
	{ "topdown_retiring.all", "event=0xc2" },
	{ "topdown_fe_bound.all", "event=0x71" },
	{ "topdown_be_bound.all", "event=0x74" },
	{},
};

static const struct definition zen4_and_later[] = {
	{ "retiring", "{ex_ret_ops}" },
	{ "misspeculated", "{de_src_op_disp.all} - [retiring]" },
	{ "frontend", "{de_no_dispatch_per_slot.no_ops_from_frontend}" },
	{ "backend", "{de_no_dispatch_per_slot.backend_stalls}" },
	{ "ex_ret_ops", "event=0xc1" },
	{ "de_src_op_disp.all", "event=0xaa,umask=7" },
	{ "de_no_dispatch_per_slot.no_ops_from_frontend", "event=0x1a0,umask=1" },
	{ "de_no_dispatch_per_slot.backend_stalls", "event=0x1a0,umask=0x1e" },
	{},
};

static const struct definition nehalem_uncore[] = {
	{ "lines", "{unc_qmc_normal_reads.any} + {unc_qmc_writes.full.any}" },
	{ "unc_qmc_normal_reads.any", "event=0x2c,umask=7" },
	{ "unc_qmc_writes.full.any", "event=0x2f,umask=7" },
	{},
};

static const struct definition zen_fabric[] = {
	{ "lines", "{dram0}+{dram1}+{dram2}+{dram3}+{dram4}+{dram5}+{dram6}+{dram7}" },
	{ "dram0", "event=0x007,umask=0x38" },
	{ "dram1", "event=0x047,umask=0x38" },
	{ "dram2", "event=0x087,umask=0x38" },
	{ "dram3", "event=0x0c7,umask=0x38" },
	{ "dram4", "event=0x107,umask=0x38" },
	{ "dram5", "event=0x147,umask=0x38" },
	{ "dram6", "event=0x187,umask=0x38" },
	{ "dram7", "event=0x1c7,umask=0x38" },
	{},
};

static const struct design {
	struct {
		uint8_t vendor, family;
		uint8_t models[12]; /* Intel's are listed, and AMD's are a range */
	} cpus;
	const char *pmu;
	const struct definition *shared;
	struct definition own;
} designs[] = {
	{ { PMC_VENDOR_INTEL, 6, { 0x1a, 0x1e, 0x1f, 0x25, 0x2c } }, "uncore", nehalem_uncore, {} },
	{ { PMC_VENDOR_INTEL,
	    6,
	    { 0x2a, 0x2d, 0x3a, 0x3e, 0x3c, 0x3f, 0x45, 0x46, 0x3d, 0x47, 0x4f, 0x56 } },
	  "cpu",
	  sandy_bridge_to_skylake,
	  { "int_misc.recovery_cycles", "event=0x0d,umask=3,cmask=1" } },
	{ { PMC_VENDOR_INTEL, 6, { 0x4e, 0x5e, 0x55, 0x8e, 0x9e, 0xa5, 0xa6 } },
	  "cpu",
	  sandy_bridge_to_skylake,
	  { "int_misc.recovery_cycles", "event=0x0d,umask=1" } },
	{ { PMC_VENDOR_INTEL, 6, { 0x6a, 0x6c, 0x7d, 0x7e, 0x8c, 0x8d, 0xa7 } },
	  "cpu",
	  ice_lake_and_later,
	  { "int_misc.uop_dropping", "event=0x0d,umask=0x10" } },
	{ { PMC_VENDOR_INTEL, 6, { 0x8f, 0xcf, 0xad, 0xae } },
	  "cpu",
	  ice_lake_and_later,
	  { "int_misc.uop_dropping", "event=0xad,umask=0x10" } },
	{ { PMC_VENDOR_INTEL, 6, { 0x97, 0x9a, 0xb7, 0xba, 0xbf } },
	  "cpu_core",
	  ice_lake_and_later,
	  { "int_misc.uop_dropping", "event=0xad,umask=0x10" } },
	{ { PMC_VENDOR_INTEL, 6, { 0x86, 0x96, 0x9c } },
	  "cpu",
	  tremont_and_later,
	  { "topdown_bad_speculation.all", "event=0x73,umask=6" } },
	{ { PMC_VENDOR_INTEL, 6, { 0xbe } },
	  "cpu",
	  tremont_and_later,
	  { "topdown_bad_speculation.all", "event=0x73" } },
	{ { PMC_VENDOR_AMD, 0x17, { 0, 0xff } }, "amd_df", zen_fabric, {} },
	{ { PMC_VENDOR_AMD, 0x19, { 0x10, 0x1f } },
	  "cpu",
	  zen4_and_later,
	  { "slots", "6*{cycles}" } },
	{ { PMC_VENDOR_AMD, 0x19, { 0x60, 0xff } },
	  "cpu",
	  zen4_and_later,
	  { "slots", "6*{cycles}" } },
	{ { PMC_VENDOR_AMD, 0x1a, { 0, 0xff } }, "cpu", zen4_and_later, { "slots", "8*{cycles}" } },
};

static bool describes(const struct design *design, const struct pmc_op_getcpuinfo *machine)
{
	const uint8_t *models = design->cpus.models;
	uint32_t model = machine->out_model;

	if (design->cpus.vendor != machine->out_vendor ||
	    design->cpus.family != machine->out_family)
		return false;
	if (machine->out_vendor == PMC_VENDOR_AMD)
		return model >= models[0] && model <= models[1];
	return model && memchr(models, model, sizeof(design->cpus.models));
}

/* A virtual machine may lack the counters that its model has. */
static bool has_counters(const struct design *design)
{
	struct pmc_event_config config;
	char spec[32];

	snprintf(spec, sizeof(spec), "%s/event=1/", design->pmu);
	return !pmc_encode(spec, NULL, &config);
}

static const struct design *this_design(void)
{
	struct pmc_op_getcpuinfo machine;

	must(pmc_machine(&machine, sizeof(machine)));
	for (size_t i = 0; i < ARRAY_SIZE(designs); i++)
		if (describes(&designs[i], &machine) && has_counters(&designs[i]))
			return &designs[i];
	return NULL;
}

static const char *look_up(const struct design *design, const char *name)
{
	if (!design)
		return NULL;
	if (!strcmp(name, "slots") && look_up(design, "slots with SMT") && smt_is_active())
		name = "slots with SMT";
	if (design->own.name && !strcmp(design->own.name, name))
		return design->own.text;
	for (const struct definition *entry = design->shared; entry->name; entry++)
		if (!strcmp(entry->name, name))
			return entry->text;
	return NULL;
}

char *ready_formula(const struct ready_metric *metric)
{
	const struct design *design = this_design();
	char *formula = format_text("%s", metric->formula), *term;

	while (formula && (term = strchr(formula, '['))) {
		char *before = formula, *after = strchrnul(term, ']');
		const char *text;

		*term++ = '\0';
		*after++ = '\0';
		text = look_up(design, term);
		formula = text ? format_text("%s(%s)%s", before, text, after) : NULL;
		free(before);
	}
	return formula;
}

const char *ready_event(const char *name)
{
	const struct design *design = this_design();
	const char *code = look_up(design, name);

	return code ? format_text("%s/%s,name=%s/", design->pmu, code, name) : name;
}
