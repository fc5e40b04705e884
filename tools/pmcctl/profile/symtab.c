// SPDX-License-Identifier: GPL-2.0-only
/* Symbols sorted by address. libdw's own lookup goes through all of them every time. */
#include <string.h>

#include "symbols.h"

GArray *symtab_new(void)
{
	return g_array_new(false, false, sizeof(struct symbol));
}

static int compare_starts(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

/* As kallsyms is, whose hundred thousand symbols take long to sort. */
static bool is_sorted(const GArray *symtab)
{
	const struct symbol *symbols = (const struct symbol *)symtab->data;

	for (size_t i = 1; i < symtab->len; i++)
		if (symbols[i].start < symbols[i - 1].start)
			return false;
	return true;
}

void symtab_finish(GArray *symtab)
{
	struct symbol *symbols = (struct symbol *)symtab->data;
	uint64_t next = UINT64_MAX, reach = 0;

	if (!is_sorted(symtab))
		g_array_sort(symtab, compare_starts);
	for (size_t i = symtab->len; i--;) {
		struct symbol *s = &symbols[i];

		if (i + 1 < symtab->len && s[1].start > s->start)
			next = s[1].start;
		if (s->end == s->start)
			s->end = MIN(next, s->limit);
	}
	for (size_t i = 0; i < symtab->len; i++) {
		reach = MAX(reach, symbols[i].end);
		symbols[i].reach = reach;
	}
}

/* Of two names for one function, perf's choice: fewer leading underscores, then the longer. */
static bool is_better_alias(const char *a, const char *b)
{
	if (strspn(a, "_") != strspn(b, "_"))
		return strspn(a, "_") < strspn(b, "_");
	return strlen(a) >= strlen(b);
}

static bool beats(const struct symbol *earlier, const struct symbol *later)
{
	if (earlier->rank != later->rank)
		return earlier->rank > later->rank;
	return earlier->start == later->start && earlier->name && later->name &&
	       is_better_alias(earlier->name, later->name);
}

const struct symbol *symtab_find(const GArray *symtab, uint64_t address)
{
	const struct symbol *symbols = (const struct symbol *)symtab->data, *best = NULL;
	size_t low = 0, high = symtab->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	while (low-- && symbols[low].reach > address)
		if (symbols[low].end > address && (!best || beats(&symbols[low], best)))
			best = &symbols[low];
	return best;
}

const struct symbol *symtab_named(const GArray *symtab, const char *name)
{
	for (size_t i = 0; i < symtab->len; i++)
		if (!g_strcmp0(g_array_index(symtab, struct symbol, i).name, name))
			return &g_array_index(symtab, struct symbol, i);
	return NULL;
}
