/* SPDX-License-Identifier: MIT */
/* The sources of names: an event file, libpfm4, and our own tables. */
#ifndef LIBPMC_CATALOG_H
#define LIBPMC_CATALOG_H

#include "events.h"

#define NEEDS_PEBS "it needs PEBS for its latency threshold, which pmc does not drive"

/* One event in a walk over a source. */
struct listing {
	const char *name;
	const char *description;
	struct event event;
	int nmasks;
	const struct pmc_mask_info *masks;
};

/* A nonzero result of visit() ends the walk and is returned. */
struct walker {
	int (*visit)(const struct listing *listing, const struct target *target, void *data);
	void *data;
};

/* catalog.c */

/* Guards libpfm4, which is not thread-safe, and the event file. Functions below need it. */
void libpmc_lock_catalog(void);
void libpmc_unlock_catalog(void);

/* Takes the lock itself. ENOPKG comes after every other source has been walked. */
int libpmc_walk(const struct target *target, const struct walker *walker);

/* The length of @name if it is the spec's whole name, with or without some colon terms. */
int libpmc_match(const struct spec *spec, const char *name);

/* The terms that lie within the first @length bytes of the spec's path. */
uint64_t libpmc_terms_within(const struct spec *spec, int length);

static inline bool wants(const struct target *target, enum unit unit)
{
	/* The fixed counters have no names of their own. */
	return target->units & (unit == UNIT_IAP ? BIT(UNIT_IAP) | BIT(UNIT_IAF) : BIT(unit));
}

/* intel.c and yonah.c */

/* In own_event.select: the unit mask holds only defaults, which qualifiers may change. */
#define OWN_DEFAULTS BIT(31)

struct own_event {
	const char *name;
	uint32_t select;
	uint32_t rows;
	const char *description;
};

/* Ends with a NULL name. */
extern const struct own_event libpmc_yonah_events[];

int libpmc_own_find(const struct spec *spec, const struct target *target, struct event *event);
int libpmc_own_walk(const struct target *target, const struct walker *walker);

/* pfm.c and pfm-list.c */

int libpmc_pfm_find(const struct spec *spec, const struct target *target, struct event *event);
int libpmc_pfm_walk(const struct target *target, const struct walker *walker);
/* A model of another CPU whose table has an event of this name, or NULL. */
const char *libpmc_pfm_find_elsewhere(const struct spec *spec, const struct target *target);
/* Whether libpfm4 has a table for this very CPU. */
bool libpmc_pfm_knows(const struct target *target);

/* file.c */

int libpmc_file_find(const struct spec *spec, const struct target *target, struct event *event);
int libpmc_file_walk(const struct target *target, const struct walker *walker);

#endif
