/* SPDX-License-Identifier: GPL-2.0-only */
/* Sampling the caller into a log, as each backend provides it. */
#ifndef SAMPLER_H
#define SAMPLER_H

#include "cost.h"

enum sample_kind { PLAIN, WITH_CHAIN, WITH_STACK };

/* As much as both tools copy by default. */
#define STACK_BYTES 8192

/* Takes a sample after each @period user instructions. A thread writes them to the file @log. */
void sampler_start(int log, uint64_t period, enum sample_kind kind);

/* The log is complete when this returns. */
void sampler_end(void);

/* log.c */

#define LOG_MAGIC 0x32454c4946524550 /* "PERFILE2" */

struct pipe_header {
	uint64_t magic, size;
};

/* How many samples of at least @least_size bytes a perf.data file holds. */
long count_samples(int log, size_t least_size);

#endif
