// SPDX-License-Identifier: GPL-2.0-only
/* Who may count what. */
#include "owner.h"

#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/moduleparam.h>
#include <linux/user_namespace.h>

/* How often a target may exec, change its ids or lose a thread under our check. */
#define CHECK_TRIES 100

static bool unprivileged_syspmcs;
module_param(unprivileged_syspmcs, bool, 0644);
MODULE_PARM_DESC(unprivileged_syspmcs, "Allow system-wide PMCs without CAP_PERFMON (default: no)");

/* Asked of everyone who opens the device, so a no is not worth an audit record. */
bool pmc_caller_is_privileged(void)
{
	return ns_capable_noaudit(&init_user_ns, CAP_PERFMON) ||
	       ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN);
}

bool pmc_is_privileged(const struct pmc_owner *owner)
{
	return owner->privileged && pmc_caller_is_privileged();
}

bool pmc_may_count_cpus(const struct pmc_owner *owner)
{
	return READ_ONCE(unprivileged_syspmcs) || pmc_is_privileged(owner);
}

enum pmc_reason pmc_needs_privilege(const struct pmc *pmc)
{
	if (pmc->rings & PMC_CAP_SYSTEM)
		return PMC_REASON_KERNEL_MODE;
	return pmc->sees_others ? PMC_REASON_OTHER_CPUS : PMC_REASON_NONE;
}

/* A privileged group has reached a caller who is not: it dropped its rights, or got the file. */
static enum pmc_reason demote(struct pmc_group *group)
{
	for (unsigned int i = 0; i < group->npmcs; i++) {
		enum pmc_reason reason = pmc_needs_privilege(&group->pmcs[i]);

		if (reason)
			return reason;
	}
	/* The sets of its present targets were made on the old terms. */
	if (group->attached)
		return PMC_REASON_TARGET;

	pmc_lock();
	pmc_set_remove_group(group);
	group->privileged = false;
	pmc_unlock();
	return PMC_REASON_NONE;
}

/* procfs lets anyone open the files of a thread that has no address space. */
static struct task_struct *get_live_thread(struct task_struct *task, bool only_thread)
{
	struct task_struct *thread, *live = NULL;

	if (only_thread)
		return READ_ONCE(task->flags) & PF_EXITING ? NULL : get_task_struct(task);
	rcu_read_lock();
	pmc_for_each_thread(task, thread) {
		if (!(READ_ONCE(thread->flags) & PF_EXITING)) {
			live = get_task_struct(thread);
			break;
		}
	}
	rcu_read_unlock();
	return live;
}

/* Opening auxv is ptrace_may_access(PTRACE_MODE_READ), which is not exported, with all LSMs. */
static int open_auxv(pid_t nr)
{
	struct file *file;
	char path[24];

	snprintf(path, sizeof(path), "%d/auxv", nr);
	file = pmc_procfs_open(path, O_RDONLY);
	if (IS_ERR(file))
		return PTR_ERR(file);
	fput(file);
	return 0;
}

static bool is_no_higher(const struct cred *cred, const struct cred *than)
{
	return uid_eq(cred->uid, than->uid) && uid_eq(cred->euid, than->euid) &&
	       uid_eq(cred->suid, than->suid) && gid_eq(cred->gid, than->gid) &&
	       gid_eq(cred->egid, than->egid) && gid_eq(cred->sgid, than->sgid) &&
	       cap_issubset(cred->cap_permitted, than->cap_permitted);
}

/* Whether the right to read a thread with @cred extends to all the threads of @task. */
static bool covers_siblings(struct task_struct *task, const struct cred *cred)
{
	const struct task_struct *thread;
	bool covers = true;

	rcu_read_lock();
	pmc_for_each_thread(task, thread)
		covers &= READ_ONCE(thread->flags) & PF_EXITING ||
			  is_no_higher(__task_cred(thread), cred);
	rcu_read_unlock();
	return covers || ns_capable_noaudit(cred->user_ns, CAP_SYS_PTRACE);
}

/* On success holds exec_update_lock. -EAGAIN: the answer may be about something else. */
static int check_thread(struct task_struct *thread, bool only_thread)
{
	const struct cred *cred = get_task_cred(thread);
	u64 exec_id = READ_ONCE(thread->self_exec_id);
	pid_t nr = task_pid_nr(thread);
	int verdict, err;

	/* Not under the lock, which procfs takes itself. */
	verdict = open_auxv(nr);
	err = down_read_killable(&thread->signal->exec_update_lock);
	if (!err) {
		if (READ_ONCE(thread->flags) & PF_EXITING || task_pid_nr(thread) != nr ||
		    thread->self_exec_id != exec_id ||
		    rcu_access_pointer(thread->real_cred) != cred)
			err = -EAGAIN;
		else if (verdict)
			err = verdict == -ENOMEM ? verdict : -EPERM;
		else if (!only_thread && !covers_siblings(thread, cred))
			err = -EPERM;
		if (err)
			pmc_access_end(thread);
	}
	put_cred(cred);
	return err;
}

static int check_target(struct task_struct *task, bool only_thread)
{
	int err = -EAGAIN;

	for (int tries = 0; err == -EAGAIN && tries < CHECK_TRIES; tries++) {
		struct task_struct *thread = get_live_thread(task, only_thread);

		if (!thread)
			return -ESRCH;
		err = check_thread(thread, only_thread);
		put_task_struct(thread);
	}
	return err;
}

/**
 * pmc_access_begin() - check that the caller may attach @group to @task
 * @group: the group
 * @task: any thread of the target
 * @thread: the target is only that thread
 * @why: the reason for -EPERM
 *
 * On success the task cannot exec until pmc_access_end(). From then on, the exec
 * hook sees to it that an unprivileged group does not follow it upwards.
 */
int pmc_access_begin(struct pmc_group *group, struct task_struct *task, bool thread,
		     struct pmc_why *why)
{
	int err;

	if (group->privileged && !pmc_caller_is_privileged()) {
		why->reason = demote(group);
		if (why->reason)
			return -EPERM;
	}

	if (task->flags & PF_KTHREAD)
		err = -EPERM;
	else if (group->privileged || same_thread_group(task, current))
		err = down_read_killable(&task->signal->exec_update_lock);
	else
		err = check_target(task, thread);
	if (err == -EPERM)
		why->reason = PMC_REASON_TARGET;
	return err;
}

void pmc_access_end(struct task_struct *task)
{
	up_read(&task->signal->exec_update_lock);
}
