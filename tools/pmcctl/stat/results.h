/* SPDX-License-Identifier: GPL-2.0-only */
/* The counts: a row for each CPU, task or region, and in it a cell for each event. */
#ifndef STAT_RESULTS_H
#define STAT_RESULTS_H

#include "events.h"

/* A running mean. On x86 a long double holds any 64-bit count exactly. */
struct series {
	long double mean;
	double squares; /* of the distances from the mean */
	int n;
};

void series_add(struct series *series, long double value);

/* The standard error of the mean, and that as a percentage of it. */
double series_error(const struct series *series);
double series_spread(const struct series *series);

/* What a PMC reads, or the difference of two such readings. */
struct count {
	uint64_t value, enabled, running;
};

/**
 * struct cell - one event in one row
 * @value: over the runs in which it was counted; scaled up where it took turns
 * @enabled: nanoseconds, summed over all runs
 * @running: likewise
 * @sources: how many CPUs add to it; zero if the event does not apply to the row
 */
struct cell {
	struct series value;
	uint64_t enabled, running;
	int sources;
};

/* Adds to the count of a single run. */
void cell_add(struct cell *cell, struct count count);

/* Likewise, for a count that has no times. */
void cell_add_untimed(struct cell *cell, uint64_t value);

static inline bool cell_is_estimate(const struct cell *cell)
{
	return cell->running != cell->enabled;
}

/**
 * struct row - what one CPU, task or region counted
 * @label: empty for the total
 * @calls: of a region, summed over all runs
 * @parent: of a task
 * @ended: a task that will add nothing more
 * @cells: one for each event
 */
struct row {
	char *label;
	uint64_t calls;
	pid_t parent;
	bool ended;
	struct cell cells[];
};

/**
 * struct results - one run or interval, or the mean of several runs
 * @events: the columns
 * @rows: the rows
 * @nrows: their number
 * @by_label: a tree of the rows that results_row() made
 * @runs: how many runs they stand for
 * @elapsed: seconds of counting
 * @user: the command's seconds in user mode
 * @system: and in the kernel
 */
struct results {
	const struct events *events;
	struct row **rows;
	int nrows;
	void *by_label;
	int runs;
	struct series elapsed, user, system;
};

#define for_each_row(item, results)                       \
	for (struct row **at_ = (results)->rows, *(item); \
	     at_ < (results)->rows + (results)->nrows && ((item) = *at_); at_++)

static inline struct cell *cell_of(const struct results *results, const struct row *row,
				   const struct event *event)
{
	return (struct cell *)&row->cells[event - results->events->items];
}

/* The row with this label, which is made if need be. */
struct row *results_row(struct results *results, const char *label);

/* A row of its own, whatever label it will get. */
struct row *results_new_row(struct results *results);

/* For the next interval: zeroes the cells, and drops the rows that have ended. */
void results_restart(struct results *results);

/* Adds @run to the mean in @results. */
void results_merge(struct results *results, const struct results *run);

/* Tasks and regions go dearest first, the others by their labels. */
void results_sort(struct results *results, enum rows rows);

void results_free(struct results *results);

#endif
