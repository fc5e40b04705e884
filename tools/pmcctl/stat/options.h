/* SPDX-License-Identifier: GPL-2.0-only */
/* What the command line asks for. */
#ifndef STAT_OPTIONS_H
#define STAT_OPTIONS_H

#include <argp.h>

#include <pmc.h>

#include "encoding.h"
#include "pmcctl.h"
#include "watch.h"

/* What a row of the results stands for. */
enum rows {
	ROWS_TOTAL,
	ROWS_CPU,
	ROWS_CORE,
	ROWS_DIE,
	ROWS_SOCKET,
	ROWS_THREAD,
	ROWS_PROCESS,
	ROWS_REGION
};

/* What to do with more events than counters. */
enum overflow { OVERFLOW_TAKE_TURNS, OVERFLOW_FAIL, OVERFLOW_RERUN };

#define DELAY_UNTIL_ENABLED (-1)
#define REPEAT_FOREVER	    0

struct strings {
	const char **items;
	int n;
};

/* Times are in milliseconds. */
struct options {
	/* What to count */
	struct pmc_spec *specs;
	int nspecs;
	int detail;
	bool no_events;
	bool with_duration;	/* the defaults include the wall clock */
	uint64_t default_rings; /* PMC_SELECT_USR or _OS, for events that name none */
	struct strings ready_metrics;
	struct strings own_metrics;
	enum overflow overflow;

	/* Where */
	char **command;
	struct targets targets;
	bool system_wide;
	const char *cpus;
	bool no_inherit;

	/* When and how */
	int repeat;
	int delay;
	int timeout;
	int interval;
	int interval_count;
	const char *control;
	const char *pre, *post;
	bool sync;
	bool no_aslr;
	bool pin;
	const char *pin_cpus;

	/* The results */
	enum rows rows;
	const char *separator;
	bool json;
	bool no_grouping;
	bool verbose;
	const char *output;
	bool append;
	int log_fd;
	const char *save;
	const char *baseline;
	struct strings limits;
};

static inline bool counts_command(const struct options *options)
{
	return !options->system_wide && !options->targets.n;
}

static inline bool rows_are_cpus(enum rows rows)
{
	return rows >= ROWS_CPU && rows <= ROWS_SOCKET;
}

static inline bool rows_are_tasks(enum rows rows)
{
	return rows == ROWS_THREAD || rows == ROWS_PROCESS;
}

/* options-common.c: those that `compare` has too. Its input is a struct options. */
extern const struct argp common_parser;

/* Dies unless @text is a whole number of at least @least. */
int parse_number(const char *option, const char *text, int least);

/* A percentage such as "1.5%", or NAN. */
double parse_percentage(const char *text);

void strings_add(struct strings *strings, const char *text);

/* options.c */
void parse_stat_options(struct options *options, int argc, char **argv);
void check_stat_options(const struct options *options);

#endif
