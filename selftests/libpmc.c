// SPDX-License-Identifier: GPL-2.0-only
/* libpmc, as a program uses it. This is the one suite that links the shared library. */
#include <pmc.h>

#include "support/test.h"

#define READS 200

#define EXPECT_FAILURE(error, call)      \
	do {                             \
		EXPECT_EQ(-1, call);     \
		EXPECT_EQ(error, errno); \
	} while (0)

static int allocate(const char *spec, uint32_t flags, pmc_id_t *id)
{
	return pmc_allocate(spec, PMC_MODE_TC, flags, PMC_CPU_ANY, id, 0);
}

static pmc_id_t start(const char *spec, uint32_t flags)
{
	pmc_id_t id;

	LIB(allocate(spec, flags, &id));
	LIB(pmc_start(id));
	return id;
}

static pmc_value_t count(pmc_id_t id)
{
	pmc_value_t value;

	LIB(pmc_read(id, &value));
	return value;
}

static uint64_t ioctls_for_reads(pmc_id_t id)
{
	struct pmc_driverstats before, after;

	count(id);
	LIB(pmc_get_driver_stats(&before));
	for (int i = 0; i < READS; i++)
		count(id);
	LIB(pmc_get_driver_stats(&after));
	return after.pm_syscalls - before.pm_syscalls - 1;
}

TEST(a_group_counts_the_caller)
{
	const char *const specs[] = { "instructions:u", "branches,usr", "task-clock" };
	struct pmc_reading full;
	pmc_value_t values[3];
	pmc_id_t ids[3];

	NEED_PMU();
	LIB(pmc_allocate_many(specs, 3, PMC_MODE_TC, 0, PMC_CPU_ANY, ids, 0));
	LIB(pmc_start(ids[0]));
	work(2);
	LIB(pmc_stop(ids[0]));
	work(1);

	LIB(pmc_read_many(ids[0], values, 3));
	LIB(pmc_read_full(ids[0], &full));
	EXPECT_WORK(2, values[0]);
	EXPECT_WORK(1, values[1]);
	EXPECT_EQ(values[1], count(ids[1]));
	EXPECT_EQ(0, memcmp(values, full.values, sizeof(values)));
	EXPECT_EQ(PMC_STATE_STOPPED, full.state);
}

TEST(counts_can_be_written)
{
	pmc_value_t old;
	pmc_id_t id;

	NEED_PMU();
	LIB(pmc_allocate("r00c0:u", PMC_MODE_TC, 0, PMC_CPU_ANY, &id, 5 * WORK_UNIT));
	LIB(pmc_start(id));
	work(1);
	EXPECT_WORK(6, count(id));
	EXPECT_FAILURE(EBUSY, pmc_write(id, 0));
	LIB(pmc_stop(id));

	LIB(pmc_rw(id, 11, &old));
	EXPECT_WORK(6, old);
	EXPECT_EQ(11, count(id));
	LIB(pmc_write(id, 12));
	EXPECT_EQ(12, count(id));
	LIB(pmc_set(id, 13));
	EXPECT_EQ(13, count(id));
}

/* More than the library gives the driver in one call. */
TEST(many_groups_are_read_together)
{
	static struct pmc_reading readings[1500];
	pmc_id_t ids[3], leaders[ARRAY_SIZE(readings)];

	NEED_PMU();
	for (int i = 0; i < 3; i++) {
		LIB(allocate("instructions:u", 0, &ids[i]));
		LIB(pmc_write(ids[i], 10 + i));
	}
	for (size_t i = 0; i < ARRAY_SIZE(leaders); i++)
		leaders[i] = ids[i % 3];
	LIB(pmc_read_groups(leaders, ARRAY_SIZE(leaders), readings));
	for (size_t i = 0; i < ARRAY_SIZE(readings); i++)
		ASSERT_EQ(10 + i % 3, readings[i].values[0]);

	LIB(pmc_release(ids[1]));
	EXPECT_EQ(-1, pmc_read_groups(leaders, 2, readings));
	EXPECT_CONTAINS("is not a PMC of this process", pmc_error());
}

TEST(another_process_is_counted_task_by_task)
{
	pid_t child = child_create_workload("threads", NULL);
	struct pmc_task_count *tasks;
	pmc_id_t id;
	int n;

	NEED_PMU();
	LIB(allocate("instructions:u", PMC_F_START_ON_EXEC | PMC_F_PER_THREAD, &id));
	LIB(pmc_attach(id, child));
	LIB(pmc_start(id));
	child_finish(child);
	EXPECT_COUNT(THREADS_INSTRUCTIONS, count(id));
	LIB(pmc_read_tasks(id, 0, &tasks, &n));
	ASSERT_EQ(THREADS, n);
	EXPECT_COUNT(THREAD_INSTRUCTIONS, tasks[THREADS - 1].values[0]);
	free(tasks);
}

static void *work_and_stay(void *barrier)
{
	work(2);
	pthread_barrier_wait(barrier);
	pause();
	return NULL;
}

TEST(reads_use_rdpmc_until_there_is_a_second_thread)
{
	pthread_barrier_t barrier;
	pmc_id_t process, thread;
	pthread_t second;

	NEED_PMU();
	process = start("instructions:u", 0);
	thread = start("instructions:u", PMC_F_THREAD);
	EXPECT_EQ(0, ioctls_for_reads(process));

	pthread_barrier_init(&barrier, NULL, 2);
	MUST(pthread_create(&second, NULL, work_and_stay, &barrier));
	pthread_barrier_wait(&barrier);
	EXPECT_WORK(2, count(process));
	EXPECT_WORK(0, count(thread));
	EXPECT_LE(READS, ioctls_for_reads(process));
	EXPECT_EQ(0, ioctls_for_reads(thread));
}

TEST(reads_see_children_and_later_targets)
{
	pid_t other = child_create(work_in_steps);
	pmc_id_t inherited, shared;

	NEED_PMU();
	inherited = start("instructions:u", PMC_F_INHERIT);
	shared = start("instructions:u", 0);
	EXPECT_WORK(0, count(shared));
	LIB(pmc_attach(shared, other));
	child_step(other);
	child_finish(child_create_workload("loop", NULL));
	EXPECT_WORK(2, count(inherited));
	EXPECT_WORK(1, count(shared));

	LIB(pmc_detach(shared, 0));
	work(1);
	EXPECT_WORK(1, count(shared));
}

static pmc_id_t first_threads;
static const struct pmc_reader *first_reader;

static void *read_the_first_threads_count(void *value)
{
	CHECK(pmc_reader_read(first_reader, value, 1) == -1 && errno == EAGAIN);
	work(3);
	*(pmc_value_t *)value = count(first_threads);
	return NULL;
}

static void start_with_a_reader(void)
{
	first_threads = start("instructions:u", PMC_F_THREAD);
	first_reader = pmc_reader(first_threads);
	LIB(!first_reader);
}

TEST(another_thread_reads_the_right_count)
{
	pmc_value_t value;
	pthread_t other;

	NEED_PMU();
	start_with_a_reader();
	work(1);
	MUST(pthread_create(&other, NULL, read_the_first_threads_count, &value));
	thread_join(other);
	EXPECT_WORK(1, value);
}

static void count_after_fork(void)
{
	pmc_value_t value;
	pmc_id_t own;

	CHECK(pmc_reader_read(first_reader, &value, 1) == -1 && errno == EAGAIN);
	CHECK(pmc_read(first_threads, &value) == -1);

	/* The old id must not come to mean the new PMC. */
	own = start("instructions:u", 0);
	CHECK(pmc_read(first_threads, &value) == -1);
	CHECK(pmc_stop(first_threads) == -1);
	CHECK(pmc_release(first_threads) == -1);
	work(2);
	CHECK(count(own) >= least_work(2) && count(own) <= most_work(2));
}

TEST(a_forked_child_starts_afresh)
{
	NEED_PMU();
	start_with_a_reader();
	child_finish(child_create(count_after_fork));
	work(1);
	EXPECT_WORK(1, count(first_threads));
}

static void *count_own_work(void *failures)
{
	for (int round = 0; round < 10; round++) {
		pmc_id_t id = start("instructions:u", PMC_F_THREAD);

		work(1);
		if (count(id) < least_work(1) || count(id) > most_work(1))
			++*(int *)failures;
		LIB(pmc_release(id));
	}
	return NULL;
}

TEST(threads_count_themselves_at_once)
{
	pthread_t threads[4];
	int failures[ARRAY_SIZE(threads)] = { 0 };

	NEED_PMU();
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		MUST(pthread_create(&threads[i], NULL, count_own_work, &failures[i]));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		thread_join(threads[i]);
		EXPECT_EQ(0, failures[i]);
	}
}

static void *release_soon(void *id)
{
	sleep_ms(2);
	LIB(pmc_release(*(pmc_id_t *)id));
	return NULL;
}

TEST(a_read_that_races_with_a_release_fails_without_a_fault)
{
	NEED_PMU();
	for (int round = 0; round < 20; round++) {
		pmc_id_t id = start("instructions:u", PMC_F_THREAD);
		pthread_t releaser;
		pmc_value_t value;

		count(id);
		MUST(pthread_create(&releaser, NULL, release_soon, &id));
		while (!pmc_read(id, &value))
			;
		thread_join(releaser);
		EXPECT_FAILURE(EINVAL, pmc_read(id, &value));
	}
}

TEST(errors_name_the_cause)
{
	pid_t gone = child_create(work_forever);
	char pid[16];
	pmc_id_t id;

	NEED_PMU();
	EXPECT_FAILURE(EINVAL, allocate("no-such-event", 0, &id));
	EXPECT_CONTAINS("no-such-event", pmc_error());
	EXPECT_FAILURE(EINVAL, pmc_start(PMC_ID_INVALID));
	EXPECT_EQ(NULL, strstr(pmc_error(), "no-such-event"));

	child_kill(gone);
	snprintf(pid, sizeof(pid), "%d", gone);
	LIB(allocate("instructions:u", 0, &id));
	EXPECT_FAILURE(ESRCH, pmc_attach(id, gone));
	EXPECT_CONTAINS(pid, pmc_error());
}

TEST(an_error_names_the_events_that_clash)
{
	const char *const names[] = { "first", "innocent", "second" };
	struct pmc_event_config events[] = { on_rows(instructions(), PMC_ROW_GENERAL(0)),
					     tsc_event(), on_rows(branches(), PMC_ROW_GENERAL(0)) };
	pmc_id_t ids[3];

	NEED_PMU();
	EXPECT_FAILURE(ENOSPC,
		       pmc_allocate_encoded(events, names, 3, PMC_MODE_TC, 0, PMC_CPU_ANY, ids));
	EXPECT_CONTAINS("first", pmc_error());
	EXPECT_CONTAINS("second", pmc_error());
	EXPECT_EQ(NULL, strstr(pmc_error(), "innocent"));
}

static void *fail_otherwise(void *unused)
{
	pmc_id_t id;

	CHECK(allocate("other-mistake", 0, &id) == -1 && strstr(pmc_error(), "other-mistake"));
	return unused;
}

TEST(each_thread_has_its_own_error)
{
	pthread_t other;
	pmc_id_t id;

	EXPECT_EQ(-1, allocate("our-mistake", 0, &id));
	MUST(pthread_create(&other, NULL, fail_otherwise, NULL));
	thread_join(other);
	EXPECT_CONTAINS("our-mistake", pmc_error());
}

TEST(a_member_gets_user_mode_or_a_refusal)
{
	uint32_t rings;
	pmc_id_t id;

	NEED_ROOT();
	NEED_PMU();
	become_member(ALICE);
	LIB(pmc_rings(start("instructions", 0), &rings));
	EXPECT_EQ(PMC_CAP_USER, rings);
	EXPECT_FAILURE(EPERM, allocate("instructions,os", 0, &id));
	EXPECT_CONTAINS("CAP_PERFMON", pmc_error());
}

TEST(questions_get_the_drivers_answers)
{
	struct pmc_op_getcpuinfo raw = cpu_info(OPEN_PMU());
	pmc_id_t id = start("branches:u", 0);
	const struct pmc_cpuinfo *info;
	uint32_t caps, width, index;
	char row[16];

	LIB(pmc_cpuinfo(&info));
	EXPECT_EQ(raw.out_nclass, info->pm_nclass);
	EXPECT_EQ(0, memcmp(raw.out_classes, info->pm_classes, sizeof(raw.out_classes)));
	EXPECT_EQ(raw.out_ncpu, pmc_ncpu());
	EXPECT_EQ(raw.out_npmc, pmc_npmc(0));

	LIB(pmc_capabilities(id, &caps));
	EXPECT_NE(0, caps & PMC_CAP_THRESHOLD);
	LIB(pmc_width(id, &width));
	EXPECT_EQ(class_info(branches().class_id)->pm_width, width);
	LIB(pmc_row_name(id, 0, row, sizeof(row)));
	EXPECT_CONTAINS(is_amd() ? "K8-" : "IAP-", row);

	LIB(pmc_get_msr(id, &index));
	work(2);
	EXPECT_WORK(1, rdpmc(index) & 0xffffff);
}

TEST_HARNESS_MAIN
