// SPDX-License-Identifier: GPL-2.0-only
/* What perf still does to the registers while it is locked out. Only for the lab. */
#include <sys/syscall.h>

#include "support/ring.h"
#include "support/rows.h"
#include "support/test.h"

FIXTURE(lockout)
{
	int fd;
	long rdpmc;
};

FIXTURE_SETUP(lockout)
{
	NEED_LAB();
	NEED(read_setting(WATCHDOG_SETTING) == 1, "the NMI watchdog");
	self->fd = OPEN_PMU();
	self->rdpmc = read_setting(RDPMC_SETTING);
	pin_to_cpu(0);
}

FIXTURE_TEARDOWN_PARENT(lockout)
{
	write_setting(RDPMC_SETTING, self->rdpmc);
	write_setting(PAUSE_SETTING, 1);
}

/*
 * A software event stays with perf's hardware driver when its leader goes. That then turns the
 * global control off, and all its bits on, at each switch of the caller: as it does for Intel PT.
 */
static void leave_perf_an_orphan(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_PAGE_FAULTS };
	int leader = open_perf_event();

	CHECK(leader >= 0 && syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0) >= 0);
	close(leader);
}

static bool perf_has_set_every_bit(void)
{
	uint64_t all = (1U << general_rows()) - 1;

	return (read_msr(0, global_control_msr()) & all) == all;
}

TEST_F(lockout, perfs_global_control_changes_no_user_count)
{
	pid_t stranger = child_create(work_in_steps);
	struct raw_group counted, sampled;
	struct raw_ring ring = ring_open(self->fd, 65536);
	uint64_t samples = 0;
	bool seen = false;

	leave_perf_an_orphan();
	counted = COUNT_SELF(self->fd, branches());
	sampled = started(sampling(PERF_SAMPLE_IP, DESCRIBE(self->fd, PMC_F_THREAD,
							    every(PERIOD, instructions()))));
	for (int i = 0; i < 4; i++) {
		work(1);
		child_step(stranger);
		seen |= perf_has_set_every_bit();
	}
	group_stop(&sampled);
	group_stop(&counted);
	EXPECT_TRUE(seen);
	EXPECT_WORK(2, group_count(&counted, 0));
	EXPECT_WORK(4, group_count(&sampled, 0));
	while (ring_next(&ring, PERF_RECORD_SAMPLE))
		samples++;
	EXPECT_BETWEEN(least_work(4) / PERIOD, most_work(4) / PERIOD, samples);
	child_kill(stranger);
}

TEST_F(lockout, perfs_global_control_shows_rdpmc_no_stranger)
{
	pid_t stranger = child_create(work_in_steps);
	struct raw_group group;
	uint64_t before, after;

	leave_perf_an_orphan();
	group = COUNT_SELF(self->fd, on_rows(instructions(), 0x1));
	group_map_page(&group);
	before = rdpmc(0);
	child_step(stranger);
	after = rdpmc(0);
	EXPECT_WORK(0, after >= before ? after - before : after);
	child_kill(stranger);
}

/* An NMI that nobody claims is a kernel warning, which fails the run. */
TEST_F(lockout, perfs_global_control_raises_no_unknown_nmi)
{
	struct raw_group group;
	uint64_t strays;

	ring_open(self->fd, 65536);
	leave_perf_an_orphan();
	group = started(sampling(PERF_SAMPLE_IP, DESCRIBE(self->fd, PMC_F_THREAD,
							  every(WORK_UNIT / 2, instructions()))));
	group_stop(&group);
	/* Longer than any NMI is taken for a late one. */
	sleep_ms(150);
	strays = driver_stats(self->fd).out_stray_nmis;
	EXPECT_TRUE(EVENTUALLY((work(1), strays < driver_stats(self->fd).out_stray_nmis)));
}

/* perf zeroes the watchdog's old counter, which counts cycles, when RDPMC is first allowed. */
static struct reading count_while_rdpmc_is_allowed(int fd)
{
	struct raw_group group = COUNT_SELF(fd, cycles());

	work(1);
	write_setting(RDPMC_SETTING, 2);
	work(2);
	group_stop(&group);
	return group_read(&group);
}

TEST_F(lockout, perf_clears_its_old_counters_before_we_count)
{
	struct reading reading = count_while_rdpmc_is_allowed(self->fd);

	EXPECT_EQ(0, reading.status);
	EXPECT_WORK(6, reading.values[0]);
}

TEST_F(lockout, a_count_is_spoiled_if_perf_clears_them_later)
{
	write_setting(RDPMC_SETTING, 0);
	EXPECT_EQ(PMC_STATUS_SPOILED, count_while_rdpmc_is_allowed(self->fd).status);
}

TEST_F(lockout, a_watchdog_that_is_turned_on_waits_for_the_pmu)
{
	struct raw_group group = COUNT_SELF(self->fd, cycles());

	write_setting(WATCHDOG_SETTING, 1);
	work(2);
	group_stop(&group);
	EXPECT_EQ(0, group_read(&group).status);
	EXPECT_WORK(4, group_count(&group, 0));
	close(self->fd);

	/* The setting is 1 whether or not it runs; only a running one is in our way. */
	write_setting(PAUSE_SETTING, 0);
	group = DESCRIBE(open_device(), 0, cycles());
	EXPECT_EQ(EBUSY, try_allocate(&group));
	EXPECT_EQ(PMC_REASON_WATCHDOG, group.request.out_reason);
}

TEST_HARNESS_MAIN
