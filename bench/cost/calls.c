// SPDX-License-Identifier: GPL-2.0-only
/* The jobs that open, start, stop and read one group. */
#include "group.h"

#define SLEEPING_THREADS 200

static struct group group;
static uint64_t values[MAX_EVENTS + 1];

/* One function for each size, so that choosing between them is no part of a row. */
#define READER(name)                             \
	static void name##_1(void)               \
	{                                        \
		group_##name(&group, values, 1); \
	}                                        \
	static void name##_4(void)               \
	{                                        \
		group_##name(&group, values, 4); \
	}

READER(read)
READER(read_self)
READER(read_inline)
READER(read_fenced)
READER(read_unrolled)

static void start_and_stop(void)
{
	group_start(&group);
	group_stop(&group);
}

static struct cost measure_read(void (*read_1)(void), void (*read_4)(void), int batch)
{
	void (*read_n)(void) = group.n == 1 ? read_1 : read_4;
	struct cost cost = measure_call(read_n, CALLS(batch));
	uint64_t before = values[0];

	proof_work();
	read_n();
	expect(values[0] >= before + PROOF_INSTRUCTIONS && before, "the read gives no count");
	return cost;
}

/* Takes a stopped group, and leaves it running. */
static struct cost measure_start_and_stop(int batch)
{
	struct cost cost = measure_call(start_and_stop, CALLS(batch));

	prove_start_and_stop(&group, spin_everywhere, ncpus);
	return cost;
}

static void count_self(void)
{
	for (int n = 1; n <= MAX_EVENTS; n += 3) {
		group_open(&group, n, SELF_RDPMC, -1);
		report(measure_start_and_stop(5000), "start+stop/%d", n);
		report(measure_read(read_self_1, read_self_4, 200000), "read-self/%d", n);
		report(measure_read(read_inline_1, read_inline_4, 200000), "read-inline/%d", n);
		report(measure_read(read_fenced_1, read_fenced_4, 200000), "read-fenced/%d", n);
		report(measure_read(read_unrolled_1, read_unrolled_4, 200000), "read-unrolled/%d",
		       n);
		group_close(&group);

		group_open(&group, n, FAMILY, -1);
		group_start(&group);
		report(measure_read(read_1, read_4, 10000), "read-syscall/%d", n);
		group_close(&group);
	}
}

JOB("self", count_self);

static void read_full(void)
{
	values[0] = group_read_full(&group);
}

static void zero(void)
{
	group_zero(&group);
}

static void read_fully_and_zero(void)
{
	group_open(&group, MAX_EVENTS, FAMILY_TIMED, -1);
	group_start(&group);
	report(measure_read(read_full, read_full, 10000), "read-full/4");
	group_close(&group);

	group_open(&group, 1, SELF, -1);
	start_and_stop();
	expect(instructions_of(&group), "nothing was counted");
	report(measure_call(zero, CALLS(10000)), "write/1");
	expect(!instructions_of(&group), "the count is still there");
}

JOB("full", read_fully_and_zero);

static void count_fabric(void)
{
	uint64_t before;

	group_open_events(&group, DATA_FABRIC, MAX_EVENTS, ONE_CPU, cpu_number(0));
	report(measure_call(start_and_stop, CALLS(2000)), "fabric-start+stop/4");
	group_start(&group);
	report(measure_call(read_4, CALLS(5000)), "fabric-read/4");

	/* On silicon, no loop is known to cause these events. */
	before = values[0];
	proof_work();
	read_4();
	expect(native || values[0] > before, "the fabric does not count");
}

JOB("fabric", count_fabric);

static void count_sleeping_threads(void)
{
	group_open(&group, MAX_EVENTS, FAMILY, -1);
	group_start(&group);
	start_sleeping_threads(SLEEPING_THREADS);
	group_stop(&group);
	report(measure_start_and_stop(300), "start+stop-%d-threads/4", SLEEPING_THREADS);
	report(measure_read(read_1, read_4, 500), "read-%d-threads/4", SLEEPING_THREADS);
}

JOB("threads", count_sleeping_threads);

static void count_busy_threads(void)
{
	group_open(&group, MAX_EVENTS, FAMILY, -1);
	occupy_cpus(MAX_CPUS);
	report(measure_start_and_stop(300), "start+stop-%d-busy/4", ncpus);
	report(measure_read(read_1, read_4, 500), "read-%d-busy/4", ncpus);
}

JOB("busy", count_busy_threads);

static void open_and_close(void)
{
	group_open(&group, MAX_EVENTS, SELF_RDPMC_LATER, -1);
	group_close(&group);
}

static void open_map_and_close(void)
{
	group_open(&group, MAX_EVENTS, SELF_RDPMC, -1);
	group_close(&group);
}

static void whole_cycle(void)
{
	group_open(&group, MAX_EVENTS, SELF, -1);
	start_and_stop();
	expect(instructions_of(&group), "nothing was counted");
	group_close(&group);
}

static void count_briefly(void)
{
	struct plan plan = { .runs = 100, .batch = 1000, .settle_ms = UNHOOK_MS };

	report(measure_call(open_and_close, plan), "open+close/4");
	report(measure_call(open_map_and_close, plan), "open+map+close/4");
	report(measure_call(whole_cycle, plan), "whole-cycle/4");
}

JOB("lifetime", count_briefly);
