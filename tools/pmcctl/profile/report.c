// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl report: reads a log, and writes the forms that were asked for. */
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report.h"

/* Between looks at the clock. */
#define PROGRESS_EVENTS 64

static int open_log(const char *path, uint64_t *size)
{
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
	struct stat file;

	if (fd < 0 && errno == ENOENT)
		die("%s does not exist; make it with `pmcctl record`, or name a log with -i", path);
	if (fd < 0 || fstat(fd, &file))
		die("cannot read %s: %m", path);
	if (isatty(fd))
		die("a log cannot be read from a terminal; name one with -i");
	*size = S_ISREG(file.st_mode) ? file.st_size : 0;
	if (*size)
		symbol_options.recorded = file.st_mtime;
	return fd;
}

/* Returns why the log could not be read to its end, or NULL. */
static char *read_log(struct report *report)
{
	struct profile *profile = &report->profile;
	char *failure = NULL;
	struct pmclog_ev ev;
	uint64_t size;
	struct pollfd input = { .fd = open_log(report->input, &size), .events = POLLIN };
	void *log = must_have(pmclog_open(input.fd));

	while (!pmclog_read(log, &ev) || ev.pl_state == PMCLOG_REQUIRE_DATA) {
		/* Whoever shares a pipe with us may have made it non-blocking. */
		if (ev.pl_state == PMCLOG_REQUIRE_DATA) {
			poll(&input, 1, -1);
			continue;
		}
		profile_add(profile, &ev);
		if (ev.pl_count % PROGRESS_EVENTS == 0)
			progress_show(ev.pl_offset, size, profile->samples);
	}
	progress_erase();
	if (ev.pl_state != PMCLOG_EOF)
		failure = g_strdup_printf("%s: %s", report->input, pmc_error());
	else if (!profile->closed)
		note("%s was cut short, or is still being written; "
		     "this report has its whole records, which end at offset %" PRId64,
		     report->input, ev.pl_offset);
	pmclog_close(log);
	return failure;
}

static char *event_names(const GPtrArray *events)
{
	GString *names = g_string_new(NULL);

	for (size_t i = 0; i < events->len; i++)
		g_string_append_printf(names, "%s%s", i ? ", " : "",
				       ((const struct event *)events->pdata[i])->name);
	return g_string_free(names, false);
}

static GPtrArray *choose_events(const struct report *report)
{
	const GPtrArray *all = report->profile.events;
	GPtrArray *chosen = g_ptr_array_new();

	for (size_t i = 0; i < all->len; i++) {
		struct event *event = all->pdata[i];

		if (event->tally.samples &&
		    (!report->event_name || !strcmp(event->name, report->event_name)))
			g_ptr_array_add(chosen, event);
	}
	return chosen;
}

static _Noreturn void die_without_samples(const struct report *report)
{
	const struct profile *profile = &report->profile;

	print_notes();
	if (!profile->samples)
		die("%s has no samples; record for longer, or more often (a higher -F, a lower -c)",
		    report->input);
	if (report->event_name && !profile_event(profile, report->event_name))
		die("%s has no event '%s'; it has %s", report->input, report->event_name,
		    event_names(profile->events));
	die("none of the samples in %s passes the filters", report->input);
}

static void check_request(const struct report *report)
{
	const char *function = report->callers ? report->callers : report->callees;
	const struct event *first = report->events->pdata[0];
	const bool one_event = report->folded || report->flamegraph;
	bool found = !function;

	if (one_event && report->events->len > 1) {
		g_autofree char *names = event_names(report->events);

		note("the stacks are those of %s; -e chooses among %s", first->name, names);
	}
	if ((one_event || function || report->by_total) && !first->has_chains)
		note("the samples have no callers; record with -g or --call-graph dwarf");
	for (size_t i = 0; !found && i < report->events->len; i++)
		found = event_has_function(report->events->pdata[i], function);
	if (!found) {
		print_notes();
		die("no sample has a function '%s'; `pmcctl report` lists them", function);
	}
}

static void write_file(const struct report *report, const char *path,
		       void (*writer)(const struct report *report, FILE *out))
{
	FILE *out = strcmp(path, "-") ? fopen(path, "we") : stdout;

	if (out)
		writer(report, out);
	if (!out || fflush(out) || ferror(out) || (out != stdout && fclose(out)))
		die("cannot write %s: %m", path);
}

static int run_report(int argc, char **argv)
{
	static struct report report;
	char *failure;

	report_parse(&report, argc, argv);
	allow_many_files();
	failure = read_log(&report);
	report.events = choose_events(&report);
	if (failure && !report.events->len)
		die("%s", failure);
	profile_note_quality(&report.profile);
	if (!report.events->len)
		die_without_samples(&report);
	check_request(&report);

	if (report.flamegraph)
		write_file(&report, report.flamegraph, write_flamegraph);
	if (report.callgrind)
		write_file(&report, report.callgrind, write_callgrind);
	if (report.folded)
		write_folded(&report, stdout);
	if (report.print)
		(report.json ? write_json : write_text)(&report, stdout);
	print_notes();
	if (failure)
		die("%s; the report has what came before", failure);
	return EXIT_SUCCESS;
}

SUBCOMMAND("report", run_report, "Show where a recording's samples fell");
