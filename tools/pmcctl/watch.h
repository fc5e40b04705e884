/* SPDX-License-Identifier: GPL-2.0-only */
/* Waiting for a measurement to end. */
#ifndef PMCCTL_WATCH_H
#define PMCCTL_WATCH_H

#include <poll.h>
#include <stdint.h>

#include "command.h"
#include "targets.h"

#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC  1000000000ULL
#define NO_DEADLINE   UINT64_MAX

/* What ends a measurement. */
struct watch {
	struct targets alive;
	struct pollfd *fds; /* from index 1, a pidfd or -1 for each task that is alive */
	bool has_tasks;
	bool ends_on_signal;
};

/* It ends when the last of @targets has, or at INT or TERM. With no targets, only then. */
void watch_targets(struct watch *watch, const struct targets *targets);

/* It ends when @command has, which gets the signals. command_wait() is still due. */
void watch_command(struct watch *watch, const struct command *command);

enum wake { WAKE_ENDED, WAKE_DEADLINE, WAKE_READABLE };

/* @fd may be -1. @deadline is on the clock of now_ns(), or NO_DEADLINE. */
enum wake watch_wait(struct watch *watch, int fd, uint64_t deadline);

void watch_close(struct watch *watch);

uint64_t now_ns(void);

#endif
