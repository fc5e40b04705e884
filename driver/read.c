// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reading and setting counts. A read takes no lock: it finds the group with
 * preemption off, and interrupts only the CPUs that have it loaded.
 */
#include "count.h"

/* Throughout, @n is at least one. */
static __always_inline void add_folded(const struct pmc_group *group,
				       const struct pmc_counts *except, size_t first, size_t n,
				       u64 *values)
{
	struct pmc_counts *counts;

	pmc_for_each_visited(counts, group) {
		size_t i = 0;

		if (counts == except)
			continue;
		do
			values[i] += local64_read(&counts->values[first + i]);
		while (++i != n);
	}
}

/* What the CPUs have folded so far. */
static __always_inline void sum_folded(const struct pmc_group *group, size_t first, size_t n,
				       u64 *values)
{
	for (size_t i = 0; i != n; i++)
		values[i] = READ_ONCE(group->bias[first + i]);
	add_folded(group, NULL, first, n, values);
}

void pmc_group_sum(const struct pmc_group *group, unsigned int first, unsigned int n, u64 *values)
{
	sum_folded(group, first, n, values);
}

/*
 * A read can do without a fold, which spares the clock and every other row, if
 * @group just counts on this CPU. Returns its use, or NULL. Needs interrupts off.
 */
static __always_inline const struct pmc_use *use_to_peek(const struct pmc_group *group,
							 const struct pmc_cpu *cpu)
{
	const struct pmc_use *use = pmc_plan_use(cpu->plan, group);

	if (unlikely(!use || !this_cpu_ptr(group->counts)->counting || use->status ||
		     !cpu->counted))
		return NULL;
	return use;
}

/* What @row has counted since the last fold. */
static __always_inline u64 peek(struct pmc_group *group, const struct pmc_cpu *cpu, size_t row)
{
	const struct pmc_row *hw = &pmc_pmu.rows[row];
	u64 delta = (pmc_rdpmc(hw) - cpu->last[row]) & hw->mask;

	if (unlikely(delta > hw->limit))
		atomic_or(PMC_STATUS_SPOILED, &group->status);
	return delta;
}

static noinline void fold_and_sum(struct pmc_group *group, size_t first, size_t n, u64 *values)
{
	pmc_switch_update(NULL);
	pmc_group_sum(group, first, n, values);
}

/* For a group that no other CPU had loaded when the read began. Needs interrupts off. */
static __always_inline void sum_here(struct pmc_group *group, size_t first, size_t n, u64 *values)
{
	const struct pmc_cpu *cpu = this_cpu_ptr(pmc_cpus);
	struct pmc_counts *counts = this_cpu_ptr(group->counts);
	const struct pmc_use *use = use_to_peek(group, cpu);
	size_t i = 0;

	if (unlikely(!counts->counting))
		return sum_folded(group, first, n, values);
	if (unlikely(!use))
		return fold_and_sum(group, first, n, values);
	do
		values[i] = peek(group, cpu, use->source[first + i]) +
			    local64_read(&counts->values[first + i]) +
			    READ_ONCE(group->bias[first + i]);
	while (++i != n);
	add_folded(group, counts, first, n, values);
}

/* The arguments of sum_here(), on their way to another CPU. */
struct sum_request {
	struct pmc_group *group;
	size_t first, n;
	u64 *values;
};

static void sum_on_request(void *arg)
{
	const struct sum_request *request = arg;

	/* Either one PMC or the first few are read. Knowing which spares registers. */
	if (request->first)
		sum_here(request->group, request->first, 1, request->values);
	else
		sum_here(request->group, 0, request->n, request->values);
}

/* A read of the PMCs from @first to before @end, which several CPUs add to. */
struct collection {
	struct pmc_group *group;
	size_t first, end;
	atomic64_t sums[PMC_GROUP_MAX];
};

static void contribute_folded(struct collection *collection, struct pmc_counts *counts)
{
	for (size_t i = collection->first; i != collection->end; i++)
		atomic64_add(local64_read(&counts->values[i]), &collection->sums[i]);
}

static noinline void fold_and_contribute(struct collection *collection)
{
	pmc_switch_update(NULL);
	contribute_folded(collection, this_cpu_ptr(collection->group->counts));
}

/* All of this CPU's share: it may have folded some since the reader chose it. */
static void contribute(void *arg)
{
	const struct pmc_cpu *cpu = this_cpu_ptr(pmc_cpus);
	struct collection *collection = arg;
	struct pmc_group *group = collection->group;
	struct pmc_counts *counts = this_cpu_ptr(group->counts);
	const struct pmc_use *use = use_to_peek(group, cpu);
	size_t i = collection->first, end = collection->end;

	if (!use)
		return fold_and_contribute(collection);
	do
		atomic64_add(peek(group, cpu, use->source[i]) + local64_read(&counts->values[i]),
			     &collection->sums[i]);
	while (++i != end);
}

static noinline void collect(struct pmc_group *group, size_t first, size_t n, u64 *values)
{
	struct collection collection __uninitialized;
	struct cpumask *cpus = pmc_no_callees();
	struct pmc_counts *counts;

	collection.group = group;
	collection.first = first;
	collection.end = first + n;
	for (size_t i = first; i != first + n; i++)
		atomic64_set(&collection.sums[i], READ_ONCE(group->bias[i]));

	pmc_for_each_visited(counts, group) {
		if (pmc_is_loaded(group, counts->host))
			__cpumask_set_cpu(counts->host->nr, cpus);
		else
			contribute_folded(&collection, counts);
	}
	on_each_cpu_mask(cpus, contribute, &collection, true);

	for (size_t i = 0; i != n; i++)
		values[i] = atomic64_read(&collection.sums[first + i]);
}

static __always_inline bool sum_without_fold(struct pmc_group *group, size_t first, size_t n,
					     u64 *values)
{
	const struct pmc_cpu *loaded;

	if (unlikely(!group->core_only))
		return group->box && pmc_box_peek(group, first, n, values);
	if (!pmc_find_loaded(group, &loaded)) {
		collect(group, first, n, values);
	} else if (loaded == this_cpu_ptr(pmc_cpus)) {
		local_irq_disable();
		sum_here(group, first, n, values);
		local_irq_enable();
	} else if (!loaded) {
		pmc_group_sum(group, first, n, values);
	} else {
		struct sum_request request = { group, first, n, values };

		/* This fails only if that CPU has just gone offline. */
		return !smp_call_function_single(loaded->nr, sum_on_request, &request, true);
	}
	return true;
}

static noinline void update_and_sum(struct pmc_group *group, unsigned int first, unsigned int n,
				    u64 *values)
{
	pmc_group_update(group);
	pmc_group_sum(group, first, n, values);
}

static __always_inline int read_plain(struct pmc_group *group, unsigned int first, unsigned int n,
				      u64 *values)
{
	u32 status;

	if (unlikely(!sum_without_fold(group, first, n, values)))
		update_and_sum(group, first, n, values);
	status = atomic_read(&group->status);
	if (likely(!(status & (PMC_STATUS_SPOILED | PMC_STATUS_ESTIMATED))))
		return 0;
	return status & PMC_STATUS_SPOILED ? -EIO : -EDOM;
}

/* Needs owner->lock. @old may be NULL. */
static __always_inline int write(struct pmc_owner *owner, u32 id, u64 value, u64 *old)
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

/* The last word on a measurement does not wait for the timer to find an intruder. */
static bool needs_audit(const struct pmc_group *group)
{
	return group->core && READ_ONCE(group->state) == PMC_STATE_STOPPED;
}

static void sum_times(const struct pmc_group *group, u64 *enabled, u64 *running)
{
	struct pmc_counts *counts;
	u64 total = 0, waiting = 0;

	pmc_for_each_visited(counts, group) {
		total += local64_read(&counts->enabled);
		waiting += local64_read(&counts->waiting);
	}
	*enabled = total;
	*running = total - min(waiting, total);
}

static __always_inline void read_full(struct pmc_group *group, struct pmc_op_read *op, u64 *values)
{
	if (needs_audit(group))
		pmc_call_loaded(group, pmc_switch_audit);
	pmc_group_update(group);
	sum_folded(group, 0, op->nvalues, values);
	sum_times(group, &op->out_enabled, &op->out_running);
}

static __always_inline int read_group(struct pmc_group *group, struct pmc_op_read *op, u64 *values)
{
	int err = 0;

	if (!op->nvalues || op->nvalues > group->npmcs)
		return -EINVAL;
	op->nvalues = array_index_nospec(op->nvalues, group->npmcs + 1);
	if (likely(op->flags & PMC_READ_PLAIN))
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

/* Notes the CPUs that must fold for the group @id. A box's CPU folds at once. */
static int prepare_reading(struct pmc_owner *owner, u32 id, struct cpumask *cpus,
			   smp_call_func_t *fold)
{
	struct pmc_group *group = pmc_owner_leader(owner, id);

	if (IS_ERR(group))
		return PTR_ERR(group);
	if (group->box)
		pmc_box_update(group);
	else
		pmc_add_loaded(group, cpus);
	if (needs_audit(group))
		*fold = pmc_switch_audit;
	return 0;
}

/* Interrupts each CPU once, and all at the same time. */
static int fold_groups(struct pmc_owner *owner, struct pmc_op_readgroups *op, struct cpumask *cpus)
{
	const u32 __user *ids = u64_to_user_ptr(op->ids);
	smp_call_func_t fold = pmc_switch_update;
	int err;
	u32 id;

	for (op->out_index = 0; op->out_index < op->ngroups; op->out_index++) {
		if (get_user(id, ids + op->out_index))
			return -EFAULT;
		preempt_disable();
		err = prepare_reading(owner, id, cpus, &fold);
		preempt_enable();
		if (err)
			return err;
		cond_resched();
	}
	on_each_cpu_mask(cpus, fold, NULL, true);
	return 0;
}

/* Returns the bytes of @count that it has filled, or an error. */
static int take_reading(struct pmc_owner *owner, u32 id, struct pmc_group_count *count)
{
	const struct pmc_group *group = pmc_owner_leader(owner, id);

	if (IS_ERR(group))
		return PTR_ERR(group);
	pmc_group_sum(group, 0, group->npmcs, count->values);
	sum_times(group, &count->enabled, &count->running);
	count->status = atomic_read(&group->status);
	count->state = READ_ONCE(group->state);
	return offsetof(struct pmc_group_count, values[group->npmcs]);
}

static int put_readings(struct pmc_owner *owner, struct pmc_op_readgroups *op)
{
	const u32 __user *ids = u64_to_user_ptr(op->ids);
	void __user *counts = u64_to_user_ptr(op->counts);
	struct pmc_group_count count __uninitialized;
	int size;
	u32 id;

	for (op->out_index = 0; op->out_index < op->ngroups; op->out_index++) {
		if (get_user(id, ids + op->out_index))
			return -EFAULT;
		preempt_disable();
		size = take_reading(owner, id, &count);
		preempt_enable();
		if (size < 0)
			return size;
		if (pmc_words_to_user(counts + (size_t)op->out_index * op->count_size, &count,
				      size))
			return -EFAULT;
		cond_resched();
	}
	return 0;
}

int pmc_op_readgroups(struct pmc_owner *owner, union pmc_args *args)
{
	struct pmc_op_readgroups *op = &args->readgroups;
	cpumask_var_t cpus;
	int err;

	op->out_index = 0;
	if (op->flags)
		return -EOPNOTSUPP;
	if (op->reserved || op->ngroups > PMC_FILE_GROUPS_MAX)
		return -EINVAL;
	err = pmc_check_element_size(op->count_size, sizeof(struct pmc_group_count));
	if (err)
		return err;

	if (!zalloc_cpumask_var(&cpus, GFP_KERNEL))
		return -ENOMEM;
	err = fold_groups(owner, op, cpus);
	free_cpumask_var(cpus);
	return err ?: put_readings(owner, op);
}
