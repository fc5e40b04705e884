// SPDX-License-Identifier: GPL-2.0-only
/*
 * A real-time thread that never leaves its CPU holds nobody up, and is counted like any other.
 * It needs nohz_full=1, or it starves RCU. From Linux 6.12 on, ordinary threads always get a share,
 * so only an older kernel shows that the driver does without.
 */
#include <sched.h>

#include "support/ring.h"
#include "support/test.h"

#define RT_RUNTIME "/proc/sys/kernel/sched_rt_runtime_us"
#define UNLIMITED  (-1)

/* So that a driver that waits for the hog fails the test, rather than hanging it. */
#define HOG_LIFE_NS (3ULL * PATIENCE_MS * 1000000)

static void (*volatile hog_task)(void);
static volatile bool hog_dismissed;
static volatile pid_t hog_tid;

static void *hog(void *priority)
{
	uint64_t end = now_ns() + HOG_LIFE_NS;

	pin_to_cpu(1);
	CHECK(!sched_setscheduler(0, SCHED_FIFO, priority));
	hog_tid = gettid();
	while (!hog_dismissed) {
		CHECK(now_ns() < end);
		if (hog_task) {
			hog_task();
			hog_task = NULL;
		}
	}
	return NULL;
}

static void ask_hog(void (*task)(void))
{
	hog_task = task;
	CHECK(EVENTUALLY(!hog_task));
}

FIXTURE(hogged)
{
	long rt_runtime, watchdog;
};

FIXTURE_VARIANT(hogged)
{
	struct sched_param priority;
	long rt_runtime;
};

/* clang-format off */
/* As on a machine that is tuned for latency, ordinary threads get no share of the CPU. */
FIXTURE_VARIANT_ADD(hogged, lowest) { { 1 }, UNLIMITED };
FIXTURE_VARIANT_ADD(hogged, highest) { { 99 }, UNLIMITED };
/* They do, but there is too little time to admit a deadline task of the driver's. */
FIXTURE_VARIANT_ADD(hogged, throttled) { { 99 }, 100000 };
/* clang-format on */

FIXTURE_SETUP(hogged)
{
	NEED_LAB();
	NEED_PMU();
	NEED_TWO_CPUS();
	self->rt_runtime = read_setting(RT_RUNTIME);
	self->watchdog = read_setting(WATCHDOG_SETTING);
	write_setting(RT_RUNTIME, variant->rt_runtime);
	if (self->watchdog > 0)
		write_setting(WATCHDOG_SETTING, 0);
}

FIXTURE_TEARDOWN_PARENT(hogged)
{
	if (self->watchdog > 0)
		write_setting(WATCHDOG_SETTING, 1);
	if (self->rt_runtime)
		write_setting(RT_RUNTIME, self->rt_runtime);
}

static pthread_t start_hog(const struct sched_param *priority)
{
	pthread_t thread;

	pin_to_cpu(0);
	MUST(pthread_create(&thread, NULL, hog, (void *)priority));
	CHECK(EVENTUALLY(hog_tid));
	return thread;
}

static void dismiss_hog(pthread_t thread)
{
	hog_dismissed = true;
	thread_join(thread);
}

static void check_rdpmc_works(void)
{
	CHECK(!rdpmc_faults());
}

static void check_rdpmc_faults(void)
{
	CHECK(rdpmc_faults());
}

TEST_F(hogged, the_pmu_is_taken_and_rdpmc_comes_and_goes)
{
	pthread_t thread = start_hog(&variant->priority);
	struct raw_group group = ALLOCATE(open_device(), PMC_F_THREAD, instructions());

	ask_hog(check_rdpmc_faults);
	group_map_page(&group);
	ask_hog(check_rdpmc_works);
	group_release(&group);
	ask_hog(check_rdpmc_faults);
	dismiss_hog(thread);
}

static int hog_fd;
static uint64_t hog_count;

static void count_own_work(void)
{
	struct raw_group group = ALLOCATE(hog_fd, PMC_F_THREAD, instructions());
	const volatile struct pmc_page *page = group_map_page(&group);

	group_start(&group);
	work(4);
	hog_count = page_count(page, 0);
	group_release(&group);
}

TEST_F(hogged, it_counts_itself_and_the_driver_goes_idle_afterwards)
{
	pthread_t thread = start_hog(&variant->priority);

	hog_fd = open_device();
	ask_hog(count_own_work);
	EXPECT_WORK(4, hog_count);
	EXPECT_TRUE(EVENTUALLY(driver_stats(hog_fd).out_hooks == 0));
	EXPECT_EQ(0, try_perf_event());
	dismiss_hog(thread);
}

/* A log has hooks of its own, which must come and go too. */
TEST_F(hogged, it_is_sampled)
{
	pthread_t thread = start_hog(&variant->priority);
	struct raw_group group =
		sampling(0, DESCRIBE(open_device(), PMC_F_THREAD, every(PERIOD, instructions())));
	int bystander = open_device();

	MUST(try_configure_log(group.fd, 0));
	group = group_allocate(group);
	group_watch(&group, hog_tid);
	EXPECT_TRUE(EVENTUALLY(group_count(&group, 0) > 2ULL * PERIOD));
	close(group.fd);
	EXPECT_TRUE(EVENTUALLY(driver_stats(bystander).out_hooks == 0));
	close(ALLOCATE(bystander, 0, instructions()).fd);
	dismiss_hog(thread);
}

static pid_t drivers_thread(void)
{
	char command[] = "grep -slx pmc/1 /proc/[0-9]*/comm | cut -d/ -f3", pid[16];
	FILE *search = popen(command, "r"); /* NOLINT(cert-env33-c) */

	CHECK(search && fgets(pid, sizeof(pid), search) && !pclose(search));
	return (pid_t)strtol(pid, NULL, 10);
}

/* A deadline task keeps a share of its CPU from other such tasks, even while it sleeps. */
TEST_F(hogged, no_deadline_thread_is_left)
{
	/* First, as under PREEMPT_RT the hog may keep the guest from its files. */
	pid_t drivers = drivers_thread();
	pthread_t thread = start_hog(&variant->priority);

	close(ALLOCATE(open_device(), 0, instructions()).fd);
	EXPECT_EQ(SCHED_FIFO, sched_getscheduler(drivers));
	dismiss_hog(thread);
}

TEST_HARNESS_MAIN
