// SPDX-License-Identifier: GPL-2.0-only
/* PMC_F_MULTIPLEX: groups take turns where rows are short, and only there. */
#include "support/rows.h"
#include "support/test.h"

#define UNITS_MAX 2000

FIXTURE(turns)
{
	struct raw_group instructions, branches;
};

FIXTURE_VARIANT(turns)
{
	bool system_wide;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(turns, thread) { false };
FIXTURE_VARIANT_ADD(turns, cpu) { true };
/* clang-format on */

/* Two requests, each for counter 0. */
FIXTURE_SETUP(turns)
{
	int fd = OPEN_PMU();

	pin_to_cpu(0);
	self->instructions = DESCRIBE(fd, PMC_F_MULTIPLEX, on_rows(instructions(), 0x1));
	self->branches = DESCRIBE(fd, PMC_F_MULTIPLEX, on_rows(branches(), 0x1));
	if (variant->system_wide) {
		NEED_ROOT();
		self->instructions = on_cpu(0, self->instructions);
		self->branches = on_cpu(0, self->branches);
	}
}

FIXTURE_TEARDOWN(turns)
{
}

/* Works until both have had some turns. Returns the units. */
static int work_through_turns(const struct raw_group *a, const struct raw_group *b)
{
	int units = 0;

	while (group_read(a).values[0] < 5 * WORK_UNIT || group_read(b).values[0] < 5 * WORK_UNIT) {
		CHECK(units < UNITS_MAX);
		work(10);
		units += 10;
	}
	return units;
}

TEST_F(turns, share_out_all_the_work_and_are_marked)
{
	struct raw_group a = started(self->instructions), b = started(self->branches);
	int units = work_through_turns(&a, &b);
	struct reading first, second;
	uint64_t count;

	group_stop(&b);
	group_stop(&a);
	first = group_read(&a);
	second = group_read(&b);
	EXPECT_CPU_WORK(units, first.values[0] + 2 * second.values[0]);
	EXPECT_EQ(PMC_STATUS_ESTIMATED, first.status);
	EXPECT_EQ(PMC_STATUS_ESTIMATED, second.status);
	EXPECT_BETWEEN(1, first.enabled - 1, first.running);
	/* The second ran within the first's time, and one of them always had the row. */
	EXPECT_BETWEEN(second.enabled, first.enabled, first.running + second.running);
	EXPECT_EQ(EDOM, try_count(&a, 0, &count));
}

TEST_F(turns, leave_a_group_without_the_flag_exact)
{
	struct raw_group a = started(self->instructions), b = started(self->branches);
	struct raw_group exact = COUNT_SELF(a.fd, on_rows(instructions(), 0x2));
	int units = work_through_turns(&a, &b);

	EXPECT_WORK(units, group_count(&exact, 0));
}

TEST_F(turns, end_when_the_rival_goes)
{
	struct raw_group a = started(self->instructions), b = started(self->branches);
	struct reading before, after;

	work_through_turns(&a, &b);
	group_release(&b);
	before = group_read(&a);
	work(20);
	after = group_read(&a);
	EXPECT_CPU_WORK(20, after.values[0] - before.values[0]);
	EXPECT_EQ(before.enabled - before.running, after.enabled - after.running);
}

TEST_F(turns, never_take_the_row_of_a_group_without_the_flag)
{
	self->instructions.request.flags = 0;
	started(self->instructions);
	EXPECT_EQ(ENOSPC, try_allocate(&self->branches) ?: try_attach(&self->branches, 0));
}

TEST_F(turns, do_not_split_a_group)
{
	group_add(&self->instructions, self->branches.events[0]);
	EXPECT_EQ(ENOSPC, try_allocate(&self->instructions));
}

TEST_F(turns, are_exact_where_all_fit)
{
	struct raw_group a, b;

	self->branches.events[0].config[0].rows = 0x3;
	b = started(self->branches);
	a = started(self->instructions);
	work(20);
	group_stop(&a);
	EXPECT_CPU_WORK(20, group_count(&a, 0));
	EXPECT_CPU_WORK(10, group_count(&b, 0));
	EXPECT_EQ(group_read(&a).enabled, group_read(&a).running);
}

/* Over several turns' time. A context switch may touch the PMU, so the caller tries again. */
static bool pmu_rests(void)
{
	uint64_t accesses = lab_truth(LAB_RDPMCS) + lab_truth(LAB_WRMSRS), start = now_ns();

	while (now_ns() - start < 20000000)
		work(1);
	return accesses == lab_truth(LAB_RDPMCS) + lab_truth(LAB_WRMSRS);
}

TEST_F(turns, cost_nothing_where_all_fit)
{
	NEED_LAB();
	self->branches.events[0].config[0].rows = 0x2;
	started(self->instructions);
	started(self->branches);
	EXPECT_TRUE(EVENTUALLY(pmu_rests()));
}

TEST_HARNESS_MAIN
