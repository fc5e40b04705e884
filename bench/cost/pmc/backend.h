/* SPDX-License-Identifier: GPL-2.0-only */
/* The measured calls, through libpmc. */
#ifndef BACKEND_H
#define BACKEND_H

#include <pmc.h>

#include "cost.h"

#define TOOL		"pmcctl"
#define AMD_NAMED_EVENT "retired_branch_instructions"

#define must_pmc(call) expect(!(call), "%s", pmc_error())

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
