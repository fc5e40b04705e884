// SPDX-License-Identifier: GPL-2.0-only
/* Counts that an erratum would make wrong. Each test holds on every CPU, and bites on one. */
#include "support/rows.h"
#include "support/test.h"

#define MEMORY_EVENT	0x81d0
#define LARGE_INCREMENT 0x0103

/* Core Duo has one enable bit, in the first select. */
TEST(the_second_counter_needs_no_first)
{
	int fd = OPEN_PMU();
	struct raw_group second = COUNT_SELF(fd, on_rows(instructions(), 0x2)), first;

	work(1);
	first = COUNT_SELF(fd, on_rows(branches(), 0x1));
	work(1);
	group_release(&first);
	work(1);
	EXPECT_WORK(3, group_count(&second, 0));
}

/* Nehalem and Westmere need a reset between events, which must not disturb the other rows. */
TEST(a_counter_changes_its_event_at_each_switch)
{
	int fd = OPEN_PMU();
	struct raw_group cpu, ours, theirs = ALLOCATE(fd, 0, on_rows(branches(), 0x1));
	pid_t child;

	NEED_ROOT();
	pin_to_cpu(0);
	child = child_create(work_in_steps);
	group_watch(&theirs, child);
	cpu = COUNT_CPU(fd, 0, on_rows(instructions(), 0x2));
	ours = COUNT_SELF(fd, on_rows(instructions(), 0x1));
	for (int i = 0; i < 4; i++) {
		work(1);
		child_step(child);
	}
	EXPECT_CPU_WORK(8, group_count(&cpu, 0));
	EXPECT_WORK(4, group_count(&ours, 0));
	EXPECT_WORK(2, group_count(&theirs, 0));
	child_kill(child);
}

/* On Haswell it also adds to the sibling's counter of the same number. */
TEST(a_memory_event_leaves_the_sibling_alone)
{
	int fd = OPEN_PMU();

	NEED_LAB();
	NEED_TWO_CPUS();
	for (int cpu = 0; cpu < 2; cpu++) {
		struct raw_group sibling = COUNT_CPU(fd, !cpu, branches()), memory;

		pin_to_cpu(cpu);
		memory = COUNT_SELF(fd, user_event(MEMORY_EVENT));
		work(20);
		EXPECT_SYNTHETIC(MEMORY_EVENT, 0, 20, group_count(&memory, 0));
		EXPECT_BETWEEN(0, 10000, group_count(&sibling, 0));
		group_release(&memory);
		group_release(&sibling);
	}
	EXPECT_EQ(0, refusal(on_cpu(0, group_describe_distinct(fd, 0, general_rows() - 1))));
}

/* Zen counts it only on an even counter, with Merge on the next. */
TEST(a_large_increment_event_counts)
{
	int fd = OPEN_PMU();
	struct reading reading;

	NEED_LAB();
	reading = count_work(0, DESCRIBE(fd, 0, branches(), user_event(LARGE_INCREMENT)));
	EXPECT_WORK(1, 2 * reading.values[0]);
	EXPECT_SYNTHETIC(LARGE_INCREMENT, 0, 1, reading.values[1]);
}

TEST(a_merged_pair_holds_both_rows)
{
	int fd = OPEN_PMU();
	struct raw_group pair;

	NEED(is_amd() && cpu_info(fd).out_family >= 0x17, "Zen");
	pair = COUNT_SELF(fd, on_rows(user_event(LARGE_INCREMENT), 0x4));
	EXPECT_EQ(PMC_HOLDER_PMC, row_info(fd, 0, row_of(&pair, 0, 0) + 1).pm_holder);
	EXPECT_EQ(ENOSPC, refusal(on_cpu(0, DESCRIBE(fd, 0, on_rows(branches(), 0x8)))));
}

/* Microcode that can force transactions to abort uses counter 3. */
TEST(a_counter_counts_or_is_shown_as_faulty)
{
	int fd = OPEN_PMU();

	NEED_LAB();
	for (int i = 0; i < general_rows(); i++) {
		struct raw_group group = DESCRIBE(fd, 0, on_rows(instructions(), 1U << i));

		if (i == 3 && lab_has_option("tfa=1")) {
			EXPECT_EQ(ENOSPC, try_allocate(&group));
			EXPECT_EQ(PMC_HOLDER_ERRATUM, row_info(fd, 0, core_row(fd, 0x8)).pm_holder);
		} else {
			EXPECT_WORK(1, count_work(0, group).values[0]);
		}
	}
}

TEST_HARNESS_MAIN
