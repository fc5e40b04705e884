// SPDX-License-Identifier: GPL-2.0-only
/* The options that `stat` and `compare` share. */
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "options.h"

enum {
	OPTION_EVENTS = 256,
	OPTION_ALL_USER,
	OPTION_ALL_KERNEL,
	OPTION_EXACT,
	OPTION_RERUN,
	OPTION_PRE,
	OPTION_POST,
	OPTION_NO_ASLR,
	OPTION_PIN,
	OPTION_APPEND,
	OPTION_LOG_FD,
	OPTION_NO_BIG_NUM,
};

static const struct argp_option option_list[] = {
	{ NULL, 0, NULL, 0, "Events:", 1 },
	{ "event", 'e', "EVENTS", 0, "Count these, separated by commas; may be repeated", 0 },
	{ "events", OPTION_EVENTS, "FILE", 0, "Read event names from a JSON file or folder", 0 },
	{ "detailed", 'd', NULL, 0, "Add cache events; up to three times for more", 0 },
	{ "all-user", OPTION_ALL_USER, NULL, 0, "Count user mode, where no ring is named", 0 },
	{ "all-kernel", OPTION_ALL_KERNEL, NULL, 0, "Count kernel mode, where no ring is named",
	  0 },
	{ "exact", OPTION_EXACT, NULL, 0, "Fail rather than let events take turns", 0 },
	{ "rerun", OPTION_RERUN, NULL, 0, "Run the command once for each set that fits", 0 },
	{ NULL, 0, NULL, 0, "Running the command:", 4 },
	{ "no-inherit", 'i', NULL, 0, "Leave out the tasks that it creates", 0 },
	{ "pre", OPTION_PRE, "COMMAND", 0, "Run this shell command before each run", 0 },
	{ "post", OPTION_POST, "COMMAND", 0, "Run this shell command after each run", 0 },
	{ "sync", 'S', NULL, 0, "Call sync() before each run", 0 },
	{ "no-aslr", OPTION_NO_ASLR, NULL, 0, "Give it the same addresses in every run", 0 },
	{ "pin", OPTION_PIN, "CPUS", OPTION_ARG_OPTIONAL,
	  "Keep it on CPUS, or on the first that is allowed", 0 },
	{ NULL, 0, NULL, 0, "Output:", 6 },
	{ "field-separator", 'x', "SEP", 0, "Print fields, separated by SEP", 0 },
	{ "json-output", 'j', NULL, 0, "Print a JSON object on each line", 0 },
	{ "output", 'o', "FILE", 0, "Write the results to FILE, not to standard error", 0 },
	{ "append", OPTION_APPEND, NULL, 0, "Add to that file", 0 },
	{ "log-fd", OPTION_LOG_FD, "FD", 0, "Write the results to this descriptor", 0 },
	{ "big-num", 'B', NULL, 0, "Group digits as the locale does (the default)", 0 },
	{ "no-big-num", OPTION_NO_BIG_NUM, NULL, 0, "Do not group digits", 0 },
	{ "verbose", 'v', NULL, 0, "Show each event's encoding and row", 0 },
	{},
};

int parse_number(const char *option, const char *text, int least)
{
	char *end;
	long number = strtol(text, &end, 10);

	if (end == text || *end || number < least || number > INT_MAX)
		die("%s takes a whole number from %d to %d, not '%s'", option, least, INT_MAX,
		    text);
	return number;
}

double parse_percentage(const char *text)
{
	char *end;
	double number = strtod(text, &end);

	if ((!isdigit(*text) && *text != '.') || end == text || strcmp(end, "%") != 0)
		return NAN;
	return isfinite(number) ? number : NAN;
}

void strings_add(struct strings *strings, const char *text)
{
	strings->items = must_have(reallocarray(strings->items, strings->n + 1, sizeof(text)));
	strings->items[strings->n++] = text;
}

static void set_overflow(struct options *options, enum overflow overflow)
{
	/* A rerun is exact as well, so the two agree. */
	if (options->overflow != OVERFLOW_RERUN)
		options->overflow = overflow;
}

static void check(const struct options *options)
{
	if (options->separator && options->json)
		die("-x and -j do not go together; choose one format");
	if (options->separator && !*options->separator)
		die("-x needs a separator, as in -x,");
	if (options->output && options->log_fd >= 0)
		die("-o and --log-fd do not go together; choose one place for the results");
	if (options->default_rings == RINGS)
		die("--all-user and --all-kernel do not go together; without either, both count");
}

static error_t parse_output_option(struct options *options, int key, const char *arg)
{
	switch (key) {
	case 'x':
		options->separator = strcmp(arg, "\\t") ? arg : "\t";
		break;
	case 'j':
		options->json = true;
		break;
	case 'o':
		options->output = strcmp(arg, "-") ? arg : NULL;
		break;
	case OPTION_APPEND:
		options->append = true;
		break;
	case OPTION_LOG_FD:
		options->log_fd = parse_number("--log-fd", arg, 0);
		break;
	case 'B':
	case OPTION_NO_BIG_NUM:
		options->no_grouping = key == OPTION_NO_BIG_NUM;
		break;
	case 'v':
		options->verbose = true;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static error_t parse_run_option(struct options *options, int key, const char *arg)
{
	switch (key) {
	case 'i':
		options->no_inherit = true;
		break;
	case OPTION_PRE:
		options->pre = arg;
		break;
	case OPTION_POST:
		options->post = arg;
		break;
	case 'S':
		options->sync = true;
		break;
	case OPTION_NO_ASLR:
		options->no_aslr = true;
		break;
	case OPTION_PIN:
		options->pin = true;
		options->pin_cpus = arg;
		break;
	default:
		return parse_output_option(options, key, arg);
	}
	return 0;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		options->log_fd = -1;
		break;
	case 'e':
		return must(pmc_split_specs(arg, &options->specs, &options->nspecs));
	case OPTION_EVENTS:
		return must(pmc_use_event_file(arg));
	case 'd':
		options->detail++;
		break;
	case OPTION_ALL_USER:
	case OPTION_ALL_KERNEL:
		options->default_rings |= key == OPTION_ALL_USER ? PMC_SELECT_USR : PMC_SELECT_OS;
		break;
	case OPTION_EXACT:
	case OPTION_RERUN:
		set_overflow(options, key == OPTION_EXACT ? OVERFLOW_FAIL : OVERFLOW_RERUN);
		break;
	case ARGP_KEY_END:
		check(options);
		break;
	default:
		return parse_run_option(options, key, arg);
	}
	return 0;
}

const struct argp common_parser = { .options = option_list, .parser = parse_option };
