/* SPDX-License-Identifier: GPL-2.0-only */
/* Metrics: formulas over the counts. */
#ifndef STAT_METRICS_H
#define STAT_METRICS_H

#include "ratios.h"

#define METRIC_OPERANDS_MAX 64

struct operand {
	int event; /* an index */
	double value;
};

/**
 * struct metric - one formula
 * @name: as the results have it
 * @description: for people; it says why if this CPU cannot give the metric
 * @is_percentage: its unit
 * @parser: muParser's, or NULL if this CPU cannot give the metric
 * @operands: where @parser finds each event's count
 * @noperands: their number
 */
struct metric {
	const char *name;
	const char *description;
	bool is_percentage;
	void *parser;
	struct operand *operands;
	int noperands;
};

struct metrics {
	struct metric *items;
	int n;
};

#define for_each_metric(item, metrics)                                                            \
	for (struct metric * (item) = (metrics)->items; (item) < (metrics)->items + (metrics)->n; \
	     (item)++)

/* metrics.c */

/* Those of -M and --metric. Adds the events that they need. */
void metrics_choose(struct metrics *metrics, struct events *events, const struct options *options);

struct figure metric_value(const struct metric *metric, const struct results *results,
			   const struct row *row);

/* For `-M list`. */
void metrics_list(FILE *out);

/* metrics-ready.c */

/* One whose formula starts with "100 *" is a percentage. Each CPU defines the [terms]. */
struct ready_metric {
	const char *group;
	const char *name;
	const char *description;
	const char *formula;
};

/* It ends with a NULL name. */
extern const struct ready_metric ready_metrics[];

/* The formula with this CPU's terms put in, or NULL if it has none. The caller frees it. */
char *ready_formula(const struct ready_metric *metric);

/* The spec of an event that this CPU's formulas know by a name of their own; else @name. */
const char *ready_event(const char *name);

#endif
