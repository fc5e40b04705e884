/* SPDX-License-Identifier: GPL-2.0-only */
/* A measurement, which may take many runs. */
#ifndef STAT_JOB_H
#define STAT_JOB_H

#include <sched.h>

#include "control.h"
#include "counters.h"
#include "print.h"

/**
 * struct job - what lasts from one run to the next
 * @options: as given
 * @events: what to count
 * @metrics: what to work out from them
 * @cpus: none unless it is system-wide
 * @control: the --control channel
 * @pinned: where the command may run, under --pin
 * @pinned_size: the size of that set
 * @printer: for the results
 * @status: the exit status so far: that of the first thing that failed
 */
struct job {
	const struct options *options;
	struct events events;
	struct metrics metrics;
	struct cpus cpus;
	struct control control;
	cpu_set_t *pinned;
	size_t pinned_size;
	struct printer printer;
	int status;
};

/* job.c */
void job_prepare(struct job *job, const struct options *options);

/* Counts every event once, into empty @results. False if it was cut short by a signal or hook. */
bool job_measure(struct job *job, char **command, struct results *results);

/* Says what the counts cannot: why some are missing, or partial. */
void job_print_notes(const struct job *job);

/* run.c: one run, for the events of set @pass. Returns the command's exit status. */
int run_once(struct job *job, char **command, int pass, struct results *results);

#endif
