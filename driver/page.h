/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The page through which a thread reads its own counts with RDPMC.
 *
 * Only the CPU that runs the reader writes the page, with interrupts off. The
 * reader thus never sees a change in progress, and needs no barrier.
 */
#ifndef PMC_PAGE_H
#define PMC_PAGE_H

#include "driver.h"

void pmc_page_sum_anew(struct pmc_group *group, const struct pmc_cpu *cpu);
u32 pmc_page_held_rows(const struct pmc_plan *plan, const struct task_struct *task);
void pmc_page_load_pinned(const struct pmc_use *use, struct pmc_cpu *cpu);

static __always_inline void pmc_page_withdraw(struct pmc_page *page)
{
	page->seq |= 1;
}

static __always_inline void pmc_page_publish(const struct pmc_use *use, const struct pmc_cpu *cpu,
					     bool counting)
{
	const struct pmc_group *group = use->group;
	struct pmc_page_counter *counter = group->page->counters;
	const u8 *row = use->source, *end = row + use->npmcs;
	u64 mask = counting ? U64_MAX : 0;

	pmc_page_withdraw(group->page);
	if (unlikely(READ_ONCE(group->page_stale) || use->status ||
		     atomic_read(&group->status) & PMC_STATUS_SPOILED))
		return;
	do {
		const struct pmc_row *hw = &pmc_pmu.rows[*row];

		counter->base = cpu->last[*row];
		counter->mask = hw->mask & mask;
		counter->index = hw->rdpmc;
		counter++;
	} while (++row != end);
	group->page->seq++;
}

/* The reader is about to run. */
static __always_inline void pmc_page_enter(const struct pmc_use *use, struct pmc_cpu *cpu,
					   struct task_struct *task, bool counting)
{
	struct pmc_group *group = use->group;

	/* The totals follow the reader alone, which is too little if other threads count. */
	if (get_nr_threads(task) > 1 && !(group->flags & PMC_F_THREAD))
		WRITE_ONCE(group->page_stale, true);
	else if (unlikely(READ_ONCE(group->page_stale)))
		pmc_page_sum_anew(group, cpu);
	if (unlikely(group->pinned))
		pmc_page_load_pinned(use, cpu);
	pmc_page_publish(use, cpu, counting);
}

#endif
