/* SPDX-License-Identifier: MIT */
/* A spec, cut into words. Nothing here knows a CPU. */
#ifndef LIBPMC_SPEC_H
#define LIBPMC_SPEC_H

#include <stdbool.h>
#include <string.h>

#include "internal.h"

#define TERMS_MAX 64

/* A piece of a string. It has no terminator, so print it with "%.*s". */
struct word {
	const char *text;
	int length;
};

/* What follows the name: a qualifier or a unit mask. */
struct term {
	struct word whole;
	struct word key;
	struct word value; /* its text is NULL if there is no '=' */
	bool after_colon;  /* only such a term can be a unit mask */
	bool of_group;	   /* it follows the closing brace */
};

struct spec {
	const char *text;
	struct word pmu;  /* before perf's '/' or libpfm4's "::" */
	struct word name; /* empty in cpu/event=.../ */
	struct word path; /* the name and the terms that colons join to it */
	int nterms;
	struct term terms[TERMS_MAX];
};

static inline char lower(char c)
{
	return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* Names compare equal whatever their case, and whichever separator they use. */
static inline char fold(char c)
{
	/* Most are lower case already. */
	if (c >= 'a')
		return c;
	if (c == '.' || c == '-' || c == ':' || c == ' ')
		return '_';
	return lower(c);
}

static inline struct word word_between(const char *start, const char *end)
{
	return (struct word){ start, (int)(end - start) };
}

static inline struct word word_of(const char *text)
{
	return word_between(text, text + strlen(text));
}

static inline const char *word_end(struct word word)
{
	return word.text + word.length;
}

static inline struct word word_after(struct word word, int skip)
{
	return word_between(word.text + (skip < word.length ? skip : word.length), word_end(word));
}

/* The length of @name if @word starts with it and then ends or has a separator; else 0. */
int libpmc_starts_with(struct word word, const char *name);

static inline bool word_is(struct word word, const char *name)
{
	return word.length && libpmc_starts_with(word, name) == word.length;
}

/* Takes the first of the words that @separator joins off @list. False after the last. */
bool libpmc_next_word(struct word *list, char separator, struct word *word);

/* Decimal, or hexadecimal after 0x; always hexadecimal if @base is 16. */
bool libpmc_parse_number(struct word word, unsigned int base, uint64_t *number);

int libpmc_parse_spec(const char *text, struct spec *spec);

/* libpmc_fail(), with the spec in front. */
int libpmc_refuse(const struct spec *spec, int error, const char *format, ...)
	__attribute__((format(printf, 3, 4), cold));

/* Whether a word after a comma belongs to the event before it. */
bool libpmc_is_qualifier(struct word key);

#endif
