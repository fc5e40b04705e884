/* SPDX-License-Identifier: MIT */
/* libpmc's regions. Include <pmc.h>, not this file. */
#ifndef PMC_REGION_H
#define PMC_REGION_H

#include <stdint.h>

#include <linux/pmc.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PMC_REGION_NAME_MAX   128 /* bytes, with the NUL */
#define PMC_REGION_EVENTS_MAX 16

/*
 * Mark a part of the calling thread's work, for `pmcctl stat --regions`. Regions
 * may nest, overlap and recurse; those with equal names add up, over all threads
 * and processes. @name need not outlast the call. Without pmcctl these do
 * nothing. They leave errno alone, and are not for signal handlers.
 */
void pmc_region_begin(const char *name) PMC_HOT_;
void pmc_region_end(const char *name) PMC_HOT_;

extern int pmc_regions_on_;

#define PMC_MARK_(marker, name)                                                                    \
	(__builtin_expect(__atomic_load_n(&pmc_regions_on_, __ATOMIC_RELAXED), 0) ? marker(name) : \
										    (void)0)

/* As with assert(), @name is evaluated only while regions are counted. */
#define pmc_region_begin(name) PMC_MARK_((pmc_region_begin), name)
#define pmc_region_end(name)   PMC_MARK_((pmc_region_end), name)

/*
 * For a tool that collects the regions of the programs that it starts
 */

#define PMC_REGIONS_VARIABLE "PMC_REGIONS"

struct pmc_regions;

/* NULL on error. */
struct pmc_regions *pmc_regions_create(void);
void pmc_regions_destroy(struct pmc_regions *regions);

/* What PMC_REGIONS_VARIABLE must be in those programs. It belongs to @regions. */
const char *pmc_regions_address(const struct pmc_regions *regions);

/* Core events that fit together. Call it once, before the programs run. */
int pmc_regions_set_events(struct pmc_regions *regions, const struct pmc_event_config *events,
			   int n);

struct pmc_region_count {
	char name[PMC_REGION_NAME_MAX];
	uint64_t calls;				/* that have ended */
	uint64_t unfinished;			/* calls that have not */
	uint64_t unmatched;			/* ends without a beginning */
	uint64_t values[PMC_REGION_EVENTS_MAX]; /* with inner regions, without the markers */
};

/*
 * A name comes up to once for each thread. The caller frees *@counts. Fails with
 * EIO if a program could not count, and pmc_error() then has that program's reason.
 */
int pmc_regions_read(const struct pmc_regions *regions, struct pmc_region_count **counts, int *n);

#ifdef __cplusplus
}
#endif

#endif /* PMC_REGION_H */
