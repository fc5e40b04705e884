// SPDX-License-Identifier: GPL-2.0-only
/* Who may execute RDPMC, for how long, and what it shows them. */
#include "support/identities.h"
#include "support/rows.h"
#include "support/test.h"

static struct raw_group group_with_page(int fd)
{
	struct raw_group group = ALLOCATE(fd, 0, instructions());

	group_map_page(&group);
	return group;
}

TEST(counting_alone_does_not_allow_it)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, instructions());

	NEED_RDPMC_OFF();
	group_start(&group);
	EXPECT_TRUE(rdpmc_faults());
}

TEST(it_ends_when_the_file_is_closed)
{
	struct raw_group group = ALLOCATE(OPEN_PMU(), 0, instructions());
	struct pmc_op_getmsr arg = { .size = sizeof(arg), .id = group.id };

	NEED_RDPMC_OFF();
	MUST(call(group.fd, PMC_OP_PMCGETMSR, &arg));
	EXPECT_FALSE(rdpmc_faults());
	close(group.fd);
	EXPECT_TRUE(rdpmc_faults());
}

static volatile enum { STARTING, SPINNING, RELEASED } stage;

static void *try_after_the_release(void *faulted)
{
	pin_to_cpu(1);
	CHECK(!rdpmc_faults());
	stage = SPINNING;
	while (stage != RELEASED)
		;
	*(bool *)faulted = rdpmc_faults();
	return NULL;
}

/* That thread never leaves its CPU, so no context switch can end its access. */
TEST(it_ends_on_other_cpus_too)
{
	struct raw_group group;
	pthread_t thread;
	bool faulted;

	NEED_RDPMC_OFF();
	NEED_TWO_CPUS();
	group = group_with_page(OPEN_PMU());
	pin_to_cpu(0);
	MUST(pthread_create(&thread, NULL, try_after_the_release, &faulted));
	ASSERT_TRUE(EVENTUALLY(stage == SPINNING));
	group_release(&group);
	stage = RELEASED;
	thread_join(thread);
	EXPECT_TRUE(faulted);
}

static void *parents_page;

static void check_nothing_was_inherited(void)
{
	CHECK(rdpmc_faults());
	CHECK(msync(parents_page, 1, MS_ASYNC) && errno == ENOMEM);
}

TEST_F(as, it_lasts_until_the_last_release_and_no_child_has_it)
{
	struct raw_group first, second;

	NEED_RDPMC_OFF();
	BECOME(variant->who);
	first = group_with_page(open_device());
	second = ALLOCATE(first.fd, 0, instructions());
	parents_page = (void *)group_map_page(&second);
	group_start(&second);
	child_finish(child_create(check_nothing_was_inherited));

	group_release(&first);
	EXPECT_FALSE(rdpmc_faults());
	group_release(&second);
	EXPECT_TRUE(rdpmc_faults());
}

#define SECRET_UNITS 8

/* Counts its own work on every counter that can count instructions or branches. */
static void count_in_secret(void)
{
	struct raw_group group = DESCRIBE(open_device(), 0, instructions());

	for (int row = !fixed_rows(); row < general_rows(); row++)
		group_add(&group,
			  on_rows(row % 2 ? branches() : instructions(), PMC_ROW_GENERAL(row)));
	MUST(try_allocate(&group));
	group_start(&group);
	for (;;) {
		work(SECRET_UNITS);
		checkpoint();
	}
}

static int read_all_counters(uint64_t *values)
{
	int n = 0;

	for (int row = 0; row < general_rows(); row++)
		values[n++] = rdpmc(row);
	if (fixed_rows())
		values[n++] = rdpmc(RDPMC_FIXED(0));
	return n;
}

/* A counter may have stood still, or have been cleared. */
static void expect_secret_kept(struct __test_metadata *_metadata, pid_t victim)
{
	uint64_t before[32], after[32] = { 0 };
	int n = read_all_counters(before);

	child_step(victim);
	read_all_counters(after);
	for (int i = 0; i < n; i++)
		EXPECT_WORK(0, after[i] >= before[i] ? after[i] - before[i] : after[i]);
}

TEST_F(as, it_never_shows_another_owners_work)
{
	struct raw_group spy;
	pid_t victim;

	pin_to_cpu(0);
	victim = child_create(count_in_secret);
	BECOME(variant->who);
	spy = group_with_page(open_device());

	expect_secret_kept(_metadata, victim);
	group_start(&spy);
	expect_secret_kept(_metadata, victim);
	EXPECT_WORK(0, group_count(&spy, 0));
}

TEST(it_shows_a_running_system_wide_row)
{
	uint64_t before;
	pid_t worker;

	NEED_ROOT();
	pin_to_cpu(0);
	COUNT_CPU(OPEN_PMU(), 0, on_rows(instructions(), PMC_ROW_GENERAL(0)));
	become_member(ALICE);
	worker = child_create(work_in_steps);
	group_with_page(open_device());
	before = rdpmc(0);
	child_step(worker);
	EXPECT_CPU_WORK(1, rdpmc(0) - before);
}

FIXTURE(rdpmc_setting)
{
	long found;
};

FIXTURE_SETUP(rdpmc_setting)
{
	NEED_LAB();
	NEED_PMU();
	self->found = read_setting(RDPMC_SETTING);
	NEED(self->found >= 0, RDPMC_SETTING);
}

FIXTURE_TEARDOWN_PARENT(rdpmc_setting)
{
	write_setting(RDPMC_SETTING, self->found);
}

/* With the setting at 2, every process may execute RDPMC without asking anyone. */
TEST_F(rdpmc_setting, for_all_shows_a_bystander_nothing)
{
	pid_t victim;

	write_setting(RDPMC_SETTING, 2);
	pin_to_cpu(0);
	victim = child_create(count_in_secret);
	child_step(victim);
	expect_secret_kept(_metadata, victim);
}

TEST_F(rdpmc_setting, off_is_respected)
{
	struct raw_group group = ALLOCATE(open_device(), 0, instructions());
	struct pmc_op_getpage page = { .size = sizeof(page), .id = group.id };
	struct pmc_op_getmsr msr = { .size = sizeof(msr), .id = group.id };

	write_setting(RDPMC_SETTING, 0);
	EXPECT_EQ(EACCES, call(group.fd, PMC_OP_GETPAGE, &page));
	EXPECT_EQ(EACCES, call(group.fd, PMC_OP_PMCGETMSR, &msr));
	EXPECT_TRUE(rdpmc_faults());
}

TEST_HARNESS_MAIN
