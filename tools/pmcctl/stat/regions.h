/* SPDX-License-Identifier: GPL-2.0-only */
/* --regions: the command counts them itself, through libpmc. */
#ifndef STAT_REGIONS_H
#define STAT_REGIONS_H

#include "counters.h"

/* Before the fork, as the command learns of it from its environment. */
struct pmc_regions *regions_offer(void);

/* Has the regions count the core events among @counters, on the same rows. */
void regions_configure(struct pmc_regions *regions, const struct counters *counters);

/* Adds a row for each region, and frees @regions. */
void regions_collect(struct pmc_regions *regions, const struct counters *counters,
		     struct results *results);

#endif
