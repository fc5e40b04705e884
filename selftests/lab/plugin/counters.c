// SPDX-License-Identifier: GPL-2.0-only
/*
 * The core's counters. They catch up only when the guest looks, and at a deadline that comes
 * no later than the next overflow that interrupts.
 */
#include <string.h>

#include "pmu.h"

#define MERGED_HIGH_BITS BITS(15, 0)

u64 global_counter_bits(const struct vcpu *v)
{
	return (BIT(v->core->gp) - 1) | (u64)v->core->fixed << FIXED_BIT;
}

static u64 retired(const struct vcpu *v, u64 select, enum source source)
{
	return (select & SELECT_USR ? v->retired[USER][source] : 0) +
	       (select & SELECT_OS ? v->retired[KERNEL][source] : 0);
}

static u64 source_total(const struct vcpu *v, u64 select, enum source source)
{
	const struct vcpu *sibling = select & SELECT_ANY_THREAD ? sibling_of(v) : NULL;

	return retired(v, select, source) + (sibling ? retired(sibling, select, source) : 0);
}

static u64 new_events(const struct vcpu *v, struct counter *c, struct rate rate)
{
	/* The total steps back when an instruction turns out not to have retired. */
	u64 then = c->mark, now = MAX(then, source_total(v, c->select, rate.source));

	c->mark = now;
	return now * rate.times / rate.per - then * rate.times / rate.per;
}

/* True if the counter wraps. */
static bool add(struct vcpu *v, struct counter *c, struct rate rate, u64 events)
{
	bool wraps = events > counter_mask() - c->value;

	c->value = (c->value + events) & counter_mask();
	if (c->select & SELECT_INT) {
		u64 room = counter_mask() - c->value;

		v->deadline = MIN(v->deadline, v->clock + room / MAX(rate.times, 1) + 1);
	}
	return wraps;
}

static bool advance_gp(struct vcpu *v, int index)
{
	struct counter *c = &v->gp[index];
	struct rate rate = gp_rate(v, index);
	u64 events = new_events(v, c, rate);

	errata_leak(v, index, events);
	if (!add(v, c, rate, events + __atomic_exchange_n(&c->leaked, 0, __ATOMIC_RELAXED)))
		return false;
	if (!errata_merged(v, index))
		return true;
	c[1].value = (c[1].value + 1) & MERGED_HIGH_BITS;
	return !c[1].value;
}

static bool advance_fixed(struct vcpu *v, int index)
{
	struct counter *c = &v->fixed[index];
	struct rate rate = fixed_rate(index);

	return add(v, c, rate, new_events(v, c, rate));
}

static void overflow(struct vcpu *v, const struct counter *c, int bit)
{
	v->global_status |= BIT(bit);
	if ((c->select & SELECT_INT) && !v->nmi_due)
		v->nmi_due = v->clock + machine.model.nmi_delay;
}

static void deliver_nmi(struct vcpu *v)
{
	v->nmi_due = 0;
	guest_send_nmi(v);
}

void counters_update(struct vcpu *v)
{
	v->deadline = UINT64_MAX;
	for (int i = 0; i < MAX_GP; i++)
		if (v->gp[i].live && advance_gp(v, i))
			overflow(v, &v->gp[i], i);
	for (int i = 0; i < MAX_FIXED; i++)
		if (v->fixed[i].live && advance_fixed(v, i))
			overflow(v, &v->fixed[i], FIXED_BIT + i);
	if (v->nmi_due > v->clock)
		v->deadline = MIN(v->deadline, v->nmi_due);
	else if (v->nmi_due)
		deliver_nmi(v);
}

/* The clock stops with the CPU, but an NMI on its way does not. */
void counters_halt(struct vcpu *v)
{
	if (v->nmi_due)
		deliver_nmi(v);
}

u64 counter_read(const struct vcpu *v, int index)
{
	u64 high = errata_merged(v, index) ? v->gp[index + 1].value : 0;

	return v->gp[index].value | high << machine.model.width;
}

/* A fixed counter's control nibble, as the bits of a select register. */
static u64 fixed_select(const struct vcpu *v, int index)
{
	u64 nibble = v->fixed_control >> 4 * index;

	return (nibble & 1 ? SELECT_OS : 0) | (nibble & 2 ? SELECT_USR : 0) |
	       (nibble & 4 ? SELECT_ANY_THREAD : 0) | (nibble & 8 ? SELECT_INT : 0);
}

static bool passes_global_control(const struct vcpu *v, int bit)
{
	return !has_global_control() || (v->global_control & BIT(bit));
}

/* After a register has changed. The counters were up to date just before. */
void counters_reprogram(struct vcpu *v)
{
	for (int i = 0; i < v->core->gp; i++)
		v->gp[i].live = errata_enable_bit(v, i) && passes_global_control(v, i);
	errata_reprogram(v);
	for (int i = 0; i < v->core->gp; i++)
		if (v->gp[i].live)
			v->gp[i].mark = source_total(v, v->gp[i].select, gp_rate(v, i).source);
	for (int i = 0; i < MAX_FIXED; i++) {
		struct counter *c = &v->fixed[i];

		c->select = fixed_select(v, i);
		c->live = c->select && passes_global_control(v, FIXED_BIT + i);
		c->mark = source_total(v, c->select, INSTRUCTIONS);
	}
	v->deadline = v->clock;
}

/* Firmware that keeps counters for itself counts cycles in every ring, without interrupts. */
static void start_firmware_counters(struct vcpu *v)
{
	u64 taken = machine.firmware & global_counter_bits(v);
	u64 cycles = machine.model.amd ? 0x76 : 0x3c;

	for (int i = 0; i < MAX_GP; i++)
		if (taken & BIT(i))
			v->gp[i].select = cycles | SELECT_USR | SELECT_OS | SELECT_ENABLE;
	for (int i = 0; i < MAX_FIXED; i++)
		if (taken & BIT(FIXED_BIT + i))
			v->fixed_control |= 3 << 4 * i;
	v->global_control |= taken;
}

/* Power-on, and waking from a suspend. */
void counters_reset(struct vcpu *v)
{
	const struct counter fresh = { .value = -machine.headroom & counter_mask() };

	for (int i = 0; i < MAX_GP; i++)
		v->gp[i] = fresh;
	for (int i = 0; i < MAX_FIXED; i++)
		v->fixed[i] = fresh;
	memset(v->offcore, 0, sizeof(v->offcore));
	v->global_control = BIT(v->core->gp) - 1;
	v->global_status = 0;
	v->fixed_control = 0;
	v->metrics = 0;
	v->force_abort = 0;
	v->reset_steps = 0;
	v->nmi_due = 0;
	start_firmware_counters(v);
	counters_reprogram(v);
}
