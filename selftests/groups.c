// SPDX-License-Identifier: GPL-2.0-only
/* The life of a group, what the driver says about it, and several owners at once. */
#include <stdatomic.h>

#include "support/test.h"

TEST(counts_only_while_started)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, instructions(), branches());
	struct reading reading;

	work(1);
	EXPECT_EQ(PMC_STATE_ALLOCATED, group_read(&group).state);
	EXPECT_EQ(0, group_count(&group, 0));
	for (int round = 1; round <= 2; round++) {
		group_start(&group);
		work(1);
		group_start(&group);
		work(1);
		EXPECT_EQ(PMC_STATE_RUNNING, group_read(&group).state);
		group_stop(&group);
		work(1);
		group_stop(&group);

		reading = group_read(&group);
		EXPECT_EQ(PMC_STATE_STOPPED, reading.state);
		EXPECT_WORK(2 * round, reading.values[0]);
		EXPECT_WORK(round, reading.values[1]);
	}
}

/* For a group of two. */
static struct pmc_op_read read_plainly(const struct raw_group *group, uint64_t *values)
{
	struct pmc_op_read op = { .size = sizeof(op),
				  .id = group->id,
				  .flags = PMC_READ_PLAIN,
				  .nvalues = 2,
				  .values = (uintptr_t)values,
				  .out_enabled = 1 };

	MUST(call(group->fd, PMC_OP_READ, &op));
	return op;
}

TEST(every_kind_of_read_agrees)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, instructions(), branches());
	uint64_t values[2], start = now_ns();
	struct pmc_op_read plain;
	struct reading full;

	group_start(&group);
	work(1);
	group_stop(&group);
	full = group_read(&group);
	plain = read_plainly(&group, values);

	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(full.values[i], values[i]);
		EXPECT_EQ(full.values[i], group_count(&group, i));
	}
	EXPECT_BETWEEN(1000, now_ns() - start, full.enabled);
	EXPECT_EQ(full.enabled, full.running);
	EXPECT_EQ(0, plain.out_enabled);
	EXPECT_EQ(PMC_STATE_STOPPED, plain.out_state);
}

/* The driver copies the outputs back without having copied them in. */
TEST(a_refused_read_shows_nothing_of_the_kernels_stack)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, instructions());
	struct pmc_op_read refused[] = {
		{ .id = group.id, .nvalues = 1, .flags = ~0U },
		{ .id = ~group.id, .nvalues = 1 },
		{ .id = group.id, .nvalues = 2 },
	};

	group_start(&group);
	/* Often, as the kernel moves its stack at random. */
	for (size_t i = 0; i < 300; i++) {
		struct pmc_op_read op = refused[i % ARRAY_SIZE(refused)];

		op.size = sizeof(op);
		group_read(&group);
		ASSERT_NE(0, call(group.fd, PMC_OP_READ, &op));
		ASSERT_EQ(0, op.out_enabled | op.out_running | op.out_status | op.out_state);
	}
}

TEST(a_write_changes_one_pmc)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, branches(), instructions());
	struct pmc_op_pmcrw swap = { .size = sizeof(swap),
				     .id = group.events[1].out_id,
				     .flags = PMC_F_OLDVALUE | PMC_F_NEWVALUE,
				     .value = 10 * WORK_UNIT };
	pid_t child = child_create(work_in_steps);

	group_watch(&group, child);
	child_step(child);
	child_step(child);
	group_stop(&group);
	MUST(call(group.fd, PMC_OP_PMCRW, &swap));
	EXPECT_WORK(2, swap.value);
	EXPECT_EQ(10 * WORK_UNIT, group_count(&group, 1));
	EXPECT_WORK(1, group_count(&group, 0));

	group_start(&group);
	child_step(child);
	EXPECT_WORK(11, group_count(&group, 1));
}

static void work_for_ever_on_cpu_1(void)
{
	pin_to_cpu(1);
	checkpoint();
	work_forever();
}

/* The target never leaves its CPU, so each op has to reach it there. */
TEST(start_stop_and_read_reach_another_cpu)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, instructions());
	uint64_t count = 0;
	pid_t child;

	NEED_TWO_CPUS();
	child = child_create(work_for_ever_on_cpu_1);
	child_step(child);
	pin_to_cpu(0);
	child_resume(child);
	MUST(try_attach(&group, child));
	for (int round = 0; round < 3; round++) {
		group_start(&group);
		ASSERT_TRUE(EVENTUALLY(group_count(&group, 0) > count + WORK_UNIT));
		group_stop(&group);
		count = group_count(&group, 0);
		sleep_ms(10);
		EXPECT_EQ(count, group_count(&group, 0));
	}
	child_kill(child);
	EXPECT_EQ(count, group_count(&group, 0));
}

static void *work_on_cpu_1_and_stay(void *stage)
{
	pin_to_cpu(1);
	work(3);
	*(atomic_int *)stage = 1;
	/* A PAUSE is so slow in the lab that this retires next to nothing. */
	while (*(atomic_int *)stage == 1)
		__builtin_ia32_pause();
	return NULL;
}

/* Neither thread leaves its CPU, so most of their work has not been folded. */
TEST(a_plain_read_adds_up_the_running_threads)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, branches(), instructions());
	atomic_int stage = 0;
	pthread_t thread;
	uint64_t count;

	NEED_LAB();
	NEED_TWO_CPUS();
	pin_to_cpu(0);
	group_start(&group);
	ASSERT_EQ(0, pthread_create(&thread, NULL, work_on_cpu_1_and_stay, &stage));
	ASSERT_TRUE(EVENTUALLY(stage));
	work(2);
	count = group_count(&group, 1);
	stage = 2;
	thread_join(thread);
	EXPECT_WORK(5, count);
	EXPECT_BETWEEN(count, most_work(5), group_count(&group, 1));
}

static atomic_int *child_stage;

static void work_on_both_cpus_and_stay(void)
{
	pin_to_cpu(0);
	work(1);
	work_on_cpu_1_and_stay(child_stage);
}

/* The sum has four parts: a written count, CPU 0's, and CPU 1's folded and unfolded ones. */
TEST(a_plain_read_gets_all_from_one_other_cpu)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, branches(), instructions());
	struct pmc_op_pmcsetcount set = { .size = sizeof(set),
					  .id = group.events[1].out_id,
					  .count = 2 * WORK_UNIT };
	uint64_t values[2];
	pid_t child;

	NEED_LAB();
	NEED_TWO_CPUS();
	child_stage = shared_memory(sizeof(*child_stage));
	child = child_create(work_on_both_cpus_and_stay);
	pin_to_cpu(0);
	MUST(call(group.fd, PMC_OP_PMCSETCOUNT, &set));
	group_watch(&group, child);
	child_resume(child);
	ASSERT_TRUE(EVENTUALLY(*child_stage));

	/* Unfolded, then folded, then stopped. */
	for (int round = 0; round < 3; round++) {
		read_plainly(&group, values);
		EXPECT_WORK(2, values[0]);
		EXPECT_WORK(6, values[1]);
		EXPECT_WORK(6, group_count(&group, 1));
		if (round)
			group_stop(&group);
		else
			group_read(&group);
	}
	child_kill(child);
}

TEST(release_frees_every_member)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, instructions(), branches());
	uint64_t count;

	group_start(&group);
	group_release(&group);
	EXPECT_EQ(ENOENT, try_count(&group, 1, &count));
}

TEST(a_retired_group_has_no_rows_but_a_reader_does_not_fault)
{
	int fd = OPEN_PMU();
	struct raw_group group = group_allocate(group_describe_distinct(fd, 0, general_rows()));
	struct raw_group successor = ALLOCATE(fd, 0, branches());
	const volatile struct pmc_page *page = group_map_page(&group);
	struct pmc_op_simple retire = { .size = sizeof(retire), .id = group.id };

	group_start(&group);
	ASSERT_EQ(ENOSPC, try_attach(&successor, 0));
	ASSERT_EQ(0, call(fd, PMC_OP_RETIRE, &retire));
	EXPECT_EQ(1, page->seq & 1);
	EXPECT_FALSE(rdpmc_faults());
	EXPECT_EQ(PMC_STATUS_SPOILED, group_read(&group).status);
	EXPECT_EQ(ECANCELED, try_attach(&group, 0));

	group_start(&successor);
	work(2);
	group_release(&group);
	EXPECT_WORK(1, group_count(&successor, 0));
}

TEST(ten_owners_count_one_event)
{
	pid_t child = child_create_workload("threads", NULL);
	struct raw_group groups[10];

	NEED_PMU();
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
		groups[i] = ALLOCATE(open_device(), PMC_F_START_ON_EXEC, branches());
		group_watch(&groups[i], child);
	}
	child_finish(child);
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		EXPECT_COUNT(THREADS_BRANCHES, group_count(&groups[i], 0));
}

TEST(owners_of_one_row_do_not_disturb_each_other)
{
	struct raw_group steady = ALLOCATE(OPEN_PMU(), 0, instructions());
	struct raw_group fickle = ALLOCATE(open_device(), 0, instructions());
	struct pmc_op_pmcsetcount clear = { .size = sizeof(clear), .id = fickle.id };

	group_start(&steady);
	work(1);
	group_start(&fickle);
	work(1);
	group_stop(&fickle);
	work(1);
	EXPECT_WORK(1, group_count(&fickle, 0));
	MUST(call(fickle.fd, PMC_OP_PMCSETCOUNT, &clear));
	group_start(&fickle);
	work(1);
	close(fickle.fd);
	work(1);
	EXPECT_WORK(5, group_count(&steady, 0));
}

/* Only one order would fit if rows were handed out first come, first served. */
TEST(the_order_of_requests_does_not_matter)
{
	int fd = OPEN_PMU();

	for (int row = 0; row < 2; row++) {
		uint32_t two_rows = PMC_ROW_GENERAL(0) | PMC_ROW_GENERAL(1);
		struct raw_group easy = ALLOCATE(fd, 0, on_rows(instructions(), two_rows));
		struct raw_group picky = ALLOCATE(fd, 0, on_rows(branches(), PMC_ROW_GENERAL(row)));

		group_start(&easy);
		work(1);
		group_start(&picky);
		work(2);
		EXPECT_WORK(3, group_count(&easy, 0));
		EXPECT_WORK(1, group_count(&picky, 0));
		group_release(&easy);
		group_release(&picky);
	}
}

TEST(getcaps_and_getrow_describe_the_row)
{
	const uint32_t basics = PMC_CAP_USER | PMC_CAP_SYSTEM | PMC_CAP_READ | PMC_CAP_WRITE |
				PMC_CAP_EDGE | PMC_CAP_THRESHOLD | PMC_CAP_INVERT;
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, on_rows(branches(), PMC_ROW_GENERAL(1)));
	struct pmc_op_caps caps = { .size = sizeof(caps), .id = group.id };
	struct pmc_op_getrow row = { .size = sizeof(row), .id = group.id };

	group_start(&group);
	MUST(call(group.fd, PMC_OP_GETCAPS, &caps));
	EXPECT_EQ(basics, caps.out_caps & basics);
	EXPECT_EQ(class_info(group.events[0].class_id)->pm_width, caps.out_width);
	MUST(call(group.fd, PMC_OP_GETROW, &row));
	EXPECT_BETWEEN(0, cpu_info(group.fd).out_npmc - 1, row.out_row);
	EXPECT_STREQ(is_amd() ? "K8-1" : "IAP-1", row.out_name);
}

TEST(driver_stats_follow_our_calls)
{
	int fd = open_device();
	struct pmc_op_getdriverstats before = driver_stats(fd), after;
	struct raw_group group = ALLOCATE(fd, 0, soft_event(PMC_SOFT_TASK_CLOCK));

	MUST(try_attach(&group, 0));
	ASSERT_EQ(EEXIST, try_attach(&group, 0));
	after = driver_stats(fd);
	EXPECT_EQ(before.out_ioctls + 4, after.out_ioctls);
	EXPECT_EQ(before.out_ioctl_errors + 1, after.out_ioctl_errors);
	EXPECT_EQ(before.out_groups + 1, after.out_groups);
	EXPECT_EQ(before.out_targets + 1, after.out_targets);
	EXPECT_EQ(0, after.out_tasks_lost - before.out_tasks_lost);
}

TEST(the_module_is_of_this_release)
{
	struct pmc_op_getmoduleversion arg = { .size = sizeof(arg) };
	char version[32];

	MUST(call(open_device(), PMC_OP_GETMODULEVERSION, &arg));
	snprintf(version, sizeof(version), "%u.%u.%u", arg.out_version >> 24,
		 arg.out_version >> 16 & 0xff, arg.out_version & 0xffff);
	EXPECT_STREQ(PMC_VERSION, version);
}

TEST_HARNESS_MAIN
