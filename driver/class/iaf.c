// SPDX-License-Identifier: GPL-2.0-only
/* Intel's fixed-function counters. */
#include "pmu.h"

#include <asm/perf_event.h>

#define CODE_INSTRUCTIONS 0x00c0
#define CODE_CORE_CYCLES  0x003c

/* Each counter has four bits of the control register. */
#define CONTROL_OS	  BIT(0)
#define CONTROL_USR	  BIT(1)
#define CONTROL_ANYTHREAD BIT(2)
#define CONTROL_INT	  BIT(3)

void __init pmc_iaf_describe(u32 rows)
{
	union cpuid10_edx edx = { .full = cpuid_edx(0x0a) };
	unsigned int width = min_t(unsigned int, edx.split.bit_width_fixed, 64);

	width = width ?: pmc_class_iap.width;
	pmc_class_iaf.rows = rows;
	pmc_class_iaf.width = width;
	pmc_for_each_bit(row, rows) {
		pmc_pmu.rows[row] = (struct pmc_row){
			.mask = GENMASK_ULL(width - 1, 0),
			.rdpmc = INTEL_PMC_FIXED_RDPMC_BASE | (row - PMC_GENERAL_MAX),
			.counter_msr = MSR_CORE_PERF_FIXED_CTR0 + row - PMC_GENERAL_MAX,
			.write_width = width,
		};
	}
}

/* The fixed counter that would count exactly what @select asks for, if there is one. */
u32 pmc_iaf_rows(u64 select)
{
	u64 code = select & ~(PMC_SELECT_RINGS | PMC_SELECT_ANYTHREAD);

	if (code == CODE_INSTRUCTIONS)
		return PMC_ROW_FIXED(0);
	if (code == CODE_CORE_CYCLES)
		return PMC_ROW_FIXED(1);
	if (code && !(code & PMC_SELECT_EVENT) && code >> 8 <= PMC_FIXED_MAX)
		return PMC_ROW_FIXED((code >> 8) - 1);
	return 0;
}

/* The bits of the control register that make @row count as @select says. */
u64 pmc_iaf_control(u64 select, unsigned int row)
{
	u64 bits = (select & PMC_SELECT_OS ? CONTROL_OS : 0) |
		   (select & PMC_SELECT_USR ? CONTROL_USR : 0) |
		   (select & PMC_SELECT_ANYTHREAD ? CONTROL_ANYTHREAD : 0) |
		   (select & PMC_SELECT_INT ? CONTROL_INT : 0);

	return bits << 4 * (row - PMC_GENERAL_MAX);
}

static enum pmc_reason translate(struct pmc *pmc, const struct pmc_config *config,
				 unsigned int type, u64 open_rings)
{
	enum pmc_reason reason = pmc_class_iap.translate(pmc, config, type, open_rings);

	pmc->needs[type].rows &= PMC_FIXED_ROWS;
	return reason;
}

struct pmc_class_desc pmc_class_iaf __ro_after_init = {
	.id = PMC_CLASS_IAF,
	.name = "IAF",
	.caps = PMC_CAP_READ | PMC_CAP_WRITE | PMC_CAP_INTERRUPT | PMC_CAP_USER | PMC_CAP_SYSTEM,
	.core = true,
	.translate = translate,
};
