// SPDX-License-Identifier: GPL-2.0-only
/* Runs an operation many times, for its best cost and for its mean with deferred work. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "cost.h"

void sleep_ms(int ms)
{
	struct timespec time = { ms / 1000, ms % 1000 * 1000000L };

	if (ms)
		must(nanosleep(&time, NULL));
}

/* Each CPU has its own best run, because a timer tick lands on one or another in nearly all. */
static void run_one_by_one(void (*op)(void), struct plan plan, struct cost *cost)
{
	struct usage before[MAX_CPUS] = {}, after[MAX_CPUS] = {}, least[MAX_CPUS] = {};

	for (int run = 0; run < plan.runs; run++) {
		meter_before(before);
		op();
		meter_after(after);
		for (int cpu = 0; cpu < ncpus; cpu++) {
			struct usage used = { after[cpu].work - before[cpu].work,
					      after[cpu].wrmsrs - before[cpu].wrmsrs };

			if (!run || used.work < least[cpu].work)
				least[cpu] = used;
		}
		cost->mean += (double)(after[0].work - before[0].work) / plan.runs;
		sleep_ms(plan.pause_ms);
	}
	for (int cpu = 0; cpu < ncpus; cpu++) {
		cost->best += least[cpu].work;
		cost->wrmsrs += least[cpu].wrmsrs;
	}
}

__attribute__((noinline)) struct cost measure(void (*op)(void), struct plan plan)
{
	struct cost cost = {};
	struct window window;

	/* Hides @op from the compiler, so that the code around it is the same for each. */
	__asm__("" : "+r"(op));
	if (plan.batch) {
		run_one_by_one(op, plan, &cost);
		sleep_ms(SETTLE_MS);
	}
	window_open(&window);
	if (!plan.batch)
		run_one_by_one(op, plan, &cost);
	for (int run = 0; run < plan.batch; run++)
		op();
	cost.seconds = window_seconds(&window);

	/* The TSC cannot tell deferred work from idleness. */
	if (native && plan.batch)
		cost.mean = window_close(&window) / plan.batch;
	sleep_ms(plan.settle_ms);
	if (!native)
		cost.mean = window_close(&window) / (plan.batch ?: plan.runs);
	return cost;
}

static void nothing(void)
{
}

/* Without the cost of the meter and of calling @op. */
struct cost measure_call(void (*op)(void), struct plan plan)
{
	struct cost cost = measure(op, plan);

	plan.settle_ms = SETTLE_MS;
	return minus(cost, measure(nothing, plan));
}

struct cost minus(struct cost cost, struct cost bare)
{
	cost.best -= bare.best;
	cost.mean -= bare.mean;
	cost.wrmsrs -= bare.wrmsrs;
	return cost;
}

void report(struct cost cost, const char *row, ...)
{
	va_list args;

	va_start(args, row);
	vprintf(row, args);
	va_end(args);
	printf(" %.1f %.1f %.0f\n", cost.best, cost.mean, native ? NAN : cost.wrmsrs);
	must(fflush(stdout));
}
