// SPDX-License-Identifier: GPL-2.0-only
/* Threads that move between P and E cores. */
#include "support/rows.h"
#include "support/test.h"

#define P_CORE_ID 0x40

FIXTURE(hybrid)
{
	int fd;
	int p_cpu, e_cpu;
	uint32_t p_type, e_type;
};

FIXTURE_SETUP(hybrid)
{
	struct pmc_op_getcpuinfo machine;

	self->fd = OPEN_PMU();
	machine = cpu_info(self->fd);
	NEED(machine.out_ncore_types == 2, "two types of core");
	self->p_type = machine.out_core_types[1].id >> 24 == P_CORE_ID;
	self->e_type = !self->p_type;
	for (int cpu = cpu_count() - 1; cpu >= 0; cpu--) {
		if (!is_online(cpu))
			continue;
		if (row_info(self->fd, cpu, 0).pm_core_type == self->p_type)
			self->p_cpu = cpu;
		else
			self->e_cpu = cpu;
	}
}

FIXTURE_TEARDOWN(hybrid)
{
}

/* Two units on the P core and four on the E core. */
static void hop(const FIXTURE_DATA(hybrid) * self)
{
	for (int i = 0; i < 2; i++) {
		work_on(self->p_cpu, 1);
		work_on(self->e_cpu, 2);
	}
}

static struct pmc_event_config only_on(uint32_t type, struct pmc_event_config event)
{
	event.core_types = 1U << type;
	event.config[type] = event.config[0];
	return event;
}

TEST_F(hybrid, one_total_is_the_sum_of_perfs_two)
{
	struct raw_group group = COUNT_SELF(self->fd, instructions(), branches());
	struct reading ours;
	int p, e;

	hop(self);
	ours = group_read(&group);
	EXPECT_WORK(6, ours.values[0]);
	EXPECT_WORK(3, ours.values[1]);
	EXPECT_EQ(0, ours.status);

	close(self->fd);
	p = open_perf_raw("cpu_core", -1, SELECT_INSTRUCTIONS, 0);
	e = open_perf_raw("cpu_atom", -1, SELECT_INSTRUCTIONS, 0);
	hop(self);
	EXPECT_BETWEEN(ours.values[0] - 20000, ours.values[0] + 20000, read_perf(p) + read_perf(e));
}

TEST_F(hybrid, each_type_counts_its_own_configuration)
{
	struct pmc_event_config event = instructions();
	struct raw_group group;

	event.core_types = 0x3;
	event.config[self->p_type] = instructions().config[0];
	event.config[self->e_type] = branches().config[0];
	group = COUNT_SELF(self->fd, event);
	hop(self);
	EXPECT_WORK(2 + 4 / 2, group_count(&group, 0));
	EXPECT_EQ(0, group_read(&group).status);
}

TEST_F(hybrid, time_on_a_type_without_a_configuration_is_partial)
{
	struct raw_group group;

	pin_to_cpu(self->e_cpu);
	group = COUNT_SELF(self->fd, only_on(self->e_type, instructions()));
	work(1);
	EXPECT_EQ(0, group_read(&group).status);
	hop(self);
	EXPECT_WORK(5, group_read(&group).values[0]);
	EXPECT_EQ(PMC_STATUS_PARTIAL, group_read(&group).status);
}

TEST_F(hybrid, a_row_of_the_p_core_is_absent_on_the_e_core)
{
	uint32_t mask = PMC_ROW_GENERAL(7);
	struct pmc_event_config event = on_rows(instructions(), mask);
	int row;

	NEED(!(common_rows() & mask), "fewer counters on the E cores");
	row = core_row(self->fd, mask);
	EXPECT_EQ(PMC_HOLDER_ABSENT, row_info(self->fd, self->e_cpu, row).pm_holder);
	EXPECT_TRUE(row_info(self->fd, self->p_cpu, row).pm_enabled);
	EXPECT_EQ(EINVAL, refusal(DESCRIBE(self->fd, 0, event)));
	event = only_on(self->p_type, event);
	EXPECT_WORK(1, count_work(self->p_cpu, DESCRIBE(self->fd, 0, event)).values[0]);
}

TEST_F(hybrid, offcore_events_have_each_types_code)
{
	struct pmc_event_config event = { .class_id = PMC_CLASS_IAP, .core_types = 0x3 };
	struct raw_group group;

	NEED_LAB();
	event.config[self->p_type] = (struct pmc_config){ .select = 0x1012a, .extra = 0x11 };
	event.config[self->e_type] = (struct pmc_config){ .select = 0x101b7, .extra = 0x22 };
	group = DESCRIBE(self->fd, 0, event);
	EXPECT_SYNTHETIC(0x012a, 0x11, 1, count_work(self->p_cpu, group).values[0]);
	EXPECT_SYNTHETIC(0x01b7, 0x22, 1, count_work(self->e_cpu, group).values[0]);
}

TEST_HARNESS_MAIN
