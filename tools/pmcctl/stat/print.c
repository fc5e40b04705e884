// SPDX-License-Identifier: GPL-2.0-only
/* What all formats share: the stream, and which lines there are in what order. */
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "print.h"

void printer_prepare(struct printer *printer, const struct options *options,
		     const struct events *events, const struct metrics *metrics)
{
	*printer = (struct printer){ .options = options, .events = events, .metrics = metrics };
	if (options->system_wide)
		printer->guests = kvm_guests();
	/* Now, before a descriptor of our own can get that number. */
	if (options->log_fd >= 0 && fcntl(options->log_fd, F_GETFD) < 0)
		die("--log-fd: descriptor %d is not open", options->log_fd);
}

static FILE *open_stream(const struct options *options)
{
	time_t started;
	FILE *out;

	if (options->log_fd >= 0 && options->log_fd != STDERR_FILENO) {
		out = fdopen(options->log_fd, options->append ? "a" : "w");
		if (!out)
			die("--log-fd: descriptor %d is not open for writing", options->log_fd);
		return out;
	}
	if (!options->output)
		return stderr;
	out = fopen(options->output, options->append ? "ae" : "we");
	if (!out)
		die("cannot write '%s': %m", options->output);
	started = time(NULL);
	fprintf(out, "# started on %s\n", ctime(&started));
	return out;
}

void printer_open(struct printer *printer)
{
	static char buffer[1 << 16];

	if (printer->out)
		return;
	printer->out = open_stream(printer->options);
	/* In one piece, so that the command's own output cannot cut into it. */
	if (printer->out == stderr)
		setvbuf(stderr, buffer, _IOFBF, sizeof(buffer));
	if (!printer->options->separator && !printer->options->json)
		text_prepare(printer);
}

void printer_flush(struct printer *printer)
{
	if (fflush(printer->out) || ferror(printer->out))
		die("cannot write the results: %m");
}

void print_progress(int run, int runs)
{
	if (runs < 2 || !isatty(STDERR_FILENO))
		return;
	/* The cursor goes back, so that whatever the command prints takes its place. */
	if (run)
		fprintf(stderr, "%*s\rrun %d of %d\r", 30, "", run, runs);
	else
		fprintf(stderr, "%*s\r", 30, "");
	fflush(stderr);
}

const char *missing_value(const struct event *event, const struct cell *cell)
{
	if (event->source == SOURCE_NONE)
		return NOT_SUPPORTED;
	return cell->value.n ? NULL : NOT_COUNTED;
}

long double shown_value(const struct event *event, long double value)
{
	return event->is_time ? value / NSEC_PER_MSEC : value;
}

const char *unit_of(const struct event *event)
{
	if (event->source == SOURCE_WALL_CLOCK)
		return "ns";
	return event->is_time ? "msec" : "";
}

double percent_running(const struct cell *cell)
{
	double percent = cell->enabled ? 100.0 * cell->running / cell->enabled : 100;

	/* An estimate must not be rounded into looking exact. */
	return cell_is_estimate(cell) && percent > 99.99 ? 99.99 : percent;
}

const char *label_of(const struct row *row)
{
	return *row->label ? row->label : "(total)";
}

static int cpus_in(const struct results *results, const struct row *row)
{
	int most = 0;

	for (int i = 0; i < results->events->n; i++)
		if (row->cells[i].sources > most)
			most = row->cells[i].sources;
	return most;
}

bool number_of(const struct printer *printer, const struct line *line, uint64_t *number)
{
	enum rows rows = printer->options->rows;
	int runs = line->results->runs ?: 1;

	if (rows == ROWS_REGION)
		*number = *line->row->label ? (line->row->calls + runs / 2) / runs : 1;
	else if (line->cell && line->cell->sources)
		*number = line->cell->sources;
	else
		*number = cpus_in(line->results, line->row);
	return rows == ROWS_REGION || (rows_are_cpus(rows) && rows != ROWS_CPU);
}

/* Such as a shared counter on all but one of its CPUs, or a soft event in a region. */
static bool is_left_out(const struct printer *printer, const struct line *line)
{
	return printer->options->rows && *line->row->label && !line->cell->sources &&
	       line->event->source != SOURCE_NONE;
}

static void print_event(struct printer *printer, const struct results *results,
			const struct row *row, const struct event *event, line_printer_t *print)
{
	struct line line = {
		.results = results,
		.row = row,
		.event = event,
		.cell = cell_of(results, row, event),
		.figure = ratio_of(results, row, event),
	};

	if (!is_left_out(printer, &line))
		print(printer, &line);
}

static void print_metrics(struct printer *printer, const struct results *results,
			  const struct row *row, line_printer_t *print)
{
	for_each_metric(metric, printer->metrics)
		print(printer, &(struct line){ .results = results,
					       .row = row,
					       .metric = metric,
					       .figure = metric_value(metric, results, row) });
}

void print_lines(struct printer *printer, const struct results *results, line_printer_t *print)
{
	enum rows rows = printer->options->rows;
	/* perf goes event by event for these two, and row by row for the others. */
	bool by_event = rows == ROWS_CPU || rows == ROWS_THREAD;

	for_each_event(event, results->events)
		for (int i = 0; i < results->nrows && by_event; i++)
			print_event(printer, results, results->rows[i], event, print);
	for_each_row(row, results) {
		for (int i = 0; i < results->events->n && !by_event; i++)
			print_event(printer, results, row, &results->events->items[i], print);
		print_metrics(printer, results, row, print);
	}
}

static void print_in_format(struct printer *printer, struct results *results,
			    void (*for_people)(struct printer *, const struct results *))
{
	const struct options *options = printer->options;

	if (printer->guests == GUESTS_POSSIBLE)
		printer->guests = kvm_guests() ?: GUESTS_POSSIBLE;
	results_sort(results, options->rows);
	if (options->separator || options->json)
		print_lines(printer, results, options->json ? print_json_line : print_csv_line);
	else
		for_people(printer, results);
	printer_flush(printer);
}

void print_results(struct printer *printer, struct results *results)
{
	print_in_format(printer, results, print_table);
}

void print_interval(struct printer *printer, struct results *results, double time)
{
	printer->time = time;
	print_in_format(printer, results, print_table_interval);
	printer->intervals++;
}
