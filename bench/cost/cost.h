/* SPDX-License-Identifier: GPL-2.0-only */
/* What the jobs share. Each is compiled twice: against pmc/backend.h and against perf/backend.h. */
#ifndef COST_H
#define COST_H

#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define MAX_EVENTS 4
#define MAX_CPUS   8

/* For the measured calls: a wrapper of the benchmark's must add nothing to them. */
#define ALWAYS_INLINE __attribute__((always_inline))

#define must(call)	       (__builtin_expect((call) < 0, 0) ? err(1, "%s", #call) : (void)0)
#define expect(condition, ...) (__builtin_expect(!(condition), 0) ? errx(1, __VA_ARGS__) : (void)0)

struct job {
	const char *name;
	void (*run)(void);
};

/* The linker gathers these for main(). */
#define JOB(name, run) \
	static const struct job job_##run __attribute__((used, section("jobs"))) = { name, run }

/* Measure TSC cycles rather than the lab's instructions. */
extern bool native;

/* Runs twice as many instructions as @turns. */
static inline ALWAYS_INLINE void spin(long turns)
{
	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns));
}

/* Enough to stand out from the system calls around it. */
#define PROOF_INSTRUCTIONS 10000000

/*
 * meter.c
 */

struct usage {
	int64_t work; /* instructions, or TSC cycles */
	int64_t wrmsrs;
};

/* Fill one entry for each CPU in use. Their own cost between the two is constant. */
void meter_before(struct usage *cpus);
void meter_after(struct usage *cpus);

/*
 * cpus.c: the caller runs on CPU 0 of those that it may use, and a busy thread on each other one
 */

extern int ncpus;

void pin_caller(void);
int cpu_number(int index);
void occupy_cpus(int n);
void on_other_cpus(void (*func)(int index, void *arg), void *arg);
void spin_everywhere(void);

/*
 * window.c
 */

struct window {
	struct usage cpus[MAX_CPUS];
	double opened;
	long ticks;
};

void measure_background(void);
void window_open(struct window *window);
double window_seconds(const struct window *window);
double window_close(struct window *window);

/*
 * measure.c
 */

/* Both perf_event and pmc take their hooks down within this time of the last close. */
#define UNHOOK_MS 1500
/* RCU callbacks and work items have run by then. */
#define SETTLE_MS 100

struct plan {
	int runs;      /* metered one by one, for the best */
	int batch;     /* further runs, for the mean; if none, the mean is that of the former */
	int settle_ms; /* how long the meter goes on after the last run */
	int pause_ms;  /* the wait after each metered run */
};

#define CALLS(n) ((struct plan){ .runs = 100, .batch = (n), .settle_ms = SETTLE_MS })

struct cost {
	double best, mean, wrmsrs;
	double seconds; /* of the runs behind the mean */
};

void sleep_ms(int ms);
struct cost measure(void (*op)(void), struct plan plan);
struct cost measure_call(void (*op)(void), struct plan plan);
struct cost minus(struct cost cost, struct cost bare);
void report(struct cost cost, const char *row, ...) __attribute__((format(printf, 2, 3)));

/*
 * partner.c: a process that answers each line on one pipe with a line on another
 */

struct partner {
	pid_t pid;
	int requests, answers;
};

void partner_hire(struct partner *partner, void (*prepare)(void), void (*work)(void));
void partner_ping(const struct partner *partner);
void partner_work(const struct partner *partner);
void partner_fire(struct partner *partner);
void start_sleeping_threads(int n);

#endif
