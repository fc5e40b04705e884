/* SPDX-License-Identifier: GPL-2.0-only */
/* The calling CPU's registers. All of this needs interrupts off. */
#ifndef PMC_REGS_H
#define PMC_REGS_H

#include "driver.h"

u32 pmc_regs_take(struct pmc_cpu *cpu);
void pmc_regs_give(struct pmc_cpu *cpu);
void pmc_regs_restore_extras(struct pmc_cpu *cpu);
u32 pmc_regs_set_events(struct pmc_cpu *cpu, const struct pmc_plan *plan, u32 held);
void pmc_regs_set_counter(struct pmc_cpu *cpu, unsigned int row, u64 value);
bool pmc_regs_audit(struct pmc_cpu *cpu);

static __always_inline void pmc_regs_write(u32 msr, u64 *shadow, u64 value)
{
	if (*shadow != value) {
		*shadow = value;
		pmc_wrmsr(msr, value);
	}
}

static __always_inline void pmc_regs_set_global(struct pmc_cpu *cpu, u64 bits)
{
	pmc_regs_write(pmc_pmu.global_ctrl_msr, &cpu->shadow.global_ctrl,
		       bits | cpu->foreign.global_ctrl);
}

/*
 * Makes exactly the rows of @plan count, but for those that are @held. Returns
 * the rows whose counters no longer follow on from their last reading.
 */
static __always_inline u32 pmc_regs_program(struct pmc_cpu *cpu, const struct pmc_plan *plan,
					    u32 held)
{
	u32 touched = 0;

	if (pmc_pmu.global_ctrl_msr) {
		/* Turning everything off leaves the events in place for their return. */
		if (plan->rows && plan->serial != cpu->programmed)
			touched = pmc_regs_set_events(cpu, plan, 0);
		pmc_regs_set_global(cpu, plan->regs.global_ctrl & ~pmc_global_bits(held));
	} else if (plan->serial != cpu->programmed || held) {
		touched = pmc_regs_set_events(cpu, plan, held);
	}
	cpu->running = plan->enabled_rows & ~held;
	cpu->dirty |= plan->enabled_rows;
	return touched;
}

#endif
