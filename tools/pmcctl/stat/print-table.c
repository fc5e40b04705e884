// SPDX-License-Identifier: GPL-2.0-only
/* The results for people, laid out as perf's. */
#include "print.h"

#define VALUE_WIDTH	      18
#define UNIT_WIDTH	      4
#define FIGURE_WIDTH	      8
#define FIGURE_UNIT_WIDTH     26
#define INTERVALS_PER_HEADING 25

static const struct {
	const char *heading;
	int width;
} labels[] = {
	[ROWS_CPU] = { "CPU", -7 },	    [ROWS_CORE] = { "core", -12 },
	[ROWS_DIE] = { "die", -8 },	    [ROWS_SOCKET] = { "socket", -6 },
	[ROWS_THREAD] = { "comm-tid", 23 }, [ROWS_PROCESS] = { "comm-pid", 23 },
};

static void put_row(const struct printer *printer, const struct line *line)
{
	enum rows rows = printer->options->rows;
	uint64_t number;

	if (printer->options->interval) {
		put_number(printer, printer->time, 16, 9);
		fputc(' ', printer->out);
	}
	if (rows) {
		put_aligned(printer, line->row->label, labels[rows].width, COLOUR_NONE);
		fputc(' ', printer->out);
	}
	if (number_of(printer, line, &number))
		fprintf(printer->out, "%4ju ", (uintmax_t)number);
}

static void put_spread(const struct printer *printer, const struct series *series)
{
	fputs("  ( +- ", printer->out);
	put_number(printer, series_spread(series), 5, 2);
	fputs("% )", printer->out);
}

static void put_figure(const struct printer *printer, const struct figure *figure, bool padded)
{
	int width = padded ? FIGURE_UNIT_WIDTH : 0;

	if (!figure->unit) {
		fprintf(printer->out, "%*s", padded ? width + FIGURE_WIDTH + 5 : 0, "");
		return;
	}
	fputs(" # ", printer->out);
	put_number(printer, figure->value, FIGURE_WIDTH, figure->decimals);
	fprintf(printer->out, "%c %-*s", figure->is_percentage ? '%' : ' ', width, figure->unit);
}

static void put_count(const struct printer *printer, const struct line *line)
{
	const struct cell *cell = line->cell;
	bool has_more = cell->value.n > 1 || cell_is_estimate(cell);
	char text[NUMBER_SIZE];

	put_aligned(printer, format_cell(printer, text, line->event, cell), VALUE_WIDTH,
		    colour_of_cell(cell));
	fprintf(printer->out, " %-*s ", UNIT_WIDTH, unit_of(line->event));
	put_aligned(printer, line->event->label,
		    has_more || line->figure.unit ? -name_width(printer->events) : 0, COLOUR_NONE);
	put_figure(printer, &line->figure, has_more);
	if (cell->value.n > 1)
		put_spread(printer, &cell->value);
	if (cell_is_estimate(cell))
		fprintf(printer->out, "  (%s%%)",
			format_number(printer, text, percent_running(cell), 2));
}

static void put_metric(const struct printer *printer, const struct line *line)
{
	const struct figure *figure = &line->figure;
	char text[NUMBER_SIZE];

	put_aligned(printer,
		    figure->missing ?:
				      format_number(printer, text, figure->value, figure->decimals),
		    VALUE_WIDTH, figure->missing ? COLOUR_FAINT : COLOUR_BOLD);
	fprintf(printer->out, " %-*s ", UNIT_WIDTH, figure->is_percentage ? "%" : "");
	put_aligned(printer, line->metric->name, -name_width(printer->events), COLOUR_NONE);
	fputs(" # ", printer->out);
	put_text(line->metric->description, printer->out);
	if (figure->is_estimate)
		put_aligned(printer, "  (estimate)", 0, COLOUR_DOUBTFUL);
}

static void print_line(struct printer *printer, const struct line *line)
{
	put_row(printer, line);
	if (line->event)
		put_count(printer, line);
	else
		put_metric(printer, line);
	fputc('\n', printer->out);
}

static void put_subject(const struct options *options, FILE *out)
{
	const struct targets *targets = &options->targets;

	if (targets->n)
		fputs(targets->are_threads ? "thread id " : "process id ", out);
	fputc('\'', out);
	for (int i = 0; i < targets->n; i++)
		fprintf(out, "%s%d", i ? "," : "", targets->ids[i]);
	if (options->system_wide) {
		fputs(options->cpus ? "CPU(s) " : "system wide", out);
		put_text(options->cpus ?: "", out);
	}
	for (char **arg = options->command; counts_command(options) && *arg; arg++) {
		put_text(*arg, out);
		fputs(arg[1] ? " " : "", out);
	}
	fputc('\'', out);
}

static void print_seconds(const struct printer *printer, const struct series *series,
			  const char *what, bool with_spread)
{
	if (!series->n)
		return;
	put_number(printer, series->mean, VALUE_WIDTH, 9);
	if (with_spread) {
		fputs(" +- ", printer->out);
		put_number(printer, series_error(series), 0, 9);
	}
	fprintf(printer->out, " seconds %s", what);
	if (with_spread)
		put_spread(printer, series);
	fputc('\n', printer->out);
}

static bool has_estimates(const struct results *results)
{
	for_each_row(row, results)
		for (int i = 0; i < results->events->n; i++)
			if (cell_is_estimate(&row->cells[i]))
				return true;
	return false;
}

static void print_ending(const struct printer *printer, const struct results *results)
{
	const struct options *options = printer->options;
	FILE *out = printer->out;

	fputc('\n', out);
	print_seconds(printer, &results->elapsed, "time elapsed", results->runs > 1);
	fputc('\n', out);
	if (counts_command(options)) {
		print_seconds(printer, &results->user, "user", false);
		print_seconds(printer, &results->system, "sys", false);
		fputc('\n', out);
	}
	if (has_estimates(results))
		fputs(" Marked counts took turns, and are estimates; --rerun is exact.\n\n", out);
	else if (options->overflow == OVERFLOW_RERUN && results->events->nsets > 1)
		fprintf(out, " The events were counted in %d sets, each in a run of its own.\n\n",
			results->events->nsets);
}

void print_table(struct printer *printer, const struct results *results)
{
	enum rows rows = printer->options->rows;
	FILE *out = printer->out;

	fputs("\n Performance counter stats for ", out);
	put_subject(printer->options, out);
	if (results->runs > 1)
		fprintf(out, " (%d runs)", results->runs);
	fputs(printer->guests ? " (including KVM guests):\n\n" : ":\n\n", out);
	if (rows == ROWS_PROCESS || rows == ROWS_REGION)
		print_columns(printer, results);
	else
		print_lines(printer, results, print_line);
	print_ending(printer, results);
}

void print_table_interval(struct printer *printer, const struct results *results)
{
	enum rows rows = printer->options->rows;
	FILE *out = printer->out;

	if (printer->intervals % INTERVALS_PER_HEADING == 0) {
		fprintf(out, "#%15s ", "time");
		if (rows)
			fprintf(out, "%*s ", labels[rows].width, labels[rows].heading);
		if (rows_are_cpus(rows) && rows != ROWS_CPU)
			fputs("cpus ", out);
		fprintf(out, "%*s unit events%s\n", VALUE_WIDTH, "counts",
			printer->guests ? " (including KVM guests)" : "");
	}
	print_lines(printer, results, print_line);
}
