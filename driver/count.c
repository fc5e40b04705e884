// SPDX-License-Identifier: GPL-2.0-only
/*
 * Starting and stopping. These take no lock: they find the group with
 * preemption off, and interrupt only the CPUs that have it loaded.
 */
#include "count.h"

/* Needs preemption off. */
void pmc_call_several(const struct pmc_group *group, smp_call_func_t func)
{
	struct cpumask *cpus = pmc_no_callees();

	pmc_add_loaded(group, cpus);
	on_each_cpu_mask(cpus, func, NULL, true);
}

/* Runs @func on each CPU that has @group loaded, or may be loading it after a change. */
void pmc_group_call(struct pmc_group *group, smp_call_func_t func)
{
	preempt_disable();
	/* Pairs with announce(). */
	smp_mb();
	pmc_call_loaded(group, func);
	preempt_enable();
}

static __always_inline bool waits_for_exec(const struct pmc_group *group, u32 state)
{
	return state == PMC_STATE_ALLOCATED && group->flags & PMC_F_START_ON_EXEC;
}

static __always_inline int set_state(struct pmc_group *group, u32 state)
{
	u32 old = READ_ONCE(group->state);

	/* The exchange is the full barrier that announce() pairs with. */
	do {
		if (unlikely(old == PMC_STATE_DELETED))
			return -ECANCELED;
		if (unlikely(state == PMC_STATE_RUNNING && waits_for_exec(group, old)))
			return 0;
	} while (!try_cmpxchg(&group->state, &old, state));
	pmc_group_update(group);
	return 0;
}

/* From the exec hook, with preemption off. */
void pmc_group_start_on_exec(struct pmc_group *group)
{
	if (READ_ONCE(group->state) == PMC_STATE_ALLOCATED &&
	    cmpxchg(&group->state, PMC_STATE_ALLOCATED, PMC_STATE_RUNNING) == PMC_STATE_ALLOCATED)
		pmc_group_update(group);
}

void pmc_group_stop(struct pmc_group *group)
{
	preempt_disable();
	set_state(group, PMC_STATE_STOPPED);
	preempt_enable();
}

/* Under owner->lock, which keeps the log from being closed meanwhile. */
static int prepare_start(struct pmc_owner *owner, struct pmc_group *group)
{
	struct pmc_why why = {};

	if (group->logs && !rcu_access_pointer(owner->log))
		return -ENODATA;
	return pmc_attach_caller(group, &why);
}

static noinline int start_slowly(struct pmc_owner *owner, u32 id)
{
	struct pmc_group *group;
	int err;

	err = mutex_lock_killable(&owner->lock);
	if (err)
		return err;
	group = pmc_owner_leader(owner, id);
	err = PTR_ERR_OR_ZERO(group) ?: prepare_start(owner, group);
	if (!err) {
		preempt_disable();
		err = set_state(group, PMC_STATE_RUNNING);
		preempt_enable();
	}
	mutex_unlock(&owner->lock);
	return err;
}

int pmc_op_start(struct pmc_owner *owner, union pmc_args *args)
{
	struct pmc_group *group;
	int err;

	preempt_disable();
	group = pmc_owner_leader(owner, args->simple.id);
	if (!IS_ERR(group) && unlikely(!READ_ONCE(group->attached) || group->logs)) {
		preempt_enable();
		return start_slowly(owner, args->simple.id);
	}
	err = PTR_ERR_OR_ZERO(group) ?: set_state(group, PMC_STATE_RUNNING);
	preempt_enable();
	return err;
}

int pmc_op_stop(struct pmc_owner *owner, union pmc_args *args)
{
	struct pmc_group *group;
	int err;

	preempt_disable();
	group = pmc_owner_leader(owner, args->simple.id);
	err = PTR_ERR_OR_ZERO(group) ?: set_state(group, PMC_STATE_STOPPED);
	preempt_enable();
	return err;
}
