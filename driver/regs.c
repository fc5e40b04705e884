// SPDX-License-Identifier: GPL-2.0-only
/*
 * The calling CPU's registers, behind a shadow that skips every write that
 * would change nothing. Interrupts are off throughout.
 */
#include "regs.h"

#define FIXED_ENABLE_BITS  0x3ULL
#define FIXED_CONTROL_BITS 0xfULL

/* The next bit of the global control is that of the top-down metrics. */
#define GLOBAL_COUNTER_BITS GENMASK_ULL(47, 0)

static void write_select(struct pmc_cpu *cpu, unsigned int row, u64 select)
{
	pmc_regs_write(pmc_pmu.rows[row].select_msr, &cpu->shadow.select[row], select);
}

static unsigned int fixed_shift(unsigned int row)
{
	return 4 * (row - PMC_GENERAL_MAX);
}

static void read_controls(struct pmc_regs *regs, u32 rows)
{
	if (pmc_pmu.global_ctrl_msr)
		regs->global_ctrl = pmc_rdmsr(pmc_pmu.global_ctrl_msr);
	if (rows & PMC_FIXED_ROWS)
		regs->fixed_ctrl = pmc_rdmsr(MSR_CORE_PERF_FIXED_CTR_CTRL);
	pmc_for_each_bit(row, rows & PMC_GENERAL_ROWS)
		regs->select[row] = pmc_rdmsr(pmc_pmu.rows[row].select_msr);
}

/* The rows of @rows that count something else under @b than under @a. */
static u32 changed_rows(const struct pmc_regs *a, const struct pmc_regs *b, u32 rows)
{
	u64 fixed = a->fixed_ctrl ^ b->fixed_ctrl;
	u32 changed = 0;

	pmc_for_each_bit(row, rows)
		if (row < PMC_GENERAL_MAX ? a->select[row] != b->select[row] :
					    fixed >> fixed_shift(row) & FIXED_CONTROL_BITS)
			changed |= BIT(row);
	return changed;
}

static bool is_enabled(const struct pmc_regs *regs, unsigned int row)
{
	if (row >= PMC_GENERAL_MAX)
		return regs->fixed_ctrl >> fixed_shift(row) & FIXED_ENABLE_BITS;
	return regs->select[row] & PMC_SELECT_ENABLE;
}

/* Takes the rows that are free. Returns the others, which firmware has enabled. */
u32 pmc_regs_take(struct pmc_cpu *cpu)
{
	const struct pmc_core *core = &pmc_pmu.cores[cpu->type];
	u32 rows = core->info.rows, foreign = 0;

	cpu->found = (struct pmc_regs){};
	read_controls(&cpu->found, rows);
	pmc_for_each_bit(i, core->extras)
		cpu->found.extra[i] = pmc_rdmsr(pmc_extra_msrs[i]);
	cpu->shadow = cpu->found;

	/* Counters that we do not know are somebody else's too. */
	cpu->foreign.fixed_ctrl = cpu->found.fixed_ctrl;
	pmc_for_each_bit(row, rows) {
		if (is_enabled(&cpu->found, row)) {
			foreign |= BIT(row);
			continue;
		}
		cpu->found_counts[row] = pmc_rdpmc(&pmc_pmu.rows[row]);
		if (row >= PMC_GENERAL_MAX)
			cpu->foreign.fixed_ctrl &= ~(FIXED_CONTROL_BITS << fixed_shift(row));
	}
	cpu->foreign.global_ctrl = cpu->found.global_ctrl & GLOBAL_COUNTER_BITS &
				   ~pmc_global_bits(rows & ~foreign);

	cpu->driven = rows & ~foreign & ~pmc_pmu.faulty_rows;
	cpu->dirty = cpu->driven;
	cpu->running = 0;
	cpu->programmed = 0;
	cpu->clean_for = 0;
	cpu->cleared = 0;
	cpu->sampling.ever_armed = 0;
	return foreign;
}

void pmc_regs_set_counter(struct pmc_cpu *cpu, unsigned int row, u64 value)
{
	cpu->last[row] = pmc_writable(&pmc_pmu.rows[row], value);
	pmc_wrmsr(pmc_pmu.rows[row].counter_msr, cpu->last[row]);
}

static void write_events(struct pmc_cpu *cpu, const struct pmc_regs *regs, u32 held)
{
	/* Downwards: AMD's merge event must be in place before the event that it widens. */
	for (u32 left = cpu->driven & PMC_GENERAL_ROWS; left; left &= ~BIT(__fls(left))) {
		unsigned int row = __fls(left);

		write_select(cpu, row,
			     regs->select[row] & ~(held & BIT(row) ? PMC_SELECT_RINGS : 0));
	}
	if (cpu->driven & PMC_FIXED_ROWS)
		pmc_regs_write(MSR_CORE_PERF_FIXED_CTR_CTRL, &cpu->shadow.fixed_ctrl,
			       regs->fixed_ctrl | cpu->foreign.fixed_ctrl);
}

void pmc_regs_give(struct pmc_cpu *cpu)
{
	if (!cpu->driven)
		return;
	write_events(cpu, &cpu->found, 0);
	pmc_for_each_bit(row, cpu->driven)
		if (pmc_rdpmc(&pmc_pmu.rows[row]) != cpu->found_counts[row])
			pmc_regs_set_counter(cpu, row, cpu->found_counts[row]);
	if (pmc_pmu.global_ctrl_msr) {
		/* Counters that run free set their overflow bits, which perf would act on. */
		pmc_wrmsr(pmc_pmu.global_clear_msr, pmc_global_bits(cpu->driven));
		pmc_regs_write(pmc_pmu.global_ctrl_msr, &cpu->shadow.global_ctrl,
			       cpu->found.global_ctrl);
	}
	cpu->driven = 0;
	cpu->running = 0;
}

/* Apart from the rest, as a sibling may still need them when this CPU goes offline. */
void pmc_regs_restore_extras(struct pmc_cpu *cpu)
{
	pmc_for_each_bit(i, cpu->extras_written)
		pmc_wrmsr(pmc_extra_msrs[i], cpu->found.extra[i]);
	cpu->extras_written = 0;
}

static void write_extras(struct pmc_cpu *cpu, const struct pmc_plan *plan)
{
	pmc_for_each_bit(i, plan->extras) {
		/* No shadow knows what a sibling has written. */
		if (pmc_pmu.quirks & PMC_QUIRK_SHARED_OFFCORE)
			cpu->shadow.extra[i] = ~plan->regs.extra[i];
		pmc_regs_write(pmc_extra_msrs[i], &cpu->shadow.extra[i], plan->regs.extra[i]);
	}
	cpu->extras_written |= plan->extras;
}

/* Nehalem and Westmere may not count a new event until these have been run for a moment. */
static u32 reset_nehalem(struct pmc_cpu *cpu)
{
	static const u64 dummies[] = { 0x4300b5, 0x4300d2, 0x4300b1, 0x4300b1 };
	u32 rows = cpu->driven & (BIT(ARRAY_SIZE(dummies)) - 1);

	pmc_regs_set_global(cpu, 0);
	pmc_for_each_bit(row, rows) {
		write_select(cpu, row, dummies[row]);
		pmc_regs_set_counter(cpu, row, 0);
	}
	pmc_regs_set_global(cpu, rows);
	pmc_regs_set_global(cpu, 0);
	cpu->dirty |= rows;
	return rows;
}

/* The slow part of pmc_regs_program(). */
u32 pmc_regs_set_events(struct pmc_cpu *cpu, const struct pmc_plan *plan, u32 held)
{
	u32 touched = changed_rows(&cpu->shadow, &plan->regs, plan->enabled_rows);

	if (touched && pmc_pmu.quirks & PMC_QUIRK_RESET)
		touched |= reset_nehalem(cpu);
	write_extras(cpu, plan);
	write_events(cpu, &plan->regs, held);
	cpu->programmed = held ? 0 : plan->serial;
	cpu->cleared &= plan->system_rows & ~touched;
	return touched;
}

/* Returns true if an extra register differs from what we wrote there. */
static bool read_extras(const struct pmc_cpu *cpu, struct pmc_regs *regs)
{
	bool changed = false;

	/* There is no telling the sibling's writes from a stranger's. */
	if (pmc_pmu.quirks & PMC_QUIRK_SHARED_OFFCORE && pmc_has_smt())
		return false;
	pmc_for_each_bit(i, cpu->extras_written) {
		regs->extra[i] = pmc_rdmsr(pmc_extra_msrs[i]);
		changed |= regs->extra[i] != cpu->shadow.extra[i];
	}
	return changed;
}

/* Afterwards the shadow is true again, and if it was not, the next plan is written out. */
static bool audit_controls(struct pmc_cpu *cpu)
{
	struct pmc_regs now = cpu->shadow;
	u32 changed, ours = 0;
	bool intact;

	read_controls(&now, cpu->driven);
	/* Any row may depend on an extra register. */
	changed = read_extras(cpu, &now) ? cpu->driven :
					   changed_rows(&cpu->shadow, &now, cpu->driven);
	if (!changed && now.global_ctrl == cpu->shadow.global_ctrl)
		return true;

	pmc_for_each_bit(row, changed)
		if (is_enabled(&cpu->shadow, row))
			ours |= BIT(row);
	/* perf turns every row on for KVM and for Intel PT, which does no harm. */
	intact = !ours &&
		 (!pmc_pmu.global_ctrl_msr || !(pmc_global_bits(cpu->running) & ~now.global_ctrl));
	cpu->shadow = now;
	cpu->programmed = 0;
	cpu->dirty = cpu->driven;
	cpu->clean_for = 0;
	return intact;
}

/* Returns false if someone else has changed what our rows count, stopped them or cleared them. */
bool pmc_regs_audit(struct pmc_cpu *cpu)
{
	bool intact;

	if (!cpu->driven)
		return true;
	intact = audit_controls(cpu);
	/* See pmc_rdpmc_flush_perf(). */
	if (unlikely(cpu->perf_may_clear) && __read_cr4() & X86_CR4_PCE) {
		cpu->perf_may_clear = false;
		return false;
	}
	return intact;
}
