// SPDX-License-Identifier: GPL-2.0-only
/* Putting events on counters: all at once if they fit, and else in sets. */
#include <sched.h>
#include <search.h>

#include "counters.h"

#define NO_SET (-1)

static int attach(const struct counters *counters, const struct group *group)
{
	/* Two ids may be of one process. */
	for (int i = 0; i < counters->targets.n; i++)
		if (pmc_attach(group->ids[0], counters->targets.ids[i]) && errno != EEXIST)
			return -1;
	return 0;
}

/* Like the next three, it may leave groups open when it fails. */
static int open_group(struct counters *counters, struct group *group, uint32_t flags)
{
	struct pmc_event_config configs[PMC_GROUP_MAX];
	const char *names[PMC_GROUP_MAX];

	for (int i = 0; i < group->n; i++) {
		configs[i] = group->events[i]->config;
		names[i] = group->events[i]->name;
	}
	if (pmc_allocate_encoded(configs, names, group->n, group->cpu ? PMC_MODE_SC : PMC_MODE_TC,
				 flags | counters->flags,
				 group->cpu ? group->cpu->number : PMC_CPU_ANY, group->ids))
		return -1;
	counters->groups =
		must_have(reallocarray(counters->groups, counters->ngroups + 1, sizeof(*group)));
	counters->groups[counters->ngroups++] = *group;

	for (int i = 0; i < group->n; i++) {
		uint32_t rings;

		must(pmc_rings(group->ids[i], &rings));
		event_set_rings(group->events[i], rings);
	}
	return attach(counters, group);
}

/* Events with equal keys may share a group. Those that need no counter never take turns. */
static int group_key(const struct event *event, bool takes_turns)
{
	if (event->source == SOURCE_SHARED)
		return event->config.class_id << 8 | event->config.subclass;
	return takes_turns ? (int)event->source : SOURCE_CORE;
}

/* Opens one group of the events that are @waiting, and takes them off that list. */
static int open_next_group(struct counters *counters, struct cpu *cpu, struct event **waiting,
			   int *nwaiting, bool takes_turns)
{
	int key = group_key(waiting[0], takes_turns), left = 0;
	struct group group = { .cpu = cpu };

	for (int i = 0; i < *nwaiting; i++) {
		if (group.n < PMC_GROUP_MAX && group_key(waiting[i], takes_turns) == key)
			group.events[group.n++] = waiting[i];
		else
			waiting[left++] = waiting[i];
	}
	*nwaiting = left;
	return open_group(counters, &group,
			  takes_turns && key != SOURCE_SOFT ? PMC_F_MULTIPLEX : 0);
}

static int open_set_on(struct counters *counters, struct cpu *cpu, int set, bool takes_turns)
{
	struct event **waiting = must_have(calloc(counters->events->n + 1, sizeof(void *)));
	int nwaiting = 0, ret = 0;

	for_each_event(event, counters->events) {
		if (event->set != set || event->source < SOURCE_SOFT)
			continue;
		if (!cpu && event->source == SOURCE_SHARED)
			die("'%s' is counted for a whole package or cache, not for a task; add -a",
			    event->name);
		if (!cpu || cpu_counts(counters->cpus, cpu, event))
			waiting[nwaiting++] = event;
	}
	while (nwaiting && !ret)
		ret = open_next_group(counters, cpu, waiting, &nwaiting, takes_turns);
	free(waiting);
	return ret;
}

static int open_set(struct counters *counters, int set, bool takes_turns)
{
	if (!counters->cpus->n)
		return open_set_on(counters, NULL, set, takes_turns);
	for (int i = 0; i < counters->cpus->n; i++)
		if (open_set_on(counters, &counters->cpus->items[i], set, takes_turns))
			return -1;
	return 0;
}

/* Leaves the set open if it fits. Dies of any failure that fewer events would not cure. */
static bool fits(struct counters *counters, int set)
{
	if (!open_set(counters, set, false))
		return true;
	if (errno != ENOSPC && errno != EBUSY)
		die("%s", pmc_error());
	counters_close(counters);
	return false;
}

static bool fit_at_once(struct counters *counters)
{
	struct events *events = counters->events;

	while (!fits(counters, 0)) {
		if (!events->noptional)
			return false;
		events->noptional -= 2;
		events->n -= 2;
	}
	return true;
}

/* Events in braces stay together. */
static void move_to_set(const struct events *events, struct event *first, int set)
{
	first->set = set;
	for_each_event(event, events)
		if (first->braces && event->braces == first->braces)
			event->set = set;
}

static void place_in_first_fit(struct counters *counters, struct event *event)
{
	struct events *events = counters->events;

	for (int set = 0; set <= events->nsets; set++) {
		move_to_set(events, event, set);
		if (fits(counters, set)) {
			counters_close(counters);
			events->nsets += set == events->nsets;
			return;
		}
	}
	if (event->braces && errno == ENOSPC)
		die("events in braces are counted together: %s", pmc_error());
	die("%s", pmc_error());
}

static void make_sets(struct counters *counters)
{
	if (counters->overflow == OVERFLOW_FAIL)
		die("%s%s", pmc_error(), errno == ENOSPC ? " (that is not exact; --rerun is)" : "");
	for_each_event(event, counters->events)
		event->set = NO_SET;
	for_each_event(event, counters->events)
		if (event->set == NO_SET)
			place_in_first_fit(counters, event);
}

void counters_open(struct counters *counters, int pass)
{
	struct events *events = counters->events;

	if (!events->nsets && fit_at_once(counters)) {
		events->nsets = 1;
		return;
	}
	if (!events->nsets)
		make_sets(counters);
	if (events->nsets == 1 || counters->overflow == OVERFLOW_RERUN) {
		must(open_set(counters, pass, false));
		return;
	}
	for (int set = 0; set < events->nsets; set++)
		must(open_set(counters, set, true));
}

void counters_switch(const struct counters *counters, bool on)
{
	/* An evicted group is reported when it is read. */
	for_each_group(group, counters)
		if ((on ? pmc_start(group->ids[0]) : pmc_stop(group->ids[0])) && errno != ECANCELED)
			die("%s", pmc_error());
}

static void describe(const struct group *group, int member, FILE *out)
{
	const struct event *event = group->events[member];
	uint32_t types = event->config.core_types;
	char row[PMC_NAME_MAX];

	must(pmc_row_name(group->ids[member], sched_getcpu(), row, sizeof(row)));
	put_text(event->label, out);
	fprintf(out, ": class %s", pmc_name_of_class(event->config.class_id));
	for (int type = 0; type < PMC_CORE_TYPES_MAX; type++) {
		struct pmc_config config = event_config(event, type);

		if (!((types ?: 1) & 1U << type))
			continue;
		if (types)
			fprintf(out, ", on core type %d", type);
		fprintf(out, "%s select %#llx", types ? "" : ",", config.select);
		if (config.extra)
			fprintf(out, ", extra %#llx", config.extra);
	}
	if (group->cpu)
		fprintf(out, ", CPU %d", group->cpu->number);
	fprintf(out, ", row %s\n", *row ? row : "none");
}

void counters_describe(const struct counters *counters, FILE *out)
{
	for_each_group(group, counters)
		for (int i = 0; i < group->n; i++)
			describe(group, i, out);
	for_each_event(event, counters->events) {
		if (event->source == SOURCE_NONE) {
			put_text(event->label, out);
			fputs(": not supported\n", out);
		}
	}
}

void counters_close(struct counters *counters)
{
	int saved = errno;

	for_each_group(group, counters)
		must(pmc_release(group->ids[0]));
	free(counters->groups);
	tdestroy(counters->tasks, free);
	counters->groups = NULL;
	counters->ngroups = 0;
	counters->tasks = NULL;
	errno = saved;
}
