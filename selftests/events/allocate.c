// SPDX-License-Identifier: GPL-2.0-only
/* What libpmc refuses to allocate before it opens the device. */
#include <kselftest_harness.h>

#include <pmc.h>

static const struct pmc_event_config events[2];
static pmc_id_t ids[2];

static bool refused(int ret, const char *cause)
{
	return ret == -1 && errno == EINVAL && strstr(pmc_error(), cause);
}

TEST(every_event_needs_a_name)
{
	const char *const names[] = { "tsc", NULL };

	EXPECT_TRUE(refused(pmc_allocate_encoded(events, NULL, 1, PMC_MODE_TC, 0, PMC_CPU_ANY, ids),
			    "name of event 0 is NULL"));
	EXPECT_TRUE(refused(pmc_allocate_sampling(events, names, 2, PMC_MODE_SS, 0, 0, 0, 0, ids),
			    "name of event 1 is NULL"));
	EXPECT_TRUE(refused(pmc_allocate_many(NULL, 1, PMC_MODE_SC, 0, 0, ids, 0),
			    "name of event 0 is NULL"));
}

TEST(names_need_their_events)
{
	const char *name = "tsc";

	EXPECT_TRUE(refused(pmc_allocate_encoded(NULL, &name, 1, PMC_MODE_SC, 0, 0, ids),
			    "events are NULL"));
}

TEST_HARNESS_MAIN
