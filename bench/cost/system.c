// SPDX-License-Identifier: GPL-2.0-only
/* The jobs that count whole CPUs. */
#include "group.h"

static struct group groups[MAX_CPUS];
static uint64_t values[MAX_EVENTS + 1], instructions[MAX_CPUS];

static void start_and_stop_all(void)
{
	for (int i = 0; i < ncpus; i++)
		group_start(&groups[i]);
	for (int i = 0; i < ncpus; i++)
		group_stop(&groups[i]);
}

static void read_together(void)
{
	groups_read(groups, ncpus, instructions);
}

static void read_singly(void)
{
	for (int i = 0; i < ncpus; i++)
		group_read(&groups[i], values, MAX_EVENTS);
}

/* Each CPU's count must lie between two single reads, with a known loop before it. */
static void prove_reading_together(void)
{
	for (int i = 0; i < ncpus; i++) {
		uint64_t before = instructions_of(&groups[i]);

		spin_everywhere();
		read_together();
		expect(instructions[i] >= before + PROOF_INSTRUCTIONS &&
			       instructions[i] <= instructions_of(&groups[i]),
		       "reading the CPUs together gives another count");
	}
}

static void count_cpus(int batch)
{
	struct cost cost;

	for (int i = 0; i < ncpus; i++)
		group_open(&groups[i], MAX_EVENTS, ONE_CPU, cpu_number(i));

	cost = measure_call(start_and_stop_all, CALLS(batch));
	for (int i = 0; i < ncpus; i++)
		prove_start_and_stop(&groups[i], spin_everywhere, 1);
	report(cost, "system-start+stop-%d-cpu/4", ncpus);

	cost = measure_call(ncpus > 1 ? read_together : read_singly, CALLS(2 * batch));
	prove_counts(&groups[ncpus - 1], spin_everywhere, 1);
	report(cost, "system-read-%d-cpu/4", ncpus);
	if (ncpus == 1)
		return;
	prove_reading_together();
	report(measure_call(read_singly, CALLS(2 * batch)), "system-read-%d-cpu-singly/4", ncpus);
}

static void count_one_cpu(void)
{
	count_cpus(5000);
}

JOB("system-1", count_one_cpu);

static void count_many_cpus(void)
{
	occupy_cpus(MAX_CPUS);
	count_cpus(100);
}

JOB("system-8", count_many_cpus);
