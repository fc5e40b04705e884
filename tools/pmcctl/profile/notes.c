// SPDX-License-Identifier: GPL-2.0-only
/* Strings from outside, and remarks on the profile's quality. */
#include "symbols.h"

const char *intern(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	return g_intern_string(valid);
}

static GPtrArray *all_notes(void)
{
	static GPtrArray *all;

	if (!all)
		all = g_ptr_array_new();
	return all;
}

void note(const char *format, ...)
{
	g_autofree char *text = NULL;
	const char *unique;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	unique = intern(text);
	if (!g_ptr_array_find(all_notes(), unique, NULL))
		g_ptr_array_add(all_notes(), (char *)unique);
}

const GPtrArray *notes(void)
{
	return all_notes();
}

void print_notes(void)
{
	for (size_t i = 0; i < notes()->len; i++)
		complain("%s", (const char *)notes()->pdata[i]);
}
