// SPDX-License-Identifier: MIT
/* Has libpfm4 encode an event and its unit masks. The qualifiers are applied by us. */
#include <stdio.h>

#include "guess.h"
#include "pfm.h"

struct lookup {
	const struct pfm *pfm;
	const struct spec *spec;
	const struct target *target;
	struct pfm_name name;
};

/* Names the first few masks, for a message. */
static const char *some_masks(const struct lookup *lookup, char *text, size_t size)
{
	pfm_event_attr_info_t mask;
	size_t used = 0;
	int cursor = 0;

	while (libpmc_pfm_next_mask(lookup->pfm, lookup->name.index, &cursor, &mask)) {
		if (used + strlen(mask.name) + 64 > size) {
			snprintf(text + used, size - used, ", ... (`pmcctl list -v` has all)");
			break;
		}
		used += snprintf(text + used, size - used, "%s%s", used ? ", " : "it has ",
				 mask.name);
	}
	return used ? text : "it has none";
}

static int no_such_mask(const struct lookup *lookup)
{
	struct guesses guesses = { .word = lookup->name.stray };
	pfm_event_attr_info_t mask;
	char masks[200];
	int cursor = 0;

	while (libpmc_pfm_next_mask(lookup->pfm, lookup->name.index, &cursor, &mask))
		libpmc_guess(&guesses, "", mask.name);
	libpmc_refuse(lookup->spec, EINVAL,
		      "on this CPU (%s) the event has no unit mask '%.*s'; %s",
		      libpmc_model(lookup->target)->name, guesses.word.length, guesses.word.text,
		      guesses.n ? libpmc_advice(&guesses, "") :
				  some_masks(lookup, masks, sizeof(masks)));
	return LACKING;
}

static int encode(const struct lookup *lookup, const char *raw_mask, struct pmc_config *config)
{
	char text[PFM_WORD_MAX * (PFM_MASKS_MAX + 3)];
	char *end = libpmc_pfm_spell(text, &lookup->name);
	uint64_t codes[8] = { 0 };
	pfm_pmu_encode_arg_t arg = { .codes = codes,
				     .count = ARRAY_SIZE(codes),
				     .size = sizeof(arg) };
	int ret;

	for (int i = 0; i < lookup->name.nmasks; i++)
		end = libpmc_pfm_append(end, lookup->name.masks[i]);
	stpcpy(end, raw_mask);
	ret = lookup->pfm->get_os_event_encoding(text, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &arg);
	config->select = codes[0] & ~(SELECT_RINGS | SELECT_CONTROL);
	config->extra = arg.count > 1 ? codes[1] : 0;
	return ret;
}

static bool gives_mask_by_number(const struct spec *spec)
{
	for (int i = 0; i < spec->nterms; i++) {
		if (word_is(spec->terms[i].key, "umask") || word_is(spec->terms[i].key, "mask"))
			return true;
	}
	return false;
}

/* For an event without a default mask: the spec's number, or on AMD hwpmc's "all of them". */
static int encode_without_masks(const struct lookup *lookup, struct pmc_config *config)
{
	pfm_event_attr_info_t mask;
	uint64_t all = 0;
	char raw_mask[24];
	int cursor = 0;

	if (gives_mask_by_number(lookup->spec))
		return encode(lookup, ":0x1", config);
	if (!is_amd(lookup->target))
		return PFM_ERR_UMASK;
	while (libpmc_pfm_next_mask(lookup->pfm, lookup->name.index, &cursor, &mask))
		all |= mask.code;
	snprintf(raw_mask, sizeof(raw_mask), ":0x%jx", (uintmax_t)all);
	return encode(lookup, raw_mask, config);
}

static int explain(const struct lookup *lookup, int error)
{
	char masks[200];

	if (error == PFM_ERR_UMASK)
		return libpmc_refuse(lookup->spec, EINVAL, "it needs a%s unit mask; %s",
				     lookup->name.nmasks ? "nother" : "",
				     some_masks(lookup, masks, sizeof(masks)));
	if (error == PFM_ERR_FEATCOMB)
		return libpmc_refuse(
			lookup->spec, EINVAL,
			"these unit masks do not combine; count them as separate events");
	return libpmc_refuse(lookup->spec, EINVAL, "libpfm4 refuses its unit masks: %s",
			     lookup->pfm->strerror(error));
}

/* Notes what the named masks decide, so that a qualifier cannot silently undo it. */
static void settle_masks(const struct lookup *lookup, struct event *event)
{
	unsigned int parts = libpmc_parts_of(lookup->target, event);
	pfm_event_attr_info_t mask;
	int cursor = 0;

	event->extra_settled = event->config.extra;
	if (!parts) {
		event->settled = PMC_SELECT_UMASK;
		return;
	}
	while (libpmc_pfm_next_mask(lookup->pfm, lookup->name.index, &cursor, &mask)) {
		for (int i = 0; i < lookup->name.nmasks; i++) {
			if (word_is(lookup->name.masks[i], mask.name))
				event->settled |= libpmc_bits_of_mask(parts, mask.code);
		}
	}
}

static uint32_t tag_of(const struct pfm_name *name)
{
	char text[2 * PFM_WORD_MAX], *end = stpcpy(text, name->event);

	if (name->nmasks == 1 && name->masks[0].text[0] != '0')
		libpmc_pfm_append(end, name->masks[0]);
	return libpmc_tag(text);
}

static int translate(const struct lookup *lookup, struct event *event)
{
	int ret = encode(lookup, "", &event->config);

	if (ret == PFM_ERR_UMASK && !lookup->name.nmasks)
		ret = encode_without_masks(lookup, &event->config);
	if (ret != PFM_SUCCESS)
		return explain(lookup, ret);
	/* The only other extra register is the load latency threshold. */
	if (event->config.extra && libpmc_extra_of(lookup->target, event) == EXTRA_NONE)
		return libpmc_refuse(lookup->spec, EINVAL, NEEDS_PEBS);
	if (lookup->name.nmasks)
		settle_masks(lookup, event);
	event->tag = tag_of(&lookup->name);
	event->used_terms = lookup->name.used_terms;
	return 0;
}

int libpmc_pfm_find(const struct spec *spec, const struct target *target, struct event *event)
{
	struct lookup lookup = { .spec = spec, .target = target };
	struct pfm_table tables[PFM_TABLES_MAX];
	int n = libpmc_pfm_tables(target, tables);

	for (int i = 0; i < n && !word_is(spec->pmu, "ix86arch"); i++) {
		int ret;

		/* libpmc_unknown_event() says what to install, if no other source has the name. */
		lookup.pfm = libpmc_pfm_open(tables[i].name);
		if (!lookup.pfm)
			break;
		ret = libpmc_pfm_split(lookup.pfm, spec, &tables[i], &lookup.name);
		if (ret == NOT_FOUND)
			continue;
		event->unit = tables[i].unit;
		return ret ? no_such_mask(&lookup) : translate(&lookup, event);
	}
	return NOT_FOUND;
}

const char *libpmc_pfm_find_elsewhere(const struct spec *spec, const struct target *target)
{
	const struct model *model = NULL;
	struct pfm_name name;

	while ((model = libpmc_next_model(model))) {
		const struct pfm_table table = { model->name, UNIT_IAP };
		const struct pfm *pfm = libpmc_pfm_open(model->name);

		if (pfm && model != libpmc_model(target) &&
		    !libpmc_pfm_split(pfm, spec, &table, &name))
			return model->name;
	}
	return NULL;
}
