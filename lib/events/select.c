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

static uint64_t intel_bits(const struct target *target, uint64_t field)
{
	enum design design;

	if (field != PMC_SELECT_ANYTHREAD)
		return field;
	/* It came with perfmon v3. Whether a later CPU has dropped it is the driver's to say. */
	design = libpmc_model(target)->design;
	return design == DESIGN_YONAH || design == DESIGN_CORE2 ? 0 : field;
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
	return field == PMC_SELECT_EVENT ? field | BITS(35, 32) | BITS(60, 59) : field;
}

uint64_t libpmc_field_bits(const struct target *target, enum unit unit, uint64_t field)
{
	switch (unit) {
	case UNIT_IAP:
	case UNIT_IAF:
		return intel_bits(target, field);
	case UNIT_K8:
		return field == PMC_SELECT_EVENT ? field | BITS(35, 32) : field;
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

static const struct part {
	enum mask_part part;
	uint8_t bits;
	bool combines; /* values may be joined by '+' */
	const char *choices;
	uint8_t values[4];
} parts[] = {
	{ PART_CORE, 0xc0, false, "this all", { 0x40, 0xc0 } },
	{ PART_AGENT, 0x20, false, "this any", { 0x00, 0x20 } },
	{ PART_PREFETCH, 0x30, false, "both only exclude", { 0x30, 0x10, 0x00 } },
	{ PART_CACHESTATE, 0x0f, true, "m e s i", { 0x08, 0x04, 0x02, 0x01 } },
	{ PART_SNOOPRESPONSE, 0x0b, true, "clean hit hitm", { 0x01, 0x02, 0x08 } },
	{ PART_SNOOPTYPE, 0x03, true, "cmp2s cmp2i", { 0x01, 0x02 } },
	{ PART_TRANS, 0x10, false, "any frequency", { 0x00, 0x10 } },
};

static bool add_choice(const struct part *part, struct word given, uint64_t *value)
{
	struct word choices = word_of(part->choices), choice;

	for (int i = 0; libpmc_next_word(&choices, ' ', &choice); i++) {
		if (choice.length == given.length &&
		    !strncasecmp(choice.text, given.text, given.length)) {
			*value |= (uint64_t)part->values[i] << 8;
			return true;
		}
	}
	return false;
}

/* Cache states are letters, which may also run together: cachestate=mes. */
static bool add_choices(const struct part *part, struct word given, uint64_t *value)
{
	if (part->part != PART_CACHESTATE)
		return add_choice(part, given, value);
	for (int i = 0; i < given.length; i++) {
		if (!add_choice(part, (struct word){ given.text + i, 1 }, value))
			return false;
	}
	return given.length > 0;
}

int libpmc_parse_part(const struct spec *spec, const struct term *term, enum mask_part which,
		      uint64_t *bits, uint64_t *value)
{
	const struct part *part = &parts[__builtin_ctz(which)];
	struct word list = term->value, given = { "", 0 };
	bool valid = list.length > 0;

	*bits = (uint64_t)part->bits << 8;
	*value = 0;
	while (valid && libpmc_next_word(&list, part->combines ? '+' : '\0', &given))
		valid = add_choices(part, given, value);
	if (valid)
		return 0;
	return libpmc_refuse(spec, EINVAL, "'%.*s' is no value of '%.*s', which takes %s of: %s",
			     WORD(given), WORD(term->key), part->combines ? "any" : "one",
			     part->choices);
}
