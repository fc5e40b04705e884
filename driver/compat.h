/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The only place that knows how kernels differ. The rest of the driver is
 * written for the newest; features.sh finds what this one has.
 */
#ifndef PMC_COMPAT_H
#define PMC_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/mmu_context.h>
#include <linux/sched.h>
#include <linux/sched/coredump.h>
#include <linux/syscore_ops.h>
#include <linux/topology.h>
#include <asm/msr.h>

#include "kernel-features.h"

#ifndef __uninitialized
#define __uninitialized
#endif

#ifdef PMC_HAVE_CPUID_API
#include <asm/cpuid/api.h>
#endif

#ifndef PMC_HAVE_MSRQ
#define rdmsrq_safe rdmsrl_safe
#define wrmsrq_safe wrmsrl_safe
#endif

#ifndef PMC_HAVE_LEAVE_MM_VOID
#undef leave_mm
#define leave_mm() leave_mm(smp_processor_id())
#endif

#ifndef PMC_HAVE_VM_FLAGS_SET
static inline void vm_flags_set(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags |= flags;
}

static inline void vm_flags_clear(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags &= ~flags;
}
#endif

#ifndef PMC_HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *timer),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifdef PMC_HAVE_STRUCT_SYSCORE
#define PMC_SYSCORE_PARAMS void *data
#define PMC_DEFINE_SYSCORE(name, on_suspend, on_resume)                       \
	static const struct syscore_ops name##_ops = { .suspend = on_suspend, \
						       .resume = on_resume }; \
	static struct syscore name = { .ops = &name##_ops }
#else
#define PMC_SYSCORE_PARAMS void
#define PMC_DEFINE_SYSCORE(name, on_suspend, on_resume) \
	static struct syscore_ops name = { .suspend = on_suspend, .resume = on_resume }
#define register_syscore   register_syscore_ops
#define unregister_syscore unregister_syscore_ops
#endif

#ifdef PMC_HAVE_EXEC_STATE
#include <linux/sched/exec_state.h>

static inline bool pmc_current_is_dumpable(void)
{
	/* Only the task itself replaces its state. */
	return rcu_dereference_raw(current->exec_state)->dumpable == TASK_DUMPABLE_OWNER;
}
#else
static inline bool pmc_current_is_dumpable(void)
{
	return get_dumpable(current->mm) == SUID_DUMP_USER;
}
#endif

#ifndef PMC_HAVE_FILE_USER_PATH
#define file_user_path(file)  (&(file)->f_path)
#define file_user_inode(file) d_inode((file)->f_path.dentry)
#endif

static inline u32 pmc_llc_id(unsigned int cpu)
{
#ifdef PMC_HAVE_TOPO_LLC_ID
	return cpu_data(cpu).topo.llc_id;
#else
	return get_llc_id(cpu);
#endif
}

static inline u32 pmc_amd_node_id(unsigned int cpu)
{
#ifdef PMC_HAVE_TOPO_NODE_ID
	return cpu_data(cpu).topo.amd_node_id;
#else
	return topology_die_id(cpu);
#endif
}

/* KVM can hand the PMU's registers to a guest, without perf events. */
#define PMC_KVM_CAN_MEDIATE IS_ENABLED(CONFIG_PERF_GUEST_MEDIATED_PMU)

/* Whether cores have siblings, online or not. */
static inline bool pmc_has_smt(void)
{
#ifdef PMC_HAVE_MAX_THREADS
	return __max_threads_per_core > 1;
#else
	return smp_num_siblings > 1;
#endif
}

/* Under rcu_read_lock(). With lockdep, for_each_thread() needs the unexported tasklist_lock. */
#define pmc_for_each_thread(task, thread) \
	list_for_each_entry_rcu(thread, &(task)->signal->thread_head, thread_node)

#ifdef PMC_HAVE_NEWTASK_U64
#define PMC_NEWTASK_PARAMS struct task_struct *child, u64 clone_flags
#else
#define PMC_NEWTASK_PARAMS struct task_struct *child, unsigned long clone_flags
#endif

#ifdef PMC_HAVE_EXIT_GROUP_DEAD
#define PMC_EXIT_PARAMS struct task_struct *task, bool group_dead
#else
#define PMC_EXIT_PARAMS struct task_struct *task
#endif

#endif
