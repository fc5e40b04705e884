// SPDX-License-Identifier: GPL-2.0-only
/* Mode SC, alone and beside thread counters. Quick, for every model of CPU. */
#include "support/rows.h"
#include "support/test.h"

TEST(counts_its_own_cpu_while_started)
{
	int fd = OPEN_PMU();
	struct raw_group cpus[2];

	NEED_ROOT();
	NEED_TWO_CPUS();
	for (int cpu = 0; cpu < 2; cpu++)
		cpus[cpu] = group_allocate(on_cpu(cpu, DESCRIBE(fd, 0, instructions())));
	work_on(1, 1);
	EXPECT_EQ(0, group_count(&cpus[1], 0));

	group_start(&cpus[0]);
	group_start(&cpus[1]);
	work_on(1, 3);
	work_on(0, 1);
	EXPECT_CPU_WORK(3, group_count(&cpus[1], 0));
	group_stop(&cpus[0]);
	group_stop(&cpus[1]);
	work_on(1, 1);
	EXPECT_CPU_WORK(1, group_count(&cpus[0], 0));
	EXPECT_CPU_WORK(3, group_count(&cpus[1], 0));
	EXPECT_EQ(0, group_read(&cpus[1]).status);
	EXPECT_LT(0, group_read(&cpus[1]).enabled);
}

TEST(cpus_are_read_together)
{
	int fd = OPEN_PMU();
	struct pmc_group_count counts[3] = { [2].values[1] = 7 };
	struct pmc_op_readgroups op;
	struct raw_group soft;
	uint32_t ids[3];

	NEED_ROOT();
	NEED_TWO_CPUS();
	for (int cpu = 0; cpu < 2; cpu++)
		ids[cpu] = COUNT_CPU(fd, cpu, branches(), instructions()).id;
	soft = ALLOCATE(fd, 0, tsc_event());
	ids[2] = soft.id;
	op = describe_reading(ids, 3, counts);
	work_on(1, 3);
	work_on(0, 1);
	MUST(call(fd, PMC_OP_READGROUPS, &op));

	EXPECT_CPU_WORK(1, counts[0].values[1]);
	EXPECT_CPU_WORK(3, counts[1].values[1]);
	EXPECT_LT(0, counts[1].enabled);
	EXPECT_EQ(counts[1].enabled, counts[1].running);
	EXPECT_EQ(PMC_STATE_RUNNING, counts[1].state);
	EXPECT_EQ(PMC_STATE_ALLOCATED, counts[2].state);
	EXPECT_EQ(7, counts[2].values[1]);
}

/* Only the truth leaf knows the kernel's instructions, so it brackets the count. */
TEST(counts_the_kernel_with_our_hooks_and_the_idle_task)
{
	int fd = OPEN_PMU();
	struct raw_group group = on_cpu(0, DESCRIBE(fd, 0, core_event(0xc0 | PMC_SELECT_OS)));
	uint64_t outer, inner;

	NEED_LAB();
	pin_to_cpu(0);
	MUST(try_allocate(&group));
	/* Each sleep now folds twice, which comes to far more than the brackets differ by. */
	started(DESCRIBE(fd, 0, tsc_event()));
	outer = lab_truth(LAB_KERNEL_INSTRUCTIONS);
	group_start(&group);
	inner = lab_truth(LAB_KERNEL_INSTRUCTIONS);
	for (int i = 0; i < 100; i++)
		sleep_ms(1);
	inner = lab_truth(LAB_KERNEL_INSTRUCTIONS) - inner;
	group_stop(&group);
	outer = lab_truth(LAB_KERNEL_INSTRUCTIONS) - outer;
	EXPECT_BETWEEN(inner, outer, group_count(&group, 0));
}

TEST(counts_beside_another_owners_threads)
{
	int fd = OPEN_PMU(), other = open_device();
	struct raw_group cpu, same, different;
	pid_t child;

	NEED_ROOT();
	pin_to_cpu(0);
	child = child_create_workload("loop", NULL);
	same = ALLOCATE(other, PMC_F_START_ON_EXEC, instructions());
	different = ALLOCATE(other, PMC_F_START_ON_EXEC, branches());
	group_watch(&same, child);
	group_watch(&different, child);
	cpu = COUNT_CPU(fd, 0, instructions());
	work(1);
	child_finish(child);
	work(1);
	EXPECT_CPU_WORK(4, group_count(&cpu, 0));
	EXPECT_COUNT(LOOP_INSTRUCTIONS, group_count(&same, 0));
	EXPECT_COUNT(LOOP_BRANCHES, group_count(&different, 0));
}

TEST(takes_rows_from_threads_and_from_no_other_cpu)
{
	int fd = OPEN_PMU();
	struct raw_group cpu = on_cpu(0, DESCRIBE(fd, 0, on_rows(instructions(), 0x1)));
	struct raw_group rival = DESCRIBE(fd, 0, on_rows(branches(), 0x1));

	NEED_ROOT();
	NEED_TWO_CPUS();
	MUST(try_allocate(&cpu));
	EXPECT_EQ(0, refusal(on_cpu(1, rival)));
	EXPECT_EQ(ENOSPC, refusal(on_cpu(0, rival)));
	EXPECT_EQ(ENOSPC, try_allocate(&rival) ?: try_attach(&rival, 0));
	EXPECT_EQ(PMC_REASON_OTHER_PMCS, rival.request.out_reason);

	group_release(&cpu);
	rival = started(rival);
	EXPECT_EQ(ENOSPC, try_allocate(&cpu));
	EXPECT_EQ(PMC_REASON_OTHER_PMCS, cpu.request.out_reason);
}

TEST(agrees_with_perf)
{
	const char *pmu = access(RDPMC_SETTING, F_OK) ? "cpu_core" : "cpu";
	int fd = OPEN_PMU(), perf;
	uint64_t ours;

	NEED_LAB();
	ours = count_work(0, on_cpu(0, DESCRIBE(fd, 0, instructions()))).values[0];
	close(fd);
	perf = open_perf_raw(pmu, 0, SELECT_INSTRUCTIONS, 0);
	work(1);
	EXPECT_BETWEEN(ours - 1000, ours + 1000, read_perf(perf));
}

TEST_HARNESS_MAIN
