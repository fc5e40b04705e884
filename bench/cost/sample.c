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
/* Enough to fill half a ring, so that the writer thread has its share. */
#define PERIODS CALLS(10000)

static __attribute__((noinline)) void descend(int depth)
{
	if (depth)
		descend(depth - 1);
	else
		spin((PERIOD + SKID) / 2);
	/* No tail call. */
	__asm__ volatile("");
}

/* A little more than a period, so that each run has a sample. */
static void one_period(void)
{
	descend(DEPTH);
}

static struct cost measure_sample(struct cost bare, bool chains)
{
	long runs = PERIODS.runs + PERIODS.batch, samples;
	int log = memfd_create("log", MFD_CLOEXEC);
	struct cost cost;

	must(log);
	sampler_start(log, PERIOD, chains);
	cost = minus(measure(one_period, PERIODS), bare);
	sampler_end();

	/* A late NMI lengthens its period, and may come outside the deepest call. */
	samples = count_samples(log, chains ? DEPTH * sizeof(uint64_t) : 0);
	expect(samples >= runs * 0.97, "the log has %ld of %ld samples", samples, runs);
	close(log);
	return cost;
}

static void sample_self(void)
{
	struct cost bare = measure(one_period, PERIODS);

	report(measure_sample(bare, false), "sample/1");
	report(measure_sample(bare, true), "sample-with-chain/1");
}

JOB("sample", sample_self);

static void record_true(void)
{
	struct invocation invocation = {
		.tool = WORDS(TOOL, "record", "-o", RECORDING),
		.command = WORDS("true"),
	};
	struct cost cost = measure_tool(&invocation, BACK_TO_BACK(1));
	int log = open(RECORDING, O_RDONLY);

	must(log);
	expect(count_samples(log, 0), "the log has no sample");
	must(unlink(RECORDING));
	report(cost, "record");
}

JOB("record", record_true);
