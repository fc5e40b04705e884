/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A storm: owners that make random requests, about targets that come and go, beside a witness
 * whose count must stay exact. The seed fixes each thread's dice, but not how threads interleave.
 */
#ifndef STORM_STORM_H
#define STORM_STORM_H

#include <stdbool.h>
#include <stdint.h>

/**
 * struct storm - what to run
 * @seed: of all the dice
 * @ops: the least number of ioctls
 * @evictions: root may evict everyone, the witness included
 * @rivals: perf_event may hold the PMU, and CPUs may go offline
 * @scarcity: the driver's allocations may fail
 * @disturb: called again and again meanwhile, or NULL
 */
struct storm {
	uint64_t seed;
	uint64_t ops;
	bool evictions;
	bool rivals;
	bool scarcity;
	void (*disturb)(void);
};

/* Fails the test on any wrong answer, and returns the number of ioctls. */
uint64_t storm_run(const struct storm *storm);

/* For a storm's disturb(). */
void storm_hold_execs(bool held);

/* Waits until the driver has no group, target or hook, and perf_event has the PMU back. */
void await_idle_driver(void);

/* The number in an environment variable. */
uint64_t parameter(const char *name, uint64_t fallback);

#endif
