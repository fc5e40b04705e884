// SPDX-License-Identifier: GPL-2.0-only
/*
 * Random requests from many threads; see docs/safety.md. PMC_SEED and PMC_OPS choose the dice and
 * the length. Only for the lab: it evicts everyone and disables rows.
 */
#include "storm/storm.h"
#include "support/test.h"

static void raise_storm(bool evictions)
{
	storm_run(&(struct storm){ .seed = parameter("PMC_SEED", 1),
				   .ops = parameter("PMC_OPS", 6000) / 2,
				   .evictions = evictions });
	await_idle_driver();
}

TEST(a_count_stays_exact)
{
	NEED_LAB();
	raise_storm(false);
}

TEST(an_evicted_count_says_so)
{
	NEED_LAB();
	raise_storm(true);
}

TEST_HARNESS_MAIN
