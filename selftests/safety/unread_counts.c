// SPDX-License-Identifier: GPL-2.0-only
/* The limit on a group's unread counts of tasks, which takes minutes to reach. */
#include "../support/crowd.h"
#include "../support/rows.h"
#include "../support/test.h"

TEST(unread_counts_of_tasks)
{
	struct raw_group group =
		started(DESCRIBE(open_device(), PMC_F_PER_THREAD, soft_event(PMC_SOFT_TASK_CLOCK)));

	pin_to_cpu(0);
	threads_come_and_go(PMC_TASK_COUNTS_MAX - 1);
	EXPECT_EQ(0, group_read(&group).status);
	threads_come_and_go(1);
	EXPECT_EQ(PMC_STATUS_SPOILED, group_read(&group).status);
}

TEST_HARNESS_MAIN
