// SPDX-License-Identifier: GPL-2.0-only
/* The command line of `pmcctl report`. An option that perf report has means the same here. */
#include <argp.h>
#include <string.h>
#include <unistd.h>

#include "report.h"

enum {
	OPTION_CALLEES = 0x100,
	OPTION_CALLERS,
	OPTION_CALLGRIND,
	OPTION_CHILDREN,
	OPTION_FLAMEGRAPH,
	OPTION_FOLDED,
	OPTION_KALLSYMS,
	OPTION_NO_CHILDREN,
	OPTION_NO_DEMANGLE,
	OPTION_PERCENT_LIMIT,
	OPTION_PID,
	OPTION_STDIO,
	OPTION_SYMFS,
	OPTION_TID,
};

static const struct argp_option options[] = {
	{ .doc = "Samples:", .group = 1 },
	{ "input", 'i', "FILE", 0, "Read FILE (pmc.data); - is standard input", 0 },
	{ "event", 'e', "NAME", 0, "Only this event", 0 },
	{ "pid", OPTION_PID, "PID,...", 0, "Only these processes", 0 },
	{ "tid", OPTION_TID, "TID,...", 0, "Only these threads", 0 },
	{ "comms", 'c', "NAME,...", 0, "Only threads of these names", 0 },

	{ .doc = "Trees and JSON:", .group = 3 },
	{ "callers", OPTION_CALLERS, "FUNCTION", 0, "The tree of calls that lead to FUNCTION", 0 },
	{ "callees", OPTION_CALLEES, "FUNCTION", 0, "The tree of calls that FUNCTION makes", 0 },
	{ "json", 'j', NULL, 0, "Print the table or tree as JSON", 0 },

	{ .doc = "Other formats (- is standard output):", .group = 4 },
	{ "folded", OPTION_FOLDED, NULL, 0, "Print a line for each stack, for other tools", 0 },
	{ "flamegraph", OPTION_FLAMEGRAPH, "FILE.svg", 0, "Write a flame graph", 0 },
	{ "callgrind", OPTION_CALLGRIND, "FILE", 0, "Write a profile for KCachegrind", 0 },

	/* perf needs these for what we always do. */
	{ .name = "stdio", .key = OPTION_STDIO, .flags = OPTION_HIDDEN },
	{ .name = "show-nr-samples", .key = 'n', .flags = OPTION_HIDDEN },
	{},
};

static const struct argp_option table_options[] = {
	{ .doc = "Tables:", .group = 2 },
	{ "sort", 's', "KEY,...", 0,
	  "A row for each function, module, line, process, thread, comm or cpu "
	  "(module,function)",
	  0 },
	{ "children", OPTION_CHILDREN, NULL, 0, "Order by the total, which includes callees", 0 },
	{ "no-children", OPTION_NO_CHILDREN, NULL, 0, "Leave the total out", 0 },
	{ "percent-limit", OPTION_PERCENT_LIMIT, "PERCENT", 0,
	  "Hide what is smaller (table 0, tree 0.5, flame graph 0.01)", 0 },

	{ .doc = "Symbols:", .group = 5 },
	{ "symfs", OPTION_SYMFS, "FOLDER", 0, "Look for every file under FOLDER", 0 },
	{ "vmlinux", 'k', "FILE", 0, "The recorded kernel's ELF file", 0 },
	{ "kallsyms", OPTION_KALLSYMS, "FILE", 0, "A copy of the recorded /proc/kallsyms", 0 },
	{ "no-demangle", OPTION_NO_DEMANGLE, NULL, 0, "Leave C++ and Rust names as they are", 0 },
	{},
};

static const char help[] = "Show where a recording's samples fell. Reads perf's logs too.\v"
			   "Examples:\n"
			   "  pmcctl report                         the hottest functions\n"
			   "  pmcctl report -s line                 the hottest source lines\n"
			   "  pmcctl report --callers malloc        who calls malloc\n"
			   "  pmcctl report --flamegraph cpu.svg    a picture of every stack";

static void add_columns(struct report *report, const char *list)
{
	char **names = g_strsplit(list, ",", -1);

	for (char **name = names; *name; name++) {
		enum key key = key_named(g_strstrip(*name));

		if (key == KEYS)
			die("cannot sort by '%s'; the keys are function, module, line, process, "
			    "thread, comm and cpu",
			    *name);
		if (!(report->profile.keys & KEY_BIT(key)))
			report->columns[report->ncolumns++] = key;
		report->profile.keys |= KEY_BIT(key);
	}
	g_strfreev(names);
}

static const void *parse_id(const char *text)
{
	guint64 id;

	if (!g_ascii_string_to_unsigned(text, 10, 0, INT_MAX, &id, NULL))
		die("'%s' is no process or thread id", text);
	return GINT_TO_POINTER(id);
}

static const void *parse_name(const char *text)
{
	return intern(text);
}

static void add_to_filter(GHashTable **filter, const char *list, const void *(*parse)(const char *))
{
	char **items = g_strsplit(list, ",", -1);

	if (!*filter)
		*filter = g_hash_table_new(NULL, NULL);
	for (char **item = items; *item; item++)
		g_hash_table_add(*filter, (void *)parse(*item));
	g_strfreev(items);
}

static double parse_percent(const char *text)
{
	char *end;
	double value = g_ascii_strtod(text, &end);

	if (end == text || (*end && strcmp(end, "%") != 0) || !(value >= 0 && value <= 100))
		die("--percent-limit takes a number from 0 to 100, not '%s'", text);
	return value;
}

static const char *existing_folder(const char *path)
{
	if (!g_file_test(path, G_FILE_TEST_IS_DIR))
		die("there is no folder %s", path);
	return path;
}

/* Checked now, as it is read only at the first sample of the kernel. */
static const char *readable_file(const char *path)
{
	if (g_file_test(path, G_FILE_TEST_IS_DIR))
		die("cannot read %s: %s", path, strerror(EISDIR));
	if (access(path, R_OK))
		die("cannot read %s: %m", path);
	return path;
}

static error_t parse_symbol_option(int key, const char *arg)
{
	if (key == OPTION_SYMFS)
		symbol_options.symfs = g_canonicalize_filename(existing_folder(arg), NULL);
	else if (key == 'k')
		symbol_options.vmlinux = readable_file(arg);
	else if (key == OPTION_KALLSYMS)
		symbol_options.kallsyms = readable_file(arg);
	else if (key == OPTION_NO_DEMANGLE)
		symbol_options.mangled = true;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static error_t parse_table_option(int key, char *arg, struct argp_state *state)
{
	struct report *report = state->input;

	switch (key) {
	case 's':
		add_columns(report, arg);
		break;
	case OPTION_CHILDREN:
	case OPTION_NO_CHILDREN:
		report->by_total = key == OPTION_CHILDREN;
		report->no_total = key == OPTION_NO_CHILDREN;
		break;
	case OPTION_PERCENT_LIMIT:
		report->percent_limit = parse_percent(arg);
		break;
	default:
		return parse_symbol_option(key, arg);
	}
	return 0;
}

const struct argp table_parser = { .options = table_options, .parser = parse_table_option };

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct report *report = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = report;
		break;
	case 'i':
		report->input = arg;
		break;
	case 'e':
		report->event_name = arg;
		break;
	case OPTION_PID:
		add_to_filter(&report->profile.pids, arg, parse_id);
		break;
	case OPTION_TID:
		add_to_filter(&report->profile.tids, arg, parse_id);
		break;
	case 'c':
		add_to_filter(&report->profile.comms, arg, parse_name);
		break;
	case OPTION_CALLERS:
		report->callers = arg;
		break;
	case OPTION_CALLEES:
		report->callees = arg;
		break;
	case 'j':
		report->json = true;
		break;
	case OPTION_FOLDED:
		report->folded = true;
		break;
	case OPTION_FLAMEGRAPH:
		report->flamegraph = arg;
		break;
	case OPTION_CALLGRIND:
		report->callgrind = arg;
		break;
	case OPTION_STDIO:
	case 'n':
		break;
	case ARGP_KEY_ARG:
		die("unexpected '%s'; a log is named with -i", arg);
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

void report_settle(struct report *report)
{
	const bool tree = report->callers || report->callees;
	const bool files = report->flamegraph || report->callgrind;
	struct profile *profile = &report->profile;

	if (!!report->callers + !!report->callees + report->folded + !!report->ncolumns > 1)
		die("give only one of --sort, --callers, --callees and --folded");
	report->print = !report->folded && (!files || tree || report->ncolumns || report->json);
	if (report->folded + (report->print || report->json) + !g_strcmp0(report->flamegraph, "-") +
		    !g_strcmp0(report->callgrind, "-") >
	    1)
		die("only one form of the report can go to standard output");

	if (!report->ncolumns)
		add_columns(report, "module,function");
	if (report->folded || report->flamegraph)
		profile->keys |= KEY_BIT(KEY_COMM);
	profile->leaves_only = !tree && !files && !report->folded &&
			       (report->no_total || !(profile->keys & FRAME_KEYS));
	symbol_options.lines = (profile->keys & KEY_BIT(KEY_LINE)) || report->callgrind;
}

void report_init(struct report *report)
{
	*report = (struct report){ .input = "pmc.data", .percent_limit = -1 };
	profile_init(&report->profile);
}

void report_parse(struct report *report, int argc, char **argv)
{
	const struct argp_child children[] = { { .argp = &table_parser }, {} };
	const struct argp argp = { .options = options,
				   .parser = parse_option,
				   .doc = help,
				   .children = children };

	report_init(report);
	parse_arguments(&argp, argc, argv, 0, report);
	report_settle(report);
}
