// SPDX-License-Identifier: GPL-2.0-only
/* The driver costs nothing when idle, and shares the PMU with perf_event by turns. */
#include "support/test.h"

#define HELD (PMC_INFO_PMU_TAKEN | PMC_INFO_WATCHDOG_PAUSED)

static uint64_t msr_accesses(void)
{
	uint64_t accesses = 0;

	for (int cpu = 0; cpu < 2; cpu++) {
		pin_to_cpu(cpu);
		accesses += lab_truth(LAB_RDMSRS) + lab_truth(LAB_WRMSRS);
	}
	return accesses;
}

/* Forks, executes, exits and switches, and outwaits the driver's once-a-second timer. */
static bool life_touches_no_msr(void)
{
	uint64_t before = msr_accesses();

	child_finish(child_create_workload("launch", "migrate"));
	sleep_ms(1100);
	return msr_accesses() == before;
}

/* The NMI watchdog touches them too, but seldom. */
static bool msrs_are_left_alone(void)
{
	for (int attempt = 0; attempt < 3; attempt++)
		if (life_touches_no_msr())
			return true;
	return false;
}

TEST(nothing_is_left_after_the_last_release)
{
	long watchdog = read_setting(WATCHDOG_SETTING);
	struct raw_group group = ALLOCATE(OPEN_PMU(), PMC_F_INHERIT, instructions(),
					  soft_event(PMC_SOFT_PAGE_FAULTS));
	struct pmc_op_getdriverstats stats;
	uint64_t released;

	group_start(&group);
	child_create(work_forever);
	EXPECT_LT(0, driver_stats(group.fd).out_hooks);
	group_release(&group);

	/* The promise is a second; an emulator on a loaded host gets more. */
	released = now_ns();
	ASSERT_TRUE(EVENTUALLY(driver_stats(group.fd).out_hooks == 0));
	EXPECT_BETWEEN(0, in_lab() ? 4000 : 1000 + POLL_MS, (now_ns() - released) / 1000000);

	stats = driver_stats(group.fd);
	EXPECT_EQ(0, stats.out_groups);
	EXPECT_EQ(0, stats.out_targets);
	EXPECT_EQ(0, cpu_info(group.fd).out_flags & HELD);
	EXPECT_EQ(watchdog, read_setting(WATCHDOG_SETTING));
	EXPECT_TRUE(!in_lab() || msrs_are_left_alone());
	EXPECT_EQ(0, try_perf_event());
}

TEST(tsc_and_soft_never_take_the_pmu)
{
	int fd = OPEN_PMU();
	uint64_t takeovers = driver_stats(fd).out_takeovers;
	struct raw_group group = ALLOCATE(fd, PMC_F_INHERIT, tsc_event(),
					  soft_event(PMC_SOFT_CONTEXT_SWITCHES));

	group_start(&group);
	EXPECT_TRUE(!in_lab() || msrs_are_left_alone());
	EXPECT_EQ(0, try_perf_event());
	EXPECT_EQ(0, cpu_info(fd).out_flags & HELD);
	EXPECT_EQ(takeovers, driver_stats(fd).out_takeovers);
}

TEST(the_pmu_goes_back_when_its_last_user_closes)
{
	long watchdog = read_setting(WATCHDOG_SETTING);
	int bystander = OPEN_PMU();
	uint64_t takeovers = driver_stats(bystander).out_takeovers;
	struct raw_group first = ALLOCATE(open_device(), 0, instructions());
	struct raw_group second = ALLOCATE(open_device(), 0, instructions());

	EXPECT_EQ(takeovers + 1, driver_stats(bystander).out_takeovers);
	close(first.fd);
	EXPECT_EQ(watchdog == 1 ? HELD : PMC_INFO_PMU_TAKEN, cpu_info(bystander).out_flags & HELD);
	EXPECT_GE(0, read_setting(WATCHDOG_SETTING));
	EXPECT_EQ(EBUSY, try_perf_event());

	/* The release alone lets the driver linger; the close must not. */
	group_release(&second);
	close(second.fd);
	EXPECT_EQ(0, try_perf_event());
	EXPECT_EQ(watchdog, read_setting(WATCHDOG_SETTING));
}

TEST(the_pmu_is_refused_while_perf_holds_it)
{
	long watchdog = read_setting(WATCHDOG_SETTING);
	struct raw_group group = DESCRIBE(OPEN_PMU(), 0, instructions());
	int perf = open_perf_event();
	uint64_t count;

	ASSERT_LE(0, perf);
	EXPECT_EQ(EBUSY, try_allocate(&group));
	EXPECT_EQ(PMC_REASON_PERF_EVENT, group.request.out_reason);
	EXPECT_EQ(watchdog, read_setting(WATCHDOG_SETTING));
	work(4);
	ASSERT_EQ(sizeof(count), read(perf, &count, sizeof(count)));
	EXPECT_WORK(4, count);

	close(perf);
	EXPECT_EQ(0, try_allocate(&group));
}

FIXTURE(watchdog)
{
	long may_pause;
};

FIXTURE_SETUP(watchdog)
{
	NEED_LAB();
	NEED_PMU();
	NEED(read_setting(WATCHDOG_SETTING) == 1, "the NMI watchdog");
	self->may_pause = read_setting(PAUSE_SETTING);
}

FIXTURE_TEARDOWN_PARENT(watchdog)
{
	write_setting(PAUSE_SETTING, self->may_pause);
	write_setting(WATCHDOG_SETTING, 1);
}

TEST_F(watchdog, stays_off_if_it_was_off)
{
	write_setting(WATCHDOG_SETTING, 0);
	close(ALLOCATE(open_device(), 0, instructions()).fd);
	EXPECT_EQ(0, read_setting(WATCHDOG_SETTING));
}

TEST_F(watchdog, is_not_paused_without_leave)
{
	struct raw_group group = DESCRIBE(open_device(), 0, instructions());

	write_setting(PAUSE_SETTING, 0);
	EXPECT_EQ(EBUSY, try_allocate(&group));
	EXPECT_EQ(PMC_REASON_WATCHDOG, group.request.out_reason);
	EXPECT_EQ(1, read_setting(WATCHDOG_SETTING));
}

TEST_HARNESS_MAIN
