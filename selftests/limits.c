// SPDX-License-Identifier: GPL-2.0-only
/* Each stated limit can be reached, and one more is refused. */
#include "support/test.h"

TEST(pmcs_in_a_group)
{
	struct raw_group group = DESCRIBE(OPEN_PMU(), 0, instructions());
	struct reading reading;

	while (group.request.nevents <= PMC_GROUP_MAX)
		group_add(&group, instructions());
	EXPECT_EQ(EINVAL, try_allocate(&group));
	group.request.nevents = PMC_GROUP_MAX;
	ASSERT_EQ(0, try_allocate(&group));

	group_start(&group);
	work(1);
	group_stop(&group);
	reading = group_read(&group);
	for (int i = 0; i < PMC_GROUP_MAX; i++)
		EXPECT_WORK(1, reading.values[i]);
}

TEST(groups_on_a_file)
{
	struct raw_group group = DESCRIBE(open_device(), 0, soft_event(PMC_SOFT_TASK_CLOCK));
	int other_file = open_device();
	uint64_t before = driver_stats(other_file).out_groups;

	for (int i = 0; i < PMC_FILE_GROUPS_MAX; i++)
		MUST(try_allocate(&group));
	EXPECT_EQ(EMFILE, try_allocate(&group));
	EXPECT_EQ(before + PMC_FILE_GROUPS_MAX, driver_stats(other_file).out_groups);

	group_release(&group);
	EXPECT_EQ(0, try_allocate(&group));
	close(group.fd);
	EXPECT_EQ(before, driver_stats(other_file).out_groups);
}

TEST(groups_on_a_thread)
{
	static struct raw_group groups[PMC_TASK_GROUPS_MAX];
	struct raw_group extra = ALLOCATE(OPEN_PMU(), 0, instructions());
	pid_t child = child_create(work_in_steps);

	/* Groups of the thread and groups of its process both count towards the limit. */
	for (int i = 0; i < PMC_TASK_GROUPS_MAX; i++) {
		groups[i] = ALLOCATE(extra.fd, i % 2 ? PMC_F_THREAD : 0, instructions());
		group_watch(&groups[i], child);
	}
	EXPECT_EQ(EMFILE, try_attach(&extra, child));

	child_step(child);
	for (int i = 0; i < PMC_TASK_GROUPS_MAX; i++)
		EXPECT_WORK(1, group_count(&groups[i], 0));
	group_release(&groups[0]);
	EXPECT_EQ(0, try_attach(&extra, child));
}

TEST_HARNESS_MAIN
