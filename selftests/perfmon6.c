// SPDX-License-Identifier: GPL-2.0-only
/* With the lab's perfmon=6, perf uses aliases of the registers that no reservation covers. */
#include "support/rows.h"
#include "support/test.h"

/* On each CPU, since a hybrid's perf has a driver for each type of core. */
TEST(the_pmu_is_refused_and_perf_keeps_it)
{
	long watchdog = read_setting(WATCHDOG_SETTING);
	struct raw_group group = DESCRIBE(OPEN_PMU(), 0, instructions());
	int perf;

	NEED(lab_has_option("perfmon=6"), "the lab's perfmon version 6");
	/* That perf knows no aliases, so the reservation holds. */
	if (!strcmp(getenv("LAB_KERNEL") ?: "", "6.1")) {
		EXPECT_EQ(0, try_allocate(&group));
		EXPECT_EQ(EBUSY, try_perf_event());
		return;
	}
	for (int cpu = 0; cpu < cpu_count(); cpu++) {
		pin_to_cpu(cpu);
		EXPECT_EQ(EBUSY, try_allocate(&group));
		EXPECT_EQ(PMC_REASON_NO_LOCKOUT, group.request.out_reason);
	}
	EXPECT_EQ(watchdog, read_setting(WATCHDOG_SETTING));

	pin_to_cpu(0);
	perf = open_perf_event();
	ASSERT_LE(0, perf);
	work(2);
	EXPECT_EQ(EBUSY, try_allocate(&group));
	EXPECT_EQ(0, refusal(DESCRIBE(group.fd, 0, tsc_event())));
	work(2);
	EXPECT_WORK(4, read_perf(perf));
}

TEST_HARNESS_MAIN
