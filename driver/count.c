// SPDX-License-Identifier: GPL-2.0-only
/*
 * Starting, stopping and reading. These take no lock: they find the group with
 * preemption off, and interrupt only the CPUs that have it loaded.
 */
#include "owner.h"

static bool has_loaded(int cpu, void *group)
{
	return pmc_is_loaded(group, per_cpu_ptr(pmc_cpus, cpu));
}

static __always_inline void call_loaded(struct pmc_group *group, smp_call_func_t func)
{
	const struct pmc_cpu *loaded = NULL;
	const struct pmc_counts *counts;

	pmc_for_each_visited(counts, group) {
		if (!pmc_is_loaded(group, counts->host))
			continue;
		if (loaded)
			return on_each_cpu_cond(has_loaded, func, group, true);
		loaded = counts->host;
	}
	if (loaded == this_cpu_ptr(pmc_cpus)) {
		local_irq_disable();
		func(NULL);
		local_irq_enable();
	} else if (loaded) {
		smp_call_function_single(loaded->nr, func, NULL, true);
	}
}

/* Runs @func on each CPU that has @group loaded, or may be loading it after a change. */
void pmc_group_call(struct pmc_group *group, smp_call_func_t func)
{
	preempt_disable();
	/* Pairs with announce(). */
	smp_mb();
	call_loaded(group, func);
	preempt_enable();
}

static __always_inline void update(struct pmc_group *group)
{
	if (unlikely(group->box))
		pmc_box_update(group);
	else
		call_loaded(group, pmc_switch_update);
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
	update(group);
	return 0;
}

/* From the exec hook, with preemption off. */
void pmc_group_start_on_exec(struct pmc_group *group)
{
	if (READ_ONCE(group->state) == PMC_STATE_ALLOCATED &&
	    cmpxchg(&group->state, PMC_STATE_ALLOCATED, PMC_STATE_RUNNING) == PMC_STATE_ALLOCATED)
		update(group);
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

static __always_inline void add_folded(const struct pmc_group *group, unsigned int first,
				       unsigned int n, u64 *values)
{
	struct pmc_counts *counts;

	pmc_for_each_visited(counts, group)
		for (unsigned int i = 0; i < n; i++)
			values[i] += local64_read(&counts->values[first + i]);
}

/* What the CPUs have folded so far. */
void pmc_group_sum(const struct pmc_group *group, unsigned int first, unsigned int n, u64 *values)
{
	for (unsigned int i = 0; i < n; i++)
		values[i] = READ_ONCE(group->bias[first + i]);
	add_folded(group, first, n, values);
}

/*
 * A group that runs on this CPU alone can be read without a fold, which spares
 * the clock and every other row. Returns false for any other.
 */
static __always_inline bool peek(const struct pmc_group *group, unsigned int first, unsigned int n,
				 u64 *values)
{
	const struct pmc_cpu *cpu = this_cpu_ptr(pmc_cpus);
	const struct pmc_use *use;
	bool done = false;

	if (!group->core_only || pmc_is_loaded_elsewhere(group, cpu))
		return false;

	local_irq_disable();
	use = pmc_plan_use(cpu->plan, group);
	if (!use || !this_cpu_ptr(group->counts)->counting || use->status || !cpu->counted)
		goto out;
	for (size_t i = 0; i < n; i++) {
		size_t row = use->source[first + i];
		const struct pmc_row *hw = &pmc_pmu.rows[row];
		u64 delta = (pmc_rdpmc(hw) - cpu->last[row]) & hw->mask;

		/* Leave it to the fold to judge a counter that has jumped. */
		if (unlikely(delta > hw->limit))
			goto out;
		values[i] = delta + READ_ONCE(group->bias[first + i]);
	}
	add_folded(group, first, n, values);
	done = true;
out:
	local_irq_enable();
	return done;
}

static noinline void update_and_sum(struct pmc_group *group, unsigned int first, unsigned int n,
				    u64 *values)
{
	update(group);
	pmc_group_sum(group, first, n, values);
}

static __always_inline int read_plain(struct pmc_group *group, unsigned int first, unsigned int n,
				      u64 *values)
{
	u32 status;

	if (!peek(group, first, n, values))
		update_and_sum(group, first, n, values);
	status = atomic_read(&group->status);
	if (likely(!(status & (PMC_STATUS_SPOILED | PMC_STATUS_ESTIMATED))))
		return 0;
	return status & PMC_STATUS_SPOILED ? -EIO : -EDOM;
}

/* Needs owner->lock. @old may be NULL. */
static int write(struct pmc_owner *owner, u32 id, u64 value, u64 *old)
{
	struct pmc_group *group = pmc_owner_group(owner, id);
	unsigned int index;
	u64 count;
	int err;

	if (IS_ERR(group))
		return PTR_ERR(group);
	index = pmc_index(group, id);
	if (!(group->pmcs[index].class->caps & PMC_CAP_WRITE))
		return -EOPNOTSUPP;
	if (READ_ONCE(group->state) == PMC_STATE_RUNNING)
		return -EBUSY;

	preempt_disable();
	err = read_plain(group, index, 1, &count);
	preempt_enable();
	if (old && err)
		return err;
	if (old)
		*old = count;
	WRITE_ONCE(group->bias[index], group->bias[index] + value - count);

	if (READ_ONCE(group->reader)) {
		/* The reader's CPU must find the bias if it finds the flag. */
		smp_store_release(&group->page_stale, true);
		pmc_group_call(group, pmc_switch_reload);
	}
	return 0;
}

int pmc_op_setcount(struct pmc_owner *owner, union pmc_args *args)
{
	struct pmc_op_pmcsetcount *op = &args->setcount;
	struct pmc_group *group = pmc_owner_group(owner, op->id);

	if (IS_ERR(group) || !group->samplers)
		return write(owner, op->id, op->count, NULL);
	if (READ_ONCE(group->state) == PMC_STATE_RUNNING)
		return -EBUSY;
	return pmc_period_set(&group->pmcs[pmc_index(group, op->id)], &op->count,
			      group->flags & PMC_F_FREQUENCY);
}

static noinline int read_write(struct pmc_owner *owner, struct pmc_op_pmcrw *op)
{
	int err;

	if (op->flags & ~(PMC_F_OLDVALUE | PMC_F_NEWVALUE))
		return -EOPNOTSUPP;
	if (op->reserved || !op->flags)
		return -EINVAL;
	err = mutex_lock_killable(&owner->lock);
	if (err)
		return err;
	err = write(owner, op->id, op->value, op->flags & PMC_F_OLDVALUE ? &op->value : NULL);
	mutex_unlock(&owner->lock);
	return err;
}

int pmc_op_rw(struct pmc_owner *owner, union pmc_args *args)
{
	struct pmc_op_pmcrw *op = &args->rw;
	struct pmc_group *group;
	int err;

	if (unlikely(op->flags != PMC_F_OLDVALUE || op->reserved))
		return read_write(owner, op);

	preempt_disable();
	group = pmc_owner_group(owner, op->id);
	err = PTR_ERR_OR_ZERO(group) ?: read_plain(group, pmc_index(group, op->id), 1, &op->value);
	preempt_enable();
	return err;
}

static noinline void read_full(struct pmc_group *group, struct pmc_op_read *op, u64 *values)
{
	struct pmc_counts *counts;
	u64 waiting = 0;

	/* The last word on a measurement does not wait for the timer to find an intruder. */
	if (group->core && READ_ONCE(group->state) == PMC_STATE_STOPPED)
		call_loaded(group, pmc_switch_audit);
	update_and_sum(group, 0, op->nvalues, values);
	pmc_for_each_visited(counts, group) {
		op->out_enabled += local64_read(&counts->enabled);
		waiting += local64_read(&counts->waiting);
	}
	op->out_running = op->out_enabled - min(waiting, op->out_enabled);
}

static __always_inline int read_group(struct pmc_group *group, struct pmc_op_read *op, u64 *values)
{
	int err = 0;

	if (!op->nvalues || op->nvalues > group->npmcs)
		return -EINVAL;
	op->nvalues = array_index_nospec(op->nvalues, group->npmcs + 1);
	if (op->flags & PMC_READ_PLAIN)
		err = read_plain(group, 0, op->nvalues, values);
	else
		read_full(group, op, values);
	op->out_status = atomic_read(&group->status);
	op->out_state = READ_ONCE(group->state);
	return err;
}

int pmc_op_read(struct pmc_owner *owner, union pmc_args *args)
{
	struct pmc_op_read *op = &args->read;
	struct pmc_group *group;
	u64 values[PMC_GROUP_MAX] __uninitialized;
	int err;

	op->out_enabled = 0;
	op->out_running = 0;
	if (op->flags & ~PMC_READ_PLAIN)
		return -EOPNOTSUPP;

	preempt_disable();
	group = pmc_owner_leader(owner, op->id);
	err = PTR_ERR_OR_ZERO(group) ?: read_group(group, op, values);
	preempt_enable();
	if (err)
		return err;
	return pmc_words_to_user(u64_to_user_ptr(op->values), values, op->nvalues * sizeof(u64));
}
