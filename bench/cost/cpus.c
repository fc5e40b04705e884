// SPDX-License-Identifier: GPL-2.0-only
/* Pins the caller, and keeps a busy thread on each further CPU that a job uses. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "group.h"

int ncpus = 1;

static cpu_set_t allowed;

static struct {
	void (*func)(int index, void *arg);
	void *arg;
	atomic_uint number;
	atomic_int pending;
} request;

int cpu_number(int index)
{
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &allowed) && !index--)
			return cpu;
	errx(1, "too few CPUs");
}

static void pin(int index)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(cpu_number(index), &one);
	must(sched_setaffinity(0, sizeof(one), &one));
}

void pin_caller(void)
{
	must(sched_getaffinity(0, sizeof(allowed), &allowed));
	pin(0);
}

static void *stay_busy(void *arg)
{
	int index = (intptr_t)arg;

	pin(index);
	for (unsigned int served = 0;; served++) {
		while (request.number == served)
			__builtin_ia32_pause();
		request.func(index, request.arg);
		request.pending--;
	}
	return NULL;
}

/* Nobody enters the kernel for this, so it adds nothing to the other CPUs' cost. */
void on_other_cpus(void (*func)(int index, void *arg), void *arg)
{
	if (ncpus == 1)
		return;
	request.func = func;
	request.arg = arg;
	request.pending = ncpus - 1;
	request.number++;
	while (request.pending)
		__builtin_ia32_pause();
}

static void spin_there(int index __attribute__((unused)), void *arg __attribute__((unused)))
{
	proof_work();
}

void spin_everywhere(void)
{
	on_other_cpus(spin_there, NULL);
	proof_work();
}

void occupy_cpus(int n)
{
	pthread_t thread;

	for (; ncpus < n; ncpus++) {
		errno = pthread_create(&thread, NULL, stay_busy, (void *)(intptr_t)ncpus);
		if (errno)
			err(1, "pthread_create");
	}
	spin_everywhere();
	measure_background();
}
