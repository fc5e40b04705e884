// SPDX-License-Identifier: GPL-2.0-only
/* The ways in which real CPUs count wrongly when software lacks their workaround. */
#include "pmu.h"

#define AMD_LARGE_INCREMENT 0x003
#define AMD_MERGE	    0xfff

static bool has(enum erratum erratum)
{
	return machine.model.errata & erratum;
}

/* Core Duo's AE49: the first select's enable bit switches both counters. */
bool errata_enable_bit(const struct vcpu *v, int index)
{
	return v->gp[has(ONE_ENABLE_BIT) ? 0 : index].select & SELECT_ENABLE;
}

/* The bit of a dummy event in Nehalem's reset sequence, or 0. */
static u8 reset_step(u64 select)
{
	static const u64 steps[] = { 0x4300b5, 0x4300d2, 0x4300b1 };

	for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
		if (select == steps[i])
			return BIT(i);
	return 0;
}

/*
 * Nehalem's AAK100 and its kin: a counter that changes events counts cycles instead, until
 * all three dummy events have run. Silicon fails now and then; here it always does.
 */
void errata_reprogram(struct vcpu *v)
{
	if (!has(NEEDS_RESET))
		return;
	for (struct counter *c = v->gp; c < v->gp + v->core->gp; c++) {
		u16 event = c->select;

		if (!c->live || !event)
			continue;
		if (reset_step(c->select)) {
			v->reset_steps |= reset_step(c->select);
			continue;
		}
		c->confused |= c->last_event && c->last_event != event;
		c->last_event = event;
	}
	if (v->reset_steps != BITS(2, 0))
		return;
	v->reset_steps = 0;
	for (struct counter *c = v->gp; c < v->gp + v->core->gp; c++) {
		c->last_event = 0;
		c->confused = false;
	}
}

/* From AMD's family 17h on, an odd counter that runs Merge extends the even one before it. */
bool errata_merged(const struct vcpu *v, int index)
{
	return has(NEEDS_MERGE) && index % 2 == 0 &&
	       event_of(v->gp[index + 1].select) == AMD_MERGE &&
	       (v->gp[index + 1].select & SELECT_ENABLE);
}

bool errata_silence(const struct vcpu *v, int index)
{
	u16 event = event_of(v->gp[index].select);

	if (has(TSX_TAKES_PMC3))
		return index == 3 && !v->force_abort;
	if (has(NEEDS_MERGE) && event == AMD_LARGE_INCREMENT)
		return !errata_merged(v, index);
	return has(NEEDS_MERGE) && event == AMD_MERGE;
}

/* Haswell's HSD29: memory events also add to the sibling's counter of the same number. */
void errata_leak(const struct vcpu *v, int index, u64 events)
{
	struct vcpu *sibling = sibling_of(v);

	if (has(LEAKS_TO_SIBLING) && sibling && sibling->gp[index].live &&
	    in_range(event_of(v->gp[index].select), 0xd0, 4))
		__atomic_add_fetch(&sibling->gp[index].leaked, events, __ATOMIC_RELAXED);
}
