// SPDX-License-Identifier: GPL-2.0-only
/*
 * Who is watched. A process is one record, however many threads it has. A
 * thread has its own only while something counts it apart from its process.
 */
#include "driver.h"

struct hlist_head pmc_targets[1 << PMC_HASH_BITS];
DEFINE_RAW_SPINLOCK(pmc_target_lock);
unsigned int pmc_ntargets;

/* One attach or detach. It remembers its last step, as threads tend to share sets. */
struct edit {
	struct pmc_target *process;
	const struct task_struct *except;
	struct pmc_group *group;
	bool add;
	bool commit;
	struct pmc_set *from, *to;
	struct pmc_why *why;
};

static struct pmc_set *set_of(const struct pmc_target *target)
{
	return rcu_dereference_sched(target->set);
}

static void assign(struct pmc_target *target, struct pmc_set *set)
{
	struct pmc_set *old = set_of(target);

	pmc_set_get(set);
	list_move(&target->node, &set->targets);
	rcu_assign_pointer(target->set, set);
	if (old)
		pmc_set_put(old);
}

/* A thread goes behind @neighbour in its process's list. */
static void insert(struct pmc_target *target, const void *key, struct pmc_set *set,
		   struct pmc_target *neighbour)
{
	lockdep_assert_held(&pmc_target_lock);
	target->key = key;
	INIT_LIST_HEAD(&target->node);
	INIT_LIST_HEAD(&target->threads);
	assign(target, set);
	if (neighbour) {
		target->process = neighbour->process ?: neighbour;
		list_add(&target->threads, &neighbour->threads);
		WRITE_ONCE(target->process->users, target->process->users + 1);
	}
	hlist_add_head_rcu(&target->hash, &pmc_targets[hash_ptr(key, PMC_HASH_BITS)]);
	pmc_ntargets++;
}

static void erase(struct pmc_target *target)
{
	lockdep_assert_held(&pmc_target_lock);
	hlist_del_rcu(&target->hash);
	list_del(&target->node);
	pmc_set_put(set_of(target));
	pmc_ntargets--;
	kfree_rcu(target, rcu);
}

static void prune_process(struct pmc_target *process)
{
	const struct signal_struct *signal = process->key;

	if (!process->users && (!set_of(process)->ngroups || !atomic_read(&signal->live)))
		erase(process);
}

static void put_process(struct pmc_target *process)
{
	WRITE_ONCE(process->users, process->users - 1);
	prune_process(process);
}

static void erase_thread(struct pmc_target *thread)
{
	struct pmc_target *process = thread->process;

	list_del(&thread->threads);
	erase(thread);
	put_process(process);
}

static bool same_groups(const struct pmc_set *a, const struct pmc_set *b)
{
	return a == b || (!a->ngroups && !b->ngroups);
}

/* Returns the process's record with a user added, and sees to it that @task has one if asked. */
static struct pmc_target *get_records(struct task_struct *task, bool thread)
{
	struct pmc_target *new_process = kzalloc(sizeof(*new_process), GFP_KERNEL_ACCOUNT);
	struct pmc_target *new_thread = kzalloc(sizeof(*new_thread), GFP_KERNEL_ACCOUNT);
	struct pmc_target *process = NULL;

	if (new_process && new_thread) {
		raw_spin_lock_irq(&pmc_target_lock);
		process = pmc_target_find(task->signal);
		if (!process) {
			swap(process, new_process);
			insert(process, task->signal, pmc_empty_set, NULL);
		}
		WRITE_ONCE(process->users, process->users + 1);
		if (thread && !pmc_target_find(task)) {
			insert(new_thread, task, set_of(process), process);
			new_thread = NULL;
		}
		raw_spin_unlock_irq(&pmc_target_lock);
		/* The exit hook sees the records, or we see that the task is exiting. */
		smp_mb();
	}
	kfree(new_process);
	kfree(new_thread);
	return process;
}

static void put_records(struct pmc_target *process, struct task_struct *task)
{
	struct pmc_target *thread;

	raw_spin_lock_irq(&pmc_target_lock);
	thread = pmc_target_find(task);
	if (thread &&
	    (READ_ONCE(task->flags) & PF_EXITING || same_groups(set_of(thread), set_of(process))))
		erase_thread(thread);
	put_process(process);
	raw_spin_unlock_irq(&pmc_target_lock);
}

/* The hooks may change or remove the record while its new set is being made. */
static int edit_record(struct edit *edit, const void *key)
{
	for (;;) {
		struct pmc_target *target;
		bool done;

		raw_spin_lock_irq(&pmc_target_lock);
		target = pmc_target_find(key);
		if (target && (target->process ?: target) != edit->process)
			target = NULL;
		done = !target || set_of(target) == edit->from;
		if (!done)
			edit->from = set_of(target);
		else if (target && edit->commit)
			assign(target, edit->to);
		raw_spin_unlock_irq(&pmc_target_lock);
		if (done)
			return 0;

		edit->to = pmc_set_edit(edit->from, edit->group, edit->add, edit->why);
		if (IS_ERR(edit->to))
			return PTR_ERR(edit->to);
	}
}

/* A new thread joins the list next to its creator: before its turn, or with the edit inherited. */
static int edit_process(struct edit *edit)
{
	struct list_head *threads = &edit->process->threads;
	struct pmc_target *thread;
	LIST_HEAD(todo);
	int err;

	err = edit_record(edit, edit->process->key);
	raw_spin_lock_irq(&pmc_target_lock);
	list_splice_init(threads, &todo);
	while (!err && (thread = list_first_entry_or_null(&todo, struct pmc_target, threads))) {
		const void *key = thread->key;

		raw_spin_unlock_irq(&pmc_target_lock);
		if (key != edit->except)
			err = edit_record(edit, key);
		cond_resched();
		raw_spin_lock_irq(&pmc_target_lock);
		thread = list_first_entry_or_null(&todo, struct pmc_target, threads);
		if (thread && thread->key == key)
			list_move(&thread->threads, threads);
	}
	list_splice(&todo, threads);
	raw_spin_unlock_irq(&pmc_target_lock);
	return err;
}

static int check_edit(const struct edit *edit, struct task_struct *task, bool thread)
{
	const struct pmc_target *target;
	int err = 0;

	raw_spin_lock_irq(&pmc_target_lock);
	target = thread ? pmc_target_find(task) : edit->process;
	if (thread ? READ_ONCE(task->flags) & PF_EXITING : !atomic_read(&task->signal->live))
		err = -ESRCH;
	else if (pmc_set_has(set_of(target), edit->group) == edit->add)
		err = edit->add ? -EEXIST : -EINVAL;
	raw_spin_unlock_irq(&pmc_target_lock);
	return err;
}

/**
 * pmc_target_edit() - add a group to what counts a task, or take it away
 * @task: the task; the caller holds a reference
 * @thread: only that thread, not its process
 * @except: a thread of that process to leave as it is, or NULL
 * @group: the group
 * @add: which of the two
 * @why: the details of a refusal
 *
 * The CPUs that run the task are not told.
 */
int pmc_target_edit(struct task_struct *task, bool thread, struct task_struct *except,
		    struct pmc_group *group, bool add, struct pmc_why *why)
{
	struct edit edit = { .except = except, .group = group, .add = add, .why = why };
	int err;

	lockdep_assert_held(&pmc_mutex);
	/* A record of its own keeps it from following its process's. */
	edit.process = except ? get_records(except, true) : get_records(task, thread);
	if (!edit.process)
		return -ENOMEM;

	/* A dry run makes all the sets, so that a refusal changes nothing. */
	err = check_edit(&edit, task, thread);
	while (!err) {
		err = thread ? edit_record(&edit, task) : edit_process(&edit);
		if (edit.commit)
			break;
		edit.commit = !err;
	}
	if (err && edit.commit)
		pmc_group_mark(group, PMC_STATUS_SPOILED);
	put_records(edit.process, except ?: task);
	return err;
}

/*
 * Drops the records of a set that has no group left. A thread that is left out
 * of its process's groups needs its record, unless @all are to go.
 */
void pmc_target_forget(struct pmc_set *set, bool all)
{
	struct pmc_target *target;
	LIST_HEAD(todo);

	raw_spin_lock_irq(&pmc_target_lock);
	list_splice_init(&set->targets, &todo);
	while ((target = list_first_entry_or_null(&todo, struct pmc_target, node))) {
		list_move(&target->node, &set->targets);
		if (!target->process)
			prune_process(target);
		else if (all || !set_of(target->process)->ngroups)
			erase_thread(target);

		raw_spin_unlock_irq(&pmc_target_lock);
		cond_resched();
		raw_spin_lock_irq(&pmc_target_lock);
	}
	raw_spin_unlock_irq(&pmc_target_lock);
}

/* The set for the caller's new child, or NULL if that needs no record. */
static struct pmc_set *bequest(bool thread, struct pmc_target **neighbour)
{
	struct pmc_set *set;

	if (!thread) {
		set = pmc_set_of(current)->derived[PMC_FORKED];
		return READ_ONCE(set->ngroups) ? set : NULL;
	}
	*neighbour = pmc_target_find(current);
	if (!*neighbour)
		return NULL;
	set = set_of(*neighbour)->derived[PMC_CLONED];
	return same_groups(set, set_of((*neighbour)->process)) ? NULL : set;
}

/* The hooks below act for the calling task, with preemption off. */
void pmc_target_fork(struct task_struct *child, bool thread)
{
	const void *key = thread ? (void *)child : child->signal;
	struct pmc_target *neighbour = NULL, *target;
	struct pmc_set *set = bequest(thread, &neighbour);
	struct pmc_group *group;
	unsigned long flags;

	if (!set)
		return;
	target = pmc_alloc_atomic(sizeof(*target), READ_ONCE(set->derived[PMC_TRUSTED]->ngroups));
	if (!target) {
		pmc_count_stat(tasks_lost);
		pmc_for_each_group(group, set)
			pmc_group_mark(group, PMC_STATUS_SPOILED);
		return;
	}

	raw_spin_lock_irqsave(&pmc_target_lock, flags);
	set = bequest(thread, &neighbour);
	if (set)
		insert(target, key, set, neighbour);
	raw_spin_unlock_irqrestore(&pmc_target_lock, flags);
	if (!set)
		kfree_rcu(target, rcu);
}

static void distrust(struct pmc_target *target)
{
	struct pmc_group *group;

	if (!target)
		return;
	pmc_for_each_group(group, set_of(target))
		if (!group->privileged)
			pmc_group_mark(group, PMC_STATUS_PARTIAL);
	assign(target, set_of(target)->derived[PMC_TRUSTED]);
}

/* The caller, its process's only thread, has gained privilege by an exec. */
void pmc_target_distrust(void)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&pmc_target_lock, flags);
	distrust(pmc_target_find(current));
	distrust(pmc_target_find(current->signal));
	raw_spin_unlock_irqrestore(&pmc_target_lock, flags);
}

void pmc_target_exit(void)
{
	struct pmc_target *target;
	unsigned long flags;

	/* Threads without a record come and go without the lock. */
	if (!pmc_target_find(current) && atomic_read(&current->signal->live))
		return;

	raw_spin_lock_irqsave(&pmc_target_lock, flags);
	target = pmc_target_find(current);
	if (target)
		erase_thread(target);
	target = pmc_target_find(current->signal);
	if (target)
		prune_process(target);
	raw_spin_unlock_irqrestore(&pmc_target_lock, flags);
}
