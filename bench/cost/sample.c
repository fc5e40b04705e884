// SPDX-License-Identifier: GPL-2.0-only
/* The jobs that sample. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "group.h"
#include "sampler.h"
#include "tool.h"

/* Real hardware is so much faster that perf would throttle the lab's period. */
#define PERIOD (native ? 400000 : 20000)
/* An NMI that comes late, as on AMD, lengthens its period by up to this. */
#define SKID	  400
#define DEPTH	  12
#define RECORDING "true.data"

static long period;

static __attribute__((noinline)) void descend(int depth)
{
	if (depth)
		descend(depth - 1);
	else
		spin((period + SKID) / 2);
	/* No tail call. */
	__asm__ volatile("");
}

/* A little more than a period, so that each run has a sample. */
static void one_period(void)
{
	descend(DEPTH);
}

static struct cost measure_sample(enum sample_kind kind, struct plan plan)
{
	static const size_t least_sizes
		[] = { [WITH_CHAIN] = DEPTH * sizeof(uint64_t), [WITH_STACK] = STACK_BYTES };
	long runs = plan.runs + plan.batch, samples;
	int log = memfd_create("log", MFD_CLOEXEC);
	struct cost bare = measure(one_period, plan), cost;

	must(log);
	sampler_start(log, period, kind);
	cost = minus(measure(one_period, plan), bare);
	sampler_end();

	samples = count_samples(log, least_sizes[kind]);
	/* A late NMI lengthens its period, and may come outside the deepest call. */
	expect(samples >= runs * 0.97, "the log has %ld of %ld samples", samples, runs);
	close(log);
	/* The hooks must not go during the next row's baseline. */
	sleep_ms(UNHOOK_MS);
	return cost;
}

/* Each batch fills half a ring at least, so that the writer thread has its share. */
static void sample_self(void)
{
	char deep_stack[STACK_BYTES] = {};

	period = PERIOD;
	report(measure_sample(PLAIN, CALLS(10000)), "sample/1");
	report(measure_sample(WITH_CHAIN, CALLS(10000)), "sample-with-chain/1");
	/* Or the copying would take so much of the time that it is throttled. */
	period *= 20;
	__asm__ volatile("" : : "r"(deep_stack) : "memory");
	report(measure_sample(WITH_STACK, CALLS(1000)), "sample-with-stack/1");
}

JOB("sample", sample_self);

static struct cost measure_record(const char *const *tool)
{
	struct invocation invocation = { .tool = tool, .command = WORDS("true") };
	struct cost cost = measure_tool(&invocation, BACK_TO_BACK(1));
	int log = open(RECORDING, O_RDONLY);

	must(log);
	expect(count_samples(log, 0), "the log has no sample");
	must(close(log));
	must(unlink(RECORDING));
	return cost;
}

static void record_true(void)
{
	report(measure_record(WORDS(TOOL, "record", "-o", RECORDING)), "record");
	report(measure_record(WORDS(TOOL, "record", "-o", RECORDING, "-a", "-g")), "record-system");
}

JOB("record", record_true);
