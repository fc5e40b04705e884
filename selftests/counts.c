// SPDX-License-Identifier: GPL-2.0-only
/* Programs of known length give exactly their counts. Quick, for every model of CPU. */
#include <cpuid.h>

#include "support/test.h"

static struct reading count_workload(struct raw_group *group, const char *name,
				     const char *argument)
{
	pid_t child = child_create_workload(name, argument);

	group_watch(group, child);
	child_finish(child);
	return group_read(group);
}

FIXTURE(exact)
{
	struct raw_group group;
};

FIXTURE_SETUP(exact)
{
	self->group = ALLOCATE(OPEN_PMU(), WHOLE_PROGRAM, instructions(), branches());
}

FIXTURE_TEARDOWN(exact)
{
	close(self->group.fd);
}

#define EXPECT_LENGTH(instructions, branches, result)          \
	do {                                                   \
		struct reading counted = result;               \
		EXPECT_COUNT(instructions, counted.values[0]); \
		EXPECT_COUNT(branches, counted.values[1]);     \
		EXPECT_EQ(0, counted.status);                  \
	} while (0)

TEST_F(exact, alone)
{
	EXPECT_LENGTH(LOOP_INSTRUCTIONS, LOOP_BRANCHES, count_workload(&self->group, "loop", NULL));
}

TEST_F(exact, migrating)
{
	struct raw_group moves = ALLOCATE(self->group.fd, WHOLE_PROGRAM,
					  soft_event(PMC_SOFT_CPU_MIGRATIONS));
	pid_t child;

	NEED_TWO_CPUS();
	child = child_create_workload("migrate", NULL);
	group_watch(&self->group, child);
	group_watch(&moves, child);
	child_finish(child);
	EXPECT_LENGTH(MIGRATE_INSTRUCTIONS, MIGRATE_BRANCHES, group_read(&self->group));
	EXPECT_LE(MIGRATE_HOPS - 1, group_count(&moves, 0));
}

TEST_F(exact, as_50_threads)
{
	EXPECT_LENGTH(THREADS_INSTRUCTIONS, THREADS_BRANCHES,
		      count_workload(&self->group, "threads", NULL));
}

TEST_F(exact, through_fork_and_exec)
{
	EXPECT_LENGTH(LAUNCH_PARENT_INSTRUCTIONS + LAUNCH_CHILD_INSTRUCTIONS + LOOP_INSTRUCTIONS,
		      LAUNCH_PARENT_BRANCHES + LAUNCH_CHILD_BRANCHES + LOOP_BRANCHES,
		      count_workload(&self->group, "launch", "loop"));
}

/* With the lab's option width=24 this also wraps the counters within one time slice. */
TEST_F(exact, beside_a_busy_stranger)
{
	pid_t stranger;

	pin_to_cpu(0);
	stranger = child_create(work_forever);
	child_resume(stranger);
	EXPECT_LENGTH(LONG_INSTRUCTIONS, LONG_BRANCHES, count_workload(&self->group, "long", NULL));
	child_kill(stranger);
}

TEST_F(exact, on_an_otherwise_idle_cpu)
{
	EXPECT_LENGTH(LONG_INSTRUCTIONS, LONG_BRANCHES, count_workload(&self->group, "long", NULL));
}

TEST(beside_a_stranger_who_counts_other_events)
{
	struct raw_group ours = ALLOCATE(OPEN_PMU(), WHOLE_PROGRAM, instructions(), branches());
	struct raw_group theirs =
		group_allocate(group_describe_distinct(open_device(), 0, general_rows()));
	pid_t stranger;

	pin_to_cpu(0);
	stranger = child_create(work_forever);
	group_watch(&theirs, stranger);
	child_resume(stranger);
	EXPECT_LENGTH(THREADS_INSTRUCTIONS, THREADS_BRANCHES,
		      count_workload(&ours, "threads", NULL));
	child_kill(stranger);
}

/* Real counters take minutes to wrap, so this moves two of them to just before their end. */
TEST(across_a_counter_wrap)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), WHOLE_PROGRAM,
					  on_rows(instructions(), PMC_ROW_GENERAL(0)),
					  on_rows(branches(), PMC_ROW_GENERAL(1)));
	int width = (int)class_info(group.events[0].class_id)->pm_width;
	uint64_t near_end = (1ULL << width) - LOOP_BRANCHES / 2;
	pid_t child;

	NEED_LAB();
	pin_to_cpu(0);
	child = child_create_workload("loop", NULL);
	group_watch(&group, child);
	for (int row = 0; row < 2; row++)
		write_msr(0, counter_msr(row),
			  is_amd() ? near_end : -(uint64_t)(LOOP_BRANCHES / 2));
	child_finish(child);

	EXPECT_LENGTH(LOOP_INSTRUCTIONS, LOOP_BRANCHES, group_read(&group));
	for (int row = 0; row < 2; row++)
		EXPECT_GT(near_end, read_msr(0, counter_msr(row)));
}

TEST(counts_have_64_bits)
{
	struct raw_group group = DESCRIBE(OPEN_PMU(), WHOLE_PROGRAM, instructions(), branches());
	uint64_t first = (1ULL << 63) - 5, second = (1ULL << 32) - 5;
	struct reading reading;

	group.events[0].count = first;
	group.events[1].count = second;
	MUST(try_allocate(&group));
	reading = count_workload(&group, "loop", NULL);
	EXPECT_COUNT(LOOP_INSTRUCTIONS, reading.values[0] - first);
	EXPECT_COUNT(LOOP_BRANCHES, reading.values[1] - second);
}

TEST(every_general_counter)
{
	int fd = OPEN_PMU();

	ASSERT_LE(2, general_rows());
	for (int row = 0; row < general_rows(); row++) {
		struct raw_group group = ALLOCATE(fd, WHOLE_PROGRAM,
						  on_rows(branches(), PMC_ROW_GENERAL(row)));

		EXPECT_COUNT(LOOP_BRANCHES, count_workload(&group, "loop", NULL).values[0]);
		group_release(&group);
	}
}

/* On Intel CPUs that have them, this takes two fixed counters as well. */
TEST(every_counter_at_once)
{
	struct raw_group group = DESCRIBE(OPEN_PMU(), WHOLE_PROGRAM, instructions(), cycles());
	struct reading reading;

	for (int row = fixed_rows() ? 0 : 2; row < general_rows(); row++)
		group_add(&group, on_rows(branches(), PMC_ROW_GENERAL(row)));
	if (fixed_rows())
		group.events[0].class_id = PMC_CLASS_IAF;
	MUST(try_allocate(&group));

	reading = count_workload(&group, "loop", NULL);
	EXPECT_COUNT(LOOP_INSTRUCTIONS, reading.values[0]);
	if (in_lab())
		EXPECT_COUNT(lab_cycles(LOOP_INSTRUCTIONS), reading.values[1]);
	else
		EXPECT_BETWEEN(LOOP_TURNS / 8, LOOP_TURNS * 20ULL, reading.values[1]);
	for (uint32_t i = 2; i < group.request.nevents; i++)
		EXPECT_COUNT(LOOP_BRANCHES, reading.values[i]);
}

/* The lab counts at a rate that depends on each bit of the select register. */
TEST(qualifiers_reach_the_register)
{
	struct pmc_event_config event = branches();
	struct raw_group group;
	uint64_t expected;

	NEED_LAB();
	event.config[0].select |= 0x0500 | PMC_SELECT_EDGE | PMC_SELECT_INV | 3 << 24;
	expected = lab_synthetic(event.config[0].select, 0, LOOP_INSTRUCTIONS);
	group = ALLOCATE(OPEN_PMU(), WHOLE_PROGRAM, event);
	EXPECT_BETWEEN(expected - 50, expected + 50,
		       count_workload(&group, "loop", NULL).values[0]);
}

static uint64_t count_loop_in_rings(int fd, uint64_t rings)
{
	struct raw_group group = ALLOCATE(fd, WHOLE_PROGRAM,
					  core_event(SELECT_INSTRUCTIONS | rings));

	return count_workload(&group, "long", NULL).values[0];
}

TEST(rings_are_told_apart)
{
	int fd = OPEN_PMU();

	NEED_ROOT();
	EXPECT_BETWEEN(1000, LONG_INSTRUCTIONS / 2, count_loop_in_rings(fd, PMC_SELECT_OS));
	EXPECT_BETWEEN(LONG_INSTRUCTIONS + 1000, 2ULL * LONG_INSTRUCTIONS,
		       count_loop_in_rings(fd, 0));
}

static int counters_in_cpuid(void)
{
	unsigned int eax, ebx, ecx, edx;

	if (!is_amd())
		return __get_cpuid(0xa, &eax, &ebx, &ecx, &edx) ? (int)(eax >> 8 & 0xff) : 0;
	if (__get_cpuid(0x80000022, &eax, &ebx, &ecx, &edx) && eax & 1)
		return (int)(ebx & 0xf);
	return __get_cpuid(0x80000001, &eax, &ebx, &ecx, &edx) && ecx & 1 << 23 ? 6 : 4;
}

TEST(the_pmu_is_sized_from_cpuid)
{
	struct pmc_op_getcpuinfo info = cpu_info(OPEN_PMU());

	EXPECT_EQ(PMC_REASON_NONE, info.out_reason);
	EXPECT_EQ(__builtin_cpu_is("amd") != 0, is_amd());
	EXPECT_EQ(is_amd(), !!class_info(PMC_CLASS_K8));
	EXPECT_EQ(!is_amd() && info.out_perfmon >= 2, !!class_info(PMC_CLASS_IAF));

	/* CPUID describes this core, and the other type of a hybrid CPU may have fewer. */
	if (info.out_ncore_types == 1)
		EXPECT_BETWEEN(counters_in_cpuid(), counters_in_cpuid(), general_rows());
	else
		EXPECT_BETWEEN(2, counters_in_cpuid(), general_rows());
}

TEST_HARNESS_MAIN
