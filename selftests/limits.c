// SPDX-License-Identifier: GPL-2.0-only
/* Each stated limit can be reached, and one more is refused. See also limits_slow.c. */
#include <sched.h>
#include <sys/resource.h>

#include "support/crowd.h"
#include "support/ring.h"
#include "support/rows.h"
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

static void expect_system_limit(struct __test_metadata *_metadata, struct raw_group group)
{
	for (int i = 0; i < PMC_CPU_GROUPS_MAX; i++)
		MUST(try_allocate(&group));
	EXPECT_EQ(EMFILE, try_allocate(&group));
	group_release(&group);
	EXPECT_EQ(0, try_allocate(&group));
}

TEST(groups_on_a_cpu)
{
	NEED_ROOT();
	expect_system_limit(_metadata, on_cpu(0, DESCRIBE(OPEN_PMU(), 0, instructions())));
}

TEST(groups_on_a_shared_unit)
{
	struct pmc_event_config event = is_amd() ? shared_event(PMC_CLASS_K8, PMC_SUBCLASS_L3, 1) :
						   shared_event(PMC_CLASS_UCP, 0, 1);
	struct raw_group group = on_cpu(0, DESCRIBE(OPEN_PMU(), PMC_F_MULTIPLEX, event));

	NEED_ROOT();
	NEED(!refusal(group), "an uncore or L3 counters");
	expect_system_limit(_metadata, group);
}

TEST(groups_that_keep_a_count_for_a_task)
{
	struct raw_group group = DESCRIBE(OPEN_PMU(), PMC_F_PER_THREAD, instructions());
	struct raw_group extra = group_allocate(group);
	pid_t child = child_create(work_in_steps);

	for (int i = 0; i < PMC_TASK_GROUPS_MAX; i++) {
		MUST(try_allocate(&group));
		MUST(try_attach(&group, child));
		MUST(try_detach(&group, child));
	}
	EXPECT_EQ(EMFILE, try_attach(&extra, child));
	EXPECT_EQ(0, try_attach(&group, child));

	/* The refusal has changed nothing. */
	group_release(&group);
	ASSERT_EQ(0, try_attach(&extra, child));
	group_start(&extra);
	child_step(child);
	EXPECT_WORK(1, group_count(&extra, 0));
}

TEST(a_users_rings)
{
	const uint32_t size = 2 << 20;
	const rlim_t cpus = cpu_count(), beyond_the_free = size + getpagesize() - (1 << 20);
	struct rlimit limit = { cpus * beyond_the_free - 1, cpus * beyond_the_free };
	int fd;

	NEED_ROOT();
	ASSERT_EQ(0, setrlimit(RLIMIT_MEMLOCK, &limit));
	become_member(ALICE);
	fd = open_device();
	EXPECT_EQ(EDQUOT, try_configure_log(fd, size));
	limit.rlim_cur++;
	ASSERT_EQ(0, setrlimit(RLIMIT_MEMLOCK, &limit));
	EXPECT_EQ(0, try_configure_log(fd, size));
}

static void count_new_threads(uid_t user, int groups, int threads)
{
	struct raw_group group;

	become_member(user);
	group = DESCRIBE(open_device(), PMC_F_PER_THREAD, soft_event(PMC_SOFT_TASK_CLOCK));
	while (groups--) {
		MUST(try_allocate(&group));
		MUST(try_attach(&group, 0));
	}
	checkpoint();
	threads_come_and_go(threads);
	checkpoint();
	CHECK(user == ALICE || !group_read(&group).status);
}

static void take_all_of_the_reserve(void)
{
	count_new_threads(ALICE, PMC_TASK_GROUPS_MAX, 32);
}

static void take_a_little(void)
{
	count_new_threads(BOB, 1, 1);
}

/* Under PREEMPT_RT, where the hooks live on it. Real-time tasks keep it from being refilled. */
TEST(a_users_share_of_the_reserve)
{
	pid_t alice, bob;

	NEED_ROOT();
	pin_to_cpu(0);
	NEED(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }), "SCHED_FIFO");
	alice = child_create(take_all_of_the_reserve);
	bob = child_create(take_a_little);
	child_step(alice);
	child_step(bob);
	child_step(alice);
	child_step(bob);
	child_finish(bob);
	child_finish(alice);
}

TEST_HARNESS_MAIN
