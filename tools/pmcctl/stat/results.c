// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>
#include <string.h>

#include "results.h"

/* Welford's method, so that equal counts have a spread of exactly zero. */
void series_add(struct series *series, long double value)
{
	long double distance = value - series->mean;

	series->mean += distance / ++series->n;
	series->squares += distance * (value - series->mean);
}

double series_error(const struct series *series)
{
	return series->n > 1 ? __builtin_sqrt(series->squares / (series->n - 1) / series->n) : 0;
}

double series_spread(const struct series *series)
{
	return series->mean ? 100 * series_error(series) / series->mean : 0;
}

void cell_add(struct cell *cell, struct count count)
{
	cell->sources++;
	cell->enabled += count.enabled;
	cell->running += count.running;
	/* A task can migrate without running. */
	if (!count.running && !count.value)
		return;
	cell->value.n = 1;
	if (count.running && count.running != count.enabled)
		cell->value.mean += (long double)count.value * count.enabled / count.running;
	else
		cell->value.mean += count.value;
}

void cell_add_untimed(struct cell *cell, uint64_t value)
{
	cell_add(cell, (struct count){ .value = value });
	cell->value.n = 1;
}

static size_t size_of_cells(const struct results *results)
{
	return results->events->n * sizeof(struct cell);
}

struct row *results_new_row(struct results *results)
{
	struct row *row = must_have(calloc(1, sizeof(*row) + size_of_cells(results)));
	size_t n = results->nrows++;

	/* The room doubles at each power of two. */
	if (!(n & (n - 1)))
		results->rows = must_have(reallocarray(results->rows, 2 * n + 1, sizeof(void *)));
	results->rows[n] = row;
	return row;
}

static int compare_labels(const void *a, const void *b)
{
	return strcmp(((const struct row *)a)->label, ((const struct row *)b)->label);
}

struct row *results_row(struct results *results, const char *label)
{
	const struct row key = { .label = (char *)label };
	struct row **found = tfind(&key, &results->by_label, compare_labels);
	struct row *row;

	if (found)
		return *found;
	row = results_new_row(results);
	row->label = must_have(strdup(label));
	must_have(tsearch(row, &results->by_label, compare_labels));
	return row;
}

static void free_row(struct row *row)
{
	free(row->label);
	free(row);
}

void results_restart(struct results *results)
{
	int kept = 0;

	for_each_row(row, results) {
		memset(row->cells, 0, size_of_cells(results));
		if (row->ended)
			free_row(row);
		else
			results->rows[kept++] = row;
	}
	results->nrows = kept;
	results->elapsed = (struct series){};
}

static void merge_series(struct series *series, const struct series *run)
{
	if (run->n)
		series_add(series, run->mean);
}

static void merge_cell(struct cell *cell, const struct cell *run)
{
	merge_series(&cell->value, &run->value);
	cell->enabled += run->enabled;
	cell->running += run->running;
	cell->sources = run->sources;
}

/* A region that a run never entered cost nothing in that run. */
static void fill_with_zeroes(const struct results *results, struct row *row, int runs)
{
	for (int i = 0; i < results->events->n; i++)
		while (row->cells[i].value.n && row->cells[i].value.n < runs)
			series_add(&row->cells[i].value, 0);
}

void results_merge(struct results *results, const struct results *run)
{
	for_each_row(from, run) {
		struct row *row = results_row(results, from->label);

		row->calls += from->calls;
		for (int i = 0; i < results->events->n; i++)
			merge_cell(&row->cells[i], &from->cells[i]);
	}
	results->runs++;
	for_each_row(row, results)
		if (row->calls)
			fill_with_zeroes(results, row, results->runs);
	merge_series(&results->elapsed, &run->elapsed);
	merge_series(&results->user, &run->user);
	merge_series(&results->system, &run->system);
}

/* @column is that of the event to sort by, or -1. */
static int compare_rows(const void *a, const void *b, void *column)
{
	const struct row *left = *(struct row *const *)a, *right = *(struct row *const *)b;
	int i = *(int *)column;

	if (i >= 0 && left->cells[i].value.mean != right->cells[i].value.mean)
		return left->cells[i].value.mean > right->cells[i].value.mean ? -1 : 1;
	return strverscmp(left->label, right->label);
}

static int cost_column(const struct events *events, enum rows rows)
{
	for_each_event(event, events)
		if (event->source == SOURCE_CORE ||
		    (event->source == SOURCE_SOFT && rows != ROWS_REGION))
			return event - events->items;
	return -1;
}

void results_sort(struct results *results, enum rows rows)
{
	int column = rows_are_cpus(rows) ? -1 : cost_column(results->events, rows);

	if (results->nrows > 1)
		qsort_r(results->rows, results->nrows, sizeof(void *), compare_rows, &column);
}

static void keep(void *row)
{
	(void)row;
}

void results_free(struct results *results)
{
	tdestroy(results->by_label, keep);
	for_each_row(row, results)
		free_row(row);
	free(results->rows);
	*results = (struct results){ .events = results->events };
}
