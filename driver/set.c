// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sets of groups, each with its plans. Tasks that are counted alike share a set,
 * so a fork plans nothing. Sets are made and freed under pmc_mutex, and only at
 * its edges is one freed, so a holder of the mutex needs no reference.
 */
#include "owner.h"

/* What counts a bystander. Its plans hold the system-wide groups. */
struct pmc_set *pmc_empty_set __ro_after_init;

static LIST_HEAD(all_sets);
static LIST_HEAD(unused_sets);

#define GFP_REFUSABLE (GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)
#define GFP_COMMIT    (GFP_KERNEL_ACCOUNT | __GFP_NOFAIL)

void pmc_set_get(struct pmc_set *set)
{
	lockdep_assert_held(&pmc_target_lock);
	if (!set->refs++)
		list_del_init(&set->unused);
}

void pmc_set_put(struct pmc_set *set)
{
	lockdep_assert_held(&pmc_target_lock);
	if (!--set->refs)
		list_add(&set->unused, &unused_sets);
}

bool pmc_set_has(const struct pmc_set *set, const struct pmc_group *group)
{
	const struct pmc_group *member;

	pmc_for_each_group(member, set)
		if (member == group)
			return true;
	return false;
}

static void replace_plan(struct pmc_plan __rcu **slot, struct pmc_plan *plan)
{
	pmc_plan_retire(rcu_replace_pointer(*slot, plan, lockdep_is_held(&pmc_mutex)));
}

/* With @gfp zero, only checks. */
static int plan_slot(struct pmc_set *set, int cpu, unsigned int type, gfp_t gfp,
		     struct pmc_why *why)
{
	struct pmc_plan *plan;

	if (!gfp)
		return pmc_plan_check(set, cpu, type, why);
	plan = pmc_plan_make(set, cpu, type, gfp, why);
	if (IS_ERR(plan))
		return PTR_ERR(plan);
	replace_plan(cpu == PMC_CPU_ANY ? &set->type_plans[type] : &set->cpu_plans[cpu], plan);
	return 0;
}

static int plan_cpus(struct pmc_set *set, const struct cpumask *cpus, gfp_t gfp,
		     struct pmc_why *why)
{
	unsigned int cpu;
	int err = 0;

	for_each_cpu(cpu, cpus) {
		if (pmc_plan_is_per_cpu(cpu))
			err = plan_slot(set, cpu, pmc_cpu_type(cpu), gfp, why);
		else if (gfp && rcu_access_pointer(set->cpu_plans[cpu]))
			replace_plan(&set->cpu_plans[cpu], NULL);
		if (err)
			break;
	}
	cond_resched();
	return err;
}

static int plan_everywhere(struct pmc_set *set, gfp_t gfp, struct pmc_why *why)
{
	for (unsigned int type = 0; type < pmc_pmu.ncores; type++) {
		int err = plan_slot(set, PMC_CPU_ANY, type, gfp, why);

		if (err)
			return err;
	}
	return plan_cpus(set, cpu_possible_mask, gfp, why);
}

static void destroy(struct pmc_set *set)
{
	for (unsigned int i = 0; i < set->nmembers; i++) {
		struct pmc_group *group = pmc_dereference(set->members[i].group);

		if (group) {
			list_del(&set->members[i].node);
			group->nsets--;
		}
	}
	/* The slots keep their plans: a CPU that is in a lookup needs to find one. */
	for (unsigned int type = 0; type < pmc_pmu.ncores; type++)
		pmc_plan_retire(pmc_dereference(set->type_plans[type]));
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++)
		pmc_plan_retire(pmc_dereference(set->cpu_plans[cpu]));
	if (set->quota)
		pmc_quota_uncharge(set->quota, PMC_RESOURCE_PLANS, set->charge);
	list_del(&set->node);
	kfree_rcu(set, rcu);
}

/* Frees the sets that nothing refers to, so that they stand in nobody's way. */
void pmc_set_reap(void)
{
	lockdep_assert_held(&pmc_mutex);
	while (!list_empty(&unused_sets)) {
		struct pmc_set *set;

		raw_spin_lock_irq(&pmc_target_lock);
		set = list_first_entry(&unused_sets, struct pmc_set, unused);
		list_del(&set->unused);
		for (unsigned int i = 0; i < PMC_NR_DERIVATIONS; i++)
			if (set->derived[i] && set->derived[i] != set)
				pmc_set_put(set->derived[i]);
		raw_spin_unlock_irq(&pmc_target_lock);
		destroy(set);
		cond_resched();
	}
}

static bool consists_of(const struct pmc_set *set, struct pmc_group *const *groups, unsigned int n)
{
	const struct pmc_group *group;

	if (set->ngroups != n)
		return false;
	pmc_for_each_group(group, set)
		if (group != *groups++)
			return false;
	return true;
}

static struct pmc_set *find(struct pmc_group *const *groups, unsigned int n)
{
	const struct pmc_group *rarest = groups[0];
	const struct pmc_member *member;

	for (unsigned int i = 1; i < n; i++)
		if (groups[i]->nsets < rarest->nsets)
			rarest = groups[i];
	/* Oldest first: a process's set comes before the many that its threads add to it. */
	list_for_each_entry_reverse(member, &rarest->sets, node)
		if (consists_of(member->set, groups, n))
			return member->set;
	return NULL;
}

/* To the owner of the group on whose account it is made. */
static int charge(struct pmc_set *set, const struct pmc_group *group)
{
	set->charge = pmc_plan_bytes(pmc_dereference(set->type_plans[0]));
	if (!pmc_quota_charge(group->owner->quota, PMC_RESOURCE_PLANS, set->charge,
			      group->privileged))
		return -EDQUOT;
	set->quota = group->owner->quota;
	return 0;
}

/* The new set has its plans, but no derived sets and no references. */
static struct pmc_set *create(struct pmc_group *const *groups, unsigned int n, struct pmc_why *why)
{
	struct pmc_set *set;
	size_t size = struct_size(set, members, n);
	int err;

	set = kzalloc(size + nr_cpu_ids * sizeof(*set->cpu_plans), GFP_KERNEL_ACCOUNT);
	if (!set)
		return ERR_PTR(-ENOMEM);
	set->cpu_plans = (void *)set + size;
	set->nmembers = n;
	set->ngroups = n;
	INIT_LIST_HEAD(&set->targets);
	list_add(&set->node, &all_sets);
	for (unsigned int i = 0; i < n; i++) {
		RCU_INIT_POINTER(set->members[i].group, groups[i]);
		set->members[i].set = set;
		list_add(&set->members[i].node, &groups[i]->sets);
		groups[i]->nsets++;
	}

	err = plan_everywhere(set, GFP_KERNEL_ACCOUNT, why);
	if (!err && n)
		err = charge(set, why->group);
	if (err) {
		destroy(set);
		return ERR_PTR(err);
	}
	return set;
}

static bool survives(const struct pmc_group *group, enum pmc_derivation derivation)
{
	switch (derivation) {
	case PMC_FORKED:
		return group->flags & PMC_F_INHERITED;
	case PMC_CLONED:
		return group->flags & PMC_F_INHERITED || !(group->flags & PMC_F_THREAD);
	default:
		return group->privileged;
	}
}

static struct pmc_set *intern(struct pmc_group *const *groups, unsigned int n, struct pmc_why *why);

/* NULL stands for the set itself. Each kind shrinks a set only once, which bounds the depth. */
static struct pmc_set *derive(struct pmc_group *const *groups, unsigned int n,
			      enum pmc_derivation derivation, struct pmc_why *why)
{
	struct pmc_group *survivors[PMC_TASK_GROUPS_MAX];
	unsigned int nsurvivors = 0;

	for (unsigned int i = 0; i < n; i++)
		if (survives(groups[i], derivation))
			survivors[nsurvivors++] = groups[i];
	return nsurvivors == n ? NULL : intern(survivors, nsurvivors, why);
}

static struct pmc_set *intern(struct pmc_group *const *groups, unsigned int n, struct pmc_why *why)
{
	struct pmc_set *set = n ? find(groups, n) : pmc_empty_set;
	struct pmc_set *derived[PMC_NR_DERIVATIONS];

	if (set)
		return set;
	for (unsigned int i = 0; i < PMC_NR_DERIVATIONS; i++) {
		derived[i] = derive(groups, n, i, why);
		if (IS_ERR(derived[i]))
			return derived[i];
	}
	set = create(groups, n, why);
	if (IS_ERR(set))
		return set;

	raw_spin_lock_irq(&pmc_target_lock);
	list_add(&set->unused, &unused_sets);
	for (unsigned int i = 0; i < PMC_NR_DERIVATIONS; i++) {
		set->derived[i] = derived[i] ?: set;
		if (derived[i])
			pmc_set_get(derived[i]);
	}
	raw_spin_unlock_irq(&pmc_target_lock);
	return set;
}

/* Returns the set that is @set with or without @group, or an error pointer. */
struct pmc_set *pmc_set_edit(struct pmc_set *set, struct pmc_group *group, bool add,
			     struct pmc_why *why)
{
	struct pmc_group *groups[PMC_TASK_GROUPS_MAX], *member;
	unsigned int n = 0;

	lockdep_assert_held(&pmc_mutex);
	pmc_for_each_group(member, set)
		if (member != group)
			groups[n++] = member;
	if (add) {
		unsigned int i;

		if (n == PMC_TASK_GROUPS_MAX)
			return ERR_PTR(-EMFILE);
		for (i = n++; i && groups[i - 1]->serial > group->serial; i--)
			groups[i] = groups[i - 1];
		groups[i] = group;
	}
	return intern(groups, n, why);
}

/* Checks that a new task-mode group fits on every CPU, and keeps that so until it is attached. */
int pmc_set_add_group(struct pmc_group *group, struct pmc_why *why)
{
	struct pmc_set *set = pmc_set_edit(pmc_empty_set, group, true, why);

	if (IS_ERR(set))
		return PTR_ERR(set);
	group->alone = set;
	raw_spin_lock_irq(&pmc_target_lock);
	pmc_set_get(set);
	raw_spin_unlock_irq(&pmc_target_lock);
	return 0;
}

/* Takes @group out of its sets in place, so that this cannot fail. */
void pmc_set_remove_group(struct pmc_group *group)
{
	struct pmc_member *member, *next;
	struct pmc_why why = {};

	lockdep_assert_held(&pmc_mutex);
	raw_spin_lock_irq(&pmc_target_lock);
	if (group->alone)
		pmc_set_put(group->alone);
	group->alone = NULL;
	raw_spin_unlock_irq(&pmc_target_lock);
	pmc_set_reap();

	list_for_each_entry(member, &group->sets, node) {
		raw_spin_lock_irq(&pmc_target_lock);
		RCU_INIT_POINTER(member->group, NULL);
		member->set->ngroups--;
		raw_spin_unlock_irq(&pmc_target_lock);
	}
	list_for_each_entry_safe(member, next, &group->sets, node) {
		list_del(&member->node);
		if (!member->set->ngroups)
			pmc_target_forget(member->set, false);
		/* One that is unused by now has its plans retired below. */
		if (READ_ONCE(member->set->refs))
			WARN_ON_ONCE(plan_everywhere(member->set, GFP_COMMIT, &why));
	}
	pmc_set_reap();
	group->nsets = 0;
}

/* After a change to what @group needs. On failure no plan has changed. */
int pmc_set_replan_group(struct pmc_group *group, struct pmc_why *why)
{
	const struct pmc_member *member;

	list_for_each_entry(member, &group->sets, node) {
		int err = plan_everywhere(member->set, 0, why);

		if (err)
			return err;
	}
	list_for_each_entry(member, &group->sets, node)
		plan_everywhere(member->set, GFP_COMMIT, why);
	return 0;
}

/* Adds to @drafts, in order, the plans that @set needs for @cpus. */
static int draft_cpus(const struct pmc_set *set, const struct cpumask *cpus,
		      struct list_head *drafts, struct pmc_why *why)
{
	unsigned int cpu;

	for_each_cpu(cpu, cpus) {
		struct pmc_plan *plan;

		if (!pmc_plan_is_per_cpu(cpu))
			continue;
		plan = pmc_plan_make(set, cpu, pmc_cpu_type(cpu), GFP_REFUSABLE, why);
		if (IS_ERR(plan))
			return PTR_ERR(plan);
		list_add_tail(&plan->node, drafts);
	}
	cond_resched();
	return 0;
}

static struct pmc_plan *take_draft(struct list_head *drafts)
{
	struct pmc_plan *plan = list_first_entry(drafts, struct pmc_plan, node);

	list_del(&plan->node);
	return plan;
}

/* Makes all the plans before it publishes any. */
static int try_replan_cpus(const struct cpumask *cpus, struct pmc_why *why)
{
	struct pmc_set *set;
	LIST_HEAD(drafts);
	unsigned int cpu;
	int err = 0;

	list_for_each_entry(set, &all_sets, node)
		err = err ?: draft_cpus(set, cpus, &drafts, why);
	if (err) {
		while (!list_empty(&drafts))
			pmc_plan_retire(take_draft(&drafts));
		return err;
	}
	list_for_each_entry(set, &all_sets, node) {
		for_each_cpu(cpu, cpus)
			replace_plan(&set->cpu_plans[cpu],
				     pmc_plan_is_per_cpu(cpu) ? take_draft(&drafts) : NULL);
		cond_resched();
	}
	return 0;
}

/*
 * After a change to @cpus' groups or rows. On failure no plan has changed. Without
 * @why, the change must be one that frees rows, and this cannot fail.
 */
int pmc_set_replan_cpus(const struct cpumask *cpus, struct pmc_why *why)
{
	struct pmc_why unused = {};
	struct pmc_set *set;
	unsigned int cpu;
	int err = 0;

	lockdep_assert_held(&pmc_mutex);
	if (why)
		err = try_replan_cpus(cpus, why);
	else
		list_for_each_entry(set, &all_sets, node)
			err = err ?: plan_cpus(set, cpus, GFP_COMMIT, &unused);
	if (err)
		return err;
	/* The plan that a CPU had may be its type's, and so not retired. */
	for_each_cpu(cpu, cpus)
		pmc_sync_cpu(cpu);
	return 0;
}

/* The hooks are going, and with them what keeps the targets' keys valid. */
void pmc_set_forget_targets(void)
{
	struct pmc_set *set;

	lockdep_assert_held(&pmc_mutex);
	list_for_each_entry(set, &all_sets, node)
		pmc_target_forget(set, true);
}

int __init pmc_set_init(void)
{
	struct pmc_why why = {};
	struct pmc_set *set;

	pmc_lock();
	set = create(NULL, 0, &why);
	if (!IS_ERR(set)) {
		set->refs = 1;
		INIT_LIST_HEAD(&set->unused);
		for (unsigned int i = 0; i < PMC_NR_DERIVATIONS; i++)
			set->derived[i] = set;
		pmc_empty_set = set;
	}
	pmc_unlock();
	return PTR_ERR_OR_ZERO(set);
}

/* Every CPU is offline to us by now. */
void pmc_set_exit(void)
{
	pmc_lock();
	destroy(pmc_empty_set);
	pmc_unlock();
}
