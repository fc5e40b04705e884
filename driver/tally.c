// SPDX-License-Identifier: GPL-2.0-only
/* Counts per thread or per process, for the groups that ask for them. */
#include "log.h"

#include <linux/pid_namespace.h>

/**
 * struct pmc_tally - one task's share of one group
 * @hash: in the table while the task lives
 * @key: its task_struct or signal_struct, as for a target
 * @group: the group
 * @node: in group->tallies; the owner takes it off, unless it cannot read it
 * @pid: its process
 * @tid: its thread
 * @parent: its parent process
 * @exited: it has left the table
 * @dropped: and the list
 * @final: and no CPU adds to it any more
 * @comm: its name
 * @rcu: for freeing
 * @enabled: as in &struct pmc_counts
 * @waiting: likewise
 * @values: likewise; atomic, as a process runs on many CPUs
 */
struct pmc_tally {
	struct hlist_node hash;
	const void *key;
	struct pmc_group *group;
	struct list_head node;
	struct pid *pid, *tid, *parent;
	bool exited;
	bool dropped;
	bool final;
	char comm[TASK_COMM_LEN];
	struct rcu_head rcu;
	atomic64_t enabled;
	atomic64_t waiting;
	atomic64_t values[];
};

static_assert(sizeof(struct pmc_tally) + PMC_GROUP_MAX * sizeof(u64) <= PMC_RESERVE_OBJECT_SIZE);

static struct hlist_head table[1 << PMC_HASH_BITS];
static DEFINE_RAW_SPINLOCK(tally_lock);

static struct hlist_head *bucket(const void *key)
{
	return &table[hash_ptr(key, PMC_HASH_BITS)];
}

static bool per_thread(const struct pmc_group *group)
{
	return group->flags & PMC_F_PER_THREAD;
}

static const void *key_of(const struct pmc_group *group, const struct task_struct *task)
{
	return per_thread(group) ? (const void *)task : task->signal;
}

static size_t tally_size(const struct pmc_group *group)
{
	return sizeof(struct pmc_tally) + group->npmcs * sizeof(atomic64_t);
}

/* Needs preemption off. */
struct pmc_tally *pmc_tally_find(const struct pmc_group *group, const struct task_struct *task)
{
	const void *key = key_of(group, task);
	struct pmc_tally *tally;

	hlist_for_each_entry_rcu(tally, bucket(key), hash)
		if (tally->key == key && tally->group == group)
			return tally;
	return NULL;
}

void pmc_tally_add(struct pmc_tally *tally, const struct pmc_use *use, const u64 *delta)
{
	atomic64_add(delta[PMC_SOURCE_CLOCK], &tally->enabled);
	if (use->status & PMC_STATUS_ESTIMATED)
		atomic64_add(delta[PMC_SOURCE_CLOCK], &tally->waiting);
	for (unsigned int i = 0; i < use->group->npmcs; i++)
		atomic64_add(delta[use->source[i]], &tally->values[i]);
}

void pmc_tally_add_one(struct pmc_tally *tally, unsigned int index)
{
	atomic64_inc(&tally->values[index]);
}

static void unhash(struct pmc_tally *tally)
{
	lockdep_assert_held(&tally_lock);
	if (!tally->exited)
		hlist_del_rcu(&tally->hash);
	WRITE_ONCE(tally->exited, true);
}

static void free_tally(struct rcu_head *rcu)
{
	struct pmc_tally *tally = container_of(rcu, struct pmc_tally, rcu);

	put_pid(tally->pid);
	put_pid(tally->tid);
	put_pid(tally->parent);
	kfree(tally);
}

static bool is_exiting(const struct pmc_group *group, const struct task_struct *task)
{
	if (per_thread(group))
		return READ_ONCE(task->flags) & PF_EXITING;
	return !atomic_read(&task->signal->live);
}

/* Under rcu_read_lock(). The task's ids go when it is released, which may be any moment. */
static void describe(struct pmc_tally *tally, struct pmc_group *group, struct task_struct *task)
{
	struct task_struct *named = per_thread(group) ? task : task->group_leader;

	tally->key = key_of(group, task);
	tally->group = group;
	if (!pid_alive(task))
		return;
	tally->pid = get_pid(task_tgid(task));
	tally->tid = get_pid(task_pid(named));
	tally->parent = get_pid(task_tgid(rcu_dereference(task->real_parent)));
	memcpy(tally->comm, named->comm, TASK_COMM_LEN - 1);
}

/* Detached groups keep their tallies, so the limit on a task's groups does not bound these. */
static bool has_room(const void *key)
{
	const struct pmc_tally *tally;
	unsigned int n = 0;

	hlist_for_each_entry_rcu(tally, bucket(key), hash)
		n += tally->key == key;
	return n < PMC_TASK_GROUPS_MAX;
}

static int charge(const struct pmc_group *group, const void *key)
{
	if (!has_room(key))
		return -EMFILE;
	if (READ_ONCE(group->ntallies) == PMC_TASK_COUNTS_MAX ||
	    !pmc_quota_charge(group->owner->quota, PMC_RESOURCE_RECORDS, 1, group->privileged))
		return -EDQUOT;
	return 0;
}

/* Uses or frees @tally. The attach and the fork hook may both come for one task. */
static int insert(struct pmc_tally *tally, struct pmc_group *group, struct task_struct *task)
{
	unsigned long flags;
	bool wanted;
	int err;

	describe(tally, group, task);
	raw_spin_lock_irqsave(&tally_lock, flags);
	wanted = READ_ONCE(group->state) != PMC_STATE_DELETED && !pmc_tally_find(group, task);
	err = wanted ? charge(group, tally->key) : 0;
	if (wanted && !err) {
		hlist_add_head_rcu(&tally->hash, bucket(tally->key));
		list_add_tail_rcu(&tally->node, &group->tallies);
		group->ntallies++;
		/* The exit hook sees the tally, or we see that the task is exiting. */
		smp_mb();
		if (is_exiting(group, task))
			unhash(tally);
		tally = NULL;
	}
	raw_spin_unlock_irqrestore(&tally_lock, flags);
	if (tally)
		call_rcu(&tally->rcu, free_tally);
	return err;
}

static bool lacks_tally(const struct pmc_group *group, const struct task_struct *task)
{
	bool lacks;

	rcu_read_lock_sched();
	lacks = !is_exiting(group, task) && pmc_set_has(pmc_set_of(task), group) &&
		!pmc_tally_find(group, task);
	rcu_read_unlock_sched();
	return lacks;
}

/* Whether @task could have a tally. Asked before the attach, when a refusal spoils nothing. */
int pmc_tally_check(const struct pmc_group *group, const struct task_struct *task)
{
	int err = 0;

	rcu_read_lock_sched();
	if (!pmc_tally_find(group, task)) {
		err = charge(group, key_of(group, task));
		if (!err)
			pmc_quota_uncharge(group->owner->quota, PMC_RESOURCE_RECORDS, 1);
	}
	rcu_read_unlock_sched();
	return err;
}

/* -EAGAIN: there are no @spares left. */
static int give_tally(struct pmc_group *group, struct task_struct *thread, struct list_head *spares)
{
	struct pmc_tally *tally = list_first_entry_or_null(spares, struct pmc_tally, node);

	if (!lacks_tally(group, thread))
		return 0;
	if (!tally)
		return -EAGAIN;
	list_del(&tally->node);
	return insert(tally, group, thread);
}

static int give_tallies(struct pmc_group *group, struct task_struct *task, bool only_thread,
			struct list_head *spares)
{
	struct task_struct *thread;
	int err = 0;

	rcu_read_lock();
	if (only_thread)
		err = give_tally(group, task, spares);
	else
		pmc_for_each_thread(task, thread)
			err = err ?: give_tally(group, thread, spares);
	rcu_read_unlock();
	return err;
}

/* For a @thread, or a process, whose set has just got @group. */
int pmc_tally_attach(struct pmc_group *group, struct task_struct *task, bool thread)
{
	bool many = per_thread(group) && !thread;
	struct pmc_tally *tally, *next;
	LIST_HEAD(spares);
	int err;

	do {
		/* A task that has been reaped has no threads, which is no lack of memory. */
		for (int n = many ? max(get_nr_threads(task), 1) : 1; n > 0; n--) {
			tally = kzalloc(tally_size(group), GFP_KERNEL_ACCOUNT);
			if (!tally)
				break;
			list_add(&tally->node, &spares);
		}
		err = list_empty(&spares) ? -ENOMEM : give_tallies(group, task, thread, &spares);
	} while (err == -EAGAIN);

	list_for_each_entry_safe(tally, next, &spares, node)
		kfree(tally);
	if (err)
		pmc_group_mark(group, PMC_STATUS_SPOILED);
	return err;
}

/* The hooks below run with preemption off. */
void pmc_tally_fork(struct pmc_group *group, struct task_struct *child)
{
	struct pmc_tally *tally;
	int err = -ENOMEM;

	if (pmc_tally_find(group, child))
		return;
	tally = pmc_alloc_atomic(tally_size(group), group->privileged);
	if (tally) {
		rcu_read_lock();
		err = insert(tally, group, child);
		rcu_read_unlock();
	}
	if (err) {
		pmc_count_stat(tasks_lost);
		pmc_group_mark(group, PMC_STATUS_SPOILED);
	}
}

static void rename_key(const void *key, const char *comm)
{
	struct pmc_tally *tally;

	/* The last byte stays zero, so a reader may see a mixed name, but never overruns. */
	hlist_for_each_entry_rcu(tally, bucket(key), hash)
		if (tally->key == key)
			strscpy(tally->comm, comm, sizeof(tally->comm));
}

void pmc_tally_rename(struct task_struct *task, const char *comm)
{
	rename_key(task, comm);
	if (thread_group_leader(task))
		rename_key(task->signal, comm);
}

static void drop(struct pmc_tally *tally)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&tally_lock, flags);
	if (!tally->dropped) {
		tally->dropped = true;
		unhash(tally);
		list_del_rcu(&tally->node);
		tally->group->ntallies--;
		pmc_quota_uncharge(tally->group->owner->quota, PMC_RESOURCE_RECORDS, 1);
		call_rcu(&tally->rcu, free_tally);
	}
	raw_spin_unlock_irqrestore(&tally_lock, flags);
}

static void log_exit(struct pmc_tally *tally)
{
	struct pmc_group *group = tally->group;

	/* This thread has yet to fold, and so may others that are slower to die. */
	pmc_group_call(group, pmc_switch_reload);
	local_irq_disable();
	for (unsigned int i = 0; i < group->npmcs; i++)
		pmc_sideband_count(group, i, atomic64_read(&tally->values[i]), false);
	local_irq_enable();
	if (group->drops_tallies)
		drop(tally);
}

static void exit_key(const void *key)
{
	struct pmc_tally *tally;

	hlist_for_each_entry_rcu(tally, bucket(key), hash) {
		bool first;

		if (tally->key != key)
			continue;
		raw_spin_lock_irq(&tally_lock);
		first = !tally->exited;
		unhash(tally);
		raw_spin_unlock_irq(&tally_lock);
		if (first && tally->group->flags & PMC_F_LOG_PROCEXIT)
			log_exit(tally);
	}
}

/* The groups may have been detached, so this goes by the table alone. */
void pmc_tally_exit(struct task_struct *task)
{
	exit_key(task);
	if (!atomic_read(&task->signal->live))
		exit_key(task->signal);
}

/* The owner's walk: others only append, and only it removes. */
static struct pmc_tally *next_tally(struct pmc_group *group, struct pmc_tally *tally)
{
	cond_resched();
	return list_next_or_null_rcu(&group->tallies, tally ? &tally->node : &group->tallies,
				     struct pmc_tally, node);
}

/* The group is deleted and off the CPUs. */
void pmc_tally_release(struct pmc_group *group)
{
	struct pmc_tally *tally;

	if (!(group->flags & PMC_F_TALLIED))
		return;
	/* After this, a fork hook that is under way adds no more. */
	raw_spin_lock_irq(&tally_lock);
	raw_spin_unlock_irq(&tally_lock);
	do {
		rcu_read_lock();
		tally = list_first_or_null_rcu(&group->tallies, struct pmc_tally, node);
		if (tally)
			drop(tally);
		rcu_read_unlock();
		cond_resched();
	} while (tally);
}

static int report(const struct pmc_tally *tally, const struct pmc_op_readtasks *op, u32 index)
{
	struct pmc_task_count count = {
		.pid = pid_vnr(tally->pid),
		.tid = pid_vnr(tally->tid),
		.ppid = pid_vnr(tally->parent),
		.flags = tally->final ? PMC_TASK_EXITED : 0,
	};
	u64 waiting = atomic64_read(&tally->waiting);

	count.enabled = atomic64_read(&tally->enabled);
	count.running = count.enabled - min(waiting, count.enabled);
	strscpy(count.comm, tally->comm, sizeof(count.comm));
	for (unsigned int i = 0; i < tally->group->npmcs; i++)
		count.values[i] = atomic64_read(&tally->values[i]);
	return pmc_put_element(op->tasks, index, op->task_size, &count, sizeof(count));
}

int pmc_op_readtasks(struct pmc_owner *owner, union pmc_args *args)
{
	struct pmc_op_readtasks *op = &args->readtasks;
	struct pmc_group *group = pmc_owner_leader(owner, op->id);
	struct pmc_tally *tally = NULL, *next;
	u32 room = op->ntasks, i;
	int err;

	if (op->flags & ~PMC_READTASKS_REAP)
		return -EOPNOTSUPP;
	if (IS_ERR(group))
		return PTR_ERR(group);
	err = pmc_check_element_size(op->task_size, sizeof(struct pmc_task_count));
	if (err)
		return err;
	if (!(group->flags & PMC_F_TALLIED) || group->drops_tallies)
		return -EINVAL;
	op->ntasks = READ_ONCE(group->ntallies);
	if (op->ntasks > room)
		return -EMSGSIZE;

	/* A thread that is slow to die may still be adding to its process, until it reloads. */
	for (i = 0; i < op->ntasks && (tally = next_tally(group, tally)); i++)
		tally->final = READ_ONCE(tally->exited);
	op->ntasks = i;
	pmc_group_call(group, pmc_switch_reload);
	op->out_status = atomic_read(&group->status);

	for (i = 0, tally = NULL; i < op->ntasks && !err; i++) {
		tally = next_tally(group, tally);
		err = report(tally, op, i);
	}
	if (err || !(op->flags & PMC_READTASKS_REAP))
		return err;
	for (tally = next_tally(group, NULL); tally; tally = next) {
		next = next_tally(group, tally);
		if (tally->final)
			drop(tally);
	}
	return 0;
}
