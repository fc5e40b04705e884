// SPDX-License-Identifier: GPL-2.0-only
/* Finds the subcommand and runs it. */
#include <argp.h>
#include <stdlib.h>
#include <string.h>

#include "pmcctl.h"

const char *argp_program_version = "pmcctl " PMC_VERSION;

/* The linker gathers every SUBCOMMAND() between these. */
extern const struct subcommand first_subcommand[] __asm__("__start_subcommands");
extern const struct subcommand end_subcommands[] __asm__("__stop_subcommands");

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct subcommand *)a)->name, ((const struct subcommand *)b)->name);
}

static void print_help(FILE *out)
{
	size_t n = end_subcommands - first_subcommand;
	struct subcommand *sorted = must_have(calloc(n, sizeof(*sorted)));

	qsort(memcpy(sorted, first_subcommand, n * sizeof(*sorted)), n, sizeof(*sorted),
	      compare_names);
	fputs("Usage: pmcctl COMMAND [OPTION...]\nExact performance counters through /dev/pmc.\n\n",
	      out);
	for (size_t i = 0; i < n; i++)
		fprintf(out, "  %-9s %s\n", sorted[i].name, sorted[i].summary);
	fputs("\n`pmcctl COMMAND --help` has the options and examples.\n", out);
	free(sorted);
}

static error_t parse_short_help(int key, char *arg, struct argp_state *state)
{
	(void)arg;
	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = state->input;
	else if (key == 'h')
		argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

void parse_arguments(const struct argp *parser, int argc, char **argv, unsigned int flags,
		     void *input)
{
	const struct argp_option options[] = { { .key = 'h', .flags = OPTION_HIDDEN }, {} };
	const struct argp_child children[] = { { .argp = parser }, {} };
	const struct argp outer = { .options = options,
				    .parser = parse_short_help,
				    .children = children };

	argp_parse(&outer, argc, argv, flags, NULL, input);
}

static int run(int argc, char **argv)
{
	static char title[32];

	for (const struct subcommand *s = first_subcommand; s < end_subcommands; s++) {
		if (strcmp(s->name, argv[0]) != 0)
			continue;
		snprintf(title, sizeof(title), "pmcctl %s", s->name);
		argv[0] = title;
		return s->run(argc, argv);
	}
	if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help"))
		print_help(stdout);
	else if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "-V"))
		puts(argp_program_version);
	else
		die("unknown command '%s'; `pmcctl --help` lists them", argv[0]);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	int status;

	argp_err_exit_status = EXIT_OURS;
	if (argc < 2) {
		print_help(stderr);
		return EXIT_OURS;
	}
	status = run(argc - 1, argv + 1);
	if (fflush(stdout) || ferror(stdout))
		die("cannot write to standard output: %m");
	return status;
}
