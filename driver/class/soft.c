// SPDX-License-Identifier: GPL-2.0-only
/* Events that the driver's own hooks count. Each has a row that everyone shares. */
#include "pmu.h"

static const char *const names[] = {
	[PMC_SOFT_TASK_CLOCK] = "task-clock",
	[PMC_SOFT_CONTEXT_SWITCHES] = "context-switches",
	[PMC_SOFT_CPU_MIGRATIONS] = "cpu-migrations",
	[PMC_SOFT_PAGE_FAULTS] = "page-faults",
};

const char *pmc_soft_name(unsigned int event)
{
	return names[event];
}

/*
 * The scheduler acts only in kernel mode, but procfs shows anyone how often it
 * did. So these need no privilege, and have no ring unless the caller names one.
 */
static u8 scheduler_source(struct pmc *pmc, u64 select, enum pmc_source source)
{
	if ((select & PMC_SELECT_RINGS) != PMC_SELECT_USR)
		return source;
	pmc->rings = PMC_CAP_USER;
	return PMC_SOURCE_NONE;
}

static u8 fault_source(u64 select)
{
	if (!(select & PMC_SELECT_OS))
		return PMC_SOURCE_USER_FAULTS;
	return select & PMC_SELECT_USR ? PMC_SOURCE_FAULTS : PMC_SOURCE_KERNEL_FAULTS;
}

static enum pmc_reason translate(struct pmc *pmc, const struct pmc_config *config,
				 unsigned int type, u64 open_rings)
{
	u64 select = config->select;

	switch (select & ~PMC_SELECT_RINGS) {
	case PMC_SOFT_TASK_CLOCK:
		if (select & PMC_SELECT_RINGS)
			return PMC_REASON_SELECT;
		pmc->source = PMC_SOURCE_CLOCK;
		break;
	case PMC_SOFT_CONTEXT_SWITCHES:
		pmc->source = scheduler_source(pmc, select, PMC_SOURCE_SWITCHES);
		break;
	case PMC_SOFT_CPU_MIGRATIONS:
		pmc->source = scheduler_source(pmc, select, PMC_SOURCE_MIGRATIONS);
		break;
	case PMC_SOFT_PAGE_FAULTS:
		pmc->source = fault_source(pmc_choose_rings(pmc, select, open_rings));
		break;
	default:
		return PMC_REASON_SELECT;
	}
	pmc->needs[0].select = select;
	return PMC_REASON_NONE;
}

struct pmc_class_desc pmc_class_soft __ro_after_init = {
	.id = PMC_CLASS_SOFT,
	.name = "SOFT",
	.caps = PMC_CAP_READ | PMC_CAP_WRITE | PMC_CAP_USER | PMC_CAP_SYSTEM,
	.width = 64,
	.rows = BIT(ARRAY_SIZE(names)) - 1,
	.translate = translate,
};
