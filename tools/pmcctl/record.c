// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl record: samples into a perf.data file. */
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sampling.h"

#define DEFAULT_OUTPUT "pmc.data"
#define LOOK_PERIOD    (500 * NSEC_PER_MSEC)

struct options {
	struct sampling sampling;
	const char *output;
	bool quiet;
};

static const struct argp_option option_list[] = {
	{ "output", 'o', "FILE", 0, "Write to FILE (" DEFAULT_OUTPUT "); - is standard output", 0 },
	{ "quiet", 'q', NULL, 0, "Print no summary", 0 },
	{},
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->sampling;
		return 0;
	case 'o':
		options->output = arg;
		return 0;
	case 'q':
		options->quiet = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp parser = {
	.options = option_list,
	.parser = parse_option,
	.args_doc = "[[--] COMMAND [ARG...]]",
	.doc = "Sample a command and its children, running tasks, or CPUs, into a perf.data file.\v"
	       "Examples:\n"
	       "  pmcctl record -g -- ./app && pmcctl report\n"
	       "  pmcctl record --call-graph dwarf -e cache-misses -c 5000 -- gzip -k FILE\n"
	       "  pmcctl record -p 1234 -- sleep 10\n"
	       "  pmcctl record -a -F 999 -o - -- sleep 5 | perf script\n\n"
	       "An existing FILE is kept as FILE.old. Without a command, recording ends with the tasks, or at INT or TERM. The exit status is as for `pmcctl stat`.",
	.children = (const struct argp_child[]){ { &sampling_parser, 0, NULL, 0 }, {} },
};

/* The command keeps its standard output only if the log does not need it. */
static int take_standard_output(void)
{
	int fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	if (isatty(STDOUT_FILENO))
		die("standard output is a terminal; pipe it into a reader, or name a file");
	if (fd < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		die("cannot write to standard output: %m");
	return fd;
}

/* The file that the log replaces waits under another name until the recording has started. */
static struct {
	const char *path;
	char *aside;
} displaced;

static void put_back_displaced(void)
{
	if (displaced.aside && rename(displaced.aside, displaced.path))
		complain("the earlier '%s' is now '%s'", displaced.path, displaced.aside);
}

static void keep_displaced_as_old(void)
{
	char *old;

	if (!displaced.aside)
		return;
	old = format_text("%s.old", displaced.path);
	if (rename(displaced.aside, old))
		complain("cannot write '%s' (%m), so the earlier log is '%s'", old,
			 displaced.aside);
	free(old);
	free(displaced.aside);
	displaced.aside = NULL;
}

/* Samples show addresses and stacks, so the file is its owner's alone. */
static int create_output(const char *path)
{
	struct stat existing;
	int fd;

	if (!stat(path, &existing) && S_ISREG(existing.st_mode) && existing.st_size) {
		displaced.path = path;
		displaced.aside = format_text("%s.old.%d", path, getpid());
		if (rename(path, displaced.aside))
			die("cannot keep '%s' as '%s.old': %m", path, path);
		atexit(put_back_displaced);
	}
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	if (fd < 0)
		die("cannot write '%s': %m", path);
	return fd;
}

/* Also ends at a failed write. A command has the terminal to itself, so it gets no progress. */
static void wait_for_end(struct options *options)
{
	bool progress = !options->quiet && !options->sampling.argv && isatty(STDERR_FILENO);
	struct pmc_log_totals totals;

	while (watch_wait(&options->sampling.watch, -1, now_ns() + LOOK_PERIOD) != WAKE_ENDED) {
		if (pmc_log_totals(&totals)) {
			if (options->sampling.argv)
				complain("the recording has ended early; the command runs on");
			break;
		}
		if (progress)
			fprintf(stderr, "\r%" PRIu64 " samples, %.1f MB; Ctrl-C ends\033[K",
				totals.samples, (double)totals.bytes / 1e6);
	}
	if (progress)
		fputs("\r\033[K", stderr);
}

static void summarize(const struct options *options)
{
	struct pmc_log_totals totals;

	must(pmc_log_totals(&totals));
	if (!options->quiet)
		complain("wrote %" PRIu64 " samples (%.2f MB) to %s", totals.samples,
			 (double)totals.bytes / 1e6,
			 strcmp(options->output, "-") ? options->output : "standard output");
	if (totals.lost)
		complain("%" PRIu64
			 " records were lost; sample less often, or use larger rings (-m)",
			 totals.lost);
	if (totals.throttles)
		complain("sampling was throttled %" PRIu64 " times; sample less often",
			 totals.throttles);
}

static int run_record(int argc, char **argv)
{
	struct options options = { .output = DEFAULT_OUTPUT };
	int fd = -1, status;

	parse_arguments(&parser, argc, argv, ARGP_IN_ORDER, &options);
	if (!options.sampling.argv && !options.sampling.targets.n && !options.sampling.system_wide)
		die("nothing to sample; name a command, as in `pmcctl record -- ./app`, "
		    "or use -p or -a");
	if (!strcmp(options.output, "-"))
		fd = take_standard_output();
	sampling_prepare(&options.sampling);
	if (fd < 0)
		fd = create_output(options.output);
	sampling_start(&options.sampling, fd);
	close(fd);
	keep_displaced_as_old();
	wait_for_end(&options);
	status = sampling_finish(&options.sampling);
	summarize(&options);
	return status;
}

SUBCOMMAND("record", run_record, "Sample into a perf.data file");
