// SPDX-License-Identifier: GPL-2.0-only
/*
 * The tracepoints through which we follow tasks. They, and our other hooks, are
 * in place only while something needs them, and a moment longer. From Linux 7.0
 * on, a probe can be preempted unless its caller prevents that.
 */
#include "log.h"

#include <linux/binfmts.h>
#include <linux/tracepoint.h>

struct hook {
	const char *name;
	void *probe;
	enum pmc_hook_bundle bundle;
	int (*hook)(void); /* for what is no tracepoint */
	void (*unhook)(void);
	struct tracepoint *tracepoint;
	bool hooked;
};

unsigned int pmc_nhooks;

/* Under pmc_mutex. */
static unsigned int users[PMC_NR_HOOK_BUNDLES];

static void reload(void)
{
	unsigned long flags;

	local_irq_save(flags);
	pmc_switch_reload(NULL);
	local_irq_restore(flags);
}

/* The caller leaves the address space in which it could read pages. */
static void stop_reading(const struct pmc_set *set)
{
	struct pmc_group *group;

	pmc_for_each_group(group, set)
		if (READ_ONCE(group->reader) == current)
			WRITE_ONCE(group->reader, NULL);
}

/* Unlike sched_process_fork, this sees io_uring's threads too. The child has yet to run. */
static void on_new_task(void *unused, PMC_NEWTASK_PARAMS)
{
	struct pmc_group *group;

	/* The child got a copy of the count, but none of the groups behind it. */
	if (child->mm && !(clone_flags & CLONE_VM))
		atomic_set(&child->mm->context.perf_rdpmc_allowed, 0);

	preempt_disable();
	if (pmc_target_find(current->signal)) {
		pmc_target_fork(child, clone_flags & CLONE_THREAD);
		pmc_for_each_group(group, pmc_set_of(child)) {
			if (group->flags & PMC_F_TALLIED)
				pmc_tally_fork(group, child);
			/* The page no longer tells the whole process's count. */
			if (READ_ONCE(group->reader) == current)
				reload();
		}
	}
	pmc_sideband_fork(child);
	preempt_enable();
}

/* An exec names the task right after the point where perf starts its own events. */
static void on_rename(void *unused, struct task_struct *task, const char *comm)
{
	struct pmc_group *group;

	preempt_disable();
	pmc_tally_rename(task, comm);
	pmc_sideband_rename(task, comm);
	if (task == current && current->in_execve) {
		const struct pmc_set *set = pmc_set_of(current);

		stop_reading(set);
		pmc_for_each_group(group, set)
			if (group->flags & PMC_F_START_ON_EXEC)
				pmc_group_start_on_exec(group);
	}
	preempt_enable();
}

/* The new program has its credentials, and has not run yet. */
static void on_exec(void *unused, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *bprm)
{
	bool gains_privilege;

	preempt_disable();
	gains_privilege = bprm->secureexec || !pmc_current_is_dumpable();
	if (!gains_privilege)
		pmc_mappings_exec();
	if (pmc_target_find(current->signal)) {
		if (gains_privilege)
			pmc_target_distrust();
		reload();
	}
	preempt_enable();
}

/* This comes before the parent is told, so wait() finds the counts final. */
static void on_exit(void *unused, PMC_EXIT_PARAMS)
{
	preempt_disable();
	pmc_tally_exit(current);
	pmc_sideband_exit();
	if (pmc_target_find(current->signal)) {
		stop_reading(pmc_set_of(current));
		pmc_target_exit();
	}
	local_irq_disable();
	if (this_cpu_read(pmc_cpus->set) != pmc_empty_set)
		pmc_switch_audit(NULL);
	local_irq_enable();
	preempt_enable();
}

/* Under a scheduler lock, with interrupts off. */
static void on_migration(void *unused, struct task_struct *task, int dest_cpu)
{
	struct pmc_group *group;

	if (task_cpu(task) == dest_cpu)
		return;
	atomic64_inc(&per_cpu_ptr(pmc_cpus, dest_cpu)->migrations);
	pmc_for_each_group(group, pmc_set_of(task))
		if (group->migrations)
			pmc_switch_count_migration(group, task);
}

/* Like perf, count only the faults that are about a task's memory. */
static void on_fault(void *unused, unsigned long address, struct pt_regs *regs,
		     unsigned long error_code)
{
	if (address < TASK_SIZE_MAX && !pagefault_disabled())
		this_cpu_inc(pmc_cpus->faults[!!user_mode(regs)]);
}

static struct hook hooks[] = {
	{ "sched_process_exit", on_exit, PMC_HOOKS_TASKS },
	{ "sched_process_exec", on_exec, PMC_HOOKS_TASKS },
	{ "task_rename", on_rename, PMC_HOOKS_TASKS },
	{ "task_newtask", on_new_task, PMC_HOOKS_TASKS },
	{ "sched_switch", pmc_switch_hook, PMC_HOOKS_TASKS },
	{ "sched_migrate_task", on_migration, PMC_HOOKS_MIGRATIONS },
	{ "page_fault_user", on_fault, PMC_HOOKS_FAULTS },
	{ "page_fault_kernel", on_fault, PMC_HOOKS_FAULTS },
	{ NULL, NULL, PMC_HOOKS_MAPPINGS, pmc_mappings_hook, pmc_mappings_unhook },
	{ NULL, NULL, PMC_HOOKS_NMI, pmc_sample_hook, pmc_sample_unhook },
};

#define for_each_hook(hook) \
	for (struct hook *hook = hooks; hook < hooks + ARRAY_SIZE(hooks); hook++)

static void __init match_tracepoint(struct tracepoint *tracepoint, void *unused)
{
	for_each_hook(hook)
		if (hook->name && !strcmp(tracepoint->name, hook->name))
			hook->tracepoint = tracepoint;
}

int __init pmc_hooks_init(void)
{
	for_each_kernel_tracepoint(match_tracepoint, NULL)
		;
	for_each_hook(hook) {
		if (hook->name && !hook->tracepoint) {
			pr_err("this kernel lacks the tracepoint %s\n", hook->name);
			return -ENODEV;
		}
	}
	return 0;
}

/* Takes a reference even if it fails. */
int pmc_hooks_get(u32 bundles)
{
	lockdep_assert_held(&pmc_mutex);
	pmc_for_each_bit(bundle, bundles)
		users[bundle]++;

	for_each_hook(hook) {
		int err;

		if (hook->hooked || !(bundles & BIT(hook->bundle)))
			continue;
		if (hook->name)
			err = tracepoint_probe_register(hook->tracepoint, hook->probe, NULL);
		else
			err = hook->hook();
		if (err)
			return err;
		hook->hooked = true;
		WRITE_ONCE(pmc_nhooks, pmc_nhooks + 1);
	}
	return 0;
}

/* Returns true if pmc_hooks_trim() now has something to do. */
bool pmc_hooks_put(u32 bundles)
{
	bool unused = false;

	lockdep_assert_held(&pmc_mutex);
	pmc_for_each_bit(bundle, bundles)
		unused |= !--users[bundle];
	return unused;
}

void pmc_hooks_trim(void)
{
	lockdep_assert_held(&pmc_mutex);
	if (!users[PMC_HOOKS_TASKS]) {
		pmc_set_forget_targets();
		pmc_set_reap();
		pmc_sync();
	}
	for_each_hook(hook) {
		if (!hook->hooked || users[hook->bundle])
			continue;
		if (hook->name)
			tracepoint_probe_unregister(hook->tracepoint, hook->probe, NULL);
		else
			hook->unhook();
		hook->hooked = false;
		WRITE_ONCE(pmc_nhooks, pmc_nhooks - 1);
	}
}
