/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCCTL_H
#define PMCCTL_H

#include <argp.h>
#include <stdio.h>
#include <stdlib.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* As env(1) has it, so that our failures differ from a measured command's. */
#define EXIT_OURS 125

struct subcommand {
	const char *name;
	const char *summary;
	/* argv[0] is "pmcctl NAME". Returns the exit status. */
	int (*run)(int argc, char **argv);
};

/* Adds a subcommand to the table that drives dispatch and help. */
#define SUBCOMMAND(name, run, summary)                       \
	static const struct subcommand subcommand_##run      \
		__attribute__((used, section("subcommands"), \
			       aligned(sizeof(void *)))) = { name, summary, run }

/* argp_parse(), with -h for --help. */
void parse_arguments(const struct argp *parser, int argc, char **argv, unsigned int flags,
		     void *input);

/* Prints one line, "pmcctl: ...". */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define die(...) (complain(__VA_ARGS__), exit(EXIT_OURS))

/* Dies with libpmc's own message if @ret is negative; else returns it. */
int must(int ret);

/* Dies if an allocation failed; else returns it. */
void *must_have(void *memory);

/* asprintf(), which dies if it fails. */
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Writes untrusted text with its control characters replaced. */
void put_text(const char *text, FILE *out);

#endif
