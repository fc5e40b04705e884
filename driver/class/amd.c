// SPDX-License-Identifier: GPL-2.0-only
/* AMD's core counters: the four of K7 and K8, the six of family 15h on, and PerfMonV2. */
#include "pmu.h"

#include <asm/perf_event.h>

#define WIDTH		    48
#define LEAF_PERFMON	    0x80000022
#define EVENT_RETIRED_FLOPS 0x003

static void identify(struct pmc_core *core)
{
	unsigned int n = AMD64_NUM_COUNTERS;

	if (pmc_pmu.perfmon == 2)
		n = cpuid_ebx(LEAF_PERFMON) & 0xf;
	else if (boot_cpu_has(X86_FEATURE_PERFCTR_CORE))
		n = AMD64_NUM_COUNTERS_CORE;
	core->info.rows = BIT(n) - 1;

	core->select_bits = PMC_SELECT_COMMON;
	if (boot_cpu_data.x86 >= 0x10)
		core->select_bits |= AMD64_EVENTSEL_EVENT;
}

bool __init pmc_amd_detect(void)
{
	if (pmc_pmu.vendor != PMC_VENDOR_AMD || boot_cpu_data.x86 < 6)
		return false;

	pmc_pmu.perfmon = 1;
	pmc_pmu.identify = identify;
	if (boot_cpu_has(X86_FEATURE_PERFCTR_CORE) && boot_cpu_has(X86_FEATURE_PERFMON_V2)) {
		pmc_pmu.perfmon = 2;
		pmc_pmu.global_ctrl_msr = MSR_AMD64_PERF_CNTR_GLOBAL_CTL;
		pmc_pmu.global_clear_msr = MSR_AMD64_PERF_CNTR_GLOBAL_STATUS_CLR;
	}
	return true;
}

void __init pmc_amd_describe(u32 rows)
{
	bool extended = boot_cpu_has(X86_FEATURE_PERFCTR_CORE);

	pmc_class_k8.rows = rows;
	pmc_for_each_bit(row, rows) {
		pmc_pmu.rows[row] = (struct pmc_row){
			.mask = GENMASK_ULL(WIDTH - 1, 0),
			.rdpmc = row,
			.select_msr = extended ? MSR_F15H_PERF_CTL + 2 * row :
						 MSR_K7_EVNTSEL0 + row,
			.counter_msr = extended ? MSR_F15H_PERF_CTR + 2 * row :
						  MSR_K7_PERFCTR0 + row,
			.write_width = WIDTH,
		};
	}
}

static u32 family15_float_rows(unsigned int event, u8 umask)
{
	switch (event) {
	case 0x000:
		return umask & 0xf0 && umask & 0x0f ? 0x08 : 0x38;
	case 0x004:
		return hweight8(umask) > 1 ? 0x08 : 0x38;
	case 0x003:
	case 0x00b:
	case 0x00d:
		return 0x08;
	default:
		return 0x38;
	}
}

static u32 family15_load_store_rows(unsigned int event, u8 umask)
{
	switch (event) {
	case 0x023:
	case 0x043:
	case 0x045 ... 0x046:
	case 0x054 ... 0x055:
		return 0x07;
	case 0x02d:
		return 0x08;
	case 0x02e:
		return 0x09;
	case 0x031:
		return hweight8(umask) > 1 ? 0 : 0x07;
	case 0x1c0:
		return 0x38;
	default:
		return 0x3f;
	}
}

static u32 family15_front_end_rows(unsigned int event)
{
	switch (event) {
	case 0x08f:
	case 0x187 ... 0x188:
		return 0x01;
	case 0x0db ... 0x0df:
	case 0x1d6:
	case 0x1d8:
		return 0x3f;
	default:
		return 0x07;
	}
}

/* Each unit of a family 15h core is wired to only some of the counters. */
static u32 family15_rows(unsigned int event, u8 umask)
{
	/* Higher codes are the northbridge's. */
	if (event > 0x1ff)
		return 0;
	switch (event & 0xf0) {
	case 0x00 ... 0x10:
		return family15_float_rows(event, umask);
	case 0x20 ... 0x50:
	case 0xc0:
		return family15_load_store_rows(event, umask);
	case 0x60 ... 0x90:
	case 0xd0:
		return family15_front_end_rows(event);
	default:
		return 0;
	}
}

static enum pmc_reason translate(struct pmc *pmc, const struct pmc_config *config,
				 unsigned int type, u64 open_rings)
{
	unsigned int event = (config->select & PMC_SELECT_EVENT) | (config->select >> 24 & 0xf00);
	const struct pmc_core *core = &pmc_pmu.cores[type];
	struct pmc_need *need = &pmc->needs[type];

	if (config->select & ~core->select_bits)
		return PMC_REASON_SELECT;
	if (config->extra)
		return PMC_REASON_EXTRA;
	need->select = pmc_choose_rings(pmc, config->select, open_rings);
	need->rows = core->info.rows;

	if (!boot_cpu_has(X86_FEATURE_PERFCTR_CORE)) {
		/*
		 * Northbridge events: one core of a node may count each, and sees
		 * them all. That is no count of a task or of a CPU.
		 */
		if (boot_cpu_data.x86 >= 0xf && (event & 0xe0) == 0xe0)
			need->rows = 0;
	} else if (boot_cpu_data.x86 == 0x15) {
		need->rows &= family15_rows(event, config->select >> 8);
	} else if (boot_cpu_data.x86 >= 0x17) {
		/* It can exceed 15 a cycle, which takes two counters merged. */
		need->paired = event == EVENT_RETIRED_FLOPS;
		/* The merge event itself would change its neighbour's count. */
		if (event == 0xfff)
			need->rows = 0;
	}
	return PMC_REASON_NONE;
}

struct pmc_class_desc pmc_class_k8 __ro_after_init = {
	.id = PMC_CLASS_K8,
	.name = "K8",
	.caps = PMC_CAPS_PROGRAMMABLE | PMC_CAP_INTERRUPT | PMC_CAP_USER | PMC_CAP_SYSTEM,
	.width = WIDTH,
	.core = true,
	.translate = translate,
};
