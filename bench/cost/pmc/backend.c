// SPDX-License-Identifier: GPL-2.0-only
/* Opens and closes a group through libpmc. */
#include "group.h"

const char *const event_names[MAX_EVENTS] = { "instructions", "cycles", "branches",
					      "branch-misses" };

void group_open(struct group *group, int n, enum scope scope, int cpu)
{
	group->n = n;
	if (scope == ONE_CPU) {
		must_pmc(pmc_allocate_many(event_names, n, PMC_MODE_SC, 0, cpu, group->ids, 0));
		return;
	}
	must_pmc(pmc_allocate_many(event_names, n, PMC_MODE_TC, scope == FAMILY ? PMC_F_INHERIT : 0,
				   PMC_CPU_ANY, group->ids, 0));
	if (scope == SELF_RDPMC_LATER)
		return;

	/* The first start would do this, but perf_event's open includes it. */
	must_pmc(pmc_attach(group->ids[0], 0));
	if (scope == SELF_RDPMC) {
		group->reader = pmc_reader(group->ids[0]);
		expect(group->reader, "%s", pmc_error());
	}
}

void group_close(struct group *group)
{
	must_pmc(pmc_release(group->ids[0]));
}
