/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Processes to count. A child starts stopped, so that a test can attach to it first, and
 * dies with its parent.
 */
#ifndef SUPPORT_CHILD_H
#define SUPPORT_CHILD_H

#include <pthread.h>
#include <stdint.h>
#include <sys/types.h>

#include "../workloads/lengths.h"

/* Retires two instructions a turn, one of them a branch. */
static inline void spin(unsigned long turns)
{
	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc", "memory");
}

/* The instructions in a unit of work: so many that the C code around it hardly shows. */
#define WORK_UNIT 1000000ULL

static inline void work(int units)
{
	spin(units * (WORK_UNIT / 2));
}

/* A thread that does some work and ends. */
pthread_t thread_working(int units);
void thread_join(pthread_t thread);

/* Zeroed memory that later children share with the caller. */
void *shared_memory(size_t size);

pid_t child_create(void (*body)(void));

/* A child that will execute a program of workloads/, with another as its argument or NULL. */
pid_t child_create_workload(const char *name, const char *argument);
char *workload_path(const char *name);

/* Bodies for child_create(). The first does a unit of work for each child_step(). */
void work_in_steps(void);
void work_forever(void);

/* In a child: stops all its threads until the parent lets it go on. */
void checkpoint(void);

void child_resume(pid_t child);
void child_pause(pid_t child);

/* Lets the child run to its next checkpoint(). */
void child_step(pid_t child);

/* Lets the child run to its end, which must be a success. */
void child_finish(pid_t child);
void child_kill(pid_t child);

/* Two users that own nothing. */
#define ALICE 64001
#define BOB   64002

void join_device_group(void);

/* Turns root into an ordinary user who is in the group of /dev/pmc. */
void become_member(uid_t user);

#endif
