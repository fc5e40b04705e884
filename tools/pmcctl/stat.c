// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl stat: counts a command and its children. */
#include <argp.h>
#include <string.h>
#include <time.h>

#include "stat.h"

enum { OPTION_EVENTS = 256 };

struct options {
	struct pmc_spec *specs;
	int nspecs;
	const char *separator;
	const char *output;
	bool verbose;
	char **command;
};

static const struct argp_option option_list[] = {
	{ "event", 'e', "EVENTS", 0, "Count these, separated by commas; may be repeated", 0 },
	{ "events", OPTION_EVENTS, "FILE", 0, "Read event names from a JSON file or folder", 0 },
	{ "field-separator", 'x', "SEP", 0, "Print perf's fields, separated by SEP", 0 },
	{ "output", 'o', "FILE", 0, "Write the results to FILE, not to standard error", 0 },
	{ "verbose", 'v', NULL, 0, "Show each event's encoding and row", 0 },
	{},
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct options *options = state->input;

	switch (key) {
	case 'e':
		return must(pmc_split_specs(arg, &options->specs, &options->nspecs));
	case OPTION_EVENTS:
		return must(pmc_use_event_file(arg));
	case 'x':
		options->separator = strcmp(arg, "\\t") ? arg : "\t";
		return 0;
	case 'o':
		options->output = arg;
		return 0;
	case 'v':
		options->verbose = true;
		return 0;
	case ARGP_KEY_ARG:
		options->command = &state->argv[state->next - 1];
		state->next = state->argc;
		return 0;
	case ARGP_KEY_NO_ARGS:
		die("nothing to count; name a command, as in: pmcctl stat -- gzip -c FILE");
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp parser = {
	.options = option_list,
	.parser = parse_option,
	.args_doc = "[--] COMMAND [ARG...]",
	.doc = "Count events in a command and its children.\v"
	       "Examples:\n"
	       "  pmcctl stat -- gzip -c FILE >/dev/null\n"
	       "  pmcctl stat -x, -e instructions:u,branches:u ./app\n\n"
	       "The exit status is the command's, or 128+N after signal N, 126 or 127 if it cannot run, and 125 for our own errors.",
};

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static FILE *open_output(const char *path)
{
	time_t started = time(NULL);
	FILE *out;

	/* In one piece, so that the command's leftover children cannot cut into it. */
	if (!path) {
		setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
		return stderr;
	}
	out = fopen(path, "we");
	if (!out)
		die("cannot write '%s': %m", path);
	fprintf(out, "# started on %s\n", ctime(&started));
	return out;
}

static void print_notes(const struct counters *counters)
{
	struct pmc_op_getcpuinfo machine;
	bool unsupported = false;

	for (int i = 0; i < counters->n; i++)
		unsupported |= !counters->items[i].supported;
	if (unsupported && !pmc_machine(&machine, sizeof(machine)) && machine.out_reason)
		complain("%s", pmc_explain(machine.out_reason));
	if (counters->partial)
		complain("the counts are partial: a program gained privilege, or ran on a type of core that lacks an event");
}

static int run_stat(int argc, char **argv)
{
	struct counters counters = {};
	struct options options = {};
	struct command command;
	double elapsed;
	int status;
	FILE *out;

	argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &options);
	raise_capabilities();
	counters_choose(&counters, options.specs, options.nspecs);
	command_fork(&command, options.command);
	counters_attach(&counters, command.pid);
	out = open_output(options.output);
	if (options.verbose)
		print_encodings(out, &counters);

	elapsed = -now();
	command_release(&command);
	status = command_wait(&command);
	elapsed += now();

	counters_read(&counters);
	if (options.separator)
		print_fields(out, &counters, options.separator, elapsed);
	else
		print_table(out, &counters, &command, elapsed);
	if (fflush(out))
		die("cannot write the results: %m");
	if (!options.separator || options.output || counters.partial)
		print_notes(&counters);
	return status;
}

SUBCOMMAND("stat", run_stat, "Count events in a command");
