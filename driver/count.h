/* SPDX-License-Identifier: GPL-2.0-only */
/* Reaching the CPUs that have a group loaded. All of it needs preemption off. */
#ifndef PMC_COUNT_H
#define PMC_COUNT_H

#include "owner.h"

void pmc_call_several(const struct pmc_group *group, smp_call_func_t func);

/* An empty mask, which is the caller's until it enables preemption. */
static __always_inline struct cpumask *pmc_no_callees(void)
{
	struct cpumask *cpus = &this_cpu_ptr(pmc_cpus)->callees;

	cpumask_clear(cpus);
	return cpus;
}

static __always_inline void pmc_add_loaded(const struct pmc_group *group, struct cpumask *cpus)
{
	const struct pmc_counts *counts;

	pmc_for_each_visited(counts, group)
		if (pmc_is_loaded(group, counts->host))
			__cpumask_set_cpu(counts->host->nr, cpus);
}

/* Finds the one CPU that has @group loaded, or NULL. Returns false if there are several. */
static __always_inline bool pmc_find_loaded(const struct pmc_group *group,
					    const struct pmc_cpu **cpu)
{
	const struct pmc_counts *counts;

	*cpu = NULL;
	pmc_for_each_visited(counts, group) {
		if (!pmc_is_loaded(group, counts->host))
			continue;
		if (*cpu)
			return false;
		*cpu = counts->host;
	}
	return true;
}

static __always_inline void pmc_call_loaded(const struct pmc_group *group, smp_call_func_t func)
{
	const struct pmc_cpu *loaded;

	if (!pmc_find_loaded(group, &loaded))
		return pmc_call_several(group, func);
	if (loaded == this_cpu_ptr(pmc_cpus)) {
		local_irq_disable();
		func(NULL);
		local_irq_enable();
	} else if (loaded) {
		smp_call_function_single(loaded->nr, func, NULL, true);
	}
}

/* Has all that @group has counted folded, and its state noted. */
static __always_inline void pmc_group_update(struct pmc_group *group)
{
	if (unlikely(group->box))
		pmc_box_update(group);
	else
		pmc_call_loaded(group, pmc_switch_update);
}

#endif
