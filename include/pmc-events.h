/* SPDX-License-Identifier: MIT */
/* libpmc's event names. Include <pmc.h>, not this file. */
#ifndef PMC_EVENTS_H
#define PMC_EVENTS_H

#include <linux/pmc.h>

#ifdef __cplusplus
extern "C" {
#endif

enum pmc_cputype {
	PMC_CPU_GENERIC = 0x400,
};

/*
 * Translates @spec for the CPU @model, or for this machine if that is NULL.
 * EINVAL: a bad spec. EOPNOTSUPP: a generic event that the CPU lacks.
 */
int pmc_encode(const char *spec, const char *model, struct pmc_event_config *event);

struct pmc_spec {
	char *spec;	/* for pmc_encode() */
	char *name;	/* for the user: as typed, or as name= says */
	int group;	/* equal within a pair of braces; zero outside */
};

/* Splits a list as `-e` takes it, and appends to the *@n entries of *@specs. */
int pmc_split_specs(const char *list, struct pmc_spec **specs, int *n);
void pmc_free_specs(struct pmc_spec *specs, int n);

#ifdef __cplusplus
}
#endif

#endif /* PMC_EVENTS_H */
