// SPDX-License-Identifier: GPL-2.0-only
/* Other tasks for a job to switch to, or to count. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cost.h"

#define PING		  '\n'
#define WORK		  'w'
#define THREAD_STACK_SIZE (64 << 10)

static void ask(const struct partner *partner, char request)
{
	expect(write(partner->requests, &request, 1) == 1 &&
		       read(partner->answers, &request, 1) == 1,
	       "the partner is gone");
}

void partner_ping(const struct partner *partner)
{
	ask(partner, PING);
}

void partner_work(const struct partner *partner)
{
	ask(partner, WORK);
}

static void serve(int requests, int answers, void (*work)(void))
{
	char request;

	while (read(requests, &request, 1) == 1) {
		if (request == WORK)
			work();
		must(write(answers, &request, 1));
	}
}

/* Returns once the partner has run @prepare, which may be NULL. */
void partner_hire(struct partner *partner, void (*prepare)(void), void (*work)(void))
{
	int requests[2], answers[2];

	must(pipe2(requests, O_CLOEXEC));
	must(pipe2(answers, O_CLOEXEC));
	partner->pid = fork();
	must(partner->pid);
	if (!partner->pid) {
		close(requests[1]);
		if (prepare)
			prepare();
		serve(requests[0], answers[1], work);
		_exit(0);
	}
	close(requests[0]);
	close(answers[1]);
	partner->requests = requests[1];
	partner->answers = answers[0];
	partner_ping(partner);
}

void partner_fire(struct partner *partner)
{
	must(kill(partner->pid, SIGKILL));
	must(waitpid(partner->pid, NULL, 0));
	close(partner->requests);
	close(partner->answers);
}

static void *sleep_forever(void *started)
{
	pthread_barrier_wait(started);
	for (;;)
		pause();
	return NULL;
}

/* Once for each process. */
void start_sleeping_threads(int n)
{
	static pthread_barrier_t started;
	pthread_attr_t attr;
	pthread_t thread;

	pthread_barrier_init(&started, NULL, n + 1);
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, THREAD_STACK_SIZE);
	while (n--) {
		errno = pthread_create(&thread, &attr, sleep_forever, &started);
		if (errno)
			err(1, "pthread_create");
	}
	pthread_barrier_wait(&started);
	sleep_ms(5 * SETTLE_MS);
}
