// SPDX-License-Identifier: GPL-2.0-only
/* Attaching groups to tasks that are already running, and detaching them. */
#include "owner.h"

#include <linux/delay.h>
#include <linux/pid_namespace.h>

bool pmc_counts_task(const struct pmc_group *group, const struct task_struct *task)
{
	bool counts;

	rcu_read_lock_sched();
	counts = pmc_set_has(pmc_set_of(task), group);
	rcu_read_unlock_sched();
	return counts;
}

static void sync_thread(const struct task_struct *thread)
{
	/* One that is on its way to a CPU takes a runqueue lock, and then sees the change. */
	if (READ_ONCE(thread->on_cpu) || READ_ONCE(thread->on_rq))
		pmc_sync_cpu(task_cpu(thread));
}

static void sync_task(struct task_struct *task, bool only_thread)
{
	const struct task_struct *thread;

	/* Orders the change before the reads of the scheduler's state. */
	smp_mb();
	if (only_thread)
		return sync_thread(task);
	rcu_read_lock();
	pmc_for_each_thread(task, thread)
		sync_thread(thread);
	rcu_read_unlock();
}

/* A new task can be found before the fork hook has given it what it inherits. */
static int wait_until_born(const struct task_struct *task)
{
	while (READ_ONCE(task->__state) == TASK_NEW) {
		if (fatal_signal_pending(current))
			return -EINTR;
		schedule_timeout_killable(1);
	}
	return 0;
}

static const void *key_of(const struct task_struct *task, bool thread)
{
	return thread ? (const void *)task : task->signal;
}

static u64 birth_of(const struct task_struct *task, bool thread)
{
	u64 birth;

	rcu_read_lock();
	/* A task that is gone may have outlived its leader. */
	birth = thread || !pid_alive(task) ? task->start_time : task->group_leader->start_time;
	rcu_read_unlock();
	return birth;
}

/* The key alone may be another task's by now. */
static bool is_first_target(const struct pmc_group *group, const struct task_struct *task,
			    bool thread)
{
	return key_of(task, thread) == group->first_target &&
	       birth_of(task, thread) == group->first_birth;
}

/* The thread of @task's process that a new attachment must leave out, if there is one. */
static struct task_struct *exempt_thread(const struct pmc_group *group, struct task_struct *task)
{
	struct task_struct *exempt = group->owner->exempt;

	return exempt && same_thread_group(exempt, task) ? exempt : NULL;
}

static int edit_locked(struct pmc_group *group, struct task_struct *task, bool thread, bool add,
		       struct pmc_why *why)
{
	int err;

	if (group->state == PMC_STATE_DELETED)
		return -ECANCELED;
	if (group->pinned && (!add || !is_first_target(group, task, thread)))
		return -EPERM;
	err = add && group->flags & PMC_F_TALLIED ? pmc_tally_check(group, task) : 0;
	if (err)
		return err;
	err = pmc_target_edit(task, thread, add && !thread ? exempt_thread(group, task) : NULL,
			      group, add, why);
	if (err)
		return err;

	if (add) {
		if (!group->first_target) {
			group->first_target = key_of(task, thread);
			group->first_birth = birth_of(task, thread);
		}
		WRITE_ONCE(group->attached, true);
		if (group->flags & PMC_F_TALLIED)
			err = pmc_tally_attach(group, task, thread);
	}
	sync_task(task, thread);

	/* The page is for a group with one target, and for as long as it has it. */
	pmc_page_drop_reader(group);
	return err;
}

static int edit(struct pmc_group *group, struct task_struct *task, bool thread, bool add,
		struct pmc_why *why)
{
	int err = wait_until_born(task);

	if (!err && add)
		err = pmc_access_begin(group, task, thread, why);
	if (err)
		return err;

	pmc_lock();
	err = edit_locked(group, task, thread, add, why);
	pmc_unlock();
	if (add)
		pmc_access_end(task);
	return err;
}

static bool descends_from(const struct task_struct *task, const struct task_struct *root,
			  bool thread)
{
	/* A task that has been released may point to a parent that is gone. */
	while (pid_alive(task) && task->pid) {
		task = rcu_dereference(task->real_parent);
		if (thread ? task == root : task->signal == root->signal)
			return true;
	}
	return false;
}

/* The process with the lowest PID from *@nr on that descends from @root, with a reference. */
static struct task_struct *next_descendant(int *nr, const struct task_struct *root, bool thread)
{
	struct task_struct *found = NULL;
	struct pid *pid;

	do {
		rcu_read_lock();
		pid = find_ge_pid(*nr, &init_pid_ns);
		if (pid) {
			struct task_struct *task = pid_task(pid, PIDTYPE_TGID);

			*nr = pid_nr(pid) + 1;
			if (task && descends_from(task, root, thread))
				found = get_task_struct(task);
		}
		rcu_read_unlock();
		cond_resched();
	} while (pid && !found);
	return found;
}

/* Returns how many it changed. */
static int edit_descendants_once(struct pmc_group *group, struct task_struct *root, bool add,
				 struct pmc_why *why)
{
	struct task_struct *task;
	int nr = 1, changed = 0;

	while ((task = next_descendant(&nr, root, group->flags & PMC_F_THREAD))) {
		int err = edit(group, task, false, add, why);

		put_task_struct(task);
		switch (err) {
		case 0:
			changed++;
			break;
		case -EPERM:
			pmc_group_mark(group, PMC_STATUS_PARTIAL);
			why->reason = PMC_REASON_NONE;
			break;
		case -EEXIST:
		case -EINVAL:
		case -ESRCH:
			break;
		default:
			return err;
		}
	}
	return changed;
}

/* A thread that exits hands its children to a sibling, so only one that has none can tell. */
static bool is_childless(struct task_struct *task, bool thread)
{
	if (!thread && get_nr_threads(task) > 1)
		return false;
	/* The last sibling has handed them over before it is gone. */
	smp_rmb();
	return list_empty(&task->children) && (thread || !(READ_ONCE(task->flags) & PF_EXITING));
}

/* Those that have been changed pass it on, so a pass that finds no other is the last. */
static int edit_descendants(struct pmc_group *group, struct task_struct *root, bool add,
			    struct pmc_why *why)
{
	int ret;

	/* A pass visits every PID, which is too much to do for each of many targets. */
	if (is_childless(root, group->flags & PMC_F_THREAD))
		return 0;
	do {
		ret = edit_descendants_once(group, root, add, why);
	} while (ret > 0);
	return ret;
}

static int detach(struct pmc_group *group, struct task_struct *task, struct pmc_why *why)
{
	int err = edit(group, task, group->flags & PMC_F_THREAD, false, why);

	if (err || !(group->flags & PMC_F_INHERITED))
		return err;
	if (group->several_targets || !is_first_target(group, task, group->flags & PMC_F_THREAD))
		return edit_descendants(group, task, false, why);

	/* All that is left came from this target, wherever it is in the tree by now. */
	pmc_lock();
	pmc_set_remove_group(group);
	pmc_unlock();
	return 0;
}

static int attach(struct pmc_group *group, struct task_struct *task, struct pmc_why *why)
{
	int err = edit(group, task, group->flags & PMC_F_THREAD, true, why);
	struct pmc_why unused = { .group = group };

	if (err)
		return err;
	group->several_targets |= !is_first_target(group, task, group->flags & PMC_F_THREAD);
	if (!(group->flags & PMC_F_DESCENDANTS))
		return 0;
	err = edit_descendants(group, task, true, why);
	if (err && detach(group, task, &unused))
		pmc_group_mark(group, PMC_STATUS_SPOILED);
	return err;
}

/* For the ops that attach a group that has never had a target. Needs owner->lock. */
int pmc_attach_caller(struct pmc_group *group, struct pmc_why *why)
{
	why->group = group;
	return group->attached ? 0 : attach(group, current, why);
}

/* Takes the calling thread out of @group. Needs pmc_mutex. */
int pmc_exempt_caller(struct pmc_group *group)
{
	struct pmc_why why = { .group = group };
	int err;

	if (!pmc_counts_task(group, current))
		return 0;
	if (group->reader == current)
		return -EINVAL;
	err = pmc_target_edit(current, true, NULL, group, false, &why);
	sync_task(current, true);
	return err;
}

static int run_op(struct pmc_owner *owner, struct pmc_op_pmcattach *op, bool add)
{
	struct pmc_group *group = pmc_owner_leader(owner, op->id);
	struct pmc_why why = { .group = group };
	struct task_struct *task;
	int err;

	op->out_reason = PMC_REASON_NONE;
	op->out_culprits = 0;
	if (IS_ERR(group))
		return PTR_ERR(group);
	if (op->reserved || op->pid < 0 || group->cpu != PMC_CPU_ANY)
		return -EINVAL;

	rcu_read_lock();
	task = get_pid_task(op->pid ? find_vpid(op->pid) : task_pid(current), PIDTYPE_PID);
	rcu_read_unlock();
	if (!task)
		return -ESRCH;
	err = add ? attach(group, task, &why) : detach(group, task, &why);
	put_task_struct(task);

	op->out_reason = why.reason;
	op->out_culprits = why.culprits;
	return err;
}

int pmc_op_attach(struct pmc_owner *owner, union pmc_args *args)
{
	return run_op(owner, &args->attach, true);
}

int pmc_op_detach(struct pmc_owner *owner, union pmc_args *args)
{
	return run_op(owner, &args->attach, false);
}
