// SPDX-License-Identifier: GPL-2.0-only
/* Tasks that run, move, map code, fork, clone, exec and die. */
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "parts.h"

void advertise(pid_t task)
{
	ANY_OF(board->tasks) = task;
}

/* This fails if that CPU is offline, which does no harm. */
static void move(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(below(board->ncpus), &cpus);
	CPU_SET(below(board->ncpus), &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

static void map_code(void)
{
	void *code = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(code != MAP_FAILED && !munmap(code, 1));
}

static void live_briefly(void)
{
	advertise(gettid());
	spin(1 + below(100000));
	if (one_in(2))
		move();
	if (one_in(4))
		map_code();
	if (one_in(4))
		prctl(PR_SET_NAME, one_in(2) ? "storm" : "a name that is too long");
	if (one_in(2))
		usleep(below(10000));
}

static void *brief_thread(void *seed)
{
	dice_state = (uintptr_t)seed;
	live_briefly();
	return NULL;
}

static void *executing_thread(void *seed)
{
	brief_thread(seed);
	while (board->execs_held)
		usleep(10000);
	execl(board->loop, "loop", NULL);
	fail("cannot execute the loop: %m");
}

static pthread_t start_thread(void *(*body)(void *))
{
	pthread_t thread;

	MUST(pthread_create(&thread, NULL, body, (void *)(uintptr_t)roll()));
	return thread;
}

/* Ends in one of the ways in which a process can, perhaps with threads and orphans. */
static _Noreturn void run_child(void)
{
	live_briefly();
	if (one_in(4) && !fork()) {
		live_briefly();
		_exit(0);
	}
	for (uint32_t n = below(3); n; n--)
		start_thread(brief_thread);

	switch (below(5)) {
	case 0:
		executing_thread((void *)(uintptr_t)roll());
		break;
	case 1:
		/* The thread takes the leader's place. */
		thread_join(start_thread(executing_thread));
		break;
	case 2:
		raise(SIGKILL);
		break;
	case 3:
		/* The leader stays a zombie while the others run. */
		start_thread(executing_thread);
		syscall(SYS_exit, 0);
	}
	_exit(0);
}

static void have_child(void)
{
	uint64_t seed = roll();
	pid_t child = fork();
	int status;

	CHECK(child >= 0);
	if (!child) {
		dice_state = seed;
		run_child();
	}
	advertise(child);
	CHECK(waitpid(child, &status, 0) == child);
	CHECK(!status || status == SIGKILL);
}

void random_task_event(void)
{
	if (one_in(4))
		have_child();
	else if (one_in(3))
		thread_join(start_thread(brief_thread));
	else
		live_briefly();
}

void run_target(void)
{
	for (;;)
		random_task_event();
}
