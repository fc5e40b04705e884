// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <dlfcn.h>
#include <jansson.h>
#include <stdbool.h>
#include <string.h>

#include "lazy.h"
#include "pmcctl.h"

static struct {
	const char *soname;
	const char *need;
	void *handle;
} libraries[] = {
	[LIBRARY_GSL] = { SONAME_gsl, "confidence intervals need GSL", NULL },
	[LIBRARY_JANSSON] = { SONAME_jansson, "JSON needs Jansson", NULL },
	[LIBRARY_MUPARSER] = { SONAME_muparser, "metrics need muParser", NULL },
};

void *lazy_symbol(enum library library, const char *name)
{
	void **handle = &libraries[library].handle;
	void *symbol;

	if (!*handle)
		*handle = dlopen(libraries[library].soname, RTLD_LAZY);
	symbol = *handle ? dlsym(*handle, name) : NULL;
	if (!symbol)
		die("%s; install it (%s)", libraries[library].need, dlerror());
	return symbol;
}

struct json_t *json_from_text(const char *text)
{
	json_t *string = JANSSON(json_string)(text);
	char *ascii;

	if (string)
		return string;
	ascii = must_have(strdup(text));
	for (char *c = ascii; *c; c++)
		if (!isascii(*c))
			*c = '?';
	string = must_have(JANSSON(json_string)(ascii));
	free(ascii);
	return string;
}

static bool needs_no_escapes(const char *text)
{
	for (; *text; text++)
		if (*text < ' ' || *text > '~' || *text == '"' || *text == '\\')
			return false;
	return true;
}

void put_json_text(const char *text, FILE *out)
{
	json_t *string;

	if (needs_no_escapes(text)) {
		fprintf(out, "\"%s\"", text);
		return;
	}
	string = json_from_text(text);
	JANSSON(json_dumpf)(string, out, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
	JANSSON(json_delete)(string);
}
