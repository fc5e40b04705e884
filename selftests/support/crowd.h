/* SPDX-License-Identifier: GPL-2.0-only */
/* Thousands of threads, at the least cost to an emulator: they have no libc state. */
#ifndef SUPPORT_CROWD_H
#define SUPPORT_CROWD_H

#include <sys/types.h>

/* A child of @n threads, all asleep when this returns. The first is the process. */
const pid_t *crowd_create(int n);

/* Creates @n threads in the caller's process. Each ends before the next begins. */
void threads_come_and_go(int n);

#endif
