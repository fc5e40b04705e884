// SPDX-License-Identifier: GPL-2.0-only
/* Exact counts and the timing of NMIs, through perf_event. This also runs on 32-bit kernels. */
#include <errno.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <linux/perf_event.h>

#include "../truth.h"
#include "support/hardware.h"

#ifdef __i386__
#define LOOP "build/i386/selftests/lab/loop"
#else
#define LOOP "build/selftests/lab/loop"
#endif

#define PAGE	      4096
#define AMD_NMI_DELAY 300

static int open_event(struct perf_event_attr attr)
{
	attr.size = sizeof(attr);
	attr.disabled = 1;
	attr.exclude_kernel = 1;
	return syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
}

static uint64_t close_event(int event)
{
	uint64_t count;

	if (read(event, &count, sizeof(count)) != sizeof(count))
		count = 0;
	close(event);
	return count;
}

static uint64_t count_loop(uint64_t config)
{
	int event = open_event((struct perf_event_attr){ .config = config,
							 .inherit = 1,
							 .enable_on_exec = 1 });

	if (!fork()) {
		execl(LOOP, LOOP, NULL);
		_exit(1);
	}
	wait(NULL);
	return close_event(event);
}

__attribute__((noinline)) static uint64_t count_touching(volatile char *memory, size_t size)
{
	int event = open_event((struct perf_event_attr){ .config = PERF_COUNT_HW_INSTRUCTIONS });

	ioctl(event, PERF_EVENT_IOC_ENABLE, 0);
	for (size_t i = 0; i < size; i += PAGE)
		memory[i] = 1;
	ioctl(event, PERF_EVENT_IOC_DISABLE, 0);
	return close_event(event);
}

static void test_page_faults(void)
{
	static char memory[256 * PAGE];
	uint64_t faulting;

	/* The first call also pays for the dynamic linker. */
	count_touching(memory, 0);
	faulting = count_touching(memory, sizeof(memory));
	check("an instruction that faults counts once",
	      faulting && faulting == count_touching(memory, sizeof(memory)));
}

/* An event that stops at its first NMI has counted its period and the NMI's delay. */
static void test_nmi_delay(void)
{
	const uint64_t period = SPIN / 2;
	uint64_t delay = plugin_option("nmi-delay", pmu.amd ? AMD_NMI_DELAY : 0), late, nmis;
	int event = open_event((struct perf_event_attr){ .config = PERF_COUNT_HW_INSTRUCTIONS,
							 .sample_period = period });

	nmis = lab_truth(LAB_NMIS);
	ioctl(event, PERF_EVENT_IOC_REFRESH, 1);
	spin();
	late = close_event(event) - period;
	printf("# %llu instructions late\n", (unsigned long long)late);
	check("an overflow gives one NMI", lab_truth(LAB_NMIS) == nmis + 1);
	check("which comes after its delay", late >= delay && late < delay + 8);
}

int main(void)
{
	begin_tests();
	if (!pmu.counters) {
		check("there is no hardware event",
		      open_event((struct perf_event_attr){}) < 0 && errno == ENOENT);
		end_tests();
	}
	check("the loop's instructions",
	      count_loop(PERF_COUNT_HW_INSTRUCTIONS) == LAB_LOOP_INSTRUCTIONS);
	check("the loop's branches",
	      count_loop(PERF_COUNT_HW_BRANCH_INSTRUCTIONS) == LAB_LOOP_BRANCHES);
	test_page_faults();
	test_nmi_delay();
	end_tests();
}
