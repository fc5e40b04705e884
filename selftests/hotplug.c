// SPDX-License-Identifier: GPL-2.0-only
/* A CPU that goes offline and comes back keeps the totals right. */
#include "support/rows.h"
#include "support/test.h"

FIXTURE(hotplug)
{
	int fd;
};

FIXTURE_SETUP(hotplug)
{
	NEED_TWO_CPUS();
	NEED(can_unplug(1), "to take CPU 1 offline");
	self->fd = OPEN_PMU();
}

/* In the parent, so that it also runs after a crash. */
FIXTURE_TEARDOWN_PARENT(hotplug)
{
	int fd = open_device();

	set_online(1, true);
	MUST(try_admin(fd, PMC_STATE_FREE, 1, core_row(fd, 0x1)));
}

TEST_F(hotplug, totals_go_on)
{
	struct raw_group cpu = COUNT_CPU(self->fd, 1, instructions());
	struct raw_group thread = COUNT_SELF(self->fd, branches());

	for (int round = 1; round <= 2; round++) {
		work_on(1, 2);
		set_online(1, false);
		work_on(0, 2);
		EXPECT_CPU_WORK(2 * round, group_count(&cpu, 0));
		set_online(1, true);
	}
	work_on(1, 2);
	EXPECT_CPU_WORK(6, group_count(&cpu, 0));
	EXPECT_WORK(5, group_count(&thread, 0));
	EXPECT_EQ(0, group_read(&cpu).status | group_read(&thread).status);
}

TEST_F(hotplug, a_group_starts_and_stops_while_its_cpu_is_away)
{
	struct raw_group early = COUNT_CPU(self->fd, 1, instructions());
	struct raw_group late = group_allocate(on_cpu(1, DESCRIBE(self->fd, 0, instructions())));
	struct raw_group gone = COUNT_CPU(self->fd, 1, branches());

	work_on(1, 1);
	set_online(1, false);
	EXPECT_EQ(ENXIO, refusal(on_cpu(1, DESCRIBE(self->fd, 0, branches()))));
	group_stop(&early);
	group_start(&late);
	group_release(&gone);
	set_online(1, true);
	work_on(1, 2);
	EXPECT_CPU_WORK(1, group_count(&early, 0));
	EXPECT_CPU_WORK(2, group_count(&late, 0));
}

TEST_F(hotplug, a_cpu_that_was_away_at_the_take_over_counts)
{
	struct raw_group thread;

	set_online(1, false);
	thread = COUNT_SELF(self->fd, instructions(), branches());
	set_online(1, true);
	work_on(1, 2);
	EXPECT_WORK(2, group_count(&thread, 0));
	EXPECT_WORK(1, group_count(&thread, 1));
}

TEST_F(hotplug, a_disabled_row_stays_disabled)
{
	int row = core_row(self->fd, 0x1);

	MUST(try_admin(self->fd, PMC_STATE_DISABLED, 1, row));
	set_online(1, false);
	EXPECT_EQ(ENXIO, try_admin(self->fd, PMC_STATE_FREE, 1, row));
	set_online(1, true);
	EXPECT_FALSE(row_info(self->fd, 1, row).pm_enabled);
}

TEST_HARNESS_MAIN
