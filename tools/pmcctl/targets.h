/* SPDX-License-Identifier: GPL-2.0-only */
/* The tasks that -p and -t name. */
#ifndef PMCCTL_TARGETS_H
#define PMCCTL_TARGETS_H

#include <stdbool.h>
#include <sys/types.h>

/* Starts as all zeroes. */
struct targets {
	pid_t *ids;
	int n;
	bool are_threads;
};

/* Unless it is there already. */
void targets_add(struct targets *targets, pid_t id);

/* Adds a list such as "12,34", each id once. Dies on a bad list, or on a mix of -p and -t. */
void targets_parse(struct targets *targets, const char *list, bool are_threads);

#endif
