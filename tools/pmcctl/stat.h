/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCCTL_STAT_H
#define PMCCTL_STAT_H

#include <stdbool.h>

#include <pmc.h>

#include "command.h"
#include "pmcctl.h"

/* One row of the results. */
struct counter {
	const char *name;
	struct pmc_event_config config;
	bool supported;
	bool user_only;	/* for lack of privilege, not by choice */
	pmc_id_t id;
	uint64_t value;
	uint64_t running;
};

struct counters {
	struct counter *items;
	int n;
	bool are_defaults;
	pmc_id_t leaders[PMC_TASK_GROUPS_MAX];
	int ngroups;
	bool partial;
};

/* stat-counters.c */
void counters_choose(struct counters *counters, const struct pmc_spec *specs, int nspecs);
void counters_attach(struct counters *counters, pid_t pid);
void counters_read(struct counters *counters);

/* stat-print.c */
void print_encodings(FILE *out, const struct counters *counters);
void print_fields(FILE *out, const struct counters *counters, const char *separator,
		  double elapsed);
void print_table(FILE *out, const struct counters *counters, const struct command *command,
		 double elapsed);

#endif
