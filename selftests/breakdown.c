// SPDX-License-Identifier: GPL-2.0-only
/* Counts per thread and per process are each exact, and add up to the total. */
#include "support/test.h"

static struct pmc_task_count tasks[THREADS + 1];

static int read_tasks(const struct raw_group *group, uint32_t flags)
{
	return group_read_tasks(group, flags, tasks, ARRAY_SIZE(tasks));
}

static void expect_sums(struct __test_metadata *_metadata, const struct raw_group *group, int n)
{
	struct reading total = group_read(group);

	for (int i = 0; i < n; i++) {
		for (int pmc = 0; pmc < PMC_GROUP_MAX; pmc++)
			total.values[pmc] -= tasks[i].values[pmc];
		total.enabled -= tasks[i].enabled;
	}
	for (int pmc = 0; pmc < PMC_GROUP_MAX; pmc++)
		EXPECT_EQ(0, total.values[pmc]);
	EXPECT_EQ(0, total.enabled);
}

TEST(per_thread)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), WHOLE_PROGRAM | PMC_F_PER_THREAD,
					  instructions(), branches());
	pid_t child = child_create_workload("threads", NULL);

	group_watch(&group, child);
	child_finish(child);
	ASSERT_EQ(THREADS, read_tasks(&group, 0));
	expect_sums(_metadata, &group, THREADS);
	EXPECT_COUNT(THREADS_INSTRUCTIONS, group_count(&group, 0));
	EXPECT_EQ(child, tasks[0].tid);
	for (int i = 1; i < THREADS; i++) {
		EXPECT_EQ(child, tasks[i].pid);
		EXPECT_NE(tasks[i - 1].tid, tasks[i].tid);
		EXPECT_STREQ("threads", tasks[i].comm);
		EXPECT_COUNT(THREAD_INSTRUCTIONS, tasks[i].values[0]);
		EXPECT_COUNT(THREAD_BRANCHES, tasks[i].values[1]);
	}
}

TEST(per_process)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), WHOLE_PROGRAM | PMC_F_PER_PROCESS,
					  instructions(), branches());
	pid_t child = child_create_workload("launch", "threads");

	group_watch(&group, child);
	child_finish(child);
	ASSERT_EQ(2, read_tasks(&group, 0));
	expect_sums(_metadata, &group, 2);

	EXPECT_EQ(child, tasks[0].pid);
	EXPECT_EQ(getpid(), tasks[0].ppid);
	EXPECT_STREQ("launch", tasks[0].comm);
	EXPECT_COUNT(LAUNCH_PARENT_INSTRUCTIONS, tasks[0].values[0]);

	EXPECT_EQ(child, tasks[1].ppid);
	EXPECT_EQ(tasks[1].pid, tasks[1].tid);
	EXPECT_STREQ("threads", tasks[1].comm);
	EXPECT_EQ(PMC_TASK_EXITED, tasks[1].flags);
	EXPECT_COUNT(LAUNCH_CHILD_INSTRUCTIONS + THREADS_INSTRUCTIONS, tasks[1].values[0]);
}

TEST(reaping_forgets_only_the_dead_and_keeps_the_total)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), PMC_F_PER_PROCESS, instructions());
	pid_t dead = child_create(work_in_steps), alive = child_create(work_in_steps);

	group_watch(&group, dead);
	MUST(try_attach(&group, alive));
	child_step(dead);
	child_step(alive);
	child_step(alive);
	child_kill(dead);

	ASSERT_EQ(2, read_tasks(&group, PMC_READTASKS_REAP));
	EXPECT_EQ(PMC_TASK_EXITED, tasks[0].flags);
	EXPECT_WORK(1, tasks[0].values[0]);
	ASSERT_EQ(1, read_tasks(&group, PMC_READTASKS_REAP));
	EXPECT_EQ(alive, tasks[0].pid);
	EXPECT_EQ(0, tasks[0].flags);
	EXPECT_WORK(2, tasks[0].values[0]);
	EXPECT_WORK(3, group_count(&group, 0));
}

TEST(a_running_thread_is_up_to_date)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), PMC_F_PER_THREAD, instructions());

	group_start(&group);
	work(1);
	ASSERT_EQ(1, read_tasks(&group, 0));
	EXPECT_EQ(gettid(), tasks[0].tid);
	EXPECT_WORK(1, tasks[0].values[0]);
}

TEST_HARNESS_MAIN
