/* SPDX-License-Identifier: GPL-2.0-only */
/* For tests of sampling: libpmc's log and its reader, and the kernel's messages. */
#ifndef RECORD_LOG_H
#define RECORD_LOG_H

#include <stdbool.h>

#include <pmclog.h>

#include "../support/check.h"
#include "../support/ring.h"

/* In mode TS if @cpu is PMC_CPU_ANY, else SS. */
pmc_id_t sampler(struct pmc_event_config event, uint32_t flags, int cpu);
uint64_t count_of(pmc_id_t id);

/* Opens libpmc's log on a file without a name. */
int log_begin(void);

/* The loop must run to its end. A damaged log fails the test. */
#define for_each_event(ev, fd) for (const struct pmclog_ev *(ev) = log_open(fd); log_next(ev);)
#define for_each_sample(sample, fd)                                                  \
	for (const struct pmclog_ev_callchain *(sample) = &log_open(fd)->pl_u.pl_cc; \
	     log_next_sample(sample);)

/* Returns the place that the other two fill in, and free at the log's end. */
const struct pmclog_ev *log_open(int fd);
bool log_next(const struct pmclog_ev *ev);
bool log_next_sample(const struct pmclog_ev_callchain *sample);

struct log_sums {
	uint64_t samples, weight, least_period;
	uint64_t throttles;
	bool closed;
};

/* The samples are those of @id, or all for PMC_ID_INVALID. */
struct log_sums log_sums(int fd, pmc_id_t id);

/* What is left of a period stays behind on each CPU. */
#define EXPECT_SAMPLES(count, period, ncpus, seen) \
	EXPECT_BETWEEN((count) / (period) - (ncpus), (count) / (period), seen)

bool is_kernel_address(uint64_t address);

/* A descriptor for the kernel's messages from now on, and whether one of them has @text. */
int kernel_log_open(void);
bool kernel_log_has(int fd, const char *text);

#endif
