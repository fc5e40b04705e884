// SPDX-License-Identifier: GPL-2.0-only
/*
 * Letting a process execute RDPMC. The kernel sets CR4.PCE from a count in the
 * mm, but only when a CPU changes mm, and exports no way to set it directly.
 */
#include "driver.h"

#include <linux/cpu.h>
#include <linux/kthread.h>
#include <linux/sched/mm.h>

#define CHANGING   BIT(0) /* some mm's count and its CPUs' CR4 may disagree */
#define BY_SETTING BIT(1) /* sysfs has rdpmc=2 */

/* While this is nonzero, the switch assumes that every process can execute RDPMC. */
unsigned int pmc_rdpmc_for_all;

/* That of the program that loaded us, which has usually died since. */
static struct mm_struct *spare_mm __ro_after_init;

void __init pmc_rdpmc_init(void)
{
	spare_mm = current->mm;
	mmgrab(spare_mm);
}

void pmc_rdpmc_exit(void)
{
	mmdrop(spare_mm);
}

static bool rdpmc_is_on(void)
{
	return __read_cr4() & X86_CR4_PCE;
}

/* In a kernel thread: whatever runs next on this CPU has its mm loaded anew. */
static void drop_lazy_mm(void)
{
	preempt_disable();
	leave_mm();
	preempt_enable();
}

void pmc_rdpmc_forget_setting(void)
{
	WRITE_ONCE(pmc_rdpmc_for_all, 0);
}

/*
 * perf zeroes the counters that it once used when a CPU first enters an mm that
 * may RDPMC, which would be after our switch hook has read them. Get that over
 * with. Runs in a kernel thread that is bound to the CPU.
 */
void pmc_rdpmc_flush_perf(void)
{
	atomic_inc(&spare_mm->context.perf_rdpmc_allowed);
	drop_lazy_mm();
	kthread_use_mm(spare_mm);
	/* With sysfs rdpmc=0 it puts that off until the setting changes. */
	this_cpu_write(pmc_cpus->perf_may_clear, !rdpmc_is_on());
	kthread_unuse_mm(spare_mm);
	atomic_dec(&spare_mm->context.perf_rdpmc_allowed);

	preempt_disable();
	leave_mm();
	if (rdpmc_is_on())
		WRITE_ONCE(pmc_rdpmc_for_all, pmc_rdpmc_for_all | BY_SETTING);
	preempt_enable();
}

/* Brings the count from zero to one or back, and every CPU's CR4 with it. */
static void flip(struct mm_struct *mm, int step)
{
	cpus_read_lock();
	WRITE_ONCE(pmc_rdpmc_for_all, pmc_rdpmc_for_all | CHANGING);
	/* Another thread may be past the switch hook, and about to load CR4. */
	if (step > 0 && atomic_read(&mm->mm_users) > 1)
		on_each_cpu(pmc_switch_reload, NULL, true);

	/* Fully ordered: a CPU joins mm_cpumask() before it reads the count. */
	atomic_add_return(step, &mm->context.perf_rdpmc_allowed);
	pmc_on_cpus(mm_cpumask(mm), drop_lazy_mm);

	WRITE_ONCE(pmc_rdpmc_for_all, pmc_rdpmc_for_all & ~CHANGING);
	cpus_read_unlock();
}

void pmc_rdpmc_revoke(struct pmc_group *group)
{
	struct mm_struct *mm = group->granted;

	lockdep_assert_held(&pmc_mutex);
	if (!mm)
		return;
	group->granted = NULL;
	if (atomic_read(&mm->mm_users) && atomic_read(&mm->context.perf_rdpmc_allowed) == 1)
		flip(mm, -1);
	else
		atomic_dec(&mm->context.perf_rdpmc_allowed);
	mmdrop(mm);
}

/* Allows the caller RDPMC for as long as @group lives. */
int pmc_rdpmc_grant(struct pmc_group *group)
{
	struct mm_struct *mm = current->mm;

	lockdep_assert_held(&pmc_mutex);
	if (group->granted != mm) {
		pmc_rdpmc_revoke(group);
		mmgrab(mm);
		group->granted = mm;
		if (!atomic_inc_not_zero(&mm->context.perf_rdpmc_allowed))
			flip(mm, 1);
	}

	/* sysfs rdpmc=0 overrides the count. */
	if (rdpmc_is_on())
		return 0;
	pmc_rdpmc_revoke(group);
	return -EACCES;
}
