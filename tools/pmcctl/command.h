/* SPDX-License-Identifier: GPL-2.0-only */
/* The command that is measured: forked first, and held until its PMCs are attached. */
#ifndef PMCCTL_COMMAND_H
#define PMCCTL_COMMAND_H

#include <sys/resource.h>
#include <sys/types.h>

struct command {
	char **argv;
	pid_t pid;
	int channel;
	struct rusage usage;
};

/* Puts CAP_PERFMON into effect if we were given it only as permitted. */
void raise_capabilities(void);

void command_fork(struct command *command, char **argv);

/* Lets it exec. Exits with 126 or 127 if it cannot. */
void command_release(struct command *command);

/* Returns its exit status, or 128 plus the signal that killed it. */
int command_wait(struct command *command);

#endif
