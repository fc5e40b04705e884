// SPDX-License-Identifier: GPL-2.0-only
/* The time-stamp counter: one row, which everyone shares and nobody writes. */
#include "pmu.h"

static enum pmc_reason translate(struct pmc *pmc, const struct pmc_config *config,
				 unsigned int type, u64 open_rings)
{
	pmc->source = PMC_SOURCE_TSC;
	return config->select ? PMC_REASON_SELECT : PMC_REASON_NONE;
}

struct pmc_class_desc pmc_class_tsc __ro_after_init = {
	.id = PMC_CLASS_TSC,
	.name = "TSC",
	.caps = PMC_CAP_READ,
	.width = 64,
	.rows = 1,
	.translate = translate,
};
