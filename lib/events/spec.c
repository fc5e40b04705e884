// SPDX-License-Identifier: MIT
/*
 * Cuts one spec into words. The three grammars share one shape:
 *
 *	[pmu::]name{:term}{,term}	hwpmc, libpfm4 and perf
 *	pmu/term{,term}/[term]...	perf; a term may be the name
 *	{spec}:term...			a member of a group, with the group's terms
 */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "events.h"

int libpmc_refuse(const struct spec *spec, int error, const char *format, ...)
{
	char cause[PMC_SPEC_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	return libpmc_fail(error, "event '%s': %s", spec->text, cause);
}

int libpmc_starts_with(struct word word, const char *name)
{
	int i;

	for (i = 0; name[i]; i++) {
		if (i == word.length)
			return 0;
		if (word.text[i] != name[i] && fold(word.text[i]) != fold(name[i]))
			return 0;
	}
	return i == word.length || fold(word.text[i]) == '_' ? i : 0;
}

bool libpmc_next_word(struct word *list, char separator, struct word *word)
{
	const char *end;

	if (!list->text)
		return false;
	end = memchr(list->text, separator, list->length);
	*word = end ? word_between(list->text, end) : *list;
	*list = end ? word_between(end + 1, word_end(*list)) : (struct word){ 0 };
	return true;
}

/* Not strtoull(): a word has no terminator, and signs, spaces and octal are not wanted. */
bool libpmc_parse_number(struct word word, unsigned int base, uint64_t *number)
{
	if (word.length > 2 && word.text[0] == '0' && lower(word.text[1]) == 'x') {
		word = word_after(word, 2);
		base = 16;
	}
	*number = 0;
	for (int i = 0; i < word.length; i++) {
		char c = lower(word.text[i]);
		unsigned int digit = base;

		if (c >= '0' && c <= '9')
			digit = c - '0';
		else if (c >= 'a' && c <= 'f')
			digit = c - 'a' + 10;
		if (digit >= base || __builtin_mul_overflow(*number, base, number) ||
		    __builtin_add_overflow(*number, digit, number))
			return false;
	}
	return word.length > 0;
}

static struct word trimmed(const char *start, const char *end)
{
	while (start < end && *start == ' ')
		start++;
	while (start < end && end[-1] == ' ')
		end--;
	return word_between(start, end);
}

static const char *skip_spaces(const char *p)
{
	while (*p == ' ')
		p++;
	return p;
}

static const char *end_of_word(const char *p)
{
	static const bool ends[256] = {
		[0] = 1, [','] = 1, [':'] = 1, ['/'] = 1, ['='] = 1, ['{'] = 1, ['}'] = 1,
	};

	while (!ends[(unsigned char)*p])
		p++;
	return p;
}

/* The functions that take a piece return what follows it, or NULL on an error. */
static const char *take_value(struct spec *spec, const char *p, struct term *term)
{
	const char *end;

	p = skip_spaces(p);
	if (*p != '\'' && *p != '"') {
		end = end_of_word(p);
		term->value = trimmed(p, end);
		return end;
	}
	end = strchr(p + 1, *p);
	if (!end) {
		libpmc_refuse(spec, EINVAL, "the quote after '%.*s=' is not closed",
			      term->key.length, term->key.text);
		return NULL;
	}
	term->value = word_between(p + 1, end);
	return skip_spaces(end + 1);
}

static const char *take_term(struct spec *spec, const char *p, bool after_colon)
{
	const char *end = end_of_word(p);
	struct term term = { .key = trimmed(p, end), .after_colon = after_colon };

	if (!term.key.length) {
		libpmc_refuse(spec, EINVAL, "a word is missing after '%.*s'", (int)(p - spec->text),
			      spec->text);
		return NULL;
	}
	if (spec->nterms == TERMS_MAX) {
		libpmc_refuse(spec, EINVAL, "it has more than %d qualifiers", TERMS_MAX);
		return NULL;
	}
	if (*end == '=')
		end = take_value(spec, end + 1, &term);
	if (!end)
		return NULL;
	term.whole = trimmed(p, end);
	spec->terms[spec->nterms++] = term;
	return end;
}

static const char *take_terms(struct spec *spec, const char *p)
{
	while (p && (*p == ':' || *p == ','))
		p = take_term(spec, p + 1, *p == ':');
	return p;
}

/* Between slashes, the first bare word that is no qualifier is the event. */
static void find_name_in_terms(struct spec *spec)
{
	for (struct term *term = spec->terms; term < spec->terms + spec->nterms; term++) {
		if (term->value.text || libpmc_is_qualifier(term->key))
			continue;
		spec->name = term->key;
		spec->nterms--;
		memmove(term, term + 1, (spec->terms + spec->nterms - term) * sizeof(*term));
		return;
	}
}

static const char *take_slashes(struct spec *spec, const char *p)
{
	if (p[1] == '/')
		p++;
	else
		p = take_terms(spec, take_term(spec, p + 1, false));
	if (!p)
		return NULL;
	if (*p != '/') {
		libpmc_refuse(spec, EINVAL, "a '/' is missing after '%.*s'", (int)(p - spec->text),
			      spec->text);
		return NULL;
	}
	/* perf also takes terms on a plain event: cycles/name=c/. */
	if (!spec->pmu.text && libpmc_is_perf_pmu(spec->name)) {
		spec->pmu = spec->name;
		spec->name.length = 0;
		find_name_in_terms(spec);
	}
	p = skip_spaces(p + 1);
	return end_of_word(p) == p ? p : take_term(spec, p, false);
}

static const char *take_event(struct spec *spec, const char *p)
{
	const char *end = end_of_word(p);

	if (end[0] == ':' && end[1] == ':') {
		spec->pmu = trimmed(p, end);
		p = end + 2;
		end = end_of_word(p);
	}
	spec->name = trimmed(p, end);
	if (!spec->name.length) {
		libpmc_refuse(spec, EINVAL, "the name is missing; `pmcctl list` shows the names");
		return NULL;
	}
	end = take_terms(spec, end);
	if (end && *end == '/')
		end = take_terms(spec, take_slashes(spec, end));
	return end;
}

static const char *take_member(struct spec *spec, const char *p)
{
	int own_terms;

	p = take_event(spec, p + 1);
	if (!p)
		return NULL;
	if (*p != '}') {
		libpmc_refuse(spec, EINVAL, "a '}' is missing after '%.*s'", (int)(p - spec->text),
			      spec->text);
		return NULL;
	}
	own_terms = spec->nterms;
	p = take_terms(spec, skip_spaces(p + 1));
	for (int i = own_terms; i < spec->nterms; i++) {
		spec->terms[i].of_group = true;
		spec->terms[i].after_colon = false;
	}
	return p;
}

static void find_path(struct spec *spec)
{
	spec->path = spec->name;
	for (const struct term *term = spec->terms; term < spec->terms + spec->nterms; term++) {
		if (term->after_colon && term->whole.text == word_end(spec->path) + 1)
			spec->path.length += 1 + term->whole.length;
	}
}

static int check_bytes(const char *text)
{
	size_t i = 0;

	while ((unsigned char)text[i] >= ' ')
		i++;
	if (i > PMC_SPEC_MAX)
		return libpmc_fail(EINVAL, "event '%.32s...' is too long; the limit is %d bytes",
				   text, PMC_SPEC_MAX);
	if (text[i])
		return libpmc_fail(EINVAL, "event '%.*s...' has a control character (0x%02x)",
				   (int)i, text, text[i]);
	return 0;
}

int libpmc_parse_spec(const char *text, struct spec *spec)
{
	const char *p;

	if (!text)
		return libpmc_fail(EINVAL, "the event is NULL");
	if (check_bytes(text))
		return -1;
	spec->text = text;
	spec->pmu = (struct word){ 0 };
	spec->nterms = 0;
	p = skip_spaces(text);
	p = *p == '{' ? take_member(spec, p) : take_event(spec, p);
	if (!p)
		return -1;
	if (*p)
		return libpmc_refuse(spec, EINVAL, "'%s' is out of place", p);
	find_path(spec);
	return 0;
}
