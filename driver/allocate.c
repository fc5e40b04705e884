// SPDX-License-Identifier: GPL-2.0-only
/* PMCALLOCATE: from what the caller asks for to a group that is safe to program. */
#include "log.h"

#include <linux/uaccess.h>

#define TASK_FLAGS     (PMC_F_INHERITED | PMC_F_THREAD | PMC_F_START_ON_EXEC)
#define SAMPLING_FLAGS (PMC_F_CALLCHAIN | PMC_F_USERCALLCHAIN | PMC_F_FREQUENCY)
#define EVENT_MIN_SIZE offsetofend(struct pmc_event_config, out_count)

static const u32 mode_flags[] = {
	[PMC_MODE_SS] = PMC_F_MULTIPLEX | SAMPLING_FLAGS,
	[PMC_MODE_SC] = PMC_F_MULTIPLEX,
	[PMC_MODE_TS] = PMC_F_MULTIPLEX | SAMPLING_FLAGS | TASK_FLAGS,
	[PMC_MODE_TC] = PMC_F_MULTIPLEX | TASK_FLAGS | PMC_F_TALLIED | PMC_F_LOGGED,
};

static bool samples(enum pmc_mode mode)
{
	return mode == PMC_MODE_SS || mode == PMC_MODE_TS;
}

static int check_flags(const struct pmc_op_pmcallocate *op)
{
	if (op->flags & ~(mode_flags[PMC_MODE_TS] | mode_flags[PMC_MODE_TC]))
		return -EOPNOTSUPP;
	if (op->flags & ~mode_flags[array_index_nospec(op->mode, ARRAY_SIZE(mode_flags))])
		return -EINVAL;
	if (op->flags & PMC_F_PER_THREAD && op->flags & (PMC_F_PER_PROCESS | PMC_F_LOG_PROCEXIT))
		return -EINVAL;
	/* A logged count has no times by which to scale it. */
	if (op->flags & PMC_F_MULTIPLEX && op->flags & PMC_F_LOGGED)
		return -EINVAL;
	if (op->flags & PMC_F_USERCALLCHAIN && !(op->flags & PMC_F_CALLCHAIN))
		return -EINVAL;
	return !samples(op->mode) && (op->sample_fields || op->stack_size) ? -EINVAL : 0;
}

static int check_cpu(const struct pmc_owner *owner, const struct pmc_op_pmcallocate *op,
		     struct pmc_why *why)
{
	if (op->mode == PMC_MODE_TC || op->mode == PMC_MODE_TS)
		return op->cpu == PMC_CPU_ANY ? 0 : -EINVAL;
	if (op->cpu < 0 || op->cpu >= nr_cpu_ids)
		return -EINVAL;

	if (!pmc_may_count_cpus(owner))
		why->reason = PMC_REASON_SYSTEM_MODE;
	else if (op->sample_fields & PMC_SAMPLE_USER_STATE && !pmc_is_privileged(owner))
		why->reason = PMC_REASON_OTHERS_MEMORY;
	if (why->reason)
		return -EPERM;
	return cpu_online(op->cpu) ? 0 : -ENXIO;
}

static int check_request(const struct pmc_owner *owner, const struct pmc_op_pmcallocate *op,
			 struct pmc_why *why)
{
	int err = pmc_check_element_size(op->event_size, EVENT_MIN_SIZE);

	if (err)
		return err;
	if (op->mode > PMC_MODE_TC || !op->nevents || op->nevents > PMC_GROUP_MAX)
		return -EINVAL;
	return check_flags(op) ?: check_cpu(owner, op, why);
}

static int find_class(struct pmc *pmc, const struct pmc_event_config *event, struct pmc_why *why)
{
	pmc_for_each_class(class) {
		if (class->id != event->class_id || class->subclass != event->subclass)
			continue;
		pmc->class = class;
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
	/* A task migrates while it is on no CPU: in nobody's turn, and in none of its runs. */
	if (group->migrations &&
	    (group->flags & PMC_F_LOG_PROCCSW || (group->core && group->flags & PMC_F_MULTIPLEX)))
		return -EOPNOTSUPP;
	return 0;
}

static int make_sampler(const struct pmc_group *group, struct pmc *pmc, u64 *count)
{
	if (!(pmc->class->caps & PMC_CAP_INTERRUPT))
		return -EOPNOTSUPP;
	for (unsigned int type = 0; type < pmc_pmu.ncores; type++) {
		pmc->needs[type].select |= PMC_SELECT_INT;
		pmc->needs[type].alone = true;
	}
	return pmc_period_set(pmc, count, group->flags & PMC_F_FREQUENCY);
}

static int add_event(struct pmc_group *group, unsigned int index,
		     struct pmc_event_config __user *from, u32 size, struct pmc_why *why)
{
	struct pmc *pmc = &group->pmcs[index];
	struct pmc_event_config event;
	int err;

	err = copy_struct_from_user(&event, sizeof(event), from, size);
	if (!err)
		err = translate(group, pmc, &event, why);
	if (!err && group->samplers)
		err = make_sampler(group, pmc, &event.count);
	if (!err)
		err = admit(group, index);
	if (err)
		return err;
	if (!group->samplers)
		group->bias[index] = event.count;
	pmc->log_id = event.log_id ?: group->id + index;

	/* Now, as nothing may fail once the group is installed. */
	if (put_user(group->id + index, &from->out_id) || put_user(pmc->rings, &from->out_rings))
		return -EFAULT;
	return put_user(event.count, &from->out_count);
}

static int init_sampling(struct pmc_group *group, const struct pmc_op_pmcallocate *op)
{
	int err = pmc_capture_configure(group, op->sample_fields, op->stack_size);

	if (err)
		return err;
	group->samplers = __alloc_percpu_gfp(op->nevents * sizeof(struct pmc_sampler),
					     __alignof__(struct pmc_sampler), GFP_KERNEL_ACCOUNT);
	group->core_only = false;
	group->hooks = BIT(PMC_HOOKS_NMI);
	return group->samplers ? 0 : -ENOMEM;
}

static int init_group(struct pmc_group *group, struct pmc_owner *owner,
		      const struct pmc_op_pmcallocate *op)
{
	size_t size = sizeof(struct pmc_counts) + op->nevents * sizeof(local64_t);

	group->owner = owner;
	group->flags = op->flags;
	group->state = PMC_STATE_ALLOCATED;
	group->npmcs = op->nevents;
	group->cpu = op->cpu;
	group->core_only = true;
	group->privileged = pmc_is_privileged(owner);
	group->attached = op->cpu != PMC_CPU_ANY;
	group->logs = samples(op->mode) || op->flags & PMC_F_LOGGED;
	INIT_LIST_HEAD(&group->sets);
	INIT_LIST_HEAD(&group->tallies);
	if (op->flags & PMC_F_LOG_PROCEXIT && !(op->flags & PMC_F_PER_PROCESS)) {
		group->flags |= PMC_F_PER_PROCESS;
		group->drops_tallies = true;
	}

	group->counts = __alloc_percpu_gfp(size, __alignof__(struct pmc_counts),
					   GFP_KERNEL_ACCOUNT);
	if (!group->counts)
		return -ENOMEM;
	return samples(op->mode) ? init_sampling(group, op) : 0;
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

	err = check_request(owner, op, why);
	if (err)
		return err;
	group = kzalloc(struct_size(group, pmcs, op->nevents), GFP_KERNEL_ACCOUNT);
	if (!group)
		return -ENOMEM;
	err = init_group(group, owner, op) ?: pmc_owner_reserve_id(owner, &group->id);
	if (err)
		goto out_group;
	err = fill_and_install(group, op, why);
	if (err)
		goto out_id;
	if (group->stack_size)
		WRITE_ONCE(owner->unwinds, true);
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
