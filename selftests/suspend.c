// SPDX-License-Identifier: GPL-2.0-only
/* A suspend to RAM resets every register, and changes no total. Only for the lab. */
#include <fcntl.h>

#include "support/rows.h"
#include "support/test.h"

#define SHARED_EVENT 0x0e /* once in four instructions */

static void suspend(void)
{
	pid_t child = fork();
	int status;

	if (!child) {
		dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
		execlp("rtcwake", "rtcwake", "-m", "mem", "-s", "2", NULL);
		fail("cannot run rtcwake: %m");
	}
	CHECK(waitpid(child, &status, 0) == child && !status);
}

static struct pmc_event_config unit_event(void)
{
	if (is_amd())
		return shared_event(PMC_CLASS_K8, PMC_SUBCLASS_DF, SHARED_EVENT);
	return shared_event(PMC_CLASS_UCP, PMC_SUBCLASS_CORE, SHARED_EVENT);
}

TEST(totals_go_on)
{
	struct raw_group thread, cpus[2], unit;
	uint64_t before, after;
	int fd = OPEN_PMU();

	NEED_LAB();
	thread = COUNT_SELF(fd, instructions(), branches());
	unit = COUNT_CPU(fd, 1, unit_event());
	for (int cpu = 0; cpu < 2; cpu++) {
		cpus[cpu] = COUNT_CPU(fd, cpu, instructions());
		work_on(cpu, 10);
	}
	before = group_count(&unit, 0);
	suspend();
	after = group_count(&unit, 0);
	work_on(0, 10);
	work_on(1, 10);

	EXPECT_WORK(40, group_count(&thread, 0));
	EXPECT_WORK(20, group_count(&thread, 1));
	/* rtcwake adds a little, and the kernel a lot to the shared counter. A reset adds 2^48. */
	for (int cpu = 0; cpu < 2; cpu++)
		EXPECT_BETWEEN(least_work(20), most_work(21), group_count(&cpus[cpu], 0));
	EXPECT_BETWEEN(before, before + (1ULL << 36), after);
	EXPECT_LE(after + least_work(20) / 4, group_count(&unit, 0));
}

TEST_HARNESS_MAIN
