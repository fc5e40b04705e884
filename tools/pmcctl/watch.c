// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "pmcctl.h"
#include "watch.h"

/* For tasks that have no pidfd: before Linux 6.9, no thread does. */
#define LOOK_PERIOD (50 * NSEC_PER_MSEC)

uint64_t now_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

void watch_targets(struct watch *watch, const struct targets *targets)
{
	*watch = (struct watch){ .has_tasks = targets->n, .ends_on_signal = true };
	watch->fds = must_have(calloc(targets->n + 1, sizeof(*watch->fds)));
	for (int i = 0; i < targets->n; i++) {
		targets_add(&watch->alive, targets->ids[i]);
		watch->fds[i + 1] = (struct pollfd){
			.fd = targets->are_threads ? -1 :
						     syscall(SYS_pidfd_open, targets->ids[i], 0),
			.events = POLLIN,
		};
	}
	catch_signals();
}

void watch_command(struct watch *watch, const struct command *command)
{
	pid_t pid = command->pid;

	watch_targets(watch, &(struct targets){ .ids = &pid, .n = 1 });
	watch->ends_on_signal = false;
}

static bool is_dead(pid_t id)
{
	char path[32], line[128] = "";
	const char *name_end;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/stat", id);
	file = fopen(path, "re");
	if (!file)
		return kill(id, 0) && errno == ESRCH;
	name_end = fread(line, 1, sizeof(line) - 1, file) ? strrchr(line, ')') : NULL;
	fclose(file);
	return !name_end || name_end[2] == 'Z' || name_end[2] == 'X';
}

static void forget_last(struct watch *watch)
{
	int fd = watch->fds[watch->alive.n--].fd;

	if (fd >= 0)
		close(fd);
}

/* All have to end, so it is enough to wait for one at a time. */
static bool has_ended(struct watch *watch)
{
	while (watch->alive.n) {
		const struct pollfd *last = &watch->fds[watch->alive.n];

		if (last->fd >= 0 ? !last->revents : !is_dead(watch->alive.ids[watch->alive.n - 1]))
			break;
		forget_last(watch);
	}
	return (watch->has_tasks && !watch->alive.n) || (watch->ends_on_signal && caught_signal());
}

/* Returns whether @fd is readable. */
static bool sleep_once(struct watch *watch, int fd, uint64_t span, const sigset_t *mask)
{
	struct pollfd *last = &watch->fds[watch->alive.n];
	struct pollfd fds[] = { { .fd = fd, .events = POLLIN }, *last };
	struct timespec timeout;

	if (watch->alive.n && last->fd < 0 && span > LOOK_PERIOD)
		span = LOOK_PERIOD;
	timeout = (struct timespec){ span / NSEC_PER_SEC, span % NSEC_PER_SEC };
	if (ppoll(fds, watch->alive.n ? 2 : 1, &timeout, mask) < 0 && errno != EINTR)
		die("cannot wait: %m");
	last->revents = fds[1].revents;
	return fds[0].revents;
}

static enum wake wait_blocked(struct watch *watch, int fd, uint64_t deadline, const sigset_t *mask)
{
	bool slept = false;

	while (!has_ended(watch)) {
		uint64_t now = now_ns();

		/* Even a caller that is always late must learn of the end. */
		if (now >= deadline && slept)
			return WAKE_DEADLINE;
		if (sleep_once(watch, fd, now < deadline ? deadline - now : 0, mask))
			return WAKE_READABLE;
		slept = true;
	}
	return WAKE_ENDED;
}

enum wake watch_wait(struct watch *watch, int fd, uint64_t deadline)
{
	sigset_t endings, before;
	enum wake wake;

	/* So that none comes between looking for it and going to sleep. */
	sigemptyset(&endings);
	sigaddset(&endings, SIGINT);
	sigaddset(&endings, SIGTERM);
	sigprocmask(SIG_BLOCK, &endings, &before);
	wake = wait_blocked(watch, fd, deadline, &before);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return wake;
}

void watch_close(struct watch *watch)
{
	while (watch->alive.n)
		forget_last(watch);
	free(watch->alive.ids);
	free(watch->fds);
}
