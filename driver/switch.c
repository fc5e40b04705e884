// SPDX-License-Identifier: GPL-2.0-only
/*
 * The context switch. Counters run free: a CPU folds what they have advanced
 * into the groups of the plan that it leaves, and then loads the next plan.
 *
 * Everything here runs on its own CPU with interrupts off, often under the
 * runqueue lock: no allocation, no wake-up, no shared lock.
 */
#include "log.h"
#include "page.h"
#include "regs.h"

/* For a CPU that has nothing to count, or is offline. */
static const struct pmc_plan no_plan = { .end = no_plan.uses,
					 .serial = U64_MAX,
					 .period = PMC_NO_PERIOD };

static __always_inline bool is_empty(const struct pmc_plan *plan)
{
	return plan->end == plan->uses;
}

static __always_inline void advance(struct pmc_cpu *cpu, enum pmc_source source, u64 now)
{
	cpu->delta[source] = now - cpu->last[source];
	cpu->last[source] = now;
}

static noinline void read_soft(struct pmc_cpu *cpu)
{
	advance(cpu, PMC_SOURCE_TSC, rdtsc());
	advance(cpu, PMC_SOURCE_SWITCHES, cpu->switches);
	advance(cpu, PMC_SOURCE_MIGRATIONS, atomic64_read(&cpu->migrations));
	advance(cpu, PMC_SOURCE_KERNEL_FAULTS, cpu->faults[false]);
	advance(cpu, PMC_SOURCE_USER_FAULTS, cpu->faults[true]);
	advance(cpu, PMC_SOURCE_FAULTS, cpu->faults[false] + cpu->faults[true]);
}

static noinline __cold void spoil_rows(const struct pmc_plan *plan, u32 rows)
{
	pmc_for_each_use(use, plan)
		if (use->rows & rows)
			pmc_group_mark(use->group, PMC_STATUS_SPOILED);
}

static __always_inline void read_rows(struct pmc_cpu *cpu)
{
	pmc_for_each_bit(row, cpu->counted) {
		const struct pmc_row *hw = &pmc_pmu.rows[row];
		u64 now = pmc_rdpmc(hw), delta = (now - cpu->last[row]) & hw->mask;

		if (unlikely(delta > hw->limit))
			spoil_rows(cpu->plan, BIT(row));
		cpu->last[row] = now;
		cpu->delta[row] = delta;
	}
}

static noinline void fold_rarities(const struct pmc_use *use, struct pmc_counts *counts,
				   const u64 *delta)
{
	pmc_group_mark(use->group, use->status);
	if (use->status & PMC_STATUS_ESTIMATED)
		local64_add(delta[PMC_SOURCE_CLOCK], &counts->waiting);
	if (counts->tally)
		pmc_tally_add(counts->tally, use, delta);
	if (use->group->flags & PMC_F_LOG_PROCCSW)
		for (unsigned int i = 0; i < use->npmcs; i++)
			pmc_sideband_count(use->group, i, delta[use->source[i]], true);
}

static __always_inline void fold_use(const struct pmc_use *use, struct pmc_counts *counts,
				     const u64 *delta)
{
	size_t i = 0, n = use->npmcs;

	local64_add(delta[PMC_SOURCE_CLOCK], &counts->enabled);
	if (counts->publishing) {
		struct pmc_page_counter *counter = use->group->page->counters;

		do {
			u64 step = delta[use->source[i]];

			local64_add(step, &counts->values[i]);
			counter++->total += step;
		} while (++i != n);
	} else {
		do
			local64_add(delta[use->source[i]], &counts->values[i]);
		while (++i != n);
	}
	if (unlikely(use->rare || counts->tally))
		fold_rarities(use, counts, delta);
}

static __always_inline void read_sources(struct pmc_cpu *cpu, const struct pmc_plan *plan)
{
	read_rows(cpu);
	advance(cpu, PMC_SOURCE_CLOCK, pmc_clock());
	if (plan->soft)
		read_soft(cpu);
}

static __always_inline void leave(struct pmc_cpu *cpu, const struct pmc_plan *plan)
{
	if (unlikely(plan->sampling_rows))
		pmc_sample_leave(cpu, plan);
	read_sources(cpu, plan);
	pmc_for_each_use(use, plan) {
		struct pmc_counts *counts = this_cpu_ptr(use->counts);

		if (counts->counting)
			fold_use(use, counts, cpu->delta);
		if (counts->publishing)
			pmc_page_withdraw(use->group->page);
	}
}

static __always_inline const struct pmc_plan *due_plan(const struct pmc_cpu *cpu,
						       const struct pmc_set *set)
{
	const struct pmc_plan *plan;

	if (unlikely(!cpu->online))
		return &no_plan;
	plan = pmc_set_plan(set, cpu->nr, cpu->type);
	if (unlikely(plan->next_turn))
		for (unsigned int skip = cpu->turn % plan->nturns; skip; skip--)
			plan = plan->next_turn;
	return plan;
}

/* Makes it known which plan this CPU has, so that whoever changes something sends an IPI. */
static __always_inline const struct pmc_plan *announce(struct pmc_cpu *cpu,
						       const struct task_struct *task,
						       const struct pmc_set *set)
{
	for (;;) {
		const struct pmc_plan *plan = due_plan(cpu, set);

		cpu->set = set;
		/* A reader that sees the old plan gone sends no IPI, and needs its fold. */
		smp_store_release(&cpu->plan, plan);
		/* Pairs with pmc_sync() and set_state(): they see us, or we see what they did. */
		smp_mb();
		if (likely(!READ_ONCE(plan->retired)))
			return plan;
		set = pmc_set_of(task);
	}
}

static __always_inline struct pmc_counts *visit(struct pmc_group *group, const struct pmc_cpu *cpu)
{
	struct pmc_counts *counts = this_cpu_ptr(group->counts);

	/* Fully ordered, so a start or stop that misses this CPU is seen by it. */
	if (unlikely(!counts->host)) {
		counts->host = cpu;
		llist_add(&counts->node, &group->visited);
	}
	return counts;
}

static u32 running_system_rows(const struct pmc_plan *plan)
{
	u32 rows = 0;

	pmc_for_each_use(use, plan)
		if (use->group->cpu != PMC_CPU_ANY &&
		    READ_ONCE(use->group->state) == PMC_STATE_RUNNING)
			rows |= use->rows;
	return rows;
}

/* RDPMC reads every counter, so they must hold nothing but the work of @mm. */
static noinline u32 scrub(struct pmc_cpu *cpu, const struct mm_struct *mm)
{
	u32 public = cpu->plan->system_rows ? running_system_rows(cpu->plan) : 0;
	u32 rows = cpu->dirty & cpu->driven & ~(public & cpu->cleared);

	pmc_for_each_bit(row, rows)
		pmc_regs_set_counter(cpu, row, 0);
	cpu->cleared = public;
	cpu->dirty = cpu->plan->enabled_rows;
	cpu->clean_for = mm->context.ctx_id;
	return rows;
}

/* Only ever brings the timer forward. */
noinline void pmc_switch_start_timer(struct pmc_cpu *cpu, u32 period)
{
	if (period >= cpu->period)
		return;
	cpu->period = period;
	hrtimer_start(&cpu->timer, period, HRTIMER_MODE_REL_PINNED_HARD);
}

/* Unless someone could read them, the counters may as well run on: that saves two writes. */
static __always_inline void leave_rows(struct pmc_cpu *cpu)
{
	cpu->counted = 0;
	if (cpu->must_stop && cpu->running)
		pmc_regs_program(cpu, &no_plan, 0);
	else if (cpu->running)
		cpu->clean_for = 0;
	cpu->must_stop = false;
}

/* Sampling rows stand still until pmc_sample_enter() has set their counters. */
static noinline u32 enter_private_rows(struct pmc_cpu *cpu, const struct pmc_plan *plan,
				       const struct task_struct *task)
{
	/* Before any group's state is read, as in enter_use(). */
	pmc_for_each_use(use, plan)
		visit(use->group, cpu);
	cpu->counted &= ~plan->sampling_rows;
	return pmc_regs_program(cpu, plan, plan->sampling_rows | pmc_page_held_rows(plan, task));
}

static __always_inline void enter_rows(struct pmc_cpu *cpu, const struct pmc_plan *plan,
				       const struct task_struct *task, bool may_rdpmc)
{
	u32 unread = ~cpu->counted;

	/* The PMU is not ours, or this CPU is not as the plan expects. */
	if (unlikely(!cpu->driven || plan->enabled_rows & ~cpu->driven)) {
		spoil_rows(plan, plan->rows);
		pmc_for_each_bit(row, plan->rows)
			cpu->delta[row] = 0;
		return leave_rows(cpu);
	}

	/* perf may have turned the stopped rows on again, and then they hold strangers' work. */
	if (cpu->clean_for && !cpu->running && pmc_pmu.global_ctrl_msr &&
	    unlikely(pmc_rdmsr(pmc_pmu.global_ctrl_msr) != cpu->shadow.global_ctrl)) {
		cpu->dirty = cpu->driven;
		cpu->clean_for = 0;
	}

	cpu->counted = plan->rows;
	cpu->must_stop = plan->must_stop;
	if (unlikely(plan->private_rows))
		unread |= enter_private_rows(cpu, plan, task);
	else
		unread |= pmc_regs_program(cpu, plan, 0);

	if (may_rdpmc) {
		if (cpu->clean_for != task->mm->context.ctx_id)
			unread &= ~scrub(cpu, task->mm);
		/* One write on the way out spares it one for each counter on its return. */
		if (pmc_pmu.global_ctrl_msr)
			cpu->must_stop = true;
	} else {
		cpu->clean_for = 0;
	}

	pmc_for_each_bit(row, unread & cpu->counted)
		cpu->last[row] = pmc_rdpmc(&pmc_pmu.rows[row]);
	if (unlikely(plan->period < cpu->period))
		pmc_switch_start_timer(cpu, plan->period);
}

static __always_inline bool should_count(const struct pmc_group *group,
					 const struct pmc_counts *counts)
{
	/* A task without a tally is not attached yet, or has been accounted for. */
	return READ_ONCE(group->state) == PMC_STATE_RUNNING &&
	       (likely(!(group->flags & PMC_F_TALLIED)) || counts->tally);
}

static __always_inline void enter_use(struct pmc_cpu *cpu, const struct pmc_use *use,
				      struct task_struct *task, bool may_rdpmc)
{
	struct pmc_group *group = use->group;
	struct pmc_counts *counts = visit(group, cpu);

	if (unlikely(group->flags & (PMC_F_TALLIED | PMC_F_LOG_PROCCSW))) {
		if (group->flags & PMC_F_TALLIED)
			counts->tally = pmc_tally_find(group, task);
		cpu->per_task = true;
	}
	counts->counting = should_count(group, counts);
	/* The page shows raw counters, which are scrubbed only for a task that may RDPMC. */
	counts->publishing = may_rdpmc && READ_ONCE(group->reader) == task && cpu->counted;
	if (counts->publishing)
		pmc_page_enter(use, cpu, task, counts->counting);
}

static noinline void load(struct pmc_cpu *cpu, struct task_struct *task, const struct pmc_set *set,
			  bool may_rdpmc)
{
	const struct pmc_plan *old = cpu->plan, *plan;

	if (!is_empty(old))
		leave(cpu, old);
	plan = announce(cpu, task, set);
	cpu->per_task = may_rdpmc;
	if (plan->rows || may_rdpmc)
		enter_rows(cpu, plan, task, may_rdpmc);
	else
		leave_rows(cpu);
	if (is_empty(plan))
		return;

	if (is_empty(old))
		cpu->last[PMC_SOURCE_CLOCK] = pmc_clock();
	if (plan->soft && !old->soft)
		read_soft(cpu);
	pmc_for_each_use(use, plan)
		enter_use(cpu, use, task, may_rdpmc);
	if (unlikely(plan->sampling_rows))
		pmc_sample_enter(cpu, plan);
}

/* What load() comes to for a bystander on a CPU without system-wide groups. */
static noinline void unload(struct pmc_cpu *cpu)
{
	leave(cpu, cpu->plan);
	cpu->set = pmc_empty_set;
	/* As in announce(). A new system-wide group always sends an IPI. */
	smp_store_release(&cpu->plan, &no_plan);
	cpu->per_task = false;
	leave_rows(cpu);
}

void pmc_switch_hook(void *unused, bool preempt, struct task_struct *prev, struct task_struct *next,
		     unsigned int prev_state)
{
	struct pmc_cpu *cpu = this_cpu_ptr(pmc_cpus);
	const struct pmc_set *set = pmc_set_of(next);
	bool may_rdpmc = pmc_may_rdpmc(next->mm);

	cpu->switches++;
	WRITE_ONCE(cpu->task, next);
	/* Between bystanders, and between tasks of one set, the counters just run on. */
	if (!may_rdpmc && set == cpu->set && !cpu->per_task)
		return;
	if (!may_rdpmc && set == pmc_empty_set && !READ_ONCE(cpu->ngroups))
		unload(cpu);
	else
		load(cpu, next, set, may_rdpmc);
}

/* Looks the running task up again. */
void pmc_switch_reload(void *unused)
{
	struct pmc_cpu *cpu = this_cpu_ptr(pmc_cpus);

	WRITE_ONCE(cpu->task, current);
	load(cpu, current, pmc_set_of(current), pmc_may_rdpmc(current->mm));
}

/* Brings the counts up to date, and takes note of starts and stops. */
void pmc_switch_update(void *unused)
{
	struct pmc_cpu *cpu = this_cpu_ptr(pmc_cpus);
	const struct pmc_plan *plan = cpu->plan;

	if (unlikely(plan->private_rows))
		return pmc_switch_reload(NULL);

	read_sources(cpu, plan);
	pmc_for_each_use(use, plan) {
		struct pmc_counts *counts = this_cpu_ptr(use->counts);

		if (counts->counting)
			fold_use(use, counts, cpu->delta);
		counts->counting = should_count(use->group, counts);
		if (counts->publishing)
			pmc_page_publish(use, cpu, counts->counting);
	}
}

/* Like pmc_switch_reload(), but first looks for other writers of the registers. */
void pmc_switch_audit(void *unused)
{
	struct pmc_group *group;

	if (unlikely(!pmc_regs_audit(this_cpu_ptr(pmc_cpus)))) {
		pmc_count_stat(tamperings);
		/* There is no telling when it happened: every group that ran here is in doubt. */
		list_for_each_entry_rcu(group, &pmc_groups, node)
			if (group->core && this_cpu_ptr(group->counts)->host)
				pmc_group_mark(group, PMC_STATUS_SPOILED);
	}
	pmc_switch_reload(NULL);
}

/* A task is moved while it does not run, by any CPU, so no source can carry this. */
void pmc_switch_count_migration(struct pmc_group *group, struct task_struct *task)
{
	struct pmc_tally *tally = NULL;

	if (READ_ONCE(group->state) != PMC_STATE_RUNNING)
		return;
	if (group->flags & PMC_F_TALLIED) {
		tally = pmc_tally_find(group, task);
		if (!tally)
			return;
	}
	pmc_for_each_bit(i, group->migrations) {
		local64_inc(&visit(group, this_cpu_ptr(pmc_cpus))->values[i]);
		if (tally)
			pmc_tally_add_one(tally, i);
	}
}

/* Loading a plan that needs the timer starts it again; otherwise it lapses. */
static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct pmc_cpu *cpu = container_of(timer, struct pmc_cpu, timer);

	cpu->period = PMC_NO_PERIOD;
	cpu->turn++;
	pmc_switch_audit(NULL);
	return HRTIMER_NORESTART;
}

void __init pmc_switch_init(struct pmc_cpu *cpu)
{
	cpu->plan = &no_plan;
	cpu->period = PMC_NO_PERIOD;
	hrtimer_setup(&cpu->timer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
}
