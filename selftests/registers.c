// SPDX-License-Identifier: GPL-2.0-only
/* The driver leaves the PMU's registers as it found them, and notices another writer. */
#include <signal.h>

#include <pmc.h>

#include "support/rows.h"
#include "support/test.h"

#define MSR_INTEL_FIXED_CONTROL 0x38d
#define SELECT_ENABLE		(1 << 22)

struct controls {
	long watchdog;
	char text[512];
};

/* The controls of CPUs 0 and 1 as text, so that a difference is easy to read. */
static struct controls describe_controls(void)
{
	int fd = open_device();
	bool has_global = cpu_info(fd).out_perfmon >= 2;
	struct controls controls = { .watchdog = read_setting(WATCHDOG_SETTING) };
	FILE *out = fmemopen(controls.text, sizeof(controls.text), "w");

	close(fd);
	for (int cpu = 0; cpu < 2; cpu++) {
		fprintf(out, " CPU %d selects", cpu);
		for (int row = 0; row < general_rows(); row++)
			fprintf(out, " %jx", (uintmax_t)read_msr(cpu, select_msr(row)));
		if (has_global)
			fprintf(out, " global %jx", (uintmax_t)read_msr(cpu, global_control_msr()));
		if (fixed_rows())
			fprintf(out, " fixed %jx",
				(uintmax_t)read_msr(cpu, MSR_INTEL_FIXED_CONTROL));
	}
	fclose(out);
	return controls;
}

static void expect_given_back(struct __test_metadata *_metadata, const struct controls *found)
{
	struct controls now = describe_controls();

	EXPECT_EQ(found->watchdog, now.watchdog);
	EXPECT_STREQ(found->text, now.text);
	EXPECT_EQ(0, try_perf_event());
}

/* Counts the caller on every general counter, and on a fixed one, of both CPUs. */
static int use_every_counter(void)
{
	struct raw_group group = group_describe_distinct(open_device(), 0, general_rows());

	if (fixed_rows())
		group_add(&group, instructions());
	MUST(try_allocate(&group));
	group_start(&group);
	pin_to_cpu(1);
	pin_to_cpu(0);
	return group.fd;
}

FIXTURE(as_found)
{
	long watchdog;
};

FIXTURE_SETUP(as_found)
{
	NEED_PMU();
	NEED_TWO_CPUS();
	NEED(can_read_msrs(), "root and the msr module");
	self->watchdog = read_setting(WATCHDOG_SETTING);
}

FIXTURE_TEARDOWN_PARENT(as_found)
{
	if (read_setting(WATCHDOG_SETTING) != self->watchdog)
		write_setting(WATCHDOG_SETTING, self->watchdog);
}

static void expect_close_to_restore(struct __test_metadata *_metadata)
{
	struct controls found = describe_controls();
	int fd = use_every_counter();
	struct controls in_use = describe_controls();

	EXPECT_STRNE(found.text, in_use.text);
	close(fd);
	expect_given_back(_metadata, &found);
}

TEST_F(as_found, after_close)
{
	expect_close_to_restore(_metadata);
}

/* Without the watchdog, since restarting that makes Linux clear Nehalem's select registers. */
TEST_F(as_found, not_merely_cleared)
{
	NEED_LAB();
	if (self->watchdog > 0)
		write_setting(WATCHDOG_SETTING, 0);
	write_msr(1, select_msr(1), SELECT_INSTRUCTIONS);
	expect_close_to_restore(_metadata);
	write_msr(1, select_msr(1), 0);
}

static void count_as_a_member(void)
{
	become_member(ALICE);
	use_every_counter();
	checkpoint();
	work_forever();
}

TEST_F(as_found, after_a_member_is_killed)
{
	struct controls found = describe_controls();
	pid_t owner = child_create(count_as_a_member);

	child_step(owner);
	child_resume(owner);
	EXPECT_EQ(EBUSY, try_perf_event());
	child_kill(owner);
	expect_given_back(_metadata, &found);
}

/* What a tool such as wrmsr or PCM would do to the counter that holds our branches. */
static void reprogram_counter(void)
{
	write_msr(0, select_msr(0), cycles().config[0].select | SELECT_ENABLE);
}

static void expect_spoiled(struct __test_metadata *_metadata, const struct raw_group *group)
{
	uint64_t count;
	struct pmc_op_read plain = { .size = sizeof(plain),
				     .id = group->id,
				     .flags = PMC_READ_PLAIN,
				     .nvalues = 1,
				     .values = (uintptr_t)&count };

	EXPECT_EQ(PMC_STATUS_SPOILED, group_read(group).status);
	EXPECT_EQ(EIO, try_count(group, 0, &count));
	EXPECT_EQ(EIO, call(group->fd, PMC_OP_READ, &plain));
}

TEST(another_writer_is_noticed_when_the_target_exits)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, on_rows(branches(), PMC_ROW_GENERAL(0)));
	uint64_t tamperings = driver_stats(group.fd).out_tamperings;
	pid_t child;

	NEED_LAB();
	pin_to_cpu(0);
	child = child_create(reprogram_counter);
	group_watch(&group, child);
	child_finish(child);
	expect_spoiled(_metadata, &group);
	EXPECT_LT(tamperings, driver_stats(group.fd).out_tamperings);

	/* The damage ends with the groups that it touched. */
	group = ALLOCATE(group.fd, PMC_F_START_ON_EXEC, on_rows(branches(), PMC_ROW_GENERAL(0)));
	child = child_create_workload("loop", NULL);
	group_watch(&group, child);
	child_finish(child);
	EXPECT_COUNT(LOOP_BRANCHES, group_count(&group, 0));
}

/* A counter that some tool has zeroed seems to have run nearly all the way round. */
static struct raw_group count_and_set_back(int fd)
{
	struct raw_group group = COUNT_SELF(fd, on_rows(branches(), PMC_ROW_GENERAL(0)));

	work(1);
	group_read(&group);
	write_msr(0, counter_msr(0), 0);
	return group;
}

TEST(a_counter_that_is_set_back_spoils_either_kind_of_read)
{
	int fd = OPEN_PMU();
	struct raw_group group;
	uint64_t count;

	NEED_LAB();
	pin_to_cpu(0);
	group = count_and_set_back(fd);
	EXPECT_EQ(EIO, try_count(&group, 0, &count));
	group_release(&group);
	group = count_and_set_back(fd);
	expect_spoiled(_metadata, &group);
}

/* libpmc reads the page here, so this also shows that RDPMC readers are told. */
TEST(another_writer_is_noticed_while_the_target_runs)
{
	struct pmc_event_config event = on_rows(branches(), PMC_ROW_GENERAL(0));
	const char *name = "branches";
	struct pmc_reading full;
	pmc_value_t count;
	pmc_id_t id;

	NEED_PMU();
	NEED_LAB();
	pin_to_cpu(0);
	ASSERT_EQ(0, pmc_allocate_encoded(&event, &name, 1, PMC_MODE_TC, 0, PMC_CPU_ANY, &id));
	ASSERT_EQ(0, pmc_start(id));
	ASSERT_EQ(0, pmc_read(id, &count));
	reprogram_counter();

	/* Without sleeping, so that only the driver's timer can find it. */
	for (uint64_t end = now_ns() + PATIENCE_MS * 1000000ULL; now_ns() < end;)
		if (pmc_read(id, &count))
			break;
	ASSERT_EQ(-1, pmc_read(id, &count));
	EXPECT_EQ(EIO, errno);
	ASSERT_EQ(0, pmc_read_full(id, &full));
	EXPECT_EQ(PMC_STATUS_SPOILED, full.status);
}

TEST_HARNESS_MAIN
