// SPDX-License-Identifier: GPL-2.0-only
/* Counters that CPUs share: the uncore of Nehalem and Westmere, and AMD's L3 and data fabric. */
#include "pmu.h"

#include <asm/perf_event.h>

#define WIDTH 48
#define CAPS  (PMC_CAP_READ | PMC_CAP_WRITE | PMC_CAP_DOMWIDE)

#define NHM_GLOBAL_CTRL	  0x391
#define NHM_FIXED_COUNTER 0x394
#define NHM_FIXED_CTRL	  0x395
#define NHM_COUNTER0	  0x3b0
#define NHM_SELECT0	  0x3c0
#define NHM_GENERAL_ROWS  0xff

#define AMD_LEAF_PERFMON  0x80000022
#define L3_ROWS		  0x3f
#define L3_F17_SLICES	  GENMASK_ULL(51, 48)
#define L3_F17_THREADS	  GENMASK_ULL(63, 56)
#define L3_F19_CORE	  GENMASK_ULL(44, 42)
#define L3_F19_EVERYTHING GENMASK_ULL(47, 46)
#define L3_F19_SLICE	  GENMASK_ULL(50, 48)
#define L3_F19_THREADS	  GENMASK_ULL(57, 56)
#define DF_EVENT	  (GENMASK_ULL(35, 32) | GENMASK_ULL(60, 59))
#define DF_V2_EVENT	  GENMASK_ULL(37, 32)
#define DF_V2_UMASK	  GENMASK_ULL(27, 24)

static u32 package_of(unsigned int cpu)
{
	return topology_physical_package_id(cpu);
}

/* The first EPYC has four fabric nodes in a package. */
static u32 node_of(unsigned int cpu)
{
	return package_of(cpu) << 16 | (u16)pmc_amd_node_id(cpu);
}

static u32 cache_of(unsigned int cpu)
{
	return pmc_llc_id(cpu);
}

static struct pmc_unit nehalem __ro_after_init = {
	.global_ctrl_msr = NHM_GLOBAL_CTRL,
	.domain = package_of,
};

static struct pmc_unit l3 __ro_after_init = { .domain = cache_of };
static struct pmc_unit df __ro_after_init = { .domain = node_of };

static void __init add_rows(struct pmc_class_desc *class, struct pmc_unit *unit, u32 rows,
			    u32 select_msr, u32 counter_msr, unsigned int stride)
{
	class->rows = rows;
	unit->rows |= rows;
	pmc_for_each_bit(row, rows) {
		unit->row[row] = (struct pmc_row){
			.mask = GENMASK_ULL(WIDTH - 1, 0),
			.select_msr = select_msr + row * stride,
			.counter_msr = counter_msr + row * stride,
		};
	}
}

static bool __init exists(u32 msr)
{
	u64 value;

	return !rdmsrq_safe(msr, &value);
}

/* The EX parts have another uncore, and on later cores these registers mean other things. */
static bool __init has_nehalem_uncore(void)
{
	static const u8 models[] __initconst = { 0x1a, 0x1e, 0x1f, 0x25, 0x2c };

	return pmc_pmu.vendor == PMC_VENDOR_INTEL && boot_cpu_data.x86 == 6 &&
	       memchr(models, boot_cpu_data.x86_model, sizeof(models)) && exists(NHM_SELECT0);
}

static u32 __init df_rows(void)
{
	unsigned int n = AMD64_NUM_COUNTERS_NB;

	if (pmc_pmu.perfmon == 2)
		n = min_t(u32, cpuid_ebx(AMD_LEAF_PERFMON) >> 10 & 0x3f, PMC_GENERAL_MAX);
	return BIT(n) - 1;
}

void __init pmc_uncore_describe(void)
{
	/* Hypervisors that let these be read do not let them count. */
	if (boot_cpu_has(X86_FEATURE_HYPERVISOR))
		return;

	if (has_nehalem_uncore()) {
		add_rows(&pmc_class_ucp, &nehalem, NHM_GENERAL_ROWS, NHM_SELECT0, NHM_COUNTER0, 1);
		add_rows(&pmc_class_ucf, &nehalem, PMC_ROW_FIXED(0), NHM_FIXED_CTRL,
			 NHM_FIXED_COUNTER, 0);
	}
	if (pmc_pmu.vendor != PMC_VENDOR_AMD)
		return;
	if (boot_cpu_has(X86_FEATURE_PERFCTR_LLC) && boot_cpu_data.x86 >= 0x17)
		add_rows(&pmc_class_l3, &l3, L3_ROWS, MSR_F16H_L2I_PERF_CTL, MSR_F16H_L2I_PERF_CTR,
			 2);
	if (boot_cpu_has(X86_FEATURE_PERFCTR_NB))
		add_rows(&pmc_class_df, &df, df_rows(), MSR_F15H_NB_PERF_CTL, MSR_F15H_NB_PERF_CTR,
			 2);
}

static enum pmc_reason accept(struct pmc *pmc, const struct pmc_config *config, u64 allowed,
			      u64 implied)
{
	if (config->select & ~allowed)
		return PMC_REASON_SELECT;
	if (config->extra)
		return PMC_REASON_EXTRA;
	pmc->needs[0].select = config->select | implied;
	pmc->needs[0].rows = pmc->class->rows;
	pmc->sees_others = true;
	return PMC_REASON_NONE;
}

static enum pmc_reason translate_ucp(struct pmc *pmc, const struct pmc_config *config,
				     unsigned int type, u64 open_rings)
{
	return accept(pmc, config, PMC_SELECT_COMMON & ~PMC_SELECT_RINGS, 0);
}

static enum pmc_reason translate_ucf(struct pmc *pmc, const struct pmc_config *config,
				     unsigned int type, u64 open_rings)
{
	return accept(pmc, config, 0, 0);
}

/* An empty mask would count nothing, so it stands for all slices, cores and threads. */
static enum pmc_reason translate_l3(struct pmc *pmc, const struct pmc_config *config,
				    unsigned int type, u64 open_rings)
{
	u64 select = config->select;

	if (boot_cpu_data.x86 < 0x19)
		return accept(pmc, config, PMC_SELECT_CODE | L3_F17_SLICES | L3_F17_THREADS,
			      (select & L3_F17_SLICES ? 0 : L3_F17_SLICES) |
				      (select & L3_F17_THREADS ? 0 : L3_F17_THREADS));

	/* A core or a slice means something only together with its threads. */
	if (!(select & L3_F19_THREADS))
		return accept(pmc, config, PMC_SELECT_CODE | L3_F19_EVERYTHING,
			      L3_F19_EVERYTHING | L3_F19_THREADS);
	return accept(pmc, config,
		      PMC_SELECT_CODE | L3_F19_CORE | L3_F19_EVERYTHING | L3_F19_SLICE |
			      L3_F19_THREADS,
		      0);
}

static enum pmc_reason translate_df(struct pmc *pmc, const struct pmc_config *config,
				    unsigned int type, u64 open_rings)
{
	u64 allowed = AMD64_EVENTSEL_EVENT;

	if (pmc_pmu.perfmon == 2)
		allowed = DF_V2_EVENT | DF_V2_UMASK;
	else if (boot_cpu_data.x86 >= 0x17)
		allowed = DF_EVENT;
	return accept(pmc, config, PMC_SELECT_CODE | allowed, 0);
}

struct pmc_class_desc pmc_class_ucp __ro_after_init = {
	.id = PMC_CLASS_UCP,
	.name = "UCP",
	.caps = CAPS | PMC_CAPS_PROGRAMMABLE,
	.width = WIDTH,
	.unit = &nehalem,
	.translate = translate_ucp,
};

struct pmc_class_desc pmc_class_ucf __ro_after_init = {
	.id = PMC_CLASS_UCF,
	.name = "UCF",
	.caps = CAPS,
	.width = WIDTH,
	.unit = &nehalem,
	.translate = translate_ucf,
};

struct pmc_class_desc pmc_class_l3 __ro_after_init = {
	.id = PMC_CLASS_K8,
	.subclass = PMC_SUBCLASS_L3,
	.name = "K8-L3",
	.caps = CAPS | PMC_CAP_QUALIFIER,
	.width = WIDTH,
	.unit = &l3,
	.translate = translate_l3,
};

struct pmc_class_desc pmc_class_df __ro_after_init = {
	.id = PMC_CLASS_K8,
	.subclass = PMC_SUBCLASS_DF,
	.name = "K8-DF",
	.caps = CAPS | PMC_CAP_QUALIFIER,
	.width = WIDTH,
	.unit = &df,
	.translate = translate_df,
};
