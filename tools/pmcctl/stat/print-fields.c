// SPDX-License-Identifier: GPL-2.0-only
/* For programs: perf's separated fields and JSON lines. The locale is always C here. */
#include <inttypes.h>
#include <string.h>

#include "lazy.h"
#include "print.h"

void put_csv_text(const char *text, const char *separator, FILE *out)
{
	bool quoted = strstr(text, separator) || strchr(text, '"');
	char *copy = must_have(strdup(text)), *rest = copy;

	if (quoted)
		fputc('"', out);
	/* A spreadsheet would run it as a formula. */
	if (*text && strchr("=+-@", *text))
		fputc('\'', out);
	while (rest) {
		put_text(strsep(&rest, "\""), out);
		if (rest)
			fputs("\"\"", out);
	}
	if (quoted)
		fputc('"', out);
	free(copy);
}

static bool has_spread(const struct printer *printer)
{
	return printer->options->repeat > 1 && !printer->options->interval;
}

static uint64_t runtime_of(const struct line *line)
{
	return line->cell->running / (line->results->runs ?: 1);
}

static void put_csv_count(const struct printer *printer, const struct line *line)
{
	const char *separator = printer->options->separator;
	const char *missing = missing_value(line->event, line->cell);
	FILE *out = printer->out;

	if (missing)
		fputs(missing, out);
	else
		fprintf(out, "%.*Lf", line->event->is_time ? 2 : 0,
			shown_value(line->event, line->cell->value.mean));
	fprintf(out, "%s%s%s", separator, unit_of(line->event), separator);
	put_csv_text(line->event->label, separator, out);
	if (has_spread(printer))
		fprintf(out, "%s%.2f%%", separator, series_spread(&line->cell->value));
	fprintf(out, "%s%" PRIu64 "%s%.2f%s", separator, runtime_of(line), separator,
		percent_running(line->cell), separator);
}

void print_csv_line(struct printer *printer, const struct line *line)
{
	const char *separator = printer->options->separator;
	const struct figure *figure = &line->figure;
	FILE *out = printer->out;
	uint64_t number;

	if (printer->options->interval)
		fprintf(out, "%16.9f%s", printer->time, separator);
	if (printer->options->rows) {
		put_csv_text(label_of(line->row), separator, out);
		fputs(separator, out);
	}
	if (number_of(printer, line, &number))
		fprintf(out, "%" PRIu64 "%s", number, separator);
	if (line->event)
		put_csv_count(printer, line);
	for (int empty = line->event ? 0 : 5 + has_spread(printer); empty; empty--)
		fputs(separator, out);

	if (figure->missing)
		fputs(figure->missing, out);
	else if (figure->unit)
		fprintf(out, "%.*f", figure->decimals, figure->value);
	fputs(separator, out);
	if (line->metric)
		put_csv_text(line->metric->name, separator, out);
	else
		fputs(figure->unit ?: "", out);
	fputc('\n', out);
}

static void put_json_pair(const char *key, const char *text, FILE *out)
{
	fprintf(out, "\"%s\" : ", key);
	put_json_text(text, out);
	fputs(", ", out);
}

static void put_json_row(const struct printer *printer, const struct line *line)
{
	static const char *const keys[] = {
		[ROWS_CPU] = "cpu",	  [ROWS_CORE] = "core",	    [ROWS_DIE] = "die",
		[ROWS_SOCKET] = "socket", [ROWS_THREAD] = "thread", [ROWS_PROCESS] = "process",
		[ROWS_REGION] = "region",
	};
	enum rows rows = printer->options->rows;
	FILE *out = printer->out;
	uint64_t number;

	put_json_pair(keys[rows], label_of(line->row) + (rows == ROWS_CPU ? strlen("CPU") : 0),
		      out);
	if (rows == ROWS_PROCESS)
		fprintf(out, "\"parent\" : %d, ", line->row->parent);
	if (number_of(printer, line, &number))
		fprintf(out, "\"%s\" : %" PRIu64 ", ",
			rows == ROWS_REGION ? "calls" : "aggregate-number", number);
}

static void put_json_count(const struct printer *printer, const struct line *line)
{
	const char *missing = missing_value(line->event, line->cell);
	FILE *out = printer->out;

	if (missing)
		put_json_pair("counter-value", missing, out);
	else
		fprintf(out, "\"counter-value\" : \"%Lf\", ",
			shown_value(line->event, line->cell->value.mean));
	put_json_pair("unit", unit_of(line->event), out);
	put_json_pair("event", line->event->label, out);
	if (has_spread(printer))
		fprintf(out, "\"variance\" : %.2f, ", series_spread(&line->cell->value));
	fprintf(out, "\"event-runtime\" : %" PRIu64 ", \"pcnt-running\" : %.2f, ", runtime_of(line),
		percent_running(line->cell));
}

void print_json_line(struct printer *printer, const struct line *line)
{
	const struct figure *figure = &line->figure;
	FILE *out = printer->out;

	fputc('{', out);
	if (printer->options->interval)
		fprintf(out, "\"interval\" : %.9f, ", printer->time);
	if (printer->options->rows)
		put_json_row(printer, line);
	if (line->event)
		put_json_count(printer, line);
	if (printer->guests)
		fputs("\"includes-guests\" : true, ", out);
	if (figure->is_estimate)
		fputs("\"estimate\" : true, ", out);
	if (figure->missing)
		put_json_pair("metric-value", figure->missing, out);
	else
		fprintf(out, "\"metric-value\" : %f, ", figure->value);
	fputs("\"metric-unit\" : ", out);
	put_json_text(figure->unit ?: "", out);
	fputs("}\n", out);
}
