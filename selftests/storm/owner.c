// SPDX-License-Identifier: GPL-2.0-only
/* A process whose threads use files of their own, of the process, and of the whole storm. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "parts.h"

#define THREADS_PER_OWNER 3

static struct file process_file, *storm_file;

int open_file(void)
{
	int fd;

	do
		fd = open(PMC_DEVICE, O_RDWR | O_CLOEXEC);
	while (fd < 0 && errno == ENOMEM && board->storm.scarcity);
	CHECK(fd >= 0);
	return fd;
}

/* Closes the file under any other thread that is using it. */
static void reopen(struct file *file)
{
	int fd = open_file();

	CHECK(dup2(fd, file->fd) == file->fd);
	close(fd);
}

static void act(struct file *file)
{
	if (one_in(400) && file != storm_file)
		reopen(file);
	else if (one_in(100))
		random_task_event();
	else if (one_in(12))
		random_mapping(file);
	else
		random_request(file);
}

static void *run_thread(void *seed)
{
	struct file own = { .fd = open_file(), .private = true };
	struct file *files[] = { &own, &own, &process_file, &process_file, storm_file };

	dice_state = (uintptr_t)seed;
	for (;;)
		act(ANY_OF(files));
	return NULL;
}

void run_owner(struct file *inherited)
{
	pthread_t thread;

	storm_file = inherited;
	process_file.fd = open_file();
	for (int i = 1; i < THREADS_PER_OWNER; i++)
		MUST(pthread_create(&thread, NULL, run_thread, (void *)(uintptr_t)roll()));
	run_thread((void *)(uintptr_t)roll());
}
