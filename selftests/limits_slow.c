// SPDX-License-Identifier: GPL-2.0-only
/* The stated limits that take long to reach. See also limits.c. */
#include "support/crowd.h"
#include "support/ring.h"
#include "support/rows.h"
#include "support/test.h"

#define MAPPINGS_MAX	 8192
#define USER_RECORDS_MAX (2 * PMC_TASK_COUNTS_MAX)

/* clang-format off */
FIXTURE(limit) {};
/* clang-format on */

FIXTURE_SETUP(limit)
{
	NEED_ROOT();
	NEED_PMU();
	pin_to_cpu(0);
}

FIXTURE_TEARDOWN(limit)
{
}

TEST_F(limit, bytes_in_a_ring)
{
	int fd = open_device();

	EXPECT_EQ(EINVAL, try_configure_log(fd, 2 * PMC_RING_MAX));
	EXPECT_EQ(PMC_RING_MAX, ring_open(fd, PMC_RING_MAX).size);
}

static void map_code(void)
{
	void *code = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(code != MAP_FAILED && !munmap(code, 1));
}

TEST_F(limit, mappings_that_wait)
{
	struct raw_group group = ALLOCATE(open_device(), PMC_F_LOG_PROCEXIT, instructions());
	struct raw_ring ring = ring_open(group.fd, 2 << 20);
	uint64_t lost = driver_stats(group.fd).out_records_lost;
	int logged = 0;

	group_start(&group);
	for (int i = 0; i < MAPPINGS_MAX + 1; i++)
		map_code();
	EXPECT_EQ(lost + 1, driver_stats(group.fd).out_records_lost);
	MUST(try_log_op(group.fd, PMC_OP_FLUSHLOG));
	while (ring_next(&ring, PERF_RECORD_MMAP2))
		logged++;
	EXPECT_EQ(MAPPINGS_MAX, logged);

	map_code();
	MUST(try_log_op(group.fd, PMC_OP_FLUSHLOG));
	EXPECT_NE(NULL, ring_next(&ring, PERF_RECORD_MMAP2));
}

/* Groups that take turns have a plan for each turn, so a few sets of them reach the limit. */
TEST_F(limit, a_users_plans)
{
	const int threads = 100;
	struct raw_group group;
	const pid_t *tids;
	int fd, error, n = 0;

	become_member(ALICE);
	tids = crowd_create(threads);
	fd = open_device();
	for (int i = 0; i < PMC_TASK_GROUPS_MAX - 1; i++) {
		group = group_describe_distinct(fd, i % 2 * general_rows(), general_rows());
		group.request.flags = PMC_F_MULTIPLEX;
		MUST(try_allocate(&group));
		MUST(try_attach(&group, tids[0]));
	}
	group = DESCRIBE(fd, PMC_F_THREAD, soft_event(PMC_SOFT_TASK_CLOCK));
	do
		error = try_allocate(&group) ?: try_attach(&group, tids[n]);
	while (!error && ++n < threads);
	EXPECT_EQ(EDQUOT, error);
	/* Each has 63 turns, of some 4 KiB. */
	EXPECT_BETWEEN(50, 80, n);

	/* The charge ends with the threads. */
	child_kill(tids[0]);
	for (int i = 0; i < 1000; i++)
		ASSERT_EQ(0, try_allocate(&group));
}

TEST_F(limit, a_users_counts_of_tasks)
{
	struct raw_group group, extra;
	pid_t child;

	become_member(ALICE);
	child = child_create(work_forever);
	group = DESCRIBE(open_device(), PMC_F_PER_THREAD, soft_event(PMC_SOFT_TASK_CLOCK));
	extra = group_allocate(group);
	for (int i = 0; i < PMC_TASK_GROUPS_MAX; i++) {
		MUST(try_allocate(&group));
		MUST(try_attach(&group, 0));
	}
	threads_come_and_go(USER_RECORDS_MAX / PMC_TASK_GROUPS_MAX - 1);
	EXPECT_EQ(0, group_read(&group).status);
	EXPECT_EQ(EDQUOT, try_attach(&extra, child));
	threads_come_and_go(1);
	EXPECT_EQ(PMC_STATUS_SPOILED, group_read(&group).status);

	group_release(&group);
	EXPECT_EQ(0, try_attach(&extra, child));
	EXPECT_EQ(0, group_read(&extra).status);
}

TEST_HARNESS_MAIN
