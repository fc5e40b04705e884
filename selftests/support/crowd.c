// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "check.h"
#include "child.h"
#include "crowd.h"

#define THREAD_FLAGS (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD)
#define STACK_SIZE   256

static int sleep_forever(void *arrived)
{
	__atomic_add_fetch((int *)arrived, 1, __ATOMIC_RELEASE);
	return (int)syscall(SYS_pause);
}

static _Noreturn void raise_crowd(pid_t *tids, int n, int *arrived)
{
	char *stack = malloc((size_t)n * STACK_SIZE);

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	tids[0] = getpid();
	for (int i = 1; i < n; i++) {
		stack += STACK_SIZE;
		tids[i] = clone(sleep_forever, stack, THREAD_FLAGS, arrived);
		CHECK(tids[i] > 0);
	}
	_exit(sleep_forever(arrived));
}

const pid_t *crowd_create(int n)
{
	pid_t *tids = shared_memory((n + 1) * sizeof(*tids));
	int *arrived = &tids[n];

	if (!fork())
		raise_crowd(tids, n, arrived);
	do
		sleep_ms(POLL_MS);
	while (__atomic_load_n(arrived, __ATOMIC_ACQUIRE) < n);
	return tids;
}

static int end_at_once(void *status)
{
	return (int)(intptr_t)status;
}

void threads_come_and_go(int n)
{
	static char stack[STACK_SIZE] __attribute__((aligned(16)));

	while (n--)
		CHECK(clone(end_at_once, stack + STACK_SIZE, THREAD_FLAGS | CLONE_VFORK, NULL) > 0);
}
