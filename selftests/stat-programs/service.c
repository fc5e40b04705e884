// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: service THREADS [churn]
 *
 * For each line of input, each of its workers does a unit of work, and then it prints a line. It
 * prints one when it is ready too. With churn, it keeps replacing its workers until the first line.
 */
#include <err.h>
#include <poll.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "../support/child.h"

#define STACK_SIZE 65536

struct worker {
	pthread_t thread;
	sem_t go;
	bool dismissed;
};

static sem_t done;

static void *serve(void *argument)
{
	struct worker *worker = argument;

	sem_post(&done);
	while (!sem_wait(&worker->go) && !worker->dismissed) {
		work(1);
		sem_post(&done);
	}
	return NULL;
}

static void hire(struct worker *worker)
{
	pthread_attr_t attributes;

	worker->dismissed = false;
	sem_init(&worker->go, 0, 0);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	if (pthread_create(&worker->thread, &attributes, serve, worker))
		errx(1, "cannot create a thread");
	sem_wait(&done);
}

static void churn(struct worker *workers, int n)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };

	for (int i = 0; !poll(&input, 1, 0); i = (i + 1) % n) {
		workers[i].dismissed = true;
		sem_post(&workers[i].go);
		pthread_join(workers[i].thread, NULL);
		hire(&workers[i]);
	}
}

static void answer(void)
{
	if (write(STDOUT_FILENO, "\n", 1) != 1)
		err(1, "cannot write");
}

int main(int argc, char **argv)
{
	int n = argc > 1 ? atoi(argv[1]) : 0;
	static struct worker workers[1000];
	char line;

	if (n < 1 || n > 1000)
		errx(2, "usage: service THREADS [churn]");
	sem_init(&done, 0, 0);
	for (int i = 0; i < n; i++)
		hire(&workers[i]);
	answer();
	if (argc > 2)
		churn(workers, n);
	while (read(STDIN_FILENO, &line, 1) == 1) {
		for (int i = 0; i < n; i++)
			sem_post(&workers[i].go);
		for (int i = 0; i < n; i++)
			sem_wait(&done);
		answer();
	}
	return 0;
}
