/* SPDX-License-Identifier: GPL-2.0-only */
/* --save, --baseline and --fail-over. docs/stat.md has the file's format. */
#ifndef STAT_BASELINE_H
#define STAT_BASELINE_H

#include "job.h"

#define EXIT_REGRESSION 3

struct saved_event {
	const char *name;
	const char *spec;
	const char *encoding;
	const char *rings;
	uint64_t count;
	double limit; /* in percent; negative if there is none */
};

struct baseline {
	const char *path;
	const char *cpu;
	struct saved_event *events;
	int n;
};

/* baseline-file.c */
void baseline_read(struct baseline *baseline, const char *path);
void baseline_write(const struct baseline *baseline, char **command, int runs);
void baseline_check_writable(const char *path);

/* baseline.c */

/* NULL without --baseline. Where the options name no events, they get those of the file. */
struct baseline *baseline_load(struct options *options);

/* Dies of all that is known to be wrong before anything has run. */
void baseline_check(const struct baseline *baseline, const struct job *job);

/* Compares and saves, as far as the options ask. Returns the exit status. */
int baseline_conclude(const struct baseline *baseline, struct job *job,
		      const struct results *results);

#endif
