// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl compare: runs two commands in turns, and says which counts differ. */
#include <math.h>
#include <string.h>
#include <wordexp.h>

#include "compare.h"

enum { OPTION_WARMUP = 512, OPTION_CONFIDENCE };

static const struct argp_option option_list[] = {
	{ NULL, 0, NULL, 0, "Comparing:", 2 },
	{ "repeat", 'r', "N", 0, "Run each command N times (10)", 0 },
	{ "warmup", OPTION_WARMUP, "N", 0, "First run each N times without keeping count (1)", 0 },
	{ "confidence", OPTION_CONFIDENCE, "N%", 0, "How sure all intervals are together (95%)",
	  0 },
	{},
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct comparison *comparison = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &comparison->options;
		return 0;
	case 'r':
		comparison->options.repeat = parse_number("-r", arg, 2);
		return 0;
	case OPTION_WARMUP:
		comparison->warmup = parse_number("--warmup", arg, 0);
		return 0;
	case OPTION_CONFIDENCE:
		comparison->confidence = parse_percentage(arg);
		if (!(comparison->confidence >= 50 && comparison->confidence < 100))
			die("--confidence takes a percentage from 50%% to below 100%%, not '%s'",
			    arg);
		return 0;
	case ARGP_KEY_ARG:
		if (state->arg_num < SIDES && arg[strspn(arg, " \t\n")])
			comparison->texts[state->arg_num] = arg;
		return 0;
	case ARGP_KEY_END:
		if (state->arg_num != SIDES || !comparison->texts[0] || !comparison->texts[1])
			die("name two commands, as in: pmcctl compare './old x' './new x'");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp parser = {
	.options = option_list,
	.parser = parse_option,
	.children = (const struct argp_child[]){ { .argp = &common_parser }, {} },
	.args_doc = "'COMMAND A' 'COMMAND B'",
	.doc = "Run two commands in turns, and show how each count changes from A to B.\v"
	       "Examples:\n"
	       "  pmcctl compare './old input' './new input'\n"
	       "  pmcctl compare -r 30 --pin -e cycles:u 'gzip -1 <f >/dev/null' 'gzip <f >/dev/null'\n\n"
	       "The exit status is 0, or that of a command that failed, or 125 for our own errors.",
};

static bool needs_shell(const char *text)
{
	const char *word = text + strspn(text, " \t");

	return strpbrk(text, "|&;<>()$`*?[]#~{}!\n") || memchr(word, '=', strcspn(word, " \t"));
}

/* A shell's own work would water a change down. If one command needs it, both get it. */
static char **command_of(const struct comparison *comparison, int side)
{
	const char *text = comparison->texts[side];
	wordexp_t words;
	char **argv;

	if (!needs_shell(comparison->texts[0]) && !needs_shell(comparison->texts[1])) {
		if (wordexp(text, &words, WRDE_NOCMD) || !words.we_wordc)
			die("cannot split '%s' into words; check its quotes", text);
		return words.we_wordv;
	}
	argv = must_have(calloc(4, sizeof(*argv)));
	argv[0] = "/bin/sh";
	argv[1] = "-c";
	argv[2] = (char *)text;
	return argv;
}

static void add_pair(struct comparison *comparison, const struct results runs[SIDES])
{
	for (int i = 0; i < runs->events->n; i++) {
		const struct series *a = &runs[0].rows[0]->cells[i].value;
		const struct series *b = &runs[1].rows[0]->cells[i].value;

		if (a->n && b->n)
			series_add(&comparison->differences[i], b->mean - a->mean);
	}
	for (int side = 0; side < SIDES; side++)
		results_merge(&comparison->means[side], &runs[side]);
}

/* Rounds before zero only warm up. Returns whether to go on. */
static bool run_round(struct comparison *comparison, struct job *job, int round)
{
	struct results runs[SIDES] = {};
	bool whole = true;

	for (int turn = 0; turn < SIDES && whole; turn++) {
		/* A B, then B A: neither a drift nor going second favours one of them. */
		int side = (round ^ turn) & 1;

		whole = job_measure(job, comparison->commands[side], &runs[side]) && !job->status;
		if (job->status && job->status != EXIT_OURS && !caught_signal())
			complain("'%s' failed with status %d", comparison->texts[side],
				 job->status);
	}
	if (whole && round >= 0)
		add_pair(comparison, runs);
	for (int side = 0; side < SIDES; side++)
		results_free(&runs[side]);
	return whole;
}

static void prepare(struct comparison *comparison, struct job *job)
{
	struct events *events = &job->events;

	/* Between estimates, a difference could be one of luck in the turns. */
	if (!comparison->options.overflow)
		comparison->options.overflow = OVERFLOW_RERUN;
	job_prepare(job, &comparison->options);
	comparison->differences = must_have(calloc(events->n, sizeof(struct series)));
	for (int side = 0; side < SIDES; side++) {
		comparison->commands[side] = command_of(comparison, side);
		comparison->means[side].events = events;
	}
}

static int run_compare(int argc, char **argv)
{
	static struct comparison comparison = {
		.options = { .repeat = 10, .with_duration = true },
		.warmup = 1,
		.confidence = 95,
	};
	static struct job job;
	int rounds;

	parse_arguments(&parser, argc, argv, 0, &comparison);
	prepare(&comparison, &job);
	rounds = comparison.options.repeat;
	for (int round = -comparison.warmup; round < rounds; round++) {
		print_progress(round < 0 ? 0 : round + 1, rounds);
		if (!run_round(&comparison, &job, round))
			break;
	}
	print_progress(0, rounds);

	/* After an interrupt, the pairs so far are as good as any. */
	if (comparison.means->runs > 1 && (!job.status || caught_signal()))
		print_comparison(&job.printer, &comparison);
	job_print_notes(&job);
	return job.status ?: caught_signal() ? EXIT_SIGNALED + caught_signal() : 0;
}

SUBCOMMAND("compare", run_compare, "Show how the counts of two commands differ");
