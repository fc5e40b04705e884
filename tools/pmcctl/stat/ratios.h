/* SPDX-License-Identifier: GPL-2.0-only */
/* The figure that perf shows beside a count: IPC, a miss rate, or a rate per second. */
#ifndef STAT_RATIOS_H
#define STAT_RATIOS_H

#include "results.h"

/* There is none if @unit is NULL. If @missing is set, it says why there is no value. */
struct figure {
	double value;
	const char *unit;
	int decimals;
	bool is_percentage;
	bool is_estimate;
	const char *missing;
};

#define NOT_SUPPORTED "<not supported>"
#define NOT_COUNTED   "<not counted>"

/* Pairs each event with the one to divide it by. Call it again when more rings are known. */
void ratios_find(struct events *events);

struct figure ratio_of(const struct results *results, const struct row *row,
		       const struct event *event);

#endif
