// SPDX-License-Identifier: MIT
/*
 * Splits a name such as l2-rqsts-self-mesi into libpfm4's event and unit masks.
 *
 * Any separator may be the boundary, so it tries them, and asks libpfm4 about
 * each piece. Listing an event's masks instead would take time cubic in their
 * number: 30 million instructions for an offcore event.
 */
#include "pfm.h"

/* Bounds the search on a hostile name. Real ones take under twenty. */
#define QUESTIONS_MAX 200

struct search {
	const struct pfm *pfm;
	const struct spec *spec;
	struct pfm_name *name;
	int questions;
};

static char *copy_folded(char *end, struct word word)
{
	for (int i = 0; i < word.length; i++)
		*end++ = fold(word.text[i]);
	*end = '\0';
	return end;
}

char *libpmc_pfm_append(char *end, struct word word)
{
	*end++ = ':';
	return copy_folded(end, word);
}

char *libpmc_pfm_spell(char *text, const struct pfm_name *name)
{
	/* libpfm4 also searches the tables that were open before. */
	return stpcpy(stpcpy(stpcpy(text, name->table), "::"), name->event);
}

static bool may_ask(struct search *search, struct word word)
{
	return word.length && word.length < PFM_WORD_MAX - 8 &&
	       !memchr(word.text, '=', word.length) && ++search->questions <= QUESTIONS_MAX;
}

static bool lists_mask(const struct search *search, struct word word)
{
	pfm_event_attr_info_t mask;
	int cursor = 0;

	while (libpmc_pfm_next_mask(search->pfm, search->name->index, &cursor, &mask)) {
		if (word_is(word, mask.name))
			return true;
	}
	return false;
}

static bool is_mask(struct search *search, struct word word)
{
	char question[3 * PFM_WORD_MAX];
	uint64_t number;

	if (!may_ask(search, word))
		return false;
	if (word.length > 2 && lower(word.text[1]) == 'x' && libpmc_parse_number(word, 10, &number))
		return true;
	if (word_is(word, "intx") || word_is(word, "intxcp"))
		return false;
	/* libpfm4's other flags are letters, and two of them are also cache states. */
	if (word.length == 1 && strchr("ukcthgei", lower(word.text[0])))
		return strchr("ei", lower(word.text[0])) && lists_mask(search, word);
	libpmc_pfm_append(libpmc_pfm_spell(question, search->name), word);
	return search->pfm->find_event(question) >= 0;
}

static bool find_event(struct search *search, const char *prefix, struct word word)
{
	struct pfm_name *name = search->name;
	char question[2 * PFM_WORD_MAX];

	if (!may_ask(search, word))
		return false;
	copy_folded(stpcpy(name->event, prefix), word);
	libpmc_pfm_spell(question, name);
	name->index = search->pfm->find_event(question);
	return name->index >= 0;
}

static bool is_event(struct search *search, enum unit unit, struct word word)
{
	static const char *const respellings[][2] = {
		{ "OFF_CORE_RESPONSE_0", "OFFCORE_RESPONSE_0" },
		{ "OFF_CORE_RESPONSE_1", "OFFCORE_RESPONSE_1" },
		{ "OFFCORE_RESPONSE", "OFFCORE_RESPONSE_0" },
	};

	if (find_event(search, "", word))
		return true;
	/* hwpmc's uncore names lack the prefix. */
	if (unit == UNIT_UCP)
		return find_event(search, "UNC_", word);
	for (size_t i = 0; i < ARRAY_SIZE(respellings); i++) {
		if (word_is(word, respellings[i][0]))
			return find_event(search, "", word_of(respellings[i][1]));
	}
	return false;
}

/*
 * Steps @piece, which starts empty, through the prefixes of @text that end at a
 * separator: first the one that a '.' or ':' marks, then the rest, longest first.
 */
static bool next_piece(struct word text, struct word *piece)
{
	int marked = 0, length;

	while (marked < text.length && text.text[marked] != '.' && text.text[marked] != ':')
		marked++;
	if (!piece->text) {
		*piece = (struct word){ text.text, marked };
		return true;
	}
	length = piece->length == marked ? text.length : piece->length - 1;
	while (length > 0 &&
	       (length == marked || (length < text.length && fold(text.text[length]) != '_')))
		length--;
	piece->length = length;
	return length > 0;
}

static const struct term *term_at(const struct spec *spec, const char *start)
{
	for (int i = 0; i < spec->nterms; i++) {
		if (spec->terms[i].whole.text == start)
			return &spec->terms[i];
	}
	return NULL;
}

static uint64_t terms_of(const struct spec *spec, struct word piece)
{
	return libpmc_terms_within(spec, (int)(word_end(piece) - spec->path.text)) &
	       ~libpmc_terms_within(spec, (int)(piece.text - spec->path.text));
}

/* Takes the rest of the path, from @offset on, as unit masks with modifiers among them. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than the masks and the terms together */
static bool take_masks(struct search *search, int offset)
{
	const struct spec *spec = search->spec;
	struct word rest = word_after(spec->path, offset + 1), piece = { 0 };
	const struct term *term = term_at(spec, rest.text);
	struct pfm_name *name = search->name;

	if (offset == spec->path.length)
		return true;
	while (name->nmasks < PFM_MASKS_MAX && next_piece(rest, &piece)) {
		if (!is_mask(search, piece))
			continue;
		name->masks[name->nmasks++] = piece;
		if (take_masks(search, offset + 1 + piece.length)) {
			name->used_terms |= terms_of(spec, piece);
			return true;
		}
		name->nmasks--;
	}
	if (term && libpmc_is_modifier(term))
		return take_masks(search, offset + 1 + term->whole.length);
	if (!name->stray.text || rest.text > name->stray.text)
		libpmc_next_word(&rest, ':', &name->stray);
	return false;
}

/* Takes the names in hwpmc's rsp=a+b and mask=a+b. A number there is a qualifier's. */
static bool take_listed_masks(struct search *search, enum unit unit)
{
	struct pfm_name *name = search->name;
	bool offcore = !strncmp(name->event, "offcore_response", 16) || !strcmp(name->event, "ocr");

	for (int i = 0; i < search->spec->nterms; i++) {
		const struct term *term = &search->spec->terms[i];
		struct word list = term->value;
		uint64_t number;

		if (!(offcore && word_is(term->key, "rsp")) &&
		    !((unit == UNIT_K8 || unit == UNIT_L3) && word_is(term->key, "mask")))
			continue;
		if (!list.length || libpmc_parse_number(list, 10, &number))
			continue;
		while (libpmc_next_word(&list, '+', &name->stray)) {
			if (name->nmasks == PFM_MASKS_MAX || !is_mask(search, name->stray))
				return false;
			name->masks[name->nmasks++] = name->stray;
		}
		name->used_terms |= BIT(i);
	}
	return true;
}

int libpmc_pfm_split(const struct pfm *pfm, const struct spec *spec, const struct pfm_table *table,
		     struct pfm_name *name)
{
	struct pfm_name attempt;
	struct search search = { pfm, spec, &attempt, 0 };
	struct word piece = { 0 };
	int ret = NOT_FOUND;

	while (next_piece(spec->path, &piece)) {
		bool taken;

		attempt = (struct pfm_name){ .table = table->name,
					     .used_terms = terms_of(spec, piece) };
		if (!is_event(&search, table->unit, piece))
			continue;
		taken = take_masks(&search, piece.length) &&
			take_listed_masks(&search, table->unit);
		if (taken || ret == NOT_FOUND)
			*name = attempt;
		if (taken)
			return 0;
		/* What follows a '_' or '-' is more likely the rest of a misspelt event. */
		if (attempt.stray.text != word_end(piece) + 1 || strchr(".:", *word_end(piece)))
			ret = LACKING;
	}
	return ret;
}
