// SPDX-License-Identifier: GPL-2.0-only
/*
 * The context switch. Counters run free: a CPU folds what they have advanced
 * into the groups of the plan that it leaves, and then loads the next plan.
 *
 * Everything here runs on its own CPU with interrupts off, often under the
 * runqueue lock: no allocation, no wake-up, no shared lock.
 */
#include "driver.h"

#include <linux/sched/clock.h>

/* For a CPU that is offline. */
static const struct pmc_plan no_plan = { .nturns = 1 };

static __always_inline void advance(struct pmc_cpu *cpu, enum pmc_source source, u64 now)
{
	cpu->delta[source] = now - cpu->last[source];
	cpu->last[source] = now;
}

static void read_soft(struct pmc_cpu *cpu)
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
	for (unsigned int i = 0; i < plan->nuses; i++)
		if (plan->uses[i].rows & rows)
			pmc_group_mark(plan->uses[i].group, PMC_STATUS_SPOILED);
}

static __always_inline void read_rows(struct pmc_cpu *cpu)
{
	pmc_for_each_bit(row, cpu->counted) {
		const struct pmc_row *hw = &pmc_pmu.rows[row];

		advance(cpu, row, native_read_pmc(hw->rdpmc));
		cpu->delta[row] &= hw->mask;
		/* The timer comes long before this, so the counter has been set back. */
		if (unlikely(cpu->delta[row] > hw->mask - (hw->mask >> 4)))
			spoil_rows(cpu->plan, BIT(row));
	}
}

static __always_inline void fold_use(const struct pmc_use *use, const u64 *delta)
{
	struct pmc_counts *counts = this_cpu_ptr(use->counts);
	unsigned int n = use->group->npmcs;

	if (!counts->counting)
		return;
	if (unlikely(use->status)) {
		pmc_group_mark(use->group, use->status);
		if (use->status & PMC_STATUS_ESTIMATED)
			local64_add(delta[PMC_SOURCE_CLOCK], &counts->waiting);
	}
	local64_add(delta[PMC_SOURCE_CLOCK], &counts->enabled);
	for (unsigned int i = 0; i < n; i++)
		local64_add(delta[use->source[i]], &counts->values[i]);
	if (counts->publishing)
		pmc_page_add(use, delta);
	if (unlikely(counts->tally))
		pmc_tally_add(counts->tally, use, delta);
}

#define for_each_use(use, plan) \
	for (const struct pmc_use *use = (plan)->uses; use < (plan)->uses + (plan)->nuses; use++)

/* A page is behind afterwards, so the caller withdraws or publishes it. */
static __always_inline void fold(struct pmc_cpu *cpu)
{
	const struct pmc_plan *plan = cpu->plan;

	read_rows(cpu);
	advance(cpu, PMC_SOURCE_CLOCK, local_clock());
	if (plan->soft)
		read_soft(cpu);
	for_each_use(use, plan)
		fold_use(use, cpu->delta);
}

static __always_inline void leave(const struct pmc_plan *plan)
{
	for_each_use(use, plan) {
		struct pmc_counts *counts = this_cpu_ptr(use->counts);

		if (counts->publishing) {
			pmc_page_withdraw(use->group->page);
			counts->publishing = false;
		}
		/* A reader that sees this sends no IPI, and expects the folded values. */
		smp_store_release(&counts->use, NULL);
	}
}

static __always_inline struct pmc_counts *visit(struct pmc_group *group)
{
	struct pmc_counts *counts = this_cpu_ptr(group->counts);

	if (unlikely(!counts->visited)) {
		counts->visited = true;
		counts->cpu = smp_processor_id();
		llist_add(&counts->node, &group->visited);
	}
	return counts;
}

static __always_inline const struct pmc_plan *due_plan(const struct pmc_cpu *cpu,
						       const struct pmc_set *set)
{
	const struct pmc_plan *plan;

	if (unlikely(!cpu->online))
		return &no_plan;
	plan = pmc_set_plan(set, smp_processor_id(), cpu->type);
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

		for_each_use(use, plan)
			WRITE_ONCE(visit(use->group)->use, use);
		WRITE_ONCE(cpu->plan, plan);
		cpu->set = set;

		/* Pairs with pmc_sync() and set_state(): they see us, or we see what they did. */
		smp_mb();
		if (likely(!READ_ONCE(plan->retired)))
			return plan;
		leave(plan);
		set = pmc_set_of(task);
	}
}

static __always_inline bool should_count(const struct pmc_group *group,
					 const struct pmc_counts *counts)
{
	/* A task without a tally is not attached yet, or has been accounted for. */
	return READ_ONCE(group->state) == PMC_STATE_RUNNING &&
	       (likely(!(group->flags & PMC_F_TALLIED)) || counts->tally);
}

/* Decides what each group does for @task. Returns the rows that must stand still. */
static __always_inline u32 engage(struct pmc_cpu *cpu, struct task_struct *task)
{
	u32 held = 0;

	for_each_use(use, cpu->plan) {
		struct pmc_counts *counts = this_cpu_ptr(use->counts);
		struct pmc_group *group = use->group;

		if (unlikely(group->flags & PMC_F_TALLIED)) {
			counts->tally = pmc_tally_find(group, task);
			cpu->per_task = true;
		}
		counts->counting = should_count(group, counts);
		if (READ_ONCE(group->reader) == task && !(use->rows & ~cpu->driven)) {
			pmc_page_check(group, task);
			counts->publishing = true;
			cpu->per_task = true;
			if (unlikely(group->pinned) && !counts->counting)
				held |= pmc_page_pinned_rows(use);
		}
	}
	return held;
}

static u32 running_system_rows(const struct pmc_plan *plan)
{
	u32 rows = 0;

	for_each_use(use, plan)
		if (use->group->cpu != PMC_CPU_ANY && this_cpu_ptr(use->counts)->counting)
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

static noinline void start_timer(struct pmc_cpu *cpu, u32 period)
{
	cpu->period = period;
	hrtimer_start(&cpu->timer, period, HRTIMER_MODE_REL_PINNED_HARD);
}

/* A plan has rows that this CPU does not let us drive. */
static noinline __cold void refuse_rows(struct pmc_cpu *cpu)
{
	spoil_rows(cpu->plan, cpu->plan->rows);
	cpu->counted = 0;
	pmc_regs_program(cpu, &no_plan, 0);
}

/* @stop: the rows that are running must not go on under a plan that has none. */
static __always_inline void load_rows(struct pmc_cpu *cpu, const struct mm_struct *reader, u32 held,
				      bool stop)
{
	const struct pmc_plan *plan = cpu->plan;
	u32 unread = plan->rows & ~cpu->counted;

	if (unlikely(plan->enabled_rows & ~cpu->driven))
		return refuse_rows(cpu);
	cpu->counted = plan->rows;
	if (!cpu->driven)
		return;

	/* Counters that nobody can read may as well run on: that saves two writes. */
	if (plan->rows || reader || stop) {
		u32 touched = pmc_regs_program(cpu, plan, held);

		unread |= touched & plan->rows;
		cpu->cleared &= plan->system_rows & ~touched;
	}
	if (!reader) {
		if (cpu->running)
			cpu->clean_for = 0;
	} else if (cpu->clean_for != reader->context.ctx_id) {
		unread &= ~scrub(cpu, reader);
	}

	pmc_for_each_bit(row, unread)
		cpu->last[row] = native_read_pmc(pmc_pmu.rows[row].rdpmc);
	if (plan->period && (!cpu->period || plan->period < cpu->period))
		start_timer(cpu, plan->period);
}

static __always_inline void publish(struct pmc_cpu *cpu)
{
	for_each_use(use, cpu->plan) {
		const struct pmc_counts *counts = this_cpu_ptr(use->counts);

		if (!counts->publishing)
			continue;
		if (unlikely(use->group->pinned))
			pmc_page_load_pinned(use, cpu);
		pmc_page_publish(use, cpu, counts->counting);
	}
}

static noinline void load(struct pmc_cpu *cpu, struct task_struct *task, const struct pmc_set *set)
{
	const struct mm_struct *reader = pmc_may_rdpmc(task->mm) ? task->mm : NULL;
	const struct pmc_plan *old = cpu->plan, *plan;
	/* One write now spares an RDPMC user a write to each counter on its return. */
	bool stop = old->private_rows || (cpu->clean_for && pmc_pmu.global_ctrl_msr);
	u32 held;

	fold(cpu);
	leave(old);
	plan = announce(cpu, task, set);
	if (plan->soft && !old->soft)
		read_soft(cpu);

	cpu->per_task = reader;
	held = engage(cpu, task);
	load_rows(cpu, reader, held, stop);
	if (cpu->per_task)
		publish(cpu);
}

void pmc_switch_hook(void *unused, bool preempt, struct task_struct *prev, struct task_struct *next,
		     unsigned int prev_state)
{
	struct pmc_cpu *cpu = this_cpu_ptr(pmc_cpus);
	const struct pmc_set *set = pmc_set_of(next);

	cpu->switches++;
	/* Between bystanders, and between tasks of one set, the counters just run on. */
	if (set != cpu->set || cpu->per_task || pmc_may_rdpmc(next->mm))
		load(cpu, next, set);
}

/* Looks the running task up again. */
void pmc_switch_reload(void *unused)
{
	load(this_cpu_ptr(pmc_cpus), current, pmc_set_of(current));
}

/* Brings the counts up to date, and takes note of starts and stops. */
void pmc_switch_update(void *unused)
{
	struct pmc_cpu *cpu = this_cpu_ptr(pmc_cpus);

	if (unlikely(cpu->plan->private_rows))
		return pmc_switch_reload(NULL);

	fold(cpu);
	for_each_use(use, cpu->plan) {
		struct pmc_counts *counts = this_cpu_ptr(use->counts);

		counts->counting = should_count(use->group, counts);
		if (counts->publishing)
			pmc_page_publish(use, cpu, counts->counting);
	}
}

/* Like pmc_switch_reload(), but first looks for other writers of the registers. */
void pmc_switch_audit(void)
{
	struct pmc_group *group;

	if (unlikely(!pmc_regs_audit(this_cpu_ptr(pmc_cpus)))) {
		pmc_count_stat(tamperings);
		/* There is no telling when it happened, so every group that ran here is in doubt. */
		list_for_each_entry_rcu(group, &pmc_groups, node)
			if (group->core && this_cpu_ptr(group->counts)->visited)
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
		local64_inc(&visit(group)->values[i]);
		if (tally)
			pmc_tally_add_one(tally, i);
	}
}

/* Loading a plan that needs the timer starts it again; otherwise it lapses. */
static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct pmc_cpu *cpu = container_of(timer, struct pmc_cpu, timer);

	cpu->period = 0;
	cpu->turn++;
	pmc_switch_audit();
	return HRTIMER_NORESTART;
}

void __init pmc_switch_init(struct pmc_cpu *cpu)
{
	cpu->plan = &no_plan;
	hrtimer_setup(&cpu->timer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
}
