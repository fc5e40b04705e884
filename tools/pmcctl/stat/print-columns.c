// SPDX-License-Identifier: GPL-2.0-only
/* Processes and regions for people: a line for each, and a column for each event or metric. */
#include "print.h"

#define GAP	      2
#define FIXED_COLUMNS 2 /* the label, then the parent or the calls */

struct entry {
	const char *text;
	enum colour colour;
	char buffer[2 * NUMBER_SIZE + 16];
};

static void heading(const struct printer *printer, const struct events *events, int column,
		    struct entry *entry)
{
	bool regions = printer->options->rows == ROWS_REGION;
	int index = column - FIXED_COLUMNS;

	entry->colour = COLOUR_BOLD;
	if (column == 0)
		entry->text = regions ? "region" : "process";
	else if (column == 1)
		entry->text = regions ? "calls" : "parent";
	else if (index < events->n)
		entry->text = events->items[index].label;
	else
		entry->text = printer->metrics->items[index - events->n].name;
}

static void count_entry(const struct printer *printer, const struct event *event,
			const struct cell *cell, struct entry *entry)
{
	char value[NUMBER_SIZE], spread[NUMBER_SIZE] = "";

	if (!cell->sources && event->source != SOURCE_NONE) {
		entry->text = "-";
		return;
	}
	if (cell->value.n > 1)
		format_number(printer, spread, series_spread(&cell->value), 2);
	snprintf(entry->buffer, sizeof(entry->buffer), "%s%s%s%s%s%s",
		 cell_is_estimate(cell) ? "~" : "", format_cell(printer, value, event, cell),
		 event->is_time && cell->value.n ? " ms" : "", *spread ? " +-" : "", spread,
		 *spread ? "%" : "");
	if (cell_is_estimate(cell))
		entry->colour = COLOUR_DOUBTFUL;
}

static void metric_entry(const struct printer *printer, struct figure figure, struct entry *entry)
{
	char value[NUMBER_SIZE];

	if (figure.missing)
		entry->text = figure.missing;
	else
		snprintf(entry->buffer, sizeof(entry->buffer), "%s%s%s",
			 figure.is_estimate ? "~" : "",
			 format_number(printer, value, figure.value, figure.decimals),
			 figure.is_percentage ? "%" : "");
}

/* A @row of NULL is the headings. */
static void fill(const struct printer *printer, const struct results *results,
		 const struct row *row, int column, struct entry *entry)
{
	const struct events *events = results->events;
	int index = column - FIXED_COLUMNS;
	struct line line = { .results = results, .row = row };
	uint64_t calls;

	entry->text = entry->buffer;
	entry->colour = COLOUR_NONE;
	if (!row)
		heading(printer, events, column, entry);
	else if (column == 0)
		entry->text = label_of(row);
	else if (index >= events->n)
		metric_entry(printer,
			     metric_value(&printer->metrics->items[index - events->n], results,
					  row),
			     entry);
	else if (index >= 0)
		count_entry(printer, &events->items[index], &row->cells[index], entry);
	else if (number_of(printer, &line, &calls))
		format_number(printer, entry->buffer, calls, 0);
	else
		sprintf(entry->buffer, "%d", row->parent);
}

void print_columns(struct printer *printer, const struct results *results)
{
	int ncolumns = FIXED_COLUMNS + results->events->n + printer->metrics->n;
	int *widths = must_have(calloc(ncolumns, sizeof(*widths)));
	struct entry entry;

	for (int line = -1; line < results->nrows; line++) {
		for (int column = 0; column < ncolumns; column++) {
			fill(printer, results, line < 0 ? NULL : results->rows[line], column,
			     &entry);
			if (text_width(entry.text) > widths[column])
				widths[column] = text_width(entry.text);
		}
	}
	for (int line = -1; line < results->nrows; line++) {
		fputc(' ', printer->out);
		for (int column = 0; column < ncolumns; column++) {
			fill(printer, results, line < 0 ? NULL : results->rows[line], column,
			     &entry);
			put_aligned(printer, entry.text, column ? GAP + widths[column] : -widths[0],
				    entry.colour);
		}
		fputc('\n', printer->out);
	}
	free(widths);
}
