// SPDX-License-Identifier: GPL-2.0-only
/* Classes TSC and SOFT, which work with or without a PMU. */
#include <fcntl.h>
#include <sys/resource.h>
#include <x86intrin.h>

#include "support/test.h"

#define PAGES 200
#define MS    1000000ULL

static struct raw_group start_soft(uint64_t select)
{
	struct raw_group group = ALLOCATE(open_device(), 0, soft_event(select));

	group_start(&group);
	return group;
}

TEST(the_events_are_listed)
{
	const char *const names[] = { "task-clock", "context-switches", "cpu-migrations",
				      "page-faults" };
	struct pmc_dyn_event_descr events[16];
	struct pmc_op_getdyneventinfo list = { .size = sizeof(list),
					       .class_id = PMC_CLASS_SOFT,
					       .nevents = 1,
					       .event_size = sizeof(events[0]),
					       .events = (uintptr_t)events };
	int fd = open_device();

	EXPECT_EQ(EMSGSIZE, call(fd, PMC_OP_GETDYNEVENTINFO, &list));
	ASSERT_EQ(ARRAY_SIZE(names), list.nevents);
	ASSERT_EQ(0, call(fd, PMC_OP_GETDYNEVENTINFO, &list));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		EXPECT_EQ(i, events[i].pm_ev_code);
		EXPECT_STREQ(names[i], events[i].pm_ev_name);
	}
	list.class_id = PMC_CLASS_TSC;
	EXPECT_EQ(EINVAL, call(fd, PMC_OP_GETDYNEVENTINFO, &list));
}

static uint64_t cpu_time_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1000 * MS + time.tv_nsec;
}

/* Runs for 20 ms and sleeps for 100. */
static void run_then_sleep(void)
{
	uint64_t start = cpu_time_ns();

	while (cpu_time_ns() < start + 20 * MS)
		work(1);
	sleep_ms(100);
}

TEST(task_clock_is_the_time_on_a_cpu)
{
	uint64_t start = now_ns();
	struct raw_group group = start_soft(PMC_SOFT_TASK_CLOCK);
	struct reading reading;

	run_then_sleep();
	group_stop(&group);
	reading = group_read(&group);
	EXPECT_BETWEEN(19 * MS, now_ns() - start - 10 * MS, reading.values[0]);
	EXPECT_EQ(reading.enabled, reading.values[0]);
	EXPECT_EQ(0, group.events[0].out_rings);
}

TEST(tsc_ticks_while_the_task_runs)
{
	struct raw_group group = ALLOCATE(open_device(), 0, tsc_event(),
					  soft_event(PMC_SOFT_TASK_CLOCK));
	uint64_t first_tick = __rdtsc(), start = now_ns(), expected;
	struct pmc_op_caps caps = { .size = sizeof(caps), .id = group.id };
	struct reading reading;

	group_start(&group);
	run_then_sleep();
	group_stop(&group);
	reading = group_read(&group);
	expected = (__rdtsc() - first_tick) * 1000 / (now_ns() - start) * reading.values[1] / 1000;
	EXPECT_BETWEEN(expected * 2 / 3, expected * 3 / 2, reading.values[0]);
	EXPECT_EQ(0, group.events[0].out_rings);

	MUST(call(group.fd, PMC_OP_GETCAPS, &caps));
	EXPECT_EQ(PMC_CAP_READ, caps.out_caps & (PMC_CAP_READ | PMC_CAP_WRITE));
	EXPECT_EQ(64, caps.out_width);
}

static uint64_t switches_so_far(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

TEST(context_switches_agree_with_getrusage)
{
	uint64_t outer = switches_so_far();
	struct raw_group group = start_soft(PMC_SOFT_CONTEXT_SWITCHES);
	uint64_t inner = switches_so_far();

	while (switches_so_far() < inner + 20)
		sleep_ms(1);
	inner = switches_so_far() - inner;
	group_stop(&group);
	outer = switches_so_far() - outer;
	EXPECT_BETWEEN(inner, outer, group_count(&group, 0));
}

TEST(cpu_migrations_are_exact)
{
	struct raw_group group;

	NEED_TWO_CPUS();
	pin_to_cpu(0);
	group = start_soft(PMC_SOFT_CPU_MIGRATIONS);
	for (int hop = 1; hop <= 10; hop++) {
		pin_to_cpu(hop % 2);
		sleep_ms(1);
	}
	EXPECT_EQ(10, group_count(&group, 0));
}

static char *fresh_pages(void)
{
	size_t size = (size_t)PAGES * getpagesize();
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(pages != MAP_FAILED);
	madvise(pages, size, MADV_NOHUGEPAGE);
	return pages;
}

/* PAGES faults in user mode, and half as many in the kernel. */
static void fault_in_both_rings(int readable)
{
	volatile char *ours = fresh_pages();
	char *kernels = fresh_pages();
	size_t page = getpagesize();

	for (size_t i = 0; i < PAGES; i++)
		ours[i * page] = 1;
	for (size_t i = 0; i < PAGES / 2; i++)
		CHECK(read(readable, kernels + i * page, 1) == 1);
}

TEST(page_faults_go_by_the_ring_that_faulted)
{
	int zero = open("/dev/zero", O_RDONLY);
	struct reading before, after;
	struct raw_group group;

	NEED_ROOT();
	group = ALLOCATE(open_device(), 0, soft_event(PMC_SOFT_PAGE_FAULTS | PMC_SELECT_USR),
			 soft_event(PMC_SOFT_PAGE_FAULTS | PMC_SELECT_OS),
			 soft_event(PMC_SOFT_PAGE_FAULTS));
	group_start(&group);
	before = group_read(&group);
	fault_in_both_rings(zero);
	after = group_read(&group);

	/* The test's own code and stack may fault a few times too. */
	EXPECT_BETWEEN(PAGES, PAGES + 10, after.values[0] - before.values[0]);
	EXPECT_BETWEEN(PAGES / 2, PAGES / 2 + 10, after.values[1] - before.values[1]);
	EXPECT_EQ(after.values[0] + after.values[1], after.values[2]);
}

TEST_HARNESS_MAIN
