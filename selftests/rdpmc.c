// SPDX-License-Identifier: GPL-2.0-only
/* RDPMC, through the page, the inline reader and PMCGETMSR, agrees with the ioctls. */
#include <sched.h>

#include <pmc.h>

#include "support/test.h"

/* Shares CPU 0 with a busy stranger, and moves between CPUs 0 and 1. */
static void work_while_disturbed(int units)
{
	pid_t stranger;

	pin_to_cpu(0);
	stranger = child_create(work_forever);
	child_resume(stranger);
	for (int i = 0; i < units; i++) {
		pin_to_cpu(i % 2);
		work(1);
		sched_yield();
	}
	child_kill(stranger);
}

TEST(page_equals_the_ioctl_when_stopped)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, instructions(), branches());
	const volatile struct pmc_page *page = group_map_page(&group);

	NEED_TWO_CPUS();
	group_start(&group);
	work_while_disturbed(6);
	group_stop(&group);
	work(1);

	EXPECT_EQ(2, page->ncounters);
	EXPECT_WORK(6, page_count(page, 0));
	EXPECT_EQ(group_count(&group, 0), page_count(page, 0));
	EXPECT_EQ(group_count(&group, 1), page_count(page, 1));
}

TEST(page_brackets_the_ioctl_while_running)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), PMC_F_THREAD, instructions(), branches());
	const volatile struct pmc_page *page = group_map_page(&group);

	NEED_TWO_CPUS();
	group_start(&group);
	for (int round = 1; round <= 3; round++) {
		work_while_disturbed(2);
		for (int i = 0; i < 2; i++) {
			uint64_t before = page_count(page, i);
			uint64_t by_ioctl = group_count(&group, i);

			EXPECT_BETWEEN(before + 1, page_count(page, i) - 1, by_ioctl);
		}
		EXPECT_WORK(2 * round, page_count(page, 0));
	}
}

/* The least of many tries, since a read that is interrupted runs its loop again. */
static __attribute__((noinline)) uint64_t read_spin(const struct pmc_reader *reader, int i,
						    int turns)
{
	pmc_value_t before[2], after[2], least = UINT64_MAX;

	for (int attempt = 0; attempt < 20; attempt++) {
		CHECK(!pmc_reader_read_fenced(reader, before, 2));
		spin(turns);
		CHECK(!pmc_reader_read(reader, after, 2));
		if (after[i] - before[i] < least)
			least = after[i] - before[i];
	}
	return least;
}

TEST(inline_reader_is_exact)
{
	const char *const specs[] = { "instructions:u", "branches:u" };
	const struct pmc_reader *reader;
	pmc_value_t values[2];
	struct pmc_reading full;
	pmc_id_t ids[2];

	NEED_PMU();
	ASSERT_EQ(0, pmc_allocate_many(specs, 2, PMC_MODE_TC, 0, PMC_CPU_ANY, ids, 0));
	ASSERT_EQ(0, pmc_start(ids[0]));
	reader = pmc_reader(ids[0]);
	ASSERT_NE(NULL, reader);
	EXPECT_COUNT(20000, read_spin(reader, 0, 10001) - read_spin(reader, 0, 1));
	EXPECT_COUNT(10000, read_spin(reader, 1, 10001) - read_spin(reader, 1, 1));

	ASSERT_EQ(0, pmc_stop(ids[0]));
	ASSERT_EQ(0, pmc_reader_read(reader, values, 2));
	ASSERT_EQ(0, pmc_read_full(ids[0], &full));
	EXPECT_EQ(full.values[0], values[0]);
	EXPECT_EQ(full.values[1], values[1]);
}

TEST(page_follows_a_written_count)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, instructions());
	const volatile struct pmc_page *page = group_map_page(&group);
	struct pmc_op_pmcsetcount set = { .size = sizeof(set),
					  .id = group.id,
					  .count = (1ULL << 48) - 100 };

	MUST(call(group.fd, PMC_OP_PMCSETCOUNT, &set));
	EXPECT_EQ(set.count, page_count(page, 0));
	group_start(&group);
	work(1);
	EXPECT_WORK(1, page_count(page, 0) - set.count);
}

/* A later group that insists on our row makes the driver move us while we run. */
TEST(page_follows_a_move_to_another_row)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, branches());
	const volatile struct pmc_page *page = group_map_page(&group);
	struct raw_group intruder;
	uint32_t row;

	group_start(&group);
	work(2);
	row = page->counters[0].index;
	intruder = ALLOCATE(open_device(), 0, on_rows(instructions(), PMC_ROW_GENERAL(row)));
	group_start(&intruder);
	work(2);

	EXPECT_NE(row, page->counters[0].index);
	EXPECT_WORK(2, page_count(page, 0));
	EXPECT_WORK(2, group_count(&intruder, 0));
}

static void *wait_for_ever(void *unused)
{
	pause();
	return unused;
}

TEST(page_of_a_process_is_odd_with_a_second_thread)
{
	struct raw_group process = ALLOCATE(OPEN_PMU(), 0, instructions());
	struct raw_group thread = ALLOCATE(process.fd, PMC_F_THREAD, instructions());
	const volatile struct pmc_page *process_page = group_map_page(&process);
	const volatile struct pmc_page *thread_page = group_map_page(&thread);
	pthread_t second;

	group_start(&process);
	group_start(&thread);
	EXPECT_EQ(0, process_page->seq & 1);
	MUST(pthread_create(&second, NULL, wait_for_ever, NULL));
	EXPECT_EQ(1, process_page->seq & 1);
	sleep_ms(1);
	EXPECT_EQ(1, process_page->seq & 1);

	thread_join(thread_working(3));
	work(1);
	EXPECT_WORK(1, page_count(thread_page, 0));
	EXPECT_WORK(4, group_count(&process, 0));
}

TEST(bare_rdpmc_gives_the_count_after_getmsr)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, instructions());
	struct pmc_op_getmsr pinned = { .size = sizeof(pinned), .id = group.id };
	uint64_t mask;

	NEED_TWO_CPUS();
	MUST(call(group.fd, PMC_OP_PMCGETMSR, &pinned));
	ASSERT_LE(24, pinned.out_width);
	mask = ~0ULL >> (64 - pinned.out_width);
	group_start(&group);
	for (int round = 1; round <= 3; round++) {
		uint64_t before, by_ioctl, after;

		work_while_disturbed(2);
		before = rdpmc(pinned.out_index) & mask;
		by_ioctl = group_count(&group, 0);
		after = rdpmc(pinned.out_index) & mask;
		EXPECT_BETWEEN(before + 1, after - 1, by_ioctl);
		EXPECT_WORK(2 * round, after);
	}
}

TEST_HARNESS_MAIN
