// SPDX-License-Identifier: GPL-2.0-only
/* Offcore response events and their extra registers, on the lab's models that have them. */
#include "support/rows.h"
#include "support/test.h"

#define MASK_A 0x0701
#define MASK_B 0x0102
#define MASK_C 0x0804

#define MSR_OFFCORE0 0x1a6

/* The code of each register's event on CPU 0. */
static uint64_t code(int reg)
{
	if (lab_cpu_is("alderlake"))
		return reg ? 0x012b : 0x012a;
	return reg ? 0x01bb : 0x01b7;
}

static int registers(void)
{
	return lab_cpu_is("nehalem") ? 1 : 2;
}

static struct pmc_event_config offcore(int reg, uint64_t mask)
{
	struct pmc_event_config event = user_event(code(reg));

	event.config[0].extra = mask;
	event.core_types = 0x1;
	return event;
}

FIXTURE(offcore)
{
	int fd;
};

FIXTURE_SETUP(offcore)
{
	NEED_LAB();
	self->fd = OPEN_PMU();
}

FIXTURE_TEARDOWN(offcore)
{
}

TEST_F(offcore, a_mask_counts_as_under_perf)
{
	uint64_t ours = count_work(0, DESCRIBE(self->fd, 0, offcore(0, MASK_A))).values[0];
	const char *pmu = lab_cpu_is("alderlake") ? "cpu_core" : "cpu";

	EXPECT_SYNTHETIC(code(0), MASK_A, 1, ours);
	close(self->fd);
	EXPECT_BETWEEN(ours - 100, ours + 100, perf_count_work(pmu, 0, code(0), MASK_A));
}

TEST_F(offcore, two_masks_count_at_once)
{
	struct reading reading;

	NEED(registers() == 2, "two offcore registers");
	reading = count_work(0, DESCRIBE(self->fd, 0, offcore(0, MASK_A), offcore(0, MASK_B)));
	EXPECT_SYNTHETIC(code(0), MASK_A, 1, reading.values[0]);
	EXPECT_SYNTHETIC(code(1), MASK_B, 1, reading.values[1]);
}

TEST_F(offcore, a_mask_too_many_is_refused_until_one_goes)
{
	struct raw_group first = COUNT_CPU(self->fd, 0, offcore(0, MASK_A));
	struct raw_group last = on_cpu(0, DESCRIBE(self->fd, 0, branches(), offcore(0, MASK_C)));
	struct pmc_event_config same_mask = offcore(0, MASK_A);

	if (registers() == 2)
		COUNT_CPU(self->fd, 0, offcore(1, MASK_B));
	EXPECT_EQ(ENOSPC, try_allocate(&last));
	EXPECT_EQ(PMC_REASON_EXTRA_REGISTER, last.request.out_reason);
	EXPECT_EQ(0x2, last.request.out_culprits);

	same_mask.config[0].select |= PMC_SELECT_OS;
	EXPECT_EQ(0, refusal(on_cpu(0, DESCRIBE(self->fd, 0, same_mask))));
	group_release(&first);
	EXPECT_EQ(0, try_allocate(&last));
}

TEST_F(offcore, masks_follow_their_threads)
{
	struct raw_group ours, theirs;
	pid_t child;

	NEED(!lab_cpu_is("nehalem") && !lab_cpu_is("westmere"), "registers for each thread");
	pin_to_cpu(0);
	child = child_create(work_in_steps);
	theirs = ALLOCATE(self->fd, 0, offcore(0, MASK_B));
	group_watch(&theirs, child);
	ours = COUNT_SELF(self->fd, offcore(0, MASK_A));
	for (int i = 0; i < 4; i++) {
		work(1);
		child_step(child);
	}
	EXPECT_SYNTHETIC(code(0), MASK_A, 4, group_count(&ours, 0));
	EXPECT_SYNTHETIC(code(0), MASK_B, 4, group_count(&theirs, 0));
	child_kill(child);
}

/* CPUs 0 and 1 are siblings there, and the second mask must not overwrite the first. */
TEST_F(offcore, siblings_share_the_registers)
{
	struct raw_group cpus[2];

	NEED(lab_cpu_is("westmere") && read_setting("/sys/devices/system/cpu/smt/active") == 1,
	     "Westmere with SMT");
	cpus[0] = COUNT_CPU(self->fd, 0, offcore(0, MASK_A));
	cpus[1] = COUNT_CPU(self->fd, 1, offcore(0, MASK_B));
	work_on(0, 10);
	work_on(1, 10);
	EXPECT_SYNTHETIC(code(0), MASK_A, 10, group_count(&cpus[0], 0));
	EXPECT_SYNTHETIC(code(1), MASK_B, 10, group_count(&cpus[1], 0));
	EXPECT_EQ(ENOSPC, refusal(on_cpu(1, DESCRIBE(self->fd, 0, offcore(0, MASK_C)))));
}

TEST_F(offcore, another_writer_of_the_mask_is_noticed)
{
	struct raw_group group;

	NEED(!lab_cpu_is("westmere"), "registers for each thread");
	pin_to_cpu(0);
	group = COUNT_SELF(self->fd, offcore(0, MASK_A));
	write_msr(0, MSR_OFFCORE0, MASK_B);
	group_stop(&group);
	EXPECT_EQ(PMC_STATUS_SPOILED, group_read(&group).status);

	/* The register is written anew, though we last put this very mask there. */
	group_release(&group);
	EXPECT_SYNTHETIC(code(0), MASK_A, 1,
			 count_work(0, DESCRIBE(self->fd, 0, offcore(0, MASK_A))).values[0]);
}

TEST_F(offcore, reserved_bits_and_other_events_are_refused)
{
	struct raw_group group = DESCRIBE(self->fd, 0, offcore(0, MASK_A | 1ULL << 40));

	EXPECT_EQ(EINVAL, try_allocate(&group));
	EXPECT_EQ(PMC_REASON_EXTRA, group.request.out_reason);
	group.events[0] = branches();
	group.events[0].config[0].extra = MASK_A;
	EXPECT_EQ(EINVAL, try_allocate(&group));
	EXPECT_EQ(PMC_REASON_EXTRA, group.request.out_reason);
}

TEST_HARNESS_MAIN
