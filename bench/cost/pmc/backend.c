// SPDX-License-Identifier: GPL-2.0-only
/* Opens and closes a group through libpmc. */
#include "group.h"

const char *const event_names[MAX_EVENTS] = { "instructions", "cycles", "branches",
					      "branch-misses" };

static const char *const *names_of(enum events events)
{
	static const char *const faults[] = { "page-faults" };
	static const char *const fabric[] = { "amd_df/event=1/", "amd_df/event=2/",
					      "amd_df/event=3/", "amd_df/event=4/" };

	if (events == PAGE_FAULTS)
		return faults;
	return events == DATA_FABRIC ? fabric : event_names;
}

void group_open_events(struct group *group, enum events events, int n, enum scope scope, int cpu)
{
	uint32_t flags = scope == FAMILY || scope == FAMILY_TIMED ? PMC_F_INHERIT : 0;
	const char *const *names = names_of(events);

	group->n = n;
	if (cpu >= 0) {
		must_pmc(pmc_allocate_many(names, n, PMC_MODE_SC, 0, cpu, group->ids, 0));
		return;
	}
	must_pmc(pmc_allocate_many(names, n, PMC_MODE_TC, flags, PMC_CPU_ANY, group->ids, 0));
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
