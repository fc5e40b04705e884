/* SPDX-License-Identifier: GPL-2.0-only */
/* What the subcommands that look at rows have in common. */
#ifndef PMCCTL_INFO_H
#define PMCCTL_INFO_H

#include <stdbool.h>

#include <pmc.h>

#include "cpulist.h"
#include "pmcctl.h"

#define HOLDER_MAX 256

/* The caller frees it. */
struct pmc_pmcinfo *rows_of_cpu(int cpu);

/* Who holds @row, or why it cannot be used. After a trial that succeeded, set @pmu_is_free. */
void describe_holder(const struct pmc_info *row, bool pmu_is_free, char text[HOLDER_MAX]);

/* Returns true if the kernel holds any row for more than its watchdog. */
bool print_holders(const struct cpulist *cpus, bool pmu_is_free);

/* The name of a process, or "?". It lasts until the next call. */
const char *process_name(pid_t pid);

/*
 * Takes the PMU for a moment. Only that tells the NMI watchdog, which gives way, from perf, and
 * finds firmware's rows. Returns zero, or an error number with the cause in pmc_error().
 */
int try_the_pmu(void);

void print_perf_users(void);

/* Adds to libpmc's advice, where the module is missing and may have been rejected. */
void print_signing_advice(void);

#endif
