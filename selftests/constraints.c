// SPDX-License-Identifier: GPL-2.0-only
/* Events get only the counters that can count them. Quick, for every model of CPU. */
#include "support/rows.h"
#include "support/test.h"

#define AMD_HIGH_EVENT (1ULL << 32)

/* The general counters of CPU 0 that take @code. Each must count it: a wrong one stays at zero. */
static uint32_t rows_that_take(int fd, uint64_t code)
{
	uint32_t type = row_info(fd, 0, 0).pm_core_type, taken = 0;
	uint32_t rows = cpu_info(fd).out_core_types[type].rows & (PMC_ROW_FIXED(0) - 1);
	struct raw_group group = on_cpu(0, DESCRIBE(fd, 0, user_event(code)));

	group.events[0].core_types = 1U << type;
	group.events[0].config[type] = group.events[0].config[0];
	for (; rows; rows &= rows - 1) {
		group.events[0].config[type].rows = rows & -rows;
		if (try_allocate(&group))
			continue;
		group_start(&group);
		spin(200);
		if (!group_count(&group, 0))
			fail("event %#jx got row %#x, where it counts nothing", (uintmax_t)code,
			     rows & -rows);
		group_release(&group);
		taken |= rows & -rows;
	}
	return taken;
}

TEST(no_event_gets_a_counter_that_cannot_count_it)
{
	static const uint8_t by_umask[] = { 0x04, 0x31, 0x48, 0xa3, 0xa4, 0xc0, 0xcd };
	int fd = OPEN_PMU(), countable = 0;

	NEED_LAB();
	pin_to_cpu(0);
	for (uint64_t event = 1; event <= 0xff; event++) {
		countable += !!rows_that_take(fd, event | 0x1000);
		if (lab_cpu_is("bulldozer"))
			rows_that_take(fd, event | 0x1000 | AMD_HIGH_EVENT);
	}
	for (size_t i = 0; i < ARRAY_SIZE(by_umask); i++)
		for (uint64_t umask = 1; umask <= 12; umask++)
			rows_that_take(fd, by_umask[i] | umask << 8);
	EXPECT_LE(128, countable);
}

TEST(an_event_gets_every_counter_that_can_count_it)
{
	static const struct {
		const char *cpu;
		uint64_t code;
		uint32_t rows;
	} facts[] = {
		{ "coreduo", 0x12, 0x2 },      { "coreduo", 0xc1, 0x1 },
		{ "core2", 0x01cb, 0x1 },      { "core2", 0x19, 0x2 },
		{ "atom", 0x01cb, 0x3 },       { "nehalem", 0x0140, 0x3 },
		{ "westmere", 0x0140, 0xf },   { "westmere", 0x01b3, 0x1 },
		{ "haswell", 0x08a3, 0x4 },    { "haswell", 0x04a3, 0xf },
		{ "skylake", 0x01c0, 0x2 },    { "alderlake", 0x04a4, 0x1 },
		{ "alderlake", 0x0148, 0x0f }, { "alderlake", 0x0ca3, 0x0f },
		{ "alderlake", 0x412e, 0xff }, { "future", 0x01c0, 0xff },
		{ "k8", 0x41, 0xf },	       { "k8", 0xe0, 0 },
		{ "bulldozer", 0x2e, 0x09 },   { "bulldozer", 0x76, 0x07 },
		{ "bulldozer", 0x0101, 0x38 }, { "zen2", 0x0103, 0x15 },
		{ "zen4", 0x0103, 0x15 },
	};
	int fd = OPEN_PMU(), checked = 0;

	NEED_LAB();
	pin_to_cpu(0);
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++) {
		if (!lab_cpu_is(facts[i].cpu))
			continue;
		EXPECT_EQ(facts[i].rows, rows_that_take(fd, facts[i].code));
		checked++;
	}
	EXPECT_LT(0, checked);
}

TEST(a_mask_only_narrows)
{
	int fd = OPEN_PMU();
	struct raw_group group = DESCRIBE(fd, 0, instructions(),
					  on_rows(branches(), PMC_ROW_FIXED(0)));

	EXPECT_EQ(EINVAL, try_allocate(&group));
	EXPECT_EQ(PMC_REASON_ROWS, group.request.out_reason);
	EXPECT_EQ(0x2, group.request.out_culprits);
	group = COUNT_SELF(fd, on_rows(branches(), PMC_ROW_FIXED(0) | PMC_ROW_GENERAL(1)));
	EXPECT_EQ(core_row(fd, PMC_ROW_GENERAL(1)), row_of(&group, 0, 0));
}

TEST(fixed_counters_make_room)
{
	int fd = OPEN_PMU();
	struct raw_group fixed, general = group_describe_distinct(fd, 0, general_rows());

	/* Linux counts on all three, whatever CPUID says. */
	if (lab_has_option("unreported="))
		ASSERT_EQ(3, fixed_rows());
	NEED(fixed_rows() >= 2, "fixed counters");
	fixed = COUNT_SELF(fd, instructions(), cycles());
	started(general);
	work(2);
	EXPECT_WORK(2, group_count(&fixed, 0));
	EXPECT_EQ(core_row(fd, PMC_ROW_FIXED(0)), row_of(&fixed, 0, 0));
	EXPECT_EQ(core_row(fd, PMC_ROW_FIXED(1)), row_of(&fixed, 1, 0));
}

/* Event i may use counters 0 to i, so there is one placement, which first-fit misses. */
TEST(requests_fit_in_any_order)
{
	int fd = OPEN_PMU(), n = general_rows();
	struct raw_group groups[PMC_ROW_FIXED_SHIFT];

	NEED_ROOT();
	for (int first = 0; first < n; first++) {
		for (int step = 0; step < n; step++) {
			int i = (first + n - step) % n;

			groups[i] = on_cpu(0, group_describe_distinct(fd, i, 1));
			groups[i].events[0].config[0].rows = PMC_ROW_GENERAL(i + 1) - 1;
			ASSERT_EQ(0, try_allocate(&groups[i]));
		}
		for (int i = 0; i < n; i++)
			EXPECT_EQ(core_row(fd, PMC_ROW_GENERAL(i)), row_of(&groups[i], 0, 0));
		for (int i = 0; i < n; i++)
			group_release(&groups[i]);
	}
}

/* The thread's plan moves the system-wide PMC at each switch to it, and back at each from it. */
TEST(a_running_row_moves_without_loss)
{
	int fd = OPEN_PMU(), first = core_row(fd, PMC_ROW_GENERAL(0));
	struct raw_group cpu, thread, newcomer;

	NEED_ROOT();
	pin_to_cpu(0);
	cpu = COUNT_CPU(fd, 0, on_rows(instructions(), 0x3));
	thread = COUNT_SELF(fd, on_rows(instructions(), 0x3));
	work(2);
	ASSERT_EQ(first, row_of(&thread, 0, 0));
	newcomer = COUNT_SELF(fd, on_rows(branches(), 0x1));
	EXPECT_NE(first, row_of(&thread, 0, 0));
	for (int i = 0; i < 4; i++) {
		work(1);
		sleep_ms(1);
	}
	thread_join(thread_working(1));
	EXPECT_CPU_WORK(7, group_count(&cpu, 0));
	EXPECT_WORK(6, group_count(&thread, 0));
	EXPECT_WORK(2, group_count(&newcomer, 0));
}

TEST(a_clash_names_its_events_and_no_bystander)
{
	struct raw_group group = DESCRIBE(OPEN_PMU(), 0, on_rows(instructions(), 0x2),
					  on_rows(cycles(), 0x1), on_rows(branches(), 0x2));

	EXPECT_EQ(ENOSPC, try_allocate(&group));
	EXPECT_EQ(0x5, group.request.out_culprits);
	EXPECT_EQ(PMC_REASON_NONE, group.request.out_reason);
}

/* The lab faults on a reserved bit, and the kernel's warning fails the run. */
TEST(every_select_bit_is_refused_or_harmless)
{
	int fd = OPEN_PMU(), refused = 0;

	NEED_LAB();
	for (int bit = 16; bit < 64; bit++) {
		struct raw_group group = DESCRIBE(fd, 0, user_event(0xc5 | 1ULL << bit));
		int error = try_allocate(&group);

		if (error) {
			EXPECT_EQ(EINVAL, error);
			refused += group.request.out_reason == PMC_REASON_SELECT;
			continue;
		}
		group_start(&group);
		spin(1000);
		EXPECT_LT(0, group_count(&group, 0));
		group_release(&group);
	}
	EXPECT_LE(30, refused);
}

TEST_HARNESS_MAIN
