// SPDX-License-Identifier: GPL-2.0-only
/* The options that say what to sample. They mean what they mean to `perf record`. */
#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "sampling.h"

#define DEFAULT_STACK_SIZE 8192
#define HIGHEST_FREQUENCY  100000

enum { OPTION_CALL_GRAPH = 512, OPTION_EVENTS };

static const struct argp_option option_list[] = {
	{ "event", 'e', "EVENTS", 0, "Sample these (cycles); may be repeated", 0 },
	{ "events", OPTION_EVENTS, "FILE", 0, "Read event names from a JSON file or folder", 0 },
	{ "count", 'c', "PERIOD", 0, "Take a sample every PERIOD events", 0 },
	{ "freq", 'F', "HZ", 0, "Take HZ samples a second on each busy CPU (4000), or max", 0 },
	{ NULL, 'g', NULL, 0, "Record call chains by frame pointers", 0 },
	{ "call-graph", OPTION_CALL_GRAPH, "HOW", 0,
	  "fp, or dwarf[,BYTES] to copy the stack (8192) for programs without frame pointers", 0 },
	{ "pid", 'p', "PID,...", 0, "Sample these running processes", 0 },
	{ "tid", 't', "TID,...", 0, "Sample these running threads", 0 },
	{ "all-cpus", 'a', NULL, 0, "Sample every CPU", 0 },
	{ "cpu", 'C', "LIST", 0, "Sample these CPUs, as in 0,2-5", 0 },
	{ "no-inherit", 'i', NULL, 0, "Leave children out", 0 },
	{ "mmap-pages", 'm', "SIZE", 0, "Each CPU's ring: pages, or bytes with K or M", 0 },
	{},
};

/* Leaves *@end after the digits. Returns zero if there are none, or too many. */
static uint64_t parse_digits(const char *text, char **end)
{
	uint64_t value;

	errno = 0;
	value = strtoull(text, end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return isdigit(*text) && !errno && value <= 1ULL << 62 ? value : 0;
}

static uint64_t parse_number(const char *text, const char *what)
{
	char *end;
	uint64_t value = parse_digits(text, &end);

	if (!value || *end)
		die("'%s' is not %s; give a whole number above zero", text, what);
	return value;
}

static uint32_t parse_ring_size(const char *text)
{
	static const char units[] = "BKM";
	uint64_t size = getpagesize(), unit = size;
	char *end;
	uint64_t value = parse_digits(text, &end);
	const char *suffix = *end && !end[1] ? strchr(units, toupper(*end)) : NULL;

	if (suffix)
		unit = 1ULL << 10 * (suffix - units);
	if (!value || (*end && !suffix) || value > PMC_RING_MAX / unit)
		die("'%s' is not a ring's size; give pages, or a size such as 4M, up to %dM", text,
		    PMC_RING_MAX >> 20);
	while (size < value * unit)
		size *= 2;
	return size;
}

static void parse_call_graph(struct sampling *sampling, const char *how)
{
	uint64_t size = DEFAULT_STACK_SIZE;

	sampling->call_graph = true;
	sampling->stack_size = 0;
	if (!strcmp(how, "fp"))
		return;
	if (!strncmp(how, "dwarf,", strlen("dwarf,")))
		size = parse_number(how + strlen("dwarf,"), "a stack size");
	else if (strcmp(how, "dwarf") != 0)
		die("--call-graph takes fp or dwarf[,BYTES], not '%s'", how);
	if (size > PMC_STACK_MAX)
		die("a sample holds at most %d bytes of stack", PMC_STACK_MAX);
	sampling->stack_size = (size + 7) / 8 * 8;
}

static void check(const struct sampling *sampling)
{
	if (sampling->period && sampling->frequency)
		die("-c and -F do not go together; give a period or a frequency");
	if (sampling->system_wide && sampling->targets.n)
		die("-a and -C do not go with -p or -t; sample CPUs or tasks");
	if (sampling->ring_size && sampling->ring_size < 4 * sampling->stack_size)
		die("a ring of %u bytes is too small for such stacks; raise -m",
		    sampling->ring_size);
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct sampling *sampling = state->input;

	switch (key) {
	case 'e':
		must(pmc_split_specs(arg, &sampling->specs, &sampling->nspecs));
		break;
	case OPTION_EVENTS:
		must(pmc_use_event_file(arg));
		break;
	case 'c':
		sampling->period = parse_number(arg, "a period");
		break;
	case 'F':
		sampling->frequency = strcmp(arg, "max") ? parse_number(arg, "a frequency") :
							   HIGHEST_FREQUENCY;
		break;
	case 'g':
		sampling->call_graph = true;
		break;
	case OPTION_CALL_GRAPH:
		parse_call_graph(sampling, arg);
		break;
	case 'p':
	case 't':
		targets_parse(&sampling->targets, arg, key == 't');
		break;
	case 'C':
		sampling->cpus = arg;
		sampling->system_wide = true;
		break;
	case 'a':
		sampling->system_wide = true;
		break;
	case 'i':
		sampling->no_inherit = true;
		break;
	case 'm':
		sampling->ring_size = parse_ring_size(arg);
		break;
	case ARGP_KEY_ARG:
		sampling->argv = &state->argv[state->next - 1];
		state->next = state->argc;
		break;
	case ARGP_KEY_END:
		check(sampling);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

const struct argp sampling_parser = { .options = option_list, .parser = parse_option };
