/* SPDX-License-Identifier: GPL-2.0-only */
/* Libraries that are loaded at their first use, so that a plain `stat` starts fast. */
#ifndef PMCCTL_LAZY_H
#define PMCCTL_LAZY_H

#include <stdio.h>

enum library { LIBRARY_GSL, LIBRARY_JANSSON, LIBRARY_MUPARSER };

/* Dies if the library is not installed. */
void *lazy_symbol(enum library library, const char *name);

/* The function, with the type that its header declares: GSL(gsl_sf_erf)(x). */
#define LAZY(library, function) ((typeof(function) *)lazy_symbol(library, #function))
#define GSL(function)		LAZY(LIBRARY_GSL, function)
#define JANSSON(function)	LAZY(LIBRARY_JANSSON, function)
#define MUPARSER(function)	LAZY(LIBRARY_MUPARSER, function)

/* Text that is not UTF-8, such as a name that the kernel cut short, keeps only its ASCII. */
struct json_t *json_from_text(const char *text);

/* Writes any text as a JSON string. Plain ASCII needs no Jansson. */
void put_json_text(const char *text, FILE *out);

#endif
