// SPDX-License-Identifier: MIT
/* hwpmc's qualifiers for the parts of a unit mask, such as core=all and cachestate=m+e. */
#include "events.h"

#define CORE_AGENT (PART_CORE | PART_AGENT)
#define L2_REQUEST (PART_CORE | PART_PREFETCH | PART_CACHESTATE)

#define YONAH	BIT(DESIGN_YONAH)
#define CORE2	(BIT(DESIGN_CORE2) | BIT(DESIGN_BONNELL))
#define NEHALEM BIT(DESIGN_NEHALEM)

/* Which event codes take which parts. An event takes those of every line that has it. */
static const struct {
	uint32_t designs;
	uint8_t first, last;
	uint8_t parts;
} takers[] = {
	{ YONAH | CORE2, 0x21, 0x2b, PART_CORE },
	{ YONAH | CORE2, 0x24, 0x24, PART_PREFETCH },
	{ YONAH | CORE2, 0x26, 0x27, PART_PREFETCH },
	{ YONAH | CORE2, 0x28, 0x2b, PART_CACHESTATE },
	{ CORE2, 0x29, 0x29, PART_PREFETCH },
	{ YONAH | CORE2, 0x2e, 0x30, L2_REQUEST },
	{ YONAH, 0x32, 0x32, L2_REQUEST },
	{ CORE2, 0x32, 0x32, PART_CORE },
	{ YONAH, 0x3a, 0x3a, PART_TRANS },
	{ YONAH | BIT(DESIGN_CORE2) | NEHALEM, 0x40, 0x42, PART_CACHESTATE },
	{ NEHALEM | BIT(DESIGN_WESTMERE), 0x28, 0x28, PART_CACHESTATE },
	{ YONAH | CORE2, 0x60, 0x60, CORE_AGENT },
	{ CORE2, 0x61, 0x63, PART_AGENT },
	{ CORE2, 0x65, 0x65, PART_AGENT },
	{ YONAH, 0x62, 0x62, PART_AGENT },
	{ YONAH | CORE2, 0x63, 0x65, PART_CORE },
	{ YONAH | CORE2, 0x66, 0x70, CORE_AGENT },
	{ YONAH, 0x77, 0x77, PART_AGENT | PART_CACHESTATE },
	{ CORE2, 0x77, 0x77, PART_AGENT | PART_SNOOPRESPONSE },
	{ YONAH | CORE2, 0x78, 0x78, PART_CORE },
	{ CORE2, 0x78, 0x78, PART_SNOOPTYPE },
	{ CORE2, 0x7a, 0x7e, PART_AGENT },
	{ YONAH | CORE2, 0x7d, 0x7d, PART_CORE },
	{ CORE2, 0x7e, 0x7f, PART_CORE },
};

unsigned int libpmc_parts_of(const struct target *target, const struct event *event)
{
	uint32_t design = BIT(libpmc_model(target)->design);
	uint8_t code = event->config.select & PMC_SELECT_EVENT;
	unsigned int found = 0;

	for (size_t i = 0; event->unit == UNIT_IAP && i < ARRAY_SIZE(takers); i++) {
		if (takers[i].designs & design && code >= takers[i].first && code <= takers[i].last)
			found |= takers[i].parts;
	}
	return found;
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

uint64_t libpmc_bits_of_mask(unsigned int taken, uint64_t code)
{
	uint64_t bits = code;

	/* THIS_AGENT and EXCL_PREFETCH are the masks that set no bit. */
	if (!code)
		taken &= PART_AGENT | PART_PREFETCH;
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (taken & parts[i].part && (!code || code & parts[i].bits))
			bits |= parts[i].bits;
	}
	return bits << 8;
}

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
			     given.length, given.text, term->key.length, term->key.text,
			     part->combines ? "any" : "one", part->choices);
}
