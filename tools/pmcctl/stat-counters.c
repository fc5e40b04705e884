// SPDX-License-Identifier: GPL-2.0-only
/* From the events that were asked for to attached groups, and back to counts. */
#include <string.h>

#include "stat.h"

#define FLAGS (PMC_F_INHERIT | PMC_F_START_ON_EXEC)

/* The last two go for as long as the rest does not fit, down to the essential ones. */
static const char *const default_events[] = {
	"task-clock",	"context-switches", "cpu-migrations", "page-faults",	  "cycles",
	"instructions", "branches",	    "branch-misses",  "cache-references", "cache-misses",
};

#define ESSENTIAL_DEFAULTS 6

static void encode(struct counter *counter, const char *spec, const char *name)
{
	counter->name = name;
	counter->supported = !pmc_encode(spec, NULL, &counter->config);
	if (!counter->supported && errno != EOPNOTSUPP)
		die("%s", pmc_error());
}

static void choose_defaults(struct counters *counters)
{
	counters->are_defaults = true;
	counters->items = must_have(calloc(ARRAY_SIZE(default_events), sizeof(struct counter)));
	for (size_t i = 0; i < ARRAY_SIZE(default_events); i += 2) {
		struct counter *pair = &counters->items[counters->n];

		encode(&pair[0], default_events[i], default_events[i]);
		encode(&pair[1], default_events[i + 1], default_events[i + 1]);
		if (i < ESSENTIAL_DEFAULTS || (pair[0].supported && pair[1].supported))
			counters->n += 2;
	}
}

void counters_choose(struct counters *counters, const struct pmc_spec *specs, int nspecs)
{
	must(pmc_init());
	if (!nspecs)
		return choose_defaults(counters);
	counters->items = must_have(calloc(nspecs, sizeof(struct counter)));
	for (counters->n = 0; counters->n < nspecs; counters->n++)
		encode(&counters->items[counters->n], specs[counters->n].spec,
		       specs[counters->n].name);
}

static bool names_a_ring(const struct pmc_event_config *event)
{
	for (int type = 0; type < PMC_CORE_TYPES_MAX; type++)
		if (event->config[type].select & (PMC_SELECT_USR | PMC_SELECT_OS))
			return true;
	return false;
}

/* Makes one group of as many counters from *@next on as a group can have. */
static int attach_group(struct counters *counters, int *next, pid_t pid)
{
	struct pmc_event_config events[PMC_GROUP_MAX];
	struct counter *members[PMC_GROUP_MAX];
	const char *names[PMC_GROUP_MAX];
	pmc_id_t ids[PMC_GROUP_MAX];
	int n = 0;

	for (; *next < counters->n && n < PMC_GROUP_MAX; ++*next) {
		members[n] = &counters->items[*next];
		events[n] = members[n]->config;
		names[n] = members[n]->name;
		n += members[n]->supported;
	}
	if (!n)
		return 0;
	if (counters->ngroups == PMC_TASK_GROUPS_MAX)
		die("too many events; the limit is %d", PMC_TASK_GROUPS_MAX * PMC_GROUP_MAX);
	if (pmc_allocate_encoded(events, names, n, PMC_MODE_TC, FLAGS, PMC_CPU_ANY, ids))
		return -1;
	counters->leaders[counters->ngroups++] = ids[0];

	for (int i = 0; i < n; i++) {
		uint32_t rings;

		must(pmc_rings(ids[i], &rings));
		members[i]->id = ids[i];
		members[i]->user_only = rings == PMC_CAP_USER && !names_a_ring(&events[i]);
	}
	return pmc_attach(ids[0], pid);
}

static int attach_all(struct counters *counters, pid_t pid)
{
	for (int next = 0; next < counters->n;)
		if (attach_group(counters, &next, pid))
			return -1;
	return 0;
}

void counters_attach(struct counters *counters, pid_t pid)
{
	while (attach_all(counters, pid)) {
		if ((errno != ENOSPC && errno != EBUSY) || !counters->are_defaults ||
		    counters->n == ESSENTIAL_DEFAULTS)
			die("%s", pmc_error());
		while (counters->ngroups)
			must(pmc_release(counters->leaders[--counters->ngroups]));
		counters->n -= 2;
	}
}

void counters_read(struct counters *counters)
{
	struct pmc_reading reading;
	int member = 0;

	for (int i = 0; i < counters->n; i++) {
		struct counter *counter = &counters->items[i];

		if (!counter->supported)
			continue;
		if (member % PMC_GROUP_MAX == 0) {
			must(pmc_read_full(counter->id, &reading));
			if (reading.status & PMC_STATUS_SPOILED)
				die("the counts are spoiled: they were evicted, another program wrote the registers, or a task could not be followed; measure again");
			counters->partial |= reading.status & PMC_STATUS_PARTIAL;
		}
		counter->value = reading.values[member++ % PMC_GROUP_MAX];
		counter->running = reading.running;
	}
}
