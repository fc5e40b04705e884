/* SPDX-License-Identifier: MIT */
/* Our private copy of libpfm4. All of this needs the catalog's lock. */
#ifndef LIBPMC_PFM_H
#define LIBPMC_PFM_H

#include <perfmon/pfmlib.h>

#include "catalog.h"

struct pfm {
	__typeof__(pfm_find_event) *find_event;
	__typeof__(pfm_get_event_attr_info) *get_event_attr_info;
	__typeof__(pfm_get_event_info) *get_event_info;
	__typeof__(pfm_get_event_next) *get_event_next;
	__typeof__(pfm_get_os_event_encoding) *get_os_event_encoding;
	__typeof__(pfm_get_pmu_info) *get_pmu_info;
	__typeof__(pfm_strerror) *strerror;
};

/* One of libpfm4's tables. */
struct pfm_table {
	const char *name;
	enum unit unit;
};

#define PFM_TABLES_MAX 2

/* pfm-load.c */

/* Makes @table the one that libpfm4 searches, if it has it. NULL and ENOPKG without libpfm4. */
const struct pfm *libpmc_pfm_open(const char *table);
/* The tables of the target's CPU, in the order to search them. Returns how many. */
int libpmc_pfm_tables(const struct target *target, struct pfm_table *tables);
/* The first event of the open table, or -1 if libpfm4 lacks that table. */
int libpmc_pfm_first_event(const char *table);

/* pfm-list.c */

/* Steps through the unit masks of the event @index; *@cursor starts at zero. */
bool libpmc_pfm_next_mask(const struct pfm *pfm, int index, int *cursor,
			  pfm_event_attr_info_t *mask);

/* pfm-name.c */

#define PFM_MASKS_MAX 32
#define PFM_WORD_MAX  128

/* A spec's name in libpfm4's terms. */
struct pfm_name {
	const char *table;
	int index;
	char event[PFM_WORD_MAX];
	int nmasks;
	struct word masks[PFM_MASKS_MAX];
	uint64_t used_terms;
	struct word stray; /* after LACKING, the word that is no unit mask */
};

/* Splits the spec's name into an event of the open table and unit masks. Sets no message. */
int libpmc_pfm_split(const struct pfm *pfm, const struct spec *spec, const struct pfm_table *table,
		     struct pfm_name *name);
/* Writes "TABLE::EVENT", and returns its end. */
char *libpmc_pfm_spell(char *text, const struct pfm_name *name);
/* Appends ":WORD" at @end, with the separators that libpfm4 knows. Returns the new end. */
char *libpmc_pfm_append(char *end, struct word word);

#endif
