/* SPDX-License-Identifier: GPL-2.0-only */
/* What `record` and `top` share: what to sample, and running the PMCs that do it. */
#ifndef PMCCTL_SAMPLING_H
#define PMCCTL_SAMPLING_H

#include <argp.h>

#include <pmc.h>

#include "cpulist.h"
#include "pmcctl.h"
#include "watch.h"

/* Starts as all zeroes. sampling_parser fills in the first part. */
struct sampling {
	struct pmc_spec *specs;
	int nspecs;
	uint64_t period;
	uint64_t frequency;
	bool call_graph;
	uint32_t stack_size;
	uint32_t ring_size;
	struct targets targets;
	bool system_wide;
	const char *cpus;
	bool no_inherit;
	char **argv;

	struct command command;
	struct watch watch;
	pmc_id_t *leaders;
	int ngroups;
};

extern const struct argp sampling_parser;

/* Forks the command, unless the caller has, and allocates and attaches the PMCs. */
void sampling_prepare(struct sampling *sampling);

/* Opens the log on @fd, starts the PMCs and lets the command run. */
void sampling_start(struct sampling *sampling, int fd);

/* Once sampling->watch has ended, or to give up. Closes the log, and returns the exit status. */
int sampling_finish(struct sampling *sampling);

#endif
