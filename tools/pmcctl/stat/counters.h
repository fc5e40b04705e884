/* SPDX-License-Identifier: GPL-2.0-only */
/* The PMCs of one run. */
#ifndef STAT_COUNTERS_H
#define STAT_COUNTERS_H

#include "cpus.h"
#include "results.h"

struct group {
	const struct cpu *cpu; /* NULL if it follows tasks */
	int n;
	struct event *events[PMC_GROUP_MAX];
	pmc_id_t ids[PMC_GROUP_MAX];
	struct pmc_reading last;
};

/**
 * struct counters - they count on @cpus if there are any, and else in @targets
 * @events: what to count
 * @overflow: what to do if they do not fit
 * @cpus: where
 * @targets: where
 * @flags: PMC_F_*, for tasks
 * @groups: those that are open
 * @ngroups: their number
 * @tasks: a tree of the tasks that have yet to be reaped
 */
struct counters {
	struct events *events;
	enum overflow overflow;
	const struct cpus *cpus;
	struct targets targets;
	uint32_t flags;
	struct group *groups;
	int ngroups;
	void *tasks;
};

#define for_each_group(item, counters)                   \
	for (struct group * (item) = (counters)->groups; \
	     (item) < (counters)->groups + (counters)->ngroups; (item)++)

/* counters.c */

/* Opens every event, or with OVERFLOW_RERUN those of set @pass. The first call makes the sets. */
void counters_open(struct counters *counters, int pass);
void counters_switch(const struct counters *counters, bool on);
void counters_describe(const struct counters *counters, FILE *out);
void counters_close(struct counters *counters);

/* collect.c */

/* Adds what was counted since the last call to @results. Dies if that is spoiled. */
void counters_collect(struct counters *counters, struct results *results);

/* Takes the records of ended tasks from the driver, which has room for only so many. */
void counters_reap(struct counters *counters, struct results *results);

#endif
