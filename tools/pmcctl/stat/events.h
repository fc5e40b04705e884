/* SPDX-License-Identifier: GPL-2.0-only */
/* The events of one measurement. */
#ifndef STAT_EVENTS_H
#define STAT_EVENTS_H

#include "options.h"

#define DURATION_EVENT "duration_time"

enum source {
	SOURCE_NONE, /* this CPU lacks the event */
	SOURCE_WALL_CLOCK,
	SOURCE_SOFT, /* the TSC too: they need no counter */
	SOURCE_CORE,
	SOURCE_SHARED,
};

/**
 * struct event - one line of the results
 * @spec: for pmc_encode()
 * @name: as the user wrote it
 * @label: @name, with ":u" if for lack of privilege only user mode is counted
 * @config: its encoding
 * @source: what counts it
 * @rings: as pmc_rings() has them, once it has been allocated
 * @braces: as in &struct pmc_spec
 * @set: events of one set fit on the counters together
 * @is_time: it counts a task's or CPU's nanoseconds
 * @partial: some work was out of its sight
 * @ratio: what to show beside it, if @base is set
 * @base: the event that @ratio divides it by
 */
struct event {
	const char *spec;
	const char *name;
	const char *label;
	struct pmc_event_config config;
	enum source source;
	uint32_t rings;
	int braces;
	int set;
	bool is_time;
	bool partial;
	const struct ratio *ratio;
	const struct event *base;
};

/**
 * struct events - all of them
 * @items: in the order of the results
 * @n: their number
 * @noptional: so many at the end are defaults that may go, in pairs, to make the rest fit
 * @nsets: zero until they have been placed
 * @default_rings: as in &struct options
 * @user_only: those are user mode for lack of privilege, and not by choice
 */
struct events {
	struct event *items;
	int n;
	int noptional;
	int nsets;
	uint64_t default_rings;
	bool user_only;
};

#define for_each_event(item, events)                                                          \
	for (struct event * (item) = (events)->items; (item) < (events)->items + (events)->n; \
	     (item)++)

/* Those of -e and -d, and the defaults where the options name no events or metrics. */
void events_choose(struct events *events, const struct options *options);

/* The index of the event with this name or spec, which is added if there is none. */
int events_need(struct events *events, const char *spec);

/* Notes the rings that the driver counts, which settles the label. */
void event_set_rings(struct event *event, uint32_t rings);

/* Whether it is the event that @generic encodes, in whichever rings. */
bool event_is(const struct event *event, const struct pmc_event_config *generic);

/* Its encoding for a type of core, with the rings that it counts. */
struct pmc_config event_config(const struct event *event, int core_type);

/* Whether only some types of core have it. */
bool event_is_lopsided(const struct event *event);

#endif
