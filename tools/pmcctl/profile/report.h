/* SPDX-License-Identifier: GPL-2.0-only */
/* What `pmcctl report` was asked for, and its forms of output. */
#ifndef PROFILE_REPORT_H
#define PROFILE_REPORT_H

#include <argp.h>

#include "profile.h"

struct report {
	struct profile profile;
	GPtrArray *events; /* those to show */

	const char *input;
	const char *event_name;
	enum key columns[KEYS];
	int ncolumns;
	bool by_total, no_total;
	double percent_limit; /* negative: the default */
	const char *callers, *callees;
	const char *flamegraph, *callgrind;
	bool folded, json;
	bool print; /* a table or a tree */
};

/* report-options.c */
void report_parse(struct report *report, int argc, char **argv);

/* For another command line: the options for tables and symbols, and the steps around parsing. */
extern const struct argp table_parser;
void report_init(struct report *report);
void report_settle(struct report *report);

/* view.c */
double report_limit(const struct report *report, double usual);
char *report_summary(const struct report *report, const struct event *event); /* to be freed */
GPtrArray *report_rows(const struct report *report, const struct event *event);
bool report_has_totals(const struct report *report, const struct event *event);
struct tree *report_tree(const struct report *report, const struct event *event);
bool report_shows_node(const struct report *report, const struct event *event,
		       const struct node *node);

/* text.c */
void write_event(const struct report *report, const struct event *event, FILE *out);
void write_text(const struct report *report, FILE *out);
void write_folded(const struct report *report, FILE *out);

/* json.c, flamegraph.c, callgrind.c */
void write_json(const struct report *report, FILE *out);
void write_flamegraph(const struct report *report, FILE *out);
void write_callgrind(const struct report *report, FILE *out);

/* progress.c: a line on standard error, if that is a terminal and the work takes a while. */
void progress_show(uint64_t done, uint64_t size, uint64_t samples);
void progress_erase(void);

#endif
