// SPDX-License-Identifier: GPL-2.0-only
/* Making plans, and getting old ones off the CPUs. All of it runs under pmc_mutex. */
#include "driver.h"

#define GROUPS_MAX   (PMC_CPU_GROUPS_MAX + PMC_TASK_GROUPS_MAX)
#define TURN_PERIOD  (4 * NSEC_PER_MSEC)
#define ADAPT_PERIOD ((u32)(50 * NSEC_PER_MSEC))
#define AMD_MERGE    (0xf000000ffULL | PMC_SELECT_ENABLE)
#define UNSEATED     (-1)

/* The placement in hand. It is too large for the stack. */
static struct {
	unsigned int type;
	u32 usable;
	bool leaky;
	unsigned int ngroups;
	struct pmc_group *groups[GROUPS_MAX];
	int first_seat[GROUPS_MAX];
	unsigned int nseats;
	struct pmc_seat seats[GROUPS_MAX * PMC_GROUP_MAX];
} work;

static LIST_HEAD(retired_plans);
static struct cpumask stale_cpus;
static u64 last_serial;

/* Whether @cpu needs other plans than the rest of its type. */
bool pmc_plan_is_per_cpu(unsigned int cpu)
{
	const struct pmc_cpu *state = per_cpu_ptr(pmc_cpus, cpu);

	return state->ngroups || state->disabled || pmc_errata_barred_rows(cpu);
}

static void add_group(struct pmc_group *group)
{
	if (READ_ONCE(group->state) == PMC_STATE_DELETED)
		return;
	work.first_seat[work.ngroups] = UNSEATED;
	work.groups[work.ngroups++] = group;
}

static void gather(const struct pmc_set *set, int cpu, unsigned int type)
{
	struct pmc_group *group;

	work.type = type;
	work.usable = pmc_pmu.cores[type].info.rows & ~pmc_pmu.faulty_rows;
	work.ngroups = 0;
	work.nseats = 0;
	work.leaky = cpu != PMC_CPU_ANY && pmc_errata_barred_rows(cpu);

	/* System-wide groups go first, so that they get the same rows in every plan. */
	if (cpu != PMC_CPU_ANY) {
		const struct pmc_cpu *state = per_cpu_ptr(pmc_cpus, cpu);

		work.usable &= ~(state->disabled | pmc_errata_barred_rows(cpu));
		list_for_each_entry(group, &state->groups, place)
			add_group(group);
	}
	pmc_for_each_group(group, set)
		add_group(group);
}

static const struct pmc_need *need_of(const struct pmc *pmc)
{
	return pmc->class->core && pmc->needs[work.type].rows ? &pmc->needs[work.type] : NULL;
}

static int explain(enum pmc_fit fit, struct pmc_why *why)
{
	const struct pmc_group *group = why->group;

	why->reason = fit == PMC_SHORT_OF_EXTRAS ? PMC_REASON_EXTRA_REGISTER : PMC_REASON_NONE;
	why->culprits = 0;
	for (const struct pmc_seat *seat = work.seats; seat < work.seats + work.nseats; seat++) {
		unsigned int i = 0;

		if (!seat->clashes)
			continue;
		while (group && i < group->npmcs && seat->need != need_of(&group->pmcs[i]))
			i++;
		if (group && i < group->npmcs)
			why->culprits |= BIT(i);
		else if (!why->reason)
			why->reason = PMC_REASON_OTHER_PMCS;
	}

	if (!pmc_firmware_rows || pmc_rows_place(work.seats, work.nseats, work.usable) != PMC_FITS)
		return -ENOSPC;
	why->reason = PMC_REASON_FIRMWARE;
	return -EBUSY;
}

/* Adds group @index to the placement. Without @why, a failure leaves that as it was. */
static int seat(unsigned int index, struct pmc_why *why)
{
	const struct pmc_group *group = work.groups[index];
	unsigned int first = work.nseats;
	enum pmc_fit fit = PMC_FITS;

	for (unsigned int i = 0; i < group->npmcs; i++) {
		const struct pmc_need *need = need_of(&group->pmcs[i]);

		if (need)
			work.seats[work.nseats++] = (struct pmc_seat){ need, PMC_NO_ROW };
	}
	if (work.nseats > first)
		fit = pmc_rows_place(work.seats, work.nseats, work.usable & ~pmc_firmware_rows);
	if (fit == PMC_FITS) {
		work.first_seat[index] = first;
		return 0;
	}
	if (why)
		return explain(fit, why);
	work.nseats = first;
	return -ENOSPC;
}

static void program_row(struct pmc_plan *plan, const struct pmc_seat *seat)
{
	const struct pmc_need *need = seat->need;
	u64 select = need->select;

	if (need->extras) {
		plan->extras |= BIT(seat->extra);
		plan->regs.extra[seat->extra] = need->extra;
		if (seat->extra == PMC_EXTRA_OFFCORE1)
			select ^= pmc_pmu.cores[work.type].second_offcore;
	}
	if (seat->row < PMC_GENERAL_MAX)
		plan->regs.select[seat->row] = select | PMC_SELECT_ENABLE;
	else
		plan->regs.fixed_ctrl |= pmc_iaf_control(select, seat->row);
	if (need->paired) {
		plan->regs.select[seat->row + 1] = AMD_MERGE;
		plan->enabled_rows |= BIT(seat->row + 1);
	}
	if (need->alone)
		plan->private_rows |= BIT(seat->row);
	if (select & PMC_SELECT_INT)
		plan->sampling_rows |= BIT(seat->row);
	plan->rows |= BIT(seat->row);
	plan->enabled_rows |= BIT(seat->row);
}

static void write_use(struct pmc_plan *plan, unsigned int index)
{
	struct pmc_group *group = work.groups[index];
	struct pmc_use *use = &plan->uses[index];
	int next_seat = work.first_seat[index];

	use->group = group;
	use->counts = group->counts;
	use->npmcs = group->npmcs;
	memset(use->source, PMC_SOURCE_NONE, sizeof(use->source));
	if (next_seat == UNSEATED) {
		use->status = PMC_STATUS_ESTIMATED;
		use->rare = true;
		return;
	}

	for (unsigned int i = 0; i < group->npmcs; i++) {
		const struct pmc *pmc = &group->pmcs[i];

		if (need_of(pmc)) {
			const struct pmc_seat *seat = &work.seats[next_seat++];

			program_row(plan, seat);
			use->source[i] = seat->row;
			use->rows |= BIT(seat->row);
		} else if (pmc->class->core) {
			use->status |= PMC_STATUS_PARTIAL;
		} else if (!(group->migrations & BIT(i))) {
			use->source[i] = pmc->source;
			plan->soft |= pmc->source != PMC_SOURCE_CLOCK;
		}
	}
	use->rare = use->status || group->flags & PMC_F_LOG_PROCCSW;
	if (group->cpu != PMC_CPU_ANY)
		plan->system_rows |= use->rows;
	if (use->rows)
		plan->period = min3(plan->period, pmc_pmu.fold_period,
				    group->flags & PMC_F_FREQUENCY ? ADAPT_PERIOD : PMC_NO_PERIOD);
}

static struct pmc_plan *write_plan(gfp_t gfp)
{
	struct pmc_plan *plan = kvzalloc(struct_size(plan, uses, work.ngroups), gfp);

	if (!plan)
		return NULL;
	plan->serial = ++last_serial;
	plan->period = PMC_NO_PERIOD;
	plan->end = plan->uses + work.ngroups;
	for (unsigned int i = 0; i < work.ngroups; i++)
		write_use(plan, i);
	plan->must_stop = plan->private_rows || work.leaky;
	plan->regs.global_ctrl = pmc_global_bits(plan->enabled_rows);
	if (plan->rows && pmc_pmu.quirks & PMC_QUIRK_ONE_ENABLE)
		plan->regs.select[0] |= PMC_SELECT_ENABLE;
	pmc_count_stat(plans);
	return plan;
}

static bool takes_turns(const struct pmc_group *group)
{
	return group->flags & PMC_F_MULTIPLEX && group->core;
}

/*
 * Seats as many of the groups that take turns as fit, starting with number
 * @first of them and going round. Returns how many.
 */
static int seat_turn(const u8 *waiting, unsigned int n, unsigned int first, struct pmc_why *why)
{
	unsigned int seated = 1;
	int err;

	for (unsigned int i = 0; i < n; i++)
		work.first_seat[waiting[i]] = UNSEATED;
	err = seat(waiting[first], why);
	if (err)
		return err;
	while (seated < n && !seat(waiting[(first + seated) % n], NULL))
		seated++;
	return seated;
}

/* Writes a plan for each turn into the chain at @link, unless that is NULL. */
static int solve(struct pmc_plan **link, gfp_t gfp, struct pmc_why *why)
{
	unsigned int nwaiting = 0, next = 0, nturns = 0, fixed_seats;
	u8 waiting[GROUPS_MAX];
	int ret;

	for (unsigned int i = 0; i < work.ngroups; i++) {
		if (takes_turns(work.groups[i])) {
			waiting[nwaiting++] = i;
			continue;
		}
		ret = seat(i, why);
		if (ret)
			return ret;
	}

	fixed_seats = work.nseats;
	do {
		work.nseats = fixed_seats;
		ret = nwaiting ? seat_turn(waiting, nwaiting, next, why) : 0;
		if (ret < 0)
			return ret;
		next += ret;
		nturns++;
		if (link) {
			*link = write_plan(gfp);
			if (!*link)
				return -ENOMEM;
			link = &(*link)->next_turn;
		}
	} while (next < nwaiting);
	return nturns;
}

/**
 * pmc_plan_make() - plan @set for one CPU, or for a type of core
 * @set: the tasks' groups
 * @cpu: the CPU, or PMC_CPU_ANY for those that have nothing of their own
 * @type: its type of core
 * @gfp: how to allocate
 * @why: the details of -ENOSPC and -EBUSY
 *
 * Returns the first of a chain of plans, or an error pointer.
 */
struct pmc_plan *pmc_plan_make(const struct pmc_set *set, int cpu, unsigned int type, gfp_t gfp,
			       struct pmc_why *why)
{
	struct pmc_plan *first = NULL;
	int nturns;

	lockdep_assert_held(&pmc_mutex);
	gather(set, cpu, type);
	nturns = solve(&first, gfp, why);
	if (nturns < 0) {
		pmc_plan_retire(first);
		return ERR_PTR(nturns);
	}

	first->nturns = nturns;
	for (struct pmc_plan *plan = first; plan && nturns > 1; plan = plan->next_turn)
		plan->period = min_t(u32, pmc_pmu.fold_period, TURN_PERIOD);
	return first;
}

/* Whether pmc_plan_make() would find a placement. */
int pmc_plan_check(const struct pmc_set *set, int cpu, unsigned int type, struct pmc_why *why)
{
	lockdep_assert_held(&pmc_mutex);
	gather(set, cpu, type);
	return min(solve(NULL, 0, why), 0);
}

size_t pmc_plan_bytes(const struct pmc_plan *plan)
{
	return plan->nturns * struct_size(plan, uses, plan->end - plan->uses);
}

/* For a chain that no lookup can find any more. The next pmc_sync() frees it. */
void pmc_plan_retire(struct pmc_plan *plan)
{
	lockdep_assert_held(&pmc_mutex);
	for (; plan; plan = plan->next_turn) {
		/* A CPU that sees this looks again, and must find the successor. */
		smp_store_release(&plan->retired, true);
		list_add(&plan->node, &retired_plans);
	}
}

/* Has the next pmc_sync() make @cpu look its task up again. */
void pmc_sync_cpu(unsigned int cpu)
{
	lockdep_assert_held(&pmc_mutex);
	__cpumask_set_cpu(cpu, &stale_cpus);
}

/* Until now a CPU could announce it by mistake, and another could still be looking at that. */
static void free_plan(struct rcu_head *rcu)
{
	kvfree_rcu(container_of(rcu, struct pmc_plan, rcu), rcu);
}

/* When this returns, every CPU acts on all changes so far, and has no retired plan. */
void pmc_sync(void)
{
	struct pmc_plan *plan, *next;
	unsigned int cpu;

	lockdep_assert_held(&pmc_mutex);
	if (!list_empty(&retired_plans)) {
		/* Pairs with announce(). */
		smp_mb();
		rcu_read_lock_sched();
		for_each_possible_cpu(cpu)
			if (READ_ONCE(per_cpu_ptr(pmc_cpus, cpu)->plan)->retired)
				pmc_sync_cpu(cpu);
		rcu_read_unlock_sched();
	}
	if (!cpumask_empty(&stale_cpus)) {
		on_each_cpu_mask(&stale_cpus, pmc_switch_reload, NULL, true);
		cpumask_clear(&stale_cpus);
	}
	list_for_each_entry_safe(plan, next, &retired_plans, node)
		call_rcu(&plan->rcu, free_plan);
	INIT_LIST_HEAD(&retired_plans);
}
