/* SPDX-License-Identifier: GPL-2.0-only */
/* The CPUs of a system-wide measurement. */
#ifndef STAT_CPUS_H
#define STAT_CPUS_H

#include "events.h"

struct cpu {
	int number;
	char label[48];		  /* of the row that it adds to */
	struct pmc_pmcinfo *info; /* fetched when first needed */
};

struct cpus {
	struct cpu *items;
	int n;
};

void cpus_choose(struct cpus *cpus, const struct options *options);

/* Whether @cpu has the event, and no CPU before it shares the counter. */
bool cpu_counts(const struct cpus *cpus, struct cpu *cpu, const struct event *event);

bool smt_is_active(void);

enum guests { GUESTS_NONE, GUESTS_POSSIBLE, GUESTS_PRESENT };

/* System-wide counts include the work of KVM's guests. */
enum guests kvm_guests(void);

#endif
