// SPDX-License-Identifier: MIT
/* Splits a list, as `-e` takes it, into specs. */
#include <stdlib.h>
#include <string.h>

#include "spec.h"

struct splitter {
	const char *list;
	struct pmc_spec *specs;
	int n;
};

static int bad_list(const struct splitter *splitter, const char *cause)
{
	return libpmc_fail(EINVAL, "events '%.*s': %s", PMC_SPEC_MAX, splitter->list, cause);
}

static bool qualifier_follows(const char *p)
{
	struct word key;

	while (*p == ' ')
		p++;
	key = (struct word){ p, (int)strcspn(p, ",:/={} ") };
	/* No event's name has an '=', so a misspelt key is reported as a qualifier. */
	return p[key.length] == '=' || (p[key.length] != '/' && libpmc_is_qualifier(key));
}

/* The comma, brace or NUL that ends the event at @p. */
static const char *end_of_event(const char *p)
{
	bool in_slashes = false;

	for (; *p; p++) {
		if (*p == '/')
			in_slashes = !in_slashes;
		else if (*p == '=' && (p[1] == '\'' || p[1] == '"') && strchr(p + 2, p[1]))
			p = strchr(p + 2, p[1]);
		else if (*p == '{' || *p == '}' ||
			 (*p == ',' && !in_slashes && !qualifier_follows(p + 1)))
			break;
	}
	return p;
}

/* A member keeps its braces, so that pmc_encode() can tell the group's qualifiers apart. */
static char *spell(struct word event, struct word suffix)
{
	char *text, *p;

	if (!suffix.length)
		return strndup(event.text, event.length);
	text = malloc(event.length + suffix.length + sizeof("{}"));
	if (!text)
		return NULL;
	p = mempcpy(stpcpy(text, "{"), event.text, event.length);
	p = mempcpy(stpcpy(p, "}"), suffix.text, suffix.length);
	*p = '\0';
	return text;
}

static struct word row_name(const struct spec *spec, struct word typed)
{
	for (int i = 0; i < spec->nterms; i++) {
		if (spec->terms[i].value.length && word_is(spec->terms[i].key, "name"))
			return spec->terms[i].value;
	}
	return typed;
}

static int add_event(struct splitter *splitter, struct word event, struct word suffix, int group)
{
	struct pmc_spec *entry;
	struct spec spec;

	while (event.length && event.text[0] == ' ')
		event = word_after(event, 1);
	while (event.length && event.text[event.length - 1] == ' ')
		event.length--;
	if (!event.length)
		return bad_list(splitter, "an event is empty; remove the stray comma or braces");

	entry = reallocarray(splitter->specs, splitter->n + 1, sizeof(*entry));
	if (!entry)
		return libpmc_fail(ENOMEM, "out of memory");
	splitter->specs = entry;
	entry += splitter->n++;
	*entry = (struct pmc_spec){ .spec = spell(event, suffix), .group = group };
	if (!entry->spec)
		return libpmc_fail(ENOMEM, "out of memory");
	if (libpmc_parse_spec(entry->spec, &spec))
		return -1;
	event = row_name(&spec, event);
	entry->name = strndup(event.text, event.length);
	return entry->name ? 0 : libpmc_fail(ENOMEM, "out of memory");
}

/* Adds the group whose '{' is at *@cursor, and moves past its qualifiers. */
static int add_group(struct splitter *splitter, const char **cursor)
{
	/* A group is numbered after its leader's place, so numbers never repeat. */
	int group = splitter->n + 1;
	const char *close = *cursor;
	struct word suffix;

	do
		close = end_of_event(close + 1);
	while (*close == ',');
	if (*close != '}')
		return bad_list(splitter, *close ? "groups do not nest" : "a '}' is missing");

	suffix = word_between(close + 1, end_of_event(close + 1));
	for (const char *p = *cursor, *end; p != close; p = end) {
		end = end_of_event(p + 1);
		if (add_event(splitter, word_between(p + 1, end), suffix, group))
			return -1;
	}
	*cursor = word_end(suffix);
	return 0;
}

static int add_list(struct splitter *splitter)
{
	for (const char *p = splitter->list;; p++) {
		const char *start = p + strspn(p, " ");

		p = end_of_event(start);
		if (*start == '{' && add_group(splitter, &p))
			return -1;
		if (*p == '{' || *p == '}')
			return bad_list(splitter, "a brace is out of place; write {a,b},c");
		if (*start != '{' &&
		    add_event(splitter, word_between(start, p), (struct word){ 0 }, 0))
			return -1;
		if (!*p)
			return 0;
	}
}

static void free_entries(struct pmc_spec *specs, int first, int n)
{
	for (int i = first; i < n; i++) {
		free(specs[i].spec);
		free(specs[i].name);
	}
}

int pmc_split_specs(const char *list, struct pmc_spec **specs, int *n)
{
	struct splitter splitter = { list, *specs, *n };
	int ret = list ? add_list(&splitter) : libpmc_fail(EINVAL, "the list of events is NULL");

	*specs = splitter.specs;
	if (!ret) {
		*n = splitter.n;
		return 0;
	}
	free_entries(*specs, *n, splitter.n);
	if (!*n) {
		free(*specs);
		*specs = NULL;
	}
	return -1;
}

void pmc_free_specs(struct pmc_spec *specs, int n)
{
	free_entries(specs, 0, n);
	free(specs);
}
