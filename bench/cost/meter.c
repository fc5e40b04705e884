// SPDX-License-Identifier: GPL-2.0-only
/* Reads the lab's truth leaf on each CPU in use, or the TSC on real hardware. */
#include "cost.h"
#include "truth.h"

static int64_t fenced_tsc(void)
{
	int64_t cycles;

	__builtin_ia32_lfence();
	cycles = __builtin_ia32_rdtsc();
	__builtin_ia32_lfence();
	return cycles;
}

/* How long a CPU waits for another one depends on the host, so that does not count. */
static struct usage kernel_usage(void)
{
	int64_t work = lab_truth(LAB_KERNEL_INSTRUCTIONS) - lab_truth(LAB_WAITING_INSTRUCTIONS);

	return (struct usage){ work, lab_truth(LAB_WRMSRS) };
}

/* The other CPUs run nothing in user mode but the busy threads, which are not the cost. */
static void read_other_cpu(int index, void *cpus)
{
	((struct usage *)cpus)[index] = kernel_usage();
}

static void read_own_cpu(struct usage *usage)
{
	if (native) {
		*usage = (struct usage){ .work = fenced_tsc() };
		return;
	}
	*usage = kernel_usage();
	usage->work += lab_truth(LAB_USER_INSTRUCTIONS);
}

void meter_before(struct usage *cpus)
{
	if (!native)
		on_other_cpus(read_other_cpu, cpus);
	read_own_cpu(cpus);
}

void meter_after(struct usage *cpus)
{
	read_own_cpu(cpus);
	if (!native)
		on_other_cpus(read_other_cpu, cpus);
}
