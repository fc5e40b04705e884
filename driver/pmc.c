// SPDX-License-Identifier: GPL-2.0-only
/* A group's life: what it takes from the machine, and when that is given back. */
#include "log.h"

#include <linux/cpu.h>
#include <linux/tracepoint.h>
#include <linux/workqueue.h>

/* How long the hooks and the PMU are kept for the next user. */
#define LINGER (HZ / 2)

/* driver.h says what it covers. */
DEFINE_MUTEX(pmc_mutex);

/* Written under pmc_mutex; also read under RCU. */
LIST_HEAD(pmc_groups);
unsigned int pmc_ngroups;

static void go_idle(struct work_struct *work)
{
	pmc_lock();
	pmc_claim_trim();
	pmc_hooks_trim();
	pmc_unlock();
}

static DECLARE_DELAYED_WORK(idle_work, go_idle);
static bool lingering;

void pmc_lock(void)
{
	mutex_lock(&pmc_mutex);
	pmc_set_reap();
}

/* Something has lost its last user. */
void pmc_linger(void)
{
	lockdep_assert_held(&pmc_mutex);
	lingering = true;
}

/* Whatever was changed under the lock has reached the CPUs when this returns. */
void pmc_unlock(void)
{
	pmc_set_reap();
	pmc_sync();
	if (lingering)
		mod_delayed_work(pmc_locking_wq, &idle_work, LINGER);
	lingering = false;
	mutex_unlock(&pmc_mutex);
}

void pmc_idle_exit(void)
{
	cancel_delayed_work_sync(&idle_work);
	go_idle(NULL);
	tracepoint_synchronize_unregister();
}

static void count_member(struct pmc_group *group, int step)
{
	struct pmc_cpu *cpu = per_cpu_ptr(pmc_cpus, group->cpu);

	WRITE_ONCE(cpu->ngroups, cpu->ngroups + step);
	if (group->samplers)
		pmc_sideband_count_system(group->owner, step);
}

static void leave_cpu(struct pmc_group *group)
{
	list_del(&group->place);
	count_member(group, -1);
}

static int join_cpu(struct pmc_group *group, struct pmc_why *why)
{
	struct pmc_cpu *cpu = per_cpu_ptr(pmc_cpus, group->cpu);
	int err;

	if (!READ_ONCE(cpu->online))
		return -ENXIO;
	if (cpu->ngroups == PMC_CPU_GROUPS_MAX)
		return -EMFILE;
	list_add_tail(&group->place, &cpu->groups);
	count_member(group, 1);
	err = pmc_set_replan_cpus(cpumask_of(group->cpu), why);
	if (err)
		leave_cpu(group);
	return err;
}

static int place(struct pmc_group *group, struct pmc_why *why)
{
	if (group->pmcs[0].class->unit)
		return pmc_box_add(group, why);
	if (group->cpu != PMC_CPU_ANY)
		return join_cpu(group, why);
	return pmc_set_add_group(group, why);
}

static void unplace(struct pmc_group *group)
{
	if (group->pmcs[0].class->unit) {
		pmc_box_remove(group);
	} else if (group->cpu != PMC_CPU_ANY) {
		leave_cpu(group);
		pmc_set_replan_cpus(cpumask_of(group->cpu), NULL);
	} else {
		pmc_set_remove_group(group);
	}
}

static int get_pmu(struct pmc_group *group, struct pmc_why *why)
{
	int err;

	if (!group->core)
		return 0;
	err = pmc_claim_get(why);
	if (err)
		return err;
	err = pmc_errata_get(group, why);
	if (err && pmc_claim_put())
		pmc_linger();
	return err;
}

static void put_pmu(struct pmc_group *group)
{
	if (!group->core)
		return;
	pmc_errata_put(group);
	if (pmc_claim_put())
		pmc_linger();
}

int pmc_group_install(struct pmc_group *group, struct pmc_why *why)
{
	static u64 last_serial;
	int err;

	pmc_lock();
	group->serial = ++last_serial;
	err = get_pmu(group, why);
	if (err)
		goto out;
	err = pmc_hooks_get(group->hooks) ?: place(group, why);
	if (!err) {
		group->plugged = true;
		list_add_tail_rcu(&group->node, &pmc_groups);
		WRITE_ONCE(pmc_ngroups, pmc_ngroups + 1);
		goto out;
	}

	if (pmc_hooks_put(group->hooks))
		pmc_linger();
	put_pmu(group);
out:
	pmc_unlock();
	return err;
}

/* New plans leave it out from now on, which makes taking many groups away cheap. */
void pmc_group_doom(struct pmc_group *group)
{
	WRITE_ONCE(group->state, PMC_STATE_DELETED);
}

/* Takes the group off the hardware for good. */
static void unplug(struct pmc_group *group)
{
	lockdep_assert_held(&pmc_mutex);
	pmc_group_doom(group);
	if (!group->plugged)
		return;
	group->plugged = false;
	unplace(group);
	put_pmu(group);
}

static void condemn(struct pmc_group *group)
{
	pmc_group_mark(group, PMC_STATUS_SPOILED);
	pmc_group_doom(group);
}

/*
 * The owner keeps its right to RDPMC until it releases the group: its thread may
 * have found the page usable just now, and would get SIGSEGV.
 */
void pmc_group_evict(struct pmc_group *group)
{
	condemn(group);
	unplug(group);
}

/* Every group, or those of an @owner whose process is done with them, and so with RDPMC too. */
void pmc_evict(const struct pmc_owner *owner)
{
	struct pmc_group *group;

	list_for_each_entry(group, &pmc_groups, node)
		if (!owner || group->owner == owner)
			condemn(group);
	list_for_each_entry(group, &pmc_groups, node) {
		if (!owner || group->owner == owner)
			unplug(group);
		if (group->owner == owner)
			pmc_rdpmc_revoke(group);
		cond_resched();
	}
	pmc_claim_trim();
}

static void free_group(struct rcu_head *rcu)
{
	struct pmc_group *group = container_of(rcu, struct pmc_group, rcu);

	free_page((unsigned long)group->page);
	free_percpu(group->samplers);
	free_percpu(group->counts);
	kfree(group);
}

/* Even a group that failed to install may have been in a plan. */
void pmc_group_free(struct pmc_group *group)
{
	call_rcu(&group->rcu, free_group);
}

/* Its id must be gone already. */
void pmc_group_release(struct pmc_group *group)
{
	pmc_lock();
	unplug(group);
	list_del_rcu(&group->node);
	WRITE_ONCE(pmc_ngroups, pmc_ngroups - 1);
	pmc_rdpmc_revoke(group);
	if (pmc_hooks_put(group->hooks))
		pmc_linger();
	pmc_unlock();

	pmc_tally_release(group);
	pmc_group_free(group);
}
