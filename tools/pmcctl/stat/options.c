// SPDX-License-Identifier: GPL-2.0-only
/* The options of `pmcctl stat`, and which of them go together. */
#include "options.h"

enum {
	OPTION_METRIC = 512,
	OPTION_TOPDOWN,
	OPTION_TIMEOUT,
	OPTION_INTERVAL_COUNT,
	OPTION_CONTROL,
	OPTION_SAVE,
	OPTION_BASELINE,
	OPTION_FAIL_OVER,
	OPTION_ROWS, /* plus an enum rows */
};

static const struct argp_option option_list[] = {
	{ "null", 'n', NULL, 0, "Count no events; only take the time", 1 },
	{ "metrics", 'M', "NAMES", 0, "Work out ready metrics; `-M list` shows them", 1 },
	{ "metric", OPTION_METRIC, "NAME=FORMULA", 0, "Work out your own, from {EVENT}s", 1 },
	{ "topdown", OPTION_TOPDOWN, NULL, 0, "The same as -M TopdownL1", 1 },
	{ NULL, 0, NULL, 0, "Where to count, if not in the command:", 2 },
	{ "pid", 'p', "PID,...", 0, "In running processes", 0 },
	{ "tid", 't', "TID,...", 0, "In running threads", 0 },
	{ "all-cpus", 'a', NULL, 0, "On every CPU", 0 },
	{ "cpu", 'C', "CPUS", 0, "On these CPUs, such as 0,2-5", 0 },
	{ NULL, 0, NULL, 0, "When to count:", 3 },
	{ "repeat", 'r', "N", 0, "Run N times, and print the mean and its spread", 0 },
	{ "interval-print", 'I', "MS", 0, "Print the counts of every MS milliseconds", 0 },
	{ "interval-count", OPTION_INTERVAL_COUNT, "N", 0, "End after N intervals", 0 },
	{ "delay", 'D', "MS", 0, "Start after MS milliseconds; with -1, when told", 0 },
	{ "timeout", OPTION_TIMEOUT, "MS", 0, "End after MS milliseconds", 0 },
	{ "control", OPTION_CONTROL, "CHANNEL", 0,
	  "Take enable and disable from fifo:CTL[,ACK] or fd:CTL[,ACK]", 0 },
	{ NULL, 0, NULL, 0, "Breaking the counts down:", 5 },
	{ "no-aggr", 'A', NULL, 0, "By CPU", 0 },
	{ "per-core", OPTION_ROWS + ROWS_CORE, NULL, 0, "By core", 0 },
	{ "per-die", OPTION_ROWS + ROWS_DIE, NULL, 0, "By die", 0 },
	{ "per-socket", OPTION_ROWS + ROWS_SOCKET, NULL, 0, "By socket", 0 },
	{ "per-thread", OPTION_ROWS + ROWS_THREAD, NULL, 0, "By thread", 0 },
	{ "per-process", OPTION_ROWS + ROWS_PROCESS, NULL, 0, "By process, however short", 0 },
	{ "regions", OPTION_ROWS + ROWS_REGION, NULL, 0, "By the program's own regions", 0 },
	{ NULL, 0, NULL, 0, "Guarding against regressions:", 7 },
	{ "save", OPTION_SAVE, "FILE", 0, "Save the counts as a baseline", 0 },
	{ "baseline", OPTION_BASELINE, "FILE", 0, "Compare the counts with that baseline", 0 },
	{ "fail-over", OPTION_FAIL_OVER, "EVENT=N%", 0,
	  "Exit with 3 if EVENT has grown by more; may be repeated", 0 },
	{},
};

static const char *rows_option(enum rows rows)
{
	const struct argp_option *option = option_list;

	while (option->key != (rows == ROWS_CPU ? 'A' : OPTION_ROWS + (int)rows))
		option++;
	return option->name;
}

static void set_rows(struct options *options, enum rows rows)
{
	if (options->rows && options->rows != rows)
		die("--%s and --%s do not go together; choose one breakdown",
		    rows_option(options->rows), rows_option(rows));
	options->rows = rows;
}

static void refuse(bool condition, const char *why)
{
	if (condition)
		die("%s", why);
}

static void check_place(const struct options *o)
{
	refuse(counts_command(o) && !o->command,
	       "nothing to count; name a command, as in `pmcctl stat -- gzip -c FILE`, or use -p or -a");
	refuse(o->system_wide && o->targets.n, "-p and -t do not go with -a or -C; choose one");
	if (rows_are_cpus(o->rows) && !o->system_wide)
		die("--%s needs -a or -C", rows_option(o->rows));
	if (rows_are_tasks(o->rows) && o->system_wide)
		die("--%s needs a command, -p or -t, and not -a or -C", rows_option(o->rows));
	refuse(o->rows == ROWS_REGION && !counts_command(o),
	       "--regions counts a command that it starts, so it does not go with -p, -t, -a or -C");
	refuse(!o->command && (o->pin || o->no_aslr), "--pin and --no-aslr need a command");
}

static void check_time(const struct options *o)
{
	bool reruns = o->overflow == OVERFLOW_RERUN;

	refuse(!o->command && (reruns || o->repeat != 1), "-r and --rerun need a command");
	if (rows_are_tasks(o->rows) && (reruns || o->repeat > 1))
		die("--%s does not go with -r or --rerun, as each run has other tasks",
		    rows_option(o->rows));
	refuse(o->interval && reruns, "-I does not go with --rerun; count fewer events");
	refuse(o->interval_count && !o->interval, "--interval-count needs -I");
	refuse(o->delay == DELAY_UNTIL_ENABLED && !o->control,
	       "-D -1 would never start to count; add --control");
	refuse(o->rows == ROWS_REGION && (o->interval || o->delay || o->control || o->no_inherit),
	       "--regions counts every region from start to end, so it does not go with -I, -D, -i or --control");
}

static void check_gate(const struct options *o)
{
	refuse(o->limits.n && !o->baseline, "--fail-over needs --baseline");
	refuse((o->save || o->baseline) && (o->rows || o->interval || o->repeat == REPEAT_FOREVER),
	       "a baseline holds totals, so it does not go with a breakdown, -I or -r 0");
	refuse((o->save || o->baseline) && o->no_events, "a baseline needs events; drop -n");
}

static error_t parse_time_option(struct options *options, int key, const char *arg)
{
	switch (key) {
	case 'r':
		options->repeat = parse_number("-r", arg, REPEAT_FOREVER);
		break;
	case 'I':
		options->interval = parse_number("-I", arg, 0);
		break;
	case OPTION_INTERVAL_COUNT:
		options->interval_count = parse_number("--interval-count", arg, 1);
		break;
	case 'D':
		options->delay = parse_number("-D", arg, DELAY_UNTIL_ENABLED);
		break;
	case OPTION_TIMEOUT:
		options->timeout = parse_number("--timeout", arg, 0);
		break;
	case OPTION_CONTROL:
		options->control = arg;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static error_t parse_result_option(struct options *options, int key, const char *arg)
{
	switch (key) {
	case 'A':
		set_rows(options, ROWS_CPU);
		break;
	case OPTION_ROWS + ROWS_CORE... OPTION_ROWS + ROWS_REGION:
		set_rows(options, key - OPTION_ROWS);
		break;
	case 'M':
	case OPTION_TOPDOWN:
		strings_add(&options->ready_metrics, key == 'M' ? arg : "TopdownL1");
		break;
	case OPTION_METRIC:
		strings_add(&options->own_metrics, arg);
		break;
	case OPTION_SAVE:
		options->save = arg;
		break;
	case OPTION_BASELINE:
		options->baseline = arg;
		break;
	case OPTION_FAIL_OVER:
		strings_add(&options->limits, arg);
		break;
	default:
		return parse_time_option(options, key, arg);
	}
	return 0;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = options;
		break;
	case 'n':
		options->no_events = true;
		break;
	case 'p':
	case 't':
		targets_parse(&options->targets, arg, key == 't');
		break;
	case 'a':
	case 'C':
		options->system_wide = true;
		options->cpus = arg ?: options->cpus;
		break;
	case ARGP_KEY_ARG:
		options->command = &state->argv[state->next - 1];
		state->next = state->argc;
		break;
	default:
		return parse_result_option(options, key, arg);
	}
	return 0;
}

static const struct argp parser = {
	.options = option_list,
	.parser = parse_option,
	.children = (const struct argp_child[]){ { .argp = &common_parser }, {} },
	.args_doc = "[--] [COMMAND [ARG...]]",
	.doc = "Count events in a command and its children, in running tasks or on CPUs.\v"
	       "Examples:\n"
	       "  pmcctl stat -- gzip -c FILE >/dev/null\n"
	       "  pmcctl stat -x, -r 10 -e instructions:u,branches:u ./app\n"
	       "  pmcctl stat -p 1234 -I 1000\n"
	       "  pmcctl stat -a --per-core -- sleep 5\n"
	       "  pmcctl stat --per-process -e instructions -- make\n"
	       "  pmcctl stat --metric 'mpki=1000*{branch-misses}/{instructions}' ./app\n"
	       "  pmcctl stat -e instructions:u --save base.json ./app\n"
	       "  pmcctl stat --baseline base.json --fail-over instructions=1% ./app\n\n"
	       "The exit status is the command's, or 128+N after signal N, 126 or 127 if it cannot run, 3 for a regression, and 125 for our own errors.",
};

void parse_stat_options(struct options *options, int argc, char **argv)
{
	*options = (struct options){ .repeat = 1 };
	parse_arguments(&parser, argc, argv, ARGP_IN_ORDER, options);

	/* A baseline and a region's RDPMC both need counts that never take turns. */
	if (!options->overflow &&
	    (options->save || options->baseline || options->rows == ROWS_REGION))
		options->overflow = OVERFLOW_FAIL;
}

void check_stat_options(const struct options *options)
{
	check_place(options);
	check_time(options);
	check_gate(options);
}
