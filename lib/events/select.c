// SPDX-License-Identifier: MIT
/* Where each unit's select register keeps its fields. */
#include "events.h"

#define BITS(high, low) ((BIT((high) - (low)) * 2 - 1) << (low))

uint64_t libpmc_deposit(uint64_t value, uint64_t bits)
{
	uint64_t result = 0;

	for (; value && bits; value >>= 1, bits &= bits - 1) {
		if (value & 1)
			result |= bits & -bits;
	}
	return result;
}

static bool has_anythread(enum design design)
{
	return (design >= DESIGN_BONNELL && design <= DESIGN_GOLDMONT) ||
	       (design >= DESIGN_NEHALEM && design <= DESIGN_SKYLAKE);
}

/* For a CPU that is newer than our list, the driver decides. */
static uint64_t intel_bits(const struct target *target, uint64_t field)
{
	enum design design;

	if (field != PMC_SELECT_UMASK && field != PMC_SELECT_ANYTHREAD && field < BIT(32))
		return field;
	design = libpmc_model(target)->design;
	if (design == DESIGN_UNKNOWN)
		return field == PMC_SELECT_UMASK ? field | BITS(47, 40) : field;
	if (field == PMC_SELECT_ANYTHREAD)
		return has_anythread(design) ? field : 0;
	return field == PMC_SELECT_UMASK || design >= DESIGN_HASWELL ? field : 0;
}

static uint64_t k8_bits(const struct target *target, uint64_t field)
{
	if (field != PMC_SELECT_EVENT || target->machine->out_family < 0x10)
		return field;
	return field | BITS(35, 32);
}

static uint64_t l3_bits(const struct target *target, uint64_t field)
{
	bool by_number = target->machine->out_family >= 0x19;

	if (field == L3_THREAD_MASK)
		return by_number ? BITS(57, 56) : field;
	if (field == L3_SLICE_MASK)
		return by_number ? 0 : field;
	return by_number || field <= PMC_SELECT_UMASK ? field : 0;
}

static uint64_t df_bits(const struct target *target, uint64_t field)
{
	if (target->machine->out_perfmon >= 2)
		return field | (field == PMC_SELECT_EVENT ? BITS(37, 32) : BITS(27, 24));
	if (field != PMC_SELECT_EVENT)
		return field;
	return field | BITS(35, 32) | (target->machine->out_family >= 0x17 ? BITS(60, 59) : 0);
}

uint64_t libpmc_field_bits(const struct target *target, enum unit unit, uint64_t field)
{
	switch (unit) {
	case UNIT_IAP:
	case UNIT_IAF:
		return intel_bits(target, field);
	case UNIT_K8:
		return k8_bits(target, field);
	case UNIT_L3:
		return l3_bits(target, field);
	case UNIT_DF:
		return df_bits(target, field);
	default:
		return field;
	}
}

void libpmc_set_raw(struct event *event, uint64_t code)
{
	/* libpfm4 prints codes with both rings set, where the user named none. */
	if ((code & SELECT_RINGS) == SELECT_RINGS)
		code &= ~SELECT_RINGS;
	event->config.select = code & ~SELECT_CONTROL;
}

/* An L3 counter with no slice or thread chosen counts nothing, so choose them all. */
void libpmc_default_l3(const struct target *target, struct event *event)
{
	uint64_t threads = l3_bits(target, L3_THREAD_MASK);
	uint64_t chosen = event->config.select | event->settled;

	if (!(chosen & threads))
		event->config.select |= threads;
	if (target->machine->out_family < 0x19) {
		if (!(chosen & L3_SLICE_MASK))
			event->config.select |= L3_SLICE_MASK;
		return;
	}
	if (!(chosen & (L3_CORE_ID | L3_ALL_CORES)))
		event->config.select |= L3_ALL_CORES;
	if (!(chosen & (L3_SLICE_ID | L3_ALL_SLICES)))
		event->config.select |= L3_ALL_SLICES;
}

enum extra libpmc_extra_of(const struct target *target, const struct event *event)
{
	enum design design = libpmc_model(target)->design;
	bool recent = design == DESIGN_GOLDEN_COVE || design == DESIGN_UNKNOWN;

	if (event->unit != UNIT_IAP || (design >= DESIGN_YONAH && design <= DESIGN_BONNELL))
		return EXTRA_NONE;
	switch (event->config.select & PMC_SELECT_EVENT) {
	case 0xb7:
	case 0xbb:
		return EXTRA_OFFCORE;
	case 0x2a:
	case 0x2b:
		return recent ? EXTRA_OFFCORE : EXTRA_NONE;
	case 0xc6:
		return recent || design >= DESIGN_SKYLAKE ? EXTRA_FRONTEND : EXTRA_NONE;
	case 0xad:
	case 0xc2:
		return recent ? EXTRA_FRONTEND : EXTRA_NONE;
	default:
		return EXTRA_NONE;
	}
}
