// SPDX-License-Identifier: GPL-2.0-only
/*
 * What SMT siblings do to each other's counts. Neither knows what the other
 * will run, so these are settled for the whole machine, under pmc_mutex.
 */
#include "driver.h"

#define LEAKY_EVENT_FIRST   0xd0
#define LEAKY_EVENT_LAST    0xd3
#define FIRST_SIBLING_ROWS  0x5
#define SECOND_SIBLING_ROWS 0xa

static struct {
	u64 value;
	unsigned int users;
} offcore[PMC_EXTRA_OFFCORE1 + 1];

static unsigned int leaky_groups;

static bool applies(enum pmc_quirk quirk)
{
	return pmc_pmu.quirks & quirk && pmc_has_smt();
}

static void put_offcore(struct pmc_group *group, unsigned int npmcs)
{
	for (unsigned int i = 0; i < npmcs; i++)
		if (group->pmcs[i].needs[0].extras)
			offcore[__ffs(group->pmcs[i].needs[0].extras)].users--;
}

/* Ties @need to the register that has its value on every core, or to a free one. */
static bool get_register(struct pmc_need *need)
{
	int choice = -1;

	pmc_for_each_bit(reg, need->extras)
		if (offcore[reg].users ? offcore[reg].value == need->extra : choice < 0)
			choice = reg;
	if (choice < 0)
		return false;
	offcore[choice].value = need->extra;
	offcore[choice].users++;
	need->extras = BIT(choice);
	return true;
}

static int get_offcore(struct pmc_group *group, struct pmc_why *why)
{
	for (unsigned int i = 0; i < group->npmcs; i++) {
		struct pmc_need *need = &group->pmcs[i].needs[0];

		if (need->extras && !get_register(need)) {
			put_offcore(group, i);
			why->reason = PMC_REASON_EXTRA_REGISTER;
			why->culprits = BIT(i);
			return -ENOSPC;
		}
	}
	return 0;
}

/* Such an event also counts on the sibling's row of the same number. */
static bool is_leaky(const struct pmc_group *group)
{
	for (unsigned int i = 0; i < group->npmcs; i++) {
		u8 event = group->pmcs[i].needs[0].select;

		if (group->pmcs[i].class->core && event >= LEAKY_EVENT_FIRST &&
		    event <= LEAKY_EVENT_LAST)
			return true;
	}
	return false;
}

/* While a leaky event exists, siblings keep to different rows. */
u32 pmc_errata_barred_rows(unsigned int cpu)
{
	if (!leaky_groups)
		return 0;
	return cpu_physical_id(cpu) & 1 ? FIRST_SIBLING_ROWS : SECOND_SIBLING_ROWS;
}

int pmc_errata_get(struct pmc_group *group, struct pmc_why *why)
{
	int err = 0;

	if (applies(PMC_QUIRK_SHARED_OFFCORE))
		return get_offcore(group, why);
	if (applies(PMC_QUIRK_SMT_LEAK) && is_leaky(group) && !leaky_groups++) {
		err = pmc_set_replan_cpus(cpu_possible_mask, why);
		if (err)
			leaky_groups--;
		/* The siblings must have parted before any plan has the event. */
		pmc_sync();
	}
	return err;
}

void pmc_errata_put(struct pmc_group *group)
{
	if (applies(PMC_QUIRK_SHARED_OFFCORE)) {
		put_offcore(group, group->npmcs);
	} else if (applies(PMC_QUIRK_SMT_LEAK) && is_leaky(group) && !--leaky_groups) {
		/* The event must be off every CPU before the rows are shared again. */
		pmc_set_reap();
		pmc_sync();
		pmc_set_replan_cpus(cpu_possible_mask, NULL);
	}
}
