// SPDX-License-Identifier: GPL-2.0-only
/*
 * Storms for PMC_SOAK_SECONDS, with a newly loaded module for each, while CPUs come and go, the
 * machine sleeps and perf_event competes. Only for the lab, from RAM.
 */
#include "../storm/dice.h"
#include "../storm/storm.h"
#include "../support/rows.h"
#include "../support/test.h"

#define OPS_PER_STORM	4000
#define FORKS_PER_BURST 20

static struct {
	unsigned int unplugs, suspends, bursts, perf_wins;
} done;

static void shell(const char *command)
{
	if (system(command)) /* NOLINT(cert-env33-c) */
		fail("failed: %s", command);
}

static void toggle_a_cpu(void)
{
	int cpu = 1 + (int)below(cpu_count() - 1);

	done.unplugs += is_online(cpu);
	set_online(cpu, !is_online(cpu));
}

static void suspend(void)
{
	/* Linux cannot freeze an exec that waits for its frozen sibling threads to die. */
	storm_hold_execs(true);
	shell("rtcwake -m mem -s 5 >/dev/null");
	storm_hold_execs(false);
	done.suspends++;
}

/* The children inherit a group, besides any that an owner has attached to this process. */
static void fork_in_a_burst(void)
{
	struct raw_group group = ALLOCATE(open_device(), PMC_F_INHERIT | PMC_F_PER_PROCESS,
					  soft_event(PMC_SOFT_TASK_CLOCK));
	/* An eviction, or the owners' groups on this process, may stand in the way. */
	bool attached = !try_attach(&group, 0);
	pid_t children[FORKS_PER_BURST];

	for (int i = 0; i < FORKS_PER_BURST; i++) {
		children[i] = fork();
		CHECK(children[i] >= 0);
		if (!children[i])
			_exit(0);
	}
	close(group.fd);
	for (int i = 0; i < FORKS_PER_BURST; i++)
		CHECK(waitpid(children[i], NULL, 0) == children[i]);
	done.bursts += attached;
}

/* perf_event is refused, or else it has the PMU to itself and counts right. */
static void compete(int perf)
{
	uint64_t before, count;

	if (perf == -EBUSY)
		return;
	CHECK(perf >= 0);
	before = read_perf(perf);
	work(1);
	sleep_ms(100);
	count = read_perf(perf) - before;
	CHECK(count >= least_work(1) && count <= most_work(1));
	close(perf);
	done.perf_wins++;
}

static void disturb(void)
{
	compete(open_perf_event());
	if (one_in(20))
		toggle_a_cpu();
	if (one_in(40) || !done.bursts)
		fork_in_a_burst();
	if (one_in(200) || !done.suspends)
		suspend();
}

/* At once, while the hooks linger. */
static void reload(void)
{
	int fd = open_device();

	CHECK(!driver_stats(fd).out_tamperings);
	close(fd);
	shell("rmmod pmc && insmod $PMC_KO && chgrp pmc /dev/pmc");
}

TEST(a_count_stays_exact)
{
	uint64_t end = now_ns() + parameter("PMC_SOAK_SECONDS", 60) * 1000000000, ops = 0;
	struct storm storm = { .seed = parameter("PMC_SEED", 1),
			       .ops = OPS_PER_STORM,
			       .rivals = true,
			       .disturb = disturb };
	unsigned int storms = 0;

	NEED_LAB();
	do {
		if (storms)
			reload();
		storm.evictions = storms++ % 2;
		ops += storm_run(&storm);
		storm.seed++;
	} while (now_ns() < end);

	for (int cpu = 1; cpu < cpu_count(); cpu++)
		set_online(cpu, true);
	await_idle_driver();
	compete(open_perf_event());
	EXPECT_GT(done.perf_wins, 0);
	EXPECT_GT(done.bursts, 0);
	TH_LOG("%ju ops, %u loads, %u unplugs, %u suspends, %u bursts, %u counts by perf",
	       (uintmax_t)ops, storms, done.unplugs, done.suspends, done.bursts, done.perf_wins);
}

TEST_HARNESS_MAIN
