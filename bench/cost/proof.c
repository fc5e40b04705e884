// SPDX-License-Identifier: GPL-2.0-only
/* Makes sure that no row is cheap because nothing was counted. */
#include <inttypes.h>

#include "group.h"

void proof_work(void)
{
	spin(PROOF_INSTRUCTIONS / 2);
}

uint64_t instructions_of(const struct group *group)
{
	uint64_t values[MAX_EVENTS + 1];

	group_read(group, values, group->n);
	return values[0];
}

static uint64_t instructions_in(const struct group *group, void (*work)(void))
{
	uint64_t before = instructions_of(group);

	work();
	return instructions_of(group) - before;
}

/* There is no tight upper bound: the count includes interrupts, and waiting for other CPUs. */
void prove_counts(const struct group *group, void (*work)(void), int shares)
{
	uint64_t counted = instructions_in(group, work);
	uint64_t least = (uint64_t)shares * PROOF_INSTRUCTIONS;

	expect(counted >= least && counted < 100 * least,
	       "counted %" PRIu64 " instructions of %" PRIu64, counted, least);
}

void prove_ignores(const struct group *group, void (*work)(void))
{
	uint64_t counted = instructions_in(group, work);

	expect(counted < PROOF_INSTRUCTIONS / 2, "counted %" PRIu64 " foreign instructions",
	       counted);
}

/* Takes a stopped group, and leaves it running. */
void prove_start_and_stop(const struct group *group, void (*work)(void), int shares)
{
	expect(instructions_of(group), "nothing was counted between start and stop");
	expect(!instructions_in(group, work), "a stopped group counts");
	group_start(group);
	prove_counts(group, work, shares);
}
