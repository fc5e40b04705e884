// SPDX-License-Identifier: GPL-2.0-only
/* PMCALLOCATE: from what the caller asks for to a group that is safe to program. */
#include "owner.h"

#include <linux/uaccess.h>

#define TASK_FLAGS (PMC_F_INHERITED | PMC_F_THREAD | PMC_F_START_ON_EXEC | PMC_F_TALLIED)
#define EVENT_MIN_SIZE offsetofend(struct pmc_event_config, out_rings)

static int check_request(const struct pmc_owner *owner, const struct pmc_op_pmcallocate *op,
			 struct pmc_why *why)
{
	if (op->mode > PMC_MODE_TC || !op->nevents || op->nevents > PMC_GROUP_MAX)
		return -EINVAL;
	if (op->flags & ~(TASK_FLAGS | PMC_F_MULTIPLEX))
		return -EOPNOTSUPP;
	if ((op->flags & PMC_F_TALLIED) == PMC_F_TALLIED)
		return -EINVAL;

	switch (op->mode) {
	case PMC_MODE_TC:
		return op->cpu == PMC_CPU_ANY ? 0 : -EINVAL;
	case PMC_MODE_SC:
		if (op->flags & TASK_FLAGS || op->cpu < 0 || op->cpu >= nr_cpu_ids)
			return -EINVAL;
		if (!pmc_may_count_cpus(owner)) {
			why->reason = PMC_REASON_SYSTEM_MODE;
			return -EPERM;
		}
		return cpu_online(op->cpu) ? 0 : -ENXIO;
	default:
		return -EOPNOTSUPP;
	}
}

static int find_class(struct pmc *pmc, const struct pmc_event_config *event, struct pmc_why *why)
{
	for (struct pmc_class_desc *const *class = pmc_classes; *class; class++) {
		if ((*class)->id != event->class_id || (*class)->subclass != event->subclass)
			continue;
		pmc->class = *class;
		if (pmc->class->rows)
			return 0;
		why->reason = pmc_pmu.absent;
		return -ENODEV;
	}
	return -EINVAL;
}

static int translate_type(struct pmc *pmc, const struct pmc_config *config, unsigned int type,
			  u64 open_rings, struct pmc_why *why)
{
	struct pmc_need *need = &pmc->needs[type];
	bool has_rows = pmc->class->core || pmc->class->unit;

	if (config->reserved || (!has_rows && (config->extra || config->rows)))
		return -EINVAL;
	why->reason = pmc->class->translate(pmc, config, type, open_rings);
	if (config->rows)
		need->rows &= config->rows;
	if (!why->reason && has_rows && !need->rows)
		why->reason = PMC_REASON_ROWS;
	return why->reason ? -EINVAL : 0;
}

static int translate(struct pmc_group *group, struct pmc *pmc, const struct pmc_event_config *event,
		     struct pmc_why *why)
{
	u64 open_rings = group->privileged ? PMC_SELECT_RINGS : PMC_SELECT_USR;
	unsigned int ntypes;
	int err;

	err = find_class(pmc, event, why);
	if (err)
		return err;
	ntypes = pmc->class->core ? pmc_pmu.ncores : 1;
	if (event->core_types >> ntypes)
		return -EINVAL;

	pmc_for_each_bit(type, event->core_types ?: BIT(ntypes) - 1) {
		err = translate_type(pmc, &event->config[event->core_types ? type : 0], type,
				     open_rings, why);
		if (err)
			return err;
	}
	pmc->tag = event->tag;

	why->reason = group->privileged ? PMC_REASON_NONE : pmc_needs_privilege(pmc);
	return why->reason ? -EPERM : 0;
}

/* Notes what the PMC asks of the driver, and checks that it suits the group. */
static int admit(struct pmc_group *group, unsigned int index)
{
	const struct pmc *pmc = &group->pmcs[index];
	const struct pmc_unit *unit = pmc->class->unit;

	if (unit != group->pmcs[0].class->unit || (unit && group->cpu == PMC_CPU_ANY))
		return -EINVAL;
	group->core |= pmc->class->core;
	group->core_only &= pmc->class->core;
	if (!unit)
		group->hooks |= BIT(PMC_HOOKS_TASKS);
	if (pmc->class != &pmc_class_soft)
		goto out;

	switch (pmc->source) {
	case PMC_SOURCE_MIGRATIONS:
		group->hooks |= BIT(PMC_HOOKS_MIGRATIONS);
		if (group->cpu == PMC_CPU_ANY)
			group->migrations |= BIT(index);
		break;
	case PMC_SOURCE_USER_FAULTS:
	case PMC_SOURCE_KERNEL_FAULTS:
	case PMC_SOURCE_FAULTS:
		group->hooks |= BIT(PMC_HOOKS_FAULTS);
		break;
	}
out:
	/* A task migrates while it is on no CPU, and so in nobody's turn. */
	return group->migrations && group->core && group->flags & PMC_F_MULTIPLEX ? -EOPNOTSUPP : 0;
}

static int add_event(struct pmc_group *group, unsigned int index,
		     struct pmc_event_config __user *from, u32 size, struct pmc_why *why)
{
	struct pmc *pmc = &group->pmcs[index];
	struct pmc_event_config event;
	int err;

	err = copy_struct_from_user(&event, sizeof(event), from, size) ?:
		      translate(group, pmc, &event, why) ?: admit(group, index);
	if (err)
		return err;
	group->bias[index] = event.count;
	/* Now, as nothing may fail once the group is installed. */
	return put_user(group->id + index, &from->out_id) ?: put_user(pmc->rings, &from->out_rings);
}

static struct pmc_group *new_group(const struct pmc_owner *owner,
				   const struct pmc_op_pmcallocate *op)
{
	struct pmc_group *group = kzalloc(struct_size(group, pmcs, op->nevents), GFP_KERNEL_ACCOUNT);

	if (!group)
		return NULL;
	group->counts = __alloc_percpu_gfp(sizeof(struct pmc_counts) + op->nevents * sizeof(local64_t),
					   __alignof__(struct pmc_counts), GFP_KERNEL_ACCOUNT);
	if (!group->counts) {
		kfree(group);
		return NULL;
	}
	group->owner = owner;
	group->flags = op->flags;
	group->state = PMC_STATE_ALLOCATED;
	group->npmcs = op->nevents;
	group->cpu = op->cpu;
	group->core_only = true;
	group->privileged = pmc_is_privileged(owner);
	group->attached = op->cpu != PMC_CPU_ANY;
	INIT_LIST_HEAD(&group->sets);
	INIT_LIST_HEAD(&group->tallies);
	return group;
}

static int fill_and_install(struct pmc_group *group, const struct pmc_op_pmcallocate *op,
			    struct pmc_why *why)
{
	void __user *event = u64_to_user_ptr(op->events);

	for (unsigned int i = 0; i < op->nevents; i++, event += op->event_size) {
		int err = add_event(group, i, event, op->event_size, why);

		if (err) {
			why->culprits = BIT(i);
			return err;
		}
	}
	why->group = group;
	return pmc_group_install(group, why);
}

static int allocate(struct pmc_owner *owner, const struct pmc_op_pmcallocate *op,
		    struct pmc_why *why)
{
	struct pmc_group *group;
	int err;

	err = pmc_check_element_size(op->event_size, EVENT_MIN_SIZE) ?: check_request(owner, op, why);
	if (err)
		return err;
	group = new_group(owner, op);
	if (!group)
		return -ENOMEM;
	err = pmc_owner_reserve_id(owner, &group->id);
	if (err)
		goto out_group;
	err = fill_and_install(group, op, why);
	if (err)
		goto out_id;
	pmc_owner_publish(owner, group);
	return 0;

out_id:
	pmc_owner_free_id(owner, group->id);
out_group:
	pmc_group_free(group);
	return err;
}

int pmc_op_allocate(struct pmc_owner *owner, union pmc_args *args)
{
	struct pmc_why why = {};
	int err = allocate(owner, &args->allocate, &why);

	args->allocate.out_reason = why.reason;
	args->allocate.out_culprits = why.culprits;
	return err;
}
