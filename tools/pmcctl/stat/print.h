/* SPDX-License-Identifier: GPL-2.0-only */
/* Printing results. */
#ifndef STAT_PRINT_H
#define STAT_PRINT_H

#include <locale.h>

#include "cpus.h"
#include "metrics.h"

/**
 * struct printer - where results go, and in what form
 * @options: as given
 * @events: the events
 * @metrics: to print after the events
 * @out: NULL until printer_open()
 * @numbers: the user's locale, for people; zero if that is C
 * @colours: whether to use them
 * @guests: the most that has been seen
 * @time: the end of the interval in hand, in seconds
 * @intervals: printed so far
 */
struct printer {
	const struct options *options;
	const struct events *events;
	const struct metrics *metrics;
	FILE *out;
	locale_t numbers;
	bool colours;
	enum guests guests;
	double time;
	int intervals;
};

/* An event in a row with the figure beside it, or only a metric's figure if @event is NULL. */
struct line {
	const struct results *results;
	const struct row *row;
	const struct event *event;
	const struct cell *cell;
	const struct metric *metric;
	struct figure figure;
};

typedef void line_printer_t(struct printer *printer, const struct line *line);

/* print.c */
void printer_prepare(struct printer *printer, const struct options *options,
		     const struct events *events, const struct metrics *metrics);

/* Apart from preparing, so that a measurement that cannot start leaves the file as it is. */
void printer_open(struct printer *printer);
void printer_flush(struct printer *printer);

void print_results(struct printer *printer, struct results *results);
void print_interval(struct printer *printer, struct results *results, double time);

/* On a terminal, says which run this is. A @run of zero wipes that out. */
void print_progress(int run, int runs);

void print_lines(struct printer *printer, const struct results *results, line_printer_t *print);

/* Why the cell has no value, or NULL. */
const char *missing_value(const struct event *event, const struct cell *cell);
long double shown_value(const struct event *event, long double value);
const char *unit_of(const struct event *event);
double percent_running(const struct cell *cell);

/* The row's label and its number of CPUs or calls. False if such rows have no number. */
const char *label_of(const struct row *row);
bool number_of(const struct printer *printer, const struct line *line, uint64_t *number);

/* print-fields.c */
line_printer_t print_csv_line, print_json_line;

/* Keeps users' text as text. */
void put_csv_text(const char *text, const char *separator, FILE *out);

/* print-table.c */
void print_table(struct printer *printer, const struct results *results);
void print_table_interval(struct printer *printer, const struct results *results);

/* print-columns.c: a line for each process or region. */
void print_columns(struct printer *printer, const struct results *results);

/* print-text.c: for people. */
#define NUMBER_SIZE 96

enum colour { COLOUR_NONE, COLOUR_BOLD, COLOUR_FAINT, COLOUR_GOOD, COLOUR_DOUBTFUL, COLOUR_BAD };

void text_prepare(struct printer *printer);
const char *format_number(const struct printer *printer, char text[NUMBER_SIZE], long double value,
			  int decimals);
const char *format_cell(const struct printer *printer, char text[NUMBER_SIZE],
			const struct event *event, const struct cell *cell);
enum colour colour_of_cell(const struct cell *cell);
int text_width(const char *text);
int name_width(const struct events *events);

/* Pads on the left, or on the right if @width is negative. */
void put_aligned(const struct printer *printer, const char *text, int width, enum colour colour);
void put_number(const struct printer *printer, long double value, int width, int decimals);
void put_change(const struct printer *printer, double percent, int width, enum colour colour);

#endif
