/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMCCTL_CPULIST_H
#define PMCCTL_CPULIST_H

#include <stdio.h>

#define CPUS_MAX 8192 /* the most that an x86 kernel takes */

/* CPU numbers, ascending and each once. The caller frees @cpus. */
struct cpulist {
	int *cpus;
	int n;
};

/*
 * The CPUs of a list such as "0,2-5", or all that are online if @text is NULL.
 * Dies on a malformed list, and on a CPU that is not online.
 */
struct cpulist cpulist_parse(const char *text);

/* Writes @list in the form that cpulist_parse() takes. */
void cpulist_print(const struct cpulist *list, FILE *out);

#endif
