/* SPDX-License-Identifier: GPL-2.0-only */
/* Running pmcctl or perf on a command, and checking what it prints. */
#ifndef TOOL_H
#define TOOL_H

#include <stdio.h>

#include "cost.h"

#define WORDS(...)	((const char *const[]){ __VA_ARGS__, NULL })
#define BACK_TO_BACK(n) ((struct plan){ .runs = (n), .settle_ms = UNHOOK_MS })
#define FOUR_EVENTS	"instructions,cycles,branches,branch-misses"

struct invocation {
	const char *const *tool; /* TOOL and its arguments, up to the command */
	const char *const *command;
	const struct partner *partner; /* if any, it is on the command's standard streams */
	const char *event;	       /* if any, each run must print a count of it */
	uint64_t least;		       /* and that count must be over this */
	bool labelled;		       /* a word stands before each count */
	bool no_warm_up;
};

/* The tool's cost beyond that of the bare command; the seconds include the command. */
struct cost measure_tool(const struct invocation *invocation, struct plan plan);

/* For a subcommand that runs no command. Its output must have @word, in either case. */
#define PRINTING(arguments) ("exec " TOOL " " arguments " >&2")
struct cost measure_printing(const char *script, const char *word);

/* Runs it once, and returns what it wrote to standard error. */
FILE *output_of(const char *const *words);

pid_t spawn(const char *const *words, int errors, const struct partner *partner);

const char *after_label(const char *line);

/* The count on this line of `stat`'s table, or 0 if the line is not @event's. */
uint64_t count_on_line(const char *line, const char *event);

#endif
