// SPDX-License-Identifier: GPL-2.0-only
/* How fast a core counter counts, given what it is programmed with. */
#include "../truth.h"
#include "pmu.h"

#define SELECT_QUALIFIERS (BIT(18) | BITS(31, 23)) /* edge, inv and cmask */
#define AMD_GUEST_ONLY	  BIT(40)
#define AMD_HOST_ONLY	  BIT(41)

static const struct rate nothing = { INSTRUCTIONS, 0, 1 };
static const struct rate instructions = { INSTRUCTIONS, 1, 1 };
static const struct rate branches = { BRANCHES, 1, 1 };
static const struct rate cycles = { INSTRUCTIONS, 2, 1 };
static const struct rate reference_cycles = { INSTRUCTIONS, 3, 2 };
static const struct rate slots = { INSTRUCTIONS, 12, 1 };
static const struct rate fast = { INSTRUCTIONS, LAB_FAST_RATE, 1 };

static bool can_count(const struct core *core, int index, u64 select)
{
	u16 event = event_of(select);

	for (const struct constraint *c = core->constraints; c && c->last; c++)
		if (event >= c->first && event <= c->last && (!c->when || c->when(select >> 8)))
			return c->counters & BIT(index);
	return true;
}

/* With SVM off, a CPU is neither host nor guest. */
static bool needs_svm(u64 select)
{
	return !(select & AMD_GUEST_ONLY) != !(select & AMD_HOST_ONLY);
}

/* The events that are not synthetic, or NULL. */
static const struct rate *real_event(u64 select)
{
	bool amd = machine.model.amd;
	u16 event = event_of(select);
	u8 umask = select >> 8;

	if (select & SELECT_QUALIFIERS)
		return NULL;
	if (event == 0xc0)
		return &instructions;
	if (event == (amd ? 0xc2 : 0xc4))
		return &branches;
	if (amd ? event == 0x76 : event == 0x3c && !umask)
		return &cycles;
	if (event == 0x3c && umask == 1 && machine.model.gp_reference_cycles)
		return &reference_cycles;
	return (umask << 8 | event) == LAB_FAST_EVENT && event <= 0xff ? &fast : NULL;
}

u64 *offcore_registers(struct vcpu *v)
{
	bool shared = machine.model.shared_offcore && sibling_of(v);

	return shared ? vcpus[v->index & ~1].offcore : v->offcore;
}

static struct rate synthetic(struct vcpu *v, u64 select)
{
	u64 mask = 0;

	for (int i = 0; i < 2 && v->core->offcore_events[i]; i++) {
		if ((u16)select != v->core->offcore_events[i])
			continue;
		mask = offcore_registers(v)[i];
		if (!mask)
			return nothing;
	}
	return (struct rate){ INSTRUCTIONS, 1, lab_divisor(select, mask) };
}

struct rate gp_rate(struct vcpu *v, int index)
{
	u64 select = v->gp[index].select;
	const struct rate *real = real_event(select);

	if (!event_of(select) || needs_svm(select) || !can_count(v->core, index, select) ||
	    errata_silence(v, index))
		return nothing;
	if (v->gp[index].confused)
		return cycles;
	return real ? *real : synthetic(v, select);
}

struct rate fixed_rate(int index)
{
	static const struct rate *const rates[MAX_FIXED] = { &instructions, &cycles,
							     &reference_cycles, &slots };

	return *rates[index];
}
