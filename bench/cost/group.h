/* SPDX-License-Identifier: GPL-2.0-only */
/* A group of counters, as each backend provides it. Event 0 is instructions. */
#ifndef GROUP_H
#define GROUP_H

#include "cost.h"

enum scope {
	SELF,		  /* the caller */
	SELF_RDPMC,	  /* the caller, ready to be read without a system call */
	SELF_RDPMC_LATER, /* the same, but libpmc attaches and maps at the first use */
	FAMILY,		  /* the caller, and the threads and children that it starts */
	FAMILY_TIMED,	  /* the same, for group_read_full() */
	ONE_CPU,
};

enum events {
	CORE_EVENTS,
	PAGE_FAULTS,
	DATA_FABRIC, /* events 1 to 4 of AMD's */
};

struct group;

/* Opens it stopped. @cpu is -1 in the scopes that follow tasks. */
void group_open_events(struct group *group, enum events events, int n, enum scope scope, int cpu);
#define group_open(group, n, scope, cpu) group_open_events(group, CORE_EVENTS, n, scope, cpu)
void group_close(struct group *group);

/*
 * The rest is inline, in backend.h. @n is the size of the group, and a constant.
 *
 *   group_start(group), group_stop(group)
 *   group_read(group, values, n)            in any scope
 *   group_read_full(group)                  the first value, having read all and the times
 *   group_zero(group)                       sets the first count of a stopped group
 *   groups_read(groups, count, firsts)      several groups of MAX_EVENTS, as cheaply as it can
 *   group_read_self(group, values, n)       by RDPMC; libpmc's function
 *   group_read_inline(group, values, n)     by RDPMC; libpmc's inline reader
 *   group_read_fenced(group, values, n)     the same between LFENCEs
 *   group_read_unrolled(group, values, n)   the same, and perf_event's loop also knows @n
 *
 * A read of n events may use all of a values[MAX_EVENTS + 1].
 */
#include "backend.h"

/* proof.c: each of these exits unless the counters have really counted. */
uint64_t instructions_of(const struct group *group);
void prove_counts(const struct group *group, void (*work)(void), int shares);
void prove_ignores(const struct group *group, void (*work)(void));
void prove_start_and_stop(const struct group *group, void (*work)(void), int shares);

/* One share of work. */
void proof_work(void);

#endif
