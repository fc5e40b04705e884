// SPDX-License-Identifier: MIT
/* Applies each qualifier of a spec to its event, or refuses it. */
#include "events.h"
#include "guess.h"

#define UNITS_THRESHOLD (BIT(UNIT_IAP) | BIT(UNIT_K8) | BIT(UNIT_UCP))
#define UNITS_CODED	(UNITS_THRESHOLD | BIT(UNIT_L3) | BIT(UNIT_DF))

struct qualifier;

struct request {
	const struct spec *spec;
	const struct target *target;
	struct event *event;
	const struct term *term;
	uint64_t rings_on, rings_off;
	bool has_name;
};

struct qualifier {
	const char *key;
	char letter; /* libpfm4's or perf's short form */
	unsigned int units;
	int (*apply)(struct request *request, const struct qualifier *qualifier);
	uint64_t bits;
};

static int refuse(const struct request *request, const char *cause)
{
	return libpmc_refuse(request->spec, EINVAL, "'%.*s' %s", request->term->whole.length,
			     request->term->whole.text, cause);
}

/* A bare key means 1, but only where that is the largest value. */
static int value_of(const struct request *request, uint64_t max, uint64_t *value)
{
	const struct term *term = request->term;

	*value = 1;
	if (!term->value.text && max == 1)
		return 0;
	if (!libpmc_parse_number(term->value, 10, value))
		return refuse(request, "needs a number, in decimal or after 0x");
	if (*value <= max)
		return 0;
	return libpmc_refuse(request->spec, EINVAL, "'%.*s' is out of range; use 0 to %ju",
			     term->whole.length, term->whole.text, (uintmax_t)max);
}

static int settle(const struct request *request, uint64_t bits, uint64_t value)
{
	struct event *event = request->event;

	if ((event->config.select ^ value) & bits & event->settled)
		return refuse(request, "contradicts an earlier part of the spec");
	event->config.select = (event->config.select & ~bits) | value;
	event->settled |= bits;
	return 0;
}

static int apply_ring(struct request *request, const struct qualifier *qualifier)
{
	uint64_t on;

	if (value_of(request, 1, &on))
		return -1;
	*(on ? &request->rings_on : &request->rings_off) |= qualifier->bits;
	if (request->rings_on & request->rings_off)
		return refuse(request, "contradicts an earlier part of the spec");
	if (request->rings_off == SELECT_RINGS)
		return refuse(request, "leaves no ring to count");
	return 0;
}

static int apply_field(struct request *request, const struct qualifier *qualifier)
{
	uint64_t bits = libpmc_field_bits(request->target, request->event->unit, qualifier->bits);
	uint64_t value;

	if (value_of(request, BIT(__builtin_popcountll(bits)) - 1, &value))
		return -1;
	return settle(request, bits, libpmc_deposit(value, bits));
}

static int apply_config(struct request *request, const struct qualifier *qualifier)
{
	uint64_t code;

	if (value_of(request, qualifier->bits, &code))
		return -1;
	if (request->spec->name.length || request->event->settled)
		return refuse(request, "is the whole code, so it comes first and needs no name");
	libpmc_set_raw(request->event, code);
	request->event->settled = PMC_SELECT_EVENT | request->event->config.select;
	return 0;
}

static int apply_extra(struct request *request, const struct qualifier *qualifier)
{
	uint64_t value;

	(void)qualifier;
	if (value_of(request, UINT64_MAX, &value))
		return -1;
	if (request->event->extra_settled && request->event->config.extra != value)
		return refuse(request, "contradicts an earlier part of the spec");
	request->event->extra_settled = true;
	request->event->config.extra = value;
	return 0;
}

/* How many cycles a front-end bubble must last. */
static int apply_bubble_cycles(struct request *request, const struct qualifier *qualifier)
{
	__u64 *extra = &request->event->config.extra;
	uint64_t cycles;

	(void)qualifier;
	if (value_of(request, 0xfff, &cycles))
		return -1;
	*extra = (*extra & ~0xfff00ULL) | cycles << 8;
	return 0;
}

/* pmc_split_specs() has taken the value. */
static int apply_name(struct request *request, const struct qualifier *qualifier)
{
	(void)qualifier;
	if (!request->term->value.length)
		return refuse(request, "needs a value, as in name=loads");
	if (request->has_name)
		return refuse(request, "is the event's second name");
	request->has_name = true;
	return 0;
}

static int apply_part(struct request *request, const struct qualifier *qualifier)
{
	uint64_t bits, value;

	if (libpmc_parse_part(request->spec, request->term, qualifier->bits, &bits, &value))
		return -1;
	return settle(request, bits, value);
}

static int needs_pebs(struct request *request, const struct qualifier *qualifier)
{
	(void)qualifier;
	return refuse(request, "asks for precise events (PEBS), which pmc does not drive; drop it");
}

/* libpfm4 spells a whole event with intxcp=0, which asks for nothing. */
static int needs_checkpoints(struct request *request, const struct qualifier *qualifier)
{
	uint64_t on;

	(void)qualifier;
	if (value_of(request, 1, &on))
		return -1;
	if (!on)
		return 0;
	return refuse(request, "asks for a count that an aborted transaction rolls back, "
			       "which pmc does not drive; drop it");
}

static const struct qualifier qualifiers[] = {
	{ "usr", 'u', UNITS_CORE | BIT(UNIT_SOFT), apply_ring, PMC_SELECT_USR },
	{ "os", 'k', UNITS_CORE | BIT(UNIT_SOFT), apply_ring, PMC_SELECT_OS },
	{ "event", 0, UNITS_CODED, apply_field, PMC_SELECT_EVENT },
	{ "umask", 0, UNITS_CODED, apply_field, PMC_SELECT_UMASK },
	{ "cmask", 'c', UNITS_THRESHOLD, apply_field, PMC_SELECT_CMASK },
	{ "count", 0, BIT(UNIT_K8), apply_field, PMC_SELECT_CMASK },
	{ "edge", 'e', UNITS_THRESHOLD, apply_field, PMC_SELECT_EDGE },
	{ "inv", 'i', UNITS_THRESHOLD, apply_field, PMC_SELECT_INV },
	{ "name", 0, UNITS_ALL, apply_name, 0 },
	{ "anythread", 't', BIT(UNIT_IAP) | BIT(UNIT_IAF), apply_field, PMC_SELECT_ANYTHREAD },
	{ "any", 0, BIT(UNIT_IAP) | BIT(UNIT_IAF), apply_field, PMC_SELECT_ANYTHREAD },
	{ "in_tx", 0, BIT(UNIT_IAP), apply_field, SELECT_IN_TX },
	{ "intx", 0, BIT(UNIT_IAP), apply_field, SELECT_IN_TX },
	{ "in_tx_cp", 0, BIT(UNIT_IAP), needs_checkpoints, 0 },
	{ "intxcp", 0, BIT(UNIT_IAP), needs_checkpoints, 0 },
	{ "mask", 0, BIT(UNIT_K8) | BIT(UNIT_L3) | BIT(UNIT_DF), apply_field, PMC_SELECT_UMASK },
	{ "config", 0, UNITS_CODED, apply_config, UINT64_MAX },
	{ "config1", 0, UNITS_CODED, apply_extra, BIT(EXTRA_OFFCORE) | BIT(EXTRA_FRONTEND) },
	{ "rsp", 0, BIT(UNIT_IAP), apply_extra, BIT(EXTRA_OFFCORE) },
	{ "offcore_rsp", 0, BIT(UNIT_IAP), apply_extra, BIT(EXTRA_OFFCORE) },
	{ "frontend", 0, BIT(UNIT_IAP), apply_extra, BIT(EXTRA_FRONTEND) },
	{ "fe_thres", 0, BIT(UNIT_IAP), apply_bubble_cycles, 0 },
	{ "core", 0, BIT(UNIT_IAP), apply_part, PART_CORE },
	{ "agent", 0, BIT(UNIT_IAP), apply_part, PART_AGENT },
	{ "prefetch", 0, BIT(UNIT_IAP), apply_part, PART_PREFETCH },
	{ "cachestate", 0, BIT(UNIT_IAP), apply_part, PART_CACHESTATE },
	{ "snoopresponse", 0, BIT(UNIT_IAP), apply_part, PART_SNOOPRESPONSE },
	{ "snooptype", 0, BIT(UNIT_IAP), apply_part, PART_SNOOPTYPE },
	{ "trans", 0, BIT(UNIT_IAP), apply_part, PART_TRANS },
	{ "coreid", 0, BIT(UNIT_L3), apply_field, L3_CORE_ID },
	{ "enallslices", 0, BIT(UNIT_L3), apply_field, L3_ALL_SLICES },
	{ "enallcores", 0, BIT(UNIT_L3), apply_field, L3_ALL_CORES },
	{ "sliceid", 0, BIT(UNIT_L3), apply_field, L3_SLICE_ID },
	{ "slicemask", 0, BIT(UNIT_L3), apply_field, L3_SLICE_MASK },
	{ "threadmask", 0, BIT(UNIT_L3), apply_field, L3_THREAD_MASK },
	{ "precise", 'p', UNITS_ALL, needs_pebs, 0 },
	{ "ldlat", 0, UNITS_ALL, needs_pebs, 0 },
};

#define END_OF_QUALIFIERS (qualifiers + ARRAY_SIZE(qualifiers))

static const struct qualifier *find_key(struct word key)
{
	if (key.length < 2)
		return NULL;
	for (const struct qualifier *qualifier = qualifiers; qualifier < END_OF_QUALIFIERS;
	     qualifier++) {
		if (qualifier->key[0] == lower(key.text[0]) && word_is(key, qualifier->key))
			return qualifier;
	}
	return NULL;
}

static const struct qualifier *find_letter(char letter)
{
	for (const struct qualifier *qualifier = qualifiers; qualifier < END_OF_QUALIFIERS;
	     qualifier++) {
		if (qualifier->letter == lower(letter))
			return qualifier;
	}
	return NULL;
}

bool libpmc_is_qualifier(struct word key)
{
	return find_key(key);
}

/* The others are known only so that their refusal can name the cause. */
static bool is_offered(const struct qualifier *qualifier)
{
	return qualifier->apply != needs_pebs && qualifier->apply != needs_checkpoints;
}

static bool takes(const struct target *target, const struct event *event,
		  const struct qualifier *qualifier)
{
	if (!(qualifier->units & BIT(event->unit)))
		return false;
	if (qualifier->apply == apply_ring)
		return event->unit != UNIT_SOFT || event->config.select != PMC_SOFT_TASK_CLOCK;
	if (qualifier->apply == apply_part)
		return libpmc_parts_of(target, event) & qualifier->bits;
	if (qualifier->apply == apply_extra)
		return BIT(libpmc_extra_of(target, event)) & qualifier->bits;
	if (qualifier->apply == apply_bubble_cycles)
		return libpmc_extra_of(target, event) == EXTRA_FRONTEND &&
		       (event->config.extra & 0xff) == 6;
	if (qualifier->apply != apply_field)
		return true;
	if (qualifier->units == UNITS_THRESHOLD && is_fixed_only(event))
		return false;
	return libpmc_field_bits(target, event->unit, qualifier->bits);
}

/* Leaves out the second spellings, and what only a raw event needs. */
void libpmc_list_qualifiers(const struct target *target, const struct event *event, char *text)
{
	char *end = text;

	*end = '\0';
	for (const struct qualifier *qualifier = qualifiers; qualifier < END_OF_QUALIFIERS;
	     qualifier++) {
		bool respells = qualifier != qualifiers && qualifier->bits == qualifier[-1].bits &&
				qualifier->apply == qualifier[-1].apply;

		if (respells || qualifier->units == UNITS_ALL || qualifier->units == UNITS_CODED ||
		    !is_offered(qualifier) || !takes(target, event, qualifier))
			continue;
		if (qualifier->bits == SELECT_IN_TX && is_fixed_only(event))
			continue;
		end = stpcpy(stpcpy(end, end == text ? "" : " "), qualifier->key);
	}
}

static int apply(struct request *request, const struct qualifier *qualifier)
{
	if (takes(request->target, request->event, qualifier))
		return qualifier->apply(request, qualifier);
	if (qualifier->apply != apply_ring)
		return refuse(request, "is a qualifier that this event does not take on this CPU");
	if (request->term->of_group)
		return 0;
	return refuse(request, "is a ring, which this event does not take; drop it");
}

/* perf runs its one-letter modifiers together, as in :uk and :upp. */
static bool is_perf_modifiers(const struct term *term)
{
	for (int i = 0; i < term->key.length; i++) {
		if (!strchr("ukpUKPhHGISDWebR", term->key.text[i]))
			return false;
	}
	return !term->value.text;
}

bool libpmc_is_modifier(const struct term *term)
{
	return term->value.text || find_key(term->key) || is_perf_modifiers(term) ||
	       (term->key.length == 1 && find_letter(term->key.text[0]));
}

static int apply_perf_modifiers(struct request *request)
{
	struct word letters = request->term->key;

	for (int i = 0; i < letters.length; i++) {
		if (!strchr("ukpUKP", letters.text[i]))
			return libpmc_refuse(request->spec, EINVAL,
					     "'%c' is a modifier of perf's that pmc lacks; drop it",
					     letters.text[i]);
		if (apply(request, find_letter(letters.text[i])))
			return -1;
	}
	return 0;
}

static int refuse_unknown(const struct request *request)
{
	struct guesses guesses = { .word = request->term->key };

	for (const struct qualifier *qualifier = qualifiers; qualifier < END_OF_QUALIFIERS;
	     qualifier++) {
		if (is_offered(qualifier))
			libpmc_guess(&guesses, "", qualifier->key);
	}
	return libpmc_refuse(request->spec, EINVAL, "'%.*s' is no qualifier; %s",
			     request->term->key.length, request->term->key.text,
			     libpmc_advice(&guesses, "`pmcctl list -v` shows an event's own"));
}

static int apply_term(struct request *request)
{
	struct word key = request->term->key;
	const struct qualifier *qualifier;

	/* A bare I is perf's "not idle", and must not pass for libpfm4's "invert". */
	if (key.length == 1 && (key.text[0] != 'I' || request->term->value.text))
		qualifier = find_letter(key.text[0]);
	else
		qualifier = find_key(key);
	if (qualifier)
		return apply(request, qualifier);
	if (is_perf_modifiers(request->term))
		return apply_perf_modifiers(request);
	return refuse_unknown(request);
}

static bool gives_code(const struct term *term)
{
	return word_is(term->key, "event") || word_is(term->key, "umask") ||
	       word_is(term->key, "config");
}

int libpmc_apply_terms(const struct spec *spec, const struct target *target, struct event *event)
{
	struct request request = { .spec = spec, .target = target, .event = event };

	/* The code comes first, as it decides which of the others the event takes. */
	for (int pass = spec->name.length ? 1 : 0; pass < 2; pass++) {
		for (int i = 0; i < spec->nterms; i++) {
			request.term = &spec->terms[i];
			if (event->used_terms & BIT(i) || (!pass && !gives_code(request.term)))
				continue;
			if (apply_term(&request))
				return -1;
			event->used_terms |= BIT(i);
		}
	}
	if (request.rings_off)
		request.rings_on = SELECT_RINGS & ~request.rings_off;
	if (request.rings_on)
		event->config.select = (event->config.select & ~SELECT_RINGS) | request.rings_on;
	return 0;
}
