// SPDX-License-Identifier: MIT
/* Measuring what the markers cost, by running them. */
#include <string.h>

#include "thread.h"

/* The least of so many is free of interrupts and cold caches. */
#define TRIES 24

static const char names[PROBES][8] __attribute__((aligned(WINDOW))) = { "outer", "inner", "never" };

enum probe libpmc_region_probe(const char *name)
{
	enum probe probe = 0;

	while (probe < PROBES && name != names[probe])
		probe++;
	return probe;
}

/* A program's markers are seldom the last thing in a function, where a call becomes a jump. */
static inline void no_tail_call(void)
{
	__asm__ volatile("");
}

static __attribute__((noinline)) void run_empty(void)
{
	pmc_region_begin(names[PROBE_OUTER]);
	pmc_region_end(names[PROBE_OUTER]);
	no_tail_call();
}

static __attribute__((noinline)) void run_nested(const char *inner)
{
	pmc_region_begin(names[PROBE_OUTER]);
	pmc_region_begin(inner);
	pmc_region_end(inner);
	pmc_region_end(names[PROBE_OUTER]);
	no_tail_call();
}

static __attribute__((noinline)) void run_overlapping(void)
{
	pmc_region_begin(names[PROBE_OUTER]);
	pmc_region_begin(names[PROBE_INNER]);
	pmc_region_end(names[PROBE_OUTER]);
	pmc_region_end(names[PROBE_INNER]);
	no_tail_call();
}

enum trial {
	TRIAL_EMPTY,
	TRIAL_NESTED,
	TRIAL_ONE_DETOUR,
	TRIAL_TWO_DETOURS,
	TRIAL_OVERLAP,
	TRIALS
};

static void measure(struct thread *thread, enum trial trial, uint64_t *least)
{
	struct tally *outer = &thread->probes[PROBE_OUTER].tallies[0];

	memset(least, 0xff, EVENTS_MAX * sizeof(*least));
	for (int try = 0; try < TRIES; try++) {
		*outer = (struct tally){};
		if (trial == TRIAL_ONE_DETOUR)
			cache_entry(thread, names[PROBE_INNER])->name = NULL;
		if (trial == TRIAL_EMPTY)
			run_empty();
		else if (trial == TRIAL_OVERLAP)
			run_overlapping();
		else
			run_nested(names[trial == TRIAL_TWO_DETOURS ? PROBE_UNCACHED :
								      PROBE_INNER]);
		for (int i = 0; i < thread->nevents; i++)
			if (outer->values[i] < least[i])
				least[i] = outer->values[i];
	}
}

static uint32_t beyond(uint64_t more, uint64_t less)
{
	return more > less ? more - less : 0;
}

void libpmc_region_calibrate(struct thread *thread)
{
	uint64_t least[TRIALS][EVENTS_MAX];

	for (enum trial trial = 0; trial < TRIALS; trial++)
		measure(thread, trial, least[trial]);
	for (int i = 0; i < thread->nevents; i++) {
		thread->costs.inside[i] = least[TRIAL_EMPTY][i];
		thread->costs.whole[i] = beyond(least[TRIAL_NESTED][i], least[TRIAL_EMPTY][i]);
		thread->detour_costs[MARKER_BEGIN][i] = beyond(least[TRIAL_ONE_DETOUR][i],
							       least[TRIAL_NESTED][i]);
		thread->detour_costs[MARKER_END][i] = beyond(least[TRIAL_TWO_DETOURS][i],
							     least[TRIAL_ONE_DETOUR][i]);
		thread->begin_skew[i] = beyond(least[TRIAL_OVERLAP][i], least[TRIAL_EMPTY][i]) -
					thread->detour_costs[MARKER_END][i] -
					thread->costs.whole[i] / 2;
	}
	thread->calibrated = true;
}
