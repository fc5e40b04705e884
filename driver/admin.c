// SPDX-License-Identifier: GPL-2.0-only
/* PMCADMIN: disabling a row, and evicting every owner. */
#include "owner.h"

#include <linux/capability.h>

static bool is_disabled(const struct pmc_class_desc *class, unsigned int cpu, u32 bit)
{
	u32 disabled = per_cpu_ptr(pmc_cpus, cpu)->disabled, foreign;

	if (class->unit)
		pmc_box_describe(class->unit, cpu, &disabled, &foreign);
	return disabled & bit;
}

static int set_disabled(const struct pmc_class_desc *class, unsigned int cpu, u32 bit, bool disable)
{
	u32 *disabled = &per_cpu_ptr(pmc_cpus, cpu)->disabled;
	struct pmc_why why = {};
	int err;

	if (class->unit)
		return pmc_box_disable(class->unit, cpu, bit, disable);
	*disabled ^= bit;
	err = pmc_set_replan_cpus(cpumask_of(cpu), disable ? &why : NULL);
	if (!err)
		return 0;
	*disabled ^= bit;
	return err == -ENOMEM ? err : -EBUSY;
}

/* Changes all of @cpus or none. */
static int switch_row(const struct pmc_class_desc *class, u32 bit, struct cpumask *cpus,
		      bool disable)
{
	unsigned int cpu, undo;
	int err = 0;

	for_each_cpu(cpu, cpus) {
		if (is_disabled(class, cpu, bit) == disable)
			__cpumask_clear_cpu(cpu, cpus);
		else
			err = set_disabled(class, cpu, bit, disable);
		if (err)
			break;
	}
	for_each_cpu(undo, cpus)
		if (err && undo < cpu)
			set_disabled(class, undo, bit, !disable);
	return err;
}

static int admin_row(const struct pmc_op_pmcadmin *op)
{
	unsigned int row, cpu;
	const struct pmc_class_desc *class = pmc_find_row(op->row, &row);
	cpumask_var_t cpus;
	int err;

	if (!class || (!class->core && !class->unit))
		return -EINVAL;
	err = op->cpu == PMC_CPU_ANY ? 0 : pmc_check_cpu(op->cpu);
	if (err)
		return err;
	if (!zalloc_cpumask_var(&cpus, GFP_KERNEL))
		return -ENOMEM;

	/* A core's row stays disabled while it is offline, so "all" includes those that were on. */
	for_each_possible_cpu(cpu)
		if (op->cpu == cpu ||
		    (op->cpu == PMC_CPU_ANY &&
		     (class->unit ? cpu_online(cpu) : per_cpu_ptr(pmc_cpus, cpu)->type >= 0)))
			__cpumask_set_cpu(cpu, cpus);
	err = switch_row(class, BIT(row), cpus, op->state == PMC_STATE_DISABLED);
	free_cpumask_var(cpus);
	return err;
}

int pmc_op_admin(struct pmc_owner *owner, union pmc_args *args)
{
	const struct pmc_op_pmcadmin *op = &args->admin;
	int err = 0;

	if (!owner->privileged || !capable(CAP_SYS_ADMIN))
		return -EPERM;

	pmc_lock();
	if (op->state == PMC_STATE_DISABLED || op->state == PMC_STATE_FREE)
		err = admin_row(op);
	else if (op->state == PMC_STATE_DELETED && op->cpu == PMC_CPU_ANY && !op->row)
		pmc_evict(NULL);
	else
		err = -EINVAL;
	pmc_unlock();
	return err;
}
