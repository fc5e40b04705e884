/* SPDX-License-Identifier: GPL-2.0-only */
/* The measured calls, through libpmc. */
#ifndef BACKEND_H
#define BACKEND_H

#include <pmc.h>

#include "cost.h"

#define TOOL "pmcctl"
/* Runs each of two commands ten times, one of them to warm up. */
#define COMPARE		"compare", "-r", "9"
#define COMPARE_COLUMNS 2
#define AMD_NAMED_EVENT "retired_branch_instructions"

#define must_pmc(call) expect(!(call), "%s", pmc_error())

extern const char *const event_names[MAX_EVENTS];

struct group {
	int n;
	pmc_id_t ids[MAX_EVENTS];
	const struct pmc_reader *reader;
};

static inline ALWAYS_INLINE void group_start(const struct group *group)
{
	must_pmc(pmc_start(group->ids[0]));
}

static inline ALWAYS_INLINE void group_stop(const struct group *group)
{
	must_pmc(pmc_stop(group->ids[0]));
}

static inline ALWAYS_INLINE void group_read(const struct group *group, uint64_t *values, int n)
{
	must_pmc(n == 1 ? pmc_read(group->ids[0], values) :
			  pmc_read_many(group->ids[0], values, n));
}

static inline ALWAYS_INLINE uint64_t group_read_full(const struct group *group)
{
	struct pmc_reading reading;

	must_pmc(pmc_read_full(group->ids[0], &reading));
	return reading.values[0];
}

static inline ALWAYS_INLINE void group_zero(const struct group *group)
{
	must_pmc(pmc_write(group->ids[0], 0));
}

/* Reads all of each group, and leaves its first value in @firsts. */
static inline ALWAYS_INLINE void groups_read(const struct group *groups, int n, uint64_t *firsts)
{
	static struct pmc_reading readings[MAX_CPUS];
	static pmc_id_t leaders[MAX_CPUS];

	for (int i = 0; i < n; i++)
		leaders[i] = groups[i].ids[0];
	must_pmc(pmc_read_groups(leaders, n, readings));
	for (int i = 0; i < n; i++)
		firsts[i] = readings[i].values[0];
}

static inline ALWAYS_INLINE void group_read_self(const struct group *group, uint64_t *values, int n)
{
	group_read(group, values, n);
}

static inline ALWAYS_INLINE void group_read_inline(const struct group *group, uint64_t *values,
						   int n)
{
	must(pmc_reader_read(group->reader, values, n));
}

static inline ALWAYS_INLINE void group_read_unrolled(const struct group *group, uint64_t *values,
						     int n)
{
	group_read_inline(group, values, n);
}

static inline ALWAYS_INLINE void group_read_fenced(const struct group *group, uint64_t *values,
						   int n)
{
	must(pmc_reader_read_fenced(group->reader, values, n));
}

#endif
