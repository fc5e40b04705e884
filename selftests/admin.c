// SPDX-License-Identifier: GPL-2.0-only
/* GETPMCINFO, PMCADMIN, and who may count whole CPUs. */
#include <sys/wait.h>

#include "support/ring.h"
#include "support/rows.h"
#include "support/test.h"

#define TAG 77

FIXTURE(rows)
{
	int fd;
	int first; /* the index of general counter 0 */
	long syspmcs;
};

FIXTURE_SETUP(rows)
{
	NEED_ROOT();
	NEED_TWO_CPUS();
	self->fd = OPEN_PMU();
	self->first = core_row(self->fd, PMC_ROW_GENERAL(0));
	self->syspmcs = read_setting(SYSPMCS_SETTING);
}

/* In the parent, so that it also runs after a crash. */
FIXTURE_TEARDOWN_PARENT(rows)
{
	MUST(try_admin(open_device(), PMC_STATE_FREE, PMC_CPU_ANY, self->first));
	write_setting(SYSPMCS_SETTING, self->syspmcs);
}

static struct pmc_event_config on_first_row(void)
{
	struct pmc_event_config event = on_rows(branches(), PMC_ROW_GENERAL(0));

	event.tag = TAG;
	return event;
}

/* In a child, so that the test goes on as root. */
static void as_member(void (*body)(void))
{
	pid_t child = fork();
	int status;

	if (!child) {
		become_member(ALICE);
		body();
		_exit(0);
	}
	CHECK(waitpid(child, &status, 0) == child && !status);
}

TEST_F(rows, are_listed_class_by_class)
{
	struct pmc_op_getcpuinfo machine = cpu_info(self->fd);
	struct pmc_op_getpmcinfo no_room = { .size = sizeof(no_room),
					     .row_size = sizeof(struct pmc_info) };
	int index = 0;

	for (uint32_t i = 0; i < machine.out_nclass; i++)
		for (uint32_t n = 0; n < machine.out_classes[i].pm_num; n++)
			EXPECT_EQ(machine.out_classes[i].pm_class,
				  row_info(self->fd, 1, index++).pm_class);
	EXPECT_EQ(index, row_count(self->fd));
	EXPECT_EQ(EMSGSIZE, call(self->fd, PMC_OP_GETPMCINFO, &no_room));
	EXPECT_EQ(index, (int)no_room.nrows);
}

TEST_F(rows, show_a_system_wide_holder_on_its_cpu_alone)
{
	struct raw_group group = COUNT_CPU(self->fd, 1, on_first_row());
	struct pmc_info row = row_info(self->fd, 1, self->first);

	EXPECT_STREQ(is_amd() ? "K8-0" : "IAP-0", row.pm_name);
	EXPECT_EQ(PMC_HOLDER_PMC, row.pm_holder);
	EXPECT_EQ(PMC_DISP_STANDALONE, row.pm_rowdisp);
	EXPECT_EQ(PMC_MODE_SC, row.pm_mode);
	EXPECT_EQ(getpid(), row.pm_ownerpid);
	EXPECT_EQ(TAG, row.pm_event);
	EXPECT_EQ(branches().config[0].select, row.pm_select);
	EXPECT_EQ(PMC_DISP_FREE, row_info(self->fd, 0, self->first).pm_rowdisp);

	group_release(&group);
	row = row_info(self->fd, 1, self->first);
	EXPECT_EQ(PMC_DISP_FREE, row.pm_rowdisp);
	EXPECT_EQ(-1, row.pm_ownerpid);
}

TEST_F(rows, show_thread_holders_on_every_cpu)
{
	COUNT_SELF(self->fd, on_first_row());
	COUNT_SELF(open_device(), on_first_row());
	for (int cpu = 0; cpu < 2; cpu++) {
		struct pmc_info row = row_info(self->fd, cpu, self->first);

		EXPECT_EQ(PMC_DISP_THREAD, row.pm_rowdisp);
		EXPECT_EQ(PMC_MODE_TC, row.pm_mode);
		EXPECT_EQ(PMC_F_THREAD, row.pm_flags);
		EXPECT_EQ(2, row.pm_npmcs);
	}
}

TEST_F(rows, show_perf_as_the_kernel)
{
	ASSERT_LE(0, open_perf_event());
	EXPECT_EQ(PMC_HOLDER_KERNEL, row_info(self->fd, 0, self->first).pm_holder);
	EXPECT_EQ(PMC_DISP_UNKNOWN, row_info(self->fd, 0, self->first).pm_rowdisp);
}

static void see_no_details(void)
{
	int fd = open_device();
	struct pmc_info row = row_info(fd, 0, core_row(fd, PMC_ROW_GENERAL(0)));

	CHECK(row.pm_holder == PMC_HOLDER_PMC);
	CHECK(!row.pm_ownerpid && !row.pm_select && !row.pm_event);
}

TEST_F(rows, hide_roots_details_from_a_member)
{
	COUNT_CPU(self->fd, 0, on_first_row());
	as_member(see_no_details);
}

TEST_F(rows, disabled_on_one_cpu_still_count_on_another)
{
	struct raw_group group = DESCRIBE(self->fd, 0, on_first_row());

	MUST(try_admin(self->fd, PMC_STATE_DISABLED, 1, self->first));
	EXPECT_FALSE(row_info(self->fd, 1, self->first).pm_enabled);
	EXPECT_TRUE(row_info(self->fd, 0, self->first).pm_enabled);
	EXPECT_EQ(ENOSPC, refusal(on_cpu(1, group)));
	EXPECT_CPU_WORK(1, 2 * count_work(0, on_cpu(0, group)).values[0]);

	MUST(try_admin(self->fd, PMC_STATE_FREE, 1, self->first));
	EXPECT_CPU_WORK(1, 2 * count_work(1, on_cpu(1, group)).values[0]);
}

TEST_F(rows, disabled_under_a_count_are_left_without_loss)
{
	struct raw_group group = COUNT_SELF(self->fd, branches());

	work_on(0, 2);
	ASSERT_EQ(self->first, row_of(&group, 0, 0));
	MUST(try_admin(self->fd, PMC_STATE_DISABLED, PMC_CPU_ANY, self->first));
	work_on(0, 2);
	work_on(1, 2);
	EXPECT_WORK(3, group_count(&group, 0));
	EXPECT_NE(self->first, row_of(&group, 0, 0));
	EXPECT_NE(self->first, row_of(&group, 0, 1));
}

TEST_F(rows, that_one_cpu_needs_are_disabled_on_none)
{
	COUNT_CPU(self->fd, 1, on_first_row());
	EXPECT_EQ(EBUSY, try_admin(self->fd, PMC_STATE_DISABLED, PMC_CPU_ANY, self->first));
	EXPECT_TRUE(row_info(self->fd, 0, self->first).pm_enabled);
	EXPECT_TRUE(row_info(self->fd, 1, self->first).pm_enabled);
}

TEST_F(rows, are_checked_by_pmcadmin)
{
	int tsc = 0;

	while (row_info(self->fd, 0, tsc).pm_class != PMC_CLASS_TSC)
		tsc++;
	EXPECT_EQ(EINVAL, try_admin(self->fd, PMC_STATE_DISABLED, 0, tsc));
	EXPECT_EQ(EINVAL, try_admin(self->fd, PMC_STATE_DISABLED, 0, row_count(self->fd)));
	EXPECT_EQ(EINVAL, try_admin(self->fd, PMC_STATE_DISABLED, 1 << 20, self->first));
	EXPECT_EQ(EINVAL, try_admin(self->fd, PMC_STATE_RUNNING, 0, self->first));
	EXPECT_EQ(EINVAL, try_admin(self->fd, PMC_STATE_DELETED, 0, 0));
}

/* Outside the lab this would end other people's measurements. */
TEST_F(rows, are_all_freed_by_an_eviction)
{
	long watchdog = read_setting(WATCHDOG_SETTING);
	struct raw_group groups[2];
	uint64_t count;

	NEED_LAB();
	groups[0] = COUNT_CPU(open_device(), 1, instructions());
	groups[1] = COUNT_SELF(open_device(), branches());
	MUST(try_admin(self->fd, PMC_STATE_DELETED, PMC_CPU_ANY, 0));
	EXPECT_EQ(watchdog, read_setting(WATCHDOG_SETTING));
	EXPECT_EQ(0, try_perf_event());
	EXPECT_EQ(ECANCELED, try_attach(&groups[1], getppid()));
	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(EIO, try_count(&groups[i], 0, &count));
		EXPECT_EQ(PMC_STATE_DELETED, group_read(&groups[i]).state);
		group_release(&groups[i]);
	}
	EXPECT_WORK(1, count_work(1, DESCRIBE(self->fd, 0, instructions())).values[0]);
}

static void manage_nothing(void)
{
	int fd = open_device();

	CHECK(try_admin(fd, PMC_STATE_DISABLED, 0, core_row(fd, PMC_ROW_GENERAL(0))) == EPERM);
	CHECK(try_admin(fd, PMC_STATE_DELETED, PMC_CPU_ANY, 0) == EPERM);
}

TEST_F(rows, are_not_a_members_to_manage)
{
	as_member(manage_nothing);
}

static void count_no_cpu(void)
{
	struct raw_group group = on_cpu(0, DESCRIBE(open_device(), 0, instructions()));

	CHECK(!(cpu_info(group.fd).out_flags & PMC_INFO_SYSTEM_MODES));
	CHECK(try_allocate(&group) == EPERM);
	CHECK(group.request.out_reason == PMC_REASON_SYSTEM_MODE);
}

static void count_a_cpu_in_user_mode(void)
{
	int fd = open_device();

	CHECK(cpu_info(fd).out_flags & PMC_INFO_SYSTEM_MODES);
	CHECK(count_work(0, on_cpu(0, DESCRIBE(fd, 0, instructions()))).values[0] >= least_work(1));
	CHECK(refusal(on_cpu(0, DESCRIBE(fd, 0, core_event(0xc0 | PMC_SELECT_OS)))) == EPERM);
}

static void copy_no_strangers_registers(void)
{
	struct raw_group group = on_cpu(0,
					DESCRIBE(open_device(), 0, every(PERIOD, instructions())));

	group.request.mode = PMC_MODE_SS;
	group.request.sample_fields = PERF_SAMPLE_REGS_USER;
	CHECK(try_allocate(&group) == EPERM);
	CHECK(group.request.out_reason == PMC_REASON_OTHERS_MEMORY);
}

TEST_F(rows, open_to_members_with_unprivileged_syspmcs)
{
	write_setting(SYSPMCS_SETTING, 0);
	as_member(count_no_cpu);
	write_setting(SYSPMCS_SETTING, 1);
	as_member(count_a_cpu_in_user_mode);
	as_member(copy_no_strangers_registers);
}

TEST_HARNESS_MAIN
