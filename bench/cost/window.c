// SPDX-License-Identifier: GPL-2.0-only
/* The whole guest's work over a stretch of time, less what it would have done anyway. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cost.h"

#define IDLE_MS 500
/* In the lab, a PAUSE takes over 100 microseconds. */
#define BUSY_PAUSES 4000

/* Ticks follow the host's clock and load, so they are counted rather than timed. */
static double work_per_tick, work_per_second;

static double now(void)
{
	struct timespec time;

	must(clock_gettime(CLOCK_MONOTONIC, &time));
	return time.tv_sec + time.tv_nsec / 1e9;
}

static long ticks_so_far(void)
{
	FILE *interrupts = fopen("/proc/interrupts", "re");
	char line[BUFSIZ], *next = NULL;
	long ticks = 0;

	expect(interrupts, "cannot open /proc/interrupts");
	while (!next && fgets(line, sizeof(line), interrupts))
		next = strstr(line, "LOC:");
	fclose(interrupts);
	expect(next, "/proc/interrupts shows no local timer");
	next += strlen("LOC:");
	for (int cpu = 0; cpu < ncpus; cpu++)
		ticks += strtol(next, &next, 10);
	return ticks;
}

void window_open(struct window *window)
{
	*window = (struct window){ .ticks = native ? 0 : ticks_so_far() };
	window->opened = now();
	meter_before(window->cpus);
}

double window_seconds(const struct window *window)
{
	return now() - window->opened;
}

double window_close(struct window *window)
{
	struct usage after[MAX_CPUS] = {};
	double work = 0;

	meter_after(after);
	for (int cpu = 0; cpu < ncpus; cpu++)
		work += after[cpu].work - window->cpus[cpu].work;
	if (native)
		return work;
	work -= work_per_second * window_seconds(window);
	window->ticks = ticks_so_far() - window->ticks;
	return work - work_per_tick * window->ticks;
}

void measure_background(void)
{
	struct window window;
	double work;

	if (native)
		return;
	work_per_tick = 0;
	work_per_second = 0;

	window_open(&window);
	for (int i = 0; i < BUSY_PAUSES; i++)
		__builtin_ia32_pause();
	work = window_close(&window);
	work_per_tick = work / window.ticks;

	/* Where other CPUs are busy, the guest is never idle. */
	if (ncpus > 1)
		return;
	window_open(&window);
	sleep_ms(IDLE_MS);
	work = window_close(&window);
	work_per_second = work / window_seconds(&window);
}
