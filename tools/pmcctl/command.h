/* SPDX-License-Identifier: GPL-2.0-only */
/* The command that is measured: forked first, and held until its PMCs are attached. */
#ifndef PMCCTL_COMMAND_H
#define PMCCTL_COMMAND_H

#include <sys/resource.h>
#include <sys/types.h>

#define EXIT_SIGNALED 128

struct command {
	char **argv;
	pid_t pid;
	int channel;
	struct rusage usage;
};

/*
 * Puts CAP_PERFMON into effect if we were given it only as permitted. The driver wants it from the
 * opening of the device on. It also opens parts of /proc, so read the user's files before this.
 */
void raise_capabilities(void);

/*
 * From now on INT and TERM go on to the command that is running, if any, and do not end pmcctl.
 * Commands still get the dispositions that pmcctl was started with.
 */
void catch_signals(void);

/* The last of those that came, or zero. */
int caught_signal(void);

void command_fork(struct command *command, char **argv);

/* Catches signals, and lets it exec. Exits with 126 or 127 if it cannot. */
void command_release(struct command *command);

/* Returns its exit status, or 128 plus the signal that killed it. */
int command_wait(struct command *command);

/* All three steps, for a shell command that is not measured. */
int command_run_shell(const char *text);

#endif
