/* SPDX-License-Identifier: MIT */
/* Events whose name is the same on every CPU. */
#ifndef LIBPMC_GENERIC_H
#define LIBPMC_GENERIC_H

#include "events.h"

enum cache { CACHE_L1D, CACHE_L1I, CACHE_LLC, CACHE_DTLB, CACHE_ITLB, CACHE_BRANCH, CACHE_NODE };
enum cache_op { OP_LOAD, OP_STORE, OP_PREFETCH };
enum cache_result { RESULT_ACCESS, RESULT_MISS };

#define CACHE_EVENT(cache, op, result) (GENERIC_CACHE + 6 * (cache) + 2 * (op) + (result))

enum generic {
	GENERIC_CYCLES,
	GENERIC_INSTRUCTIONS,
	GENERIC_BRANCHES,
	GENERIC_BRANCH_MISSES,
	GENERIC_CACHE_REFERENCES,
	GENERIC_CACHE_MISSES,
	GENERIC_LLC_REFERENCES,
	GENERIC_LLC_MISSES,
	GENERIC_REF_CYCLES,
	GENERIC_BUS_CYCLES,
	/* The ones above work on a CPU that no table knows. */
	GENERIC_PORTABLE,
	GENERIC_STALLED_FRONTEND = GENERIC_PORTABLE,
	GENERIC_STALLED_BACKEND,
	GENERIC_INTERRUPTS,
	GENERIC_IC_MISSES,
	GENERIC_DC_MISSES,
	GENERIC_CACHE,
	GENERIC_COUNT = CACHE_EVENT(CACHE_NODE + 1, 0, 0),
};

struct generic_name {
	char name[28];
	uint8_t length;
	uint8_t unit; /* UNIT_IAP stands for the core's unit, on AMD too */
	uint8_t code; /* there an enum generic; elsewhere the select value */
	const char *description;
};

/* Ends with an empty name. */
extern const struct generic_name libpmc_generic_names[];

/* Fills the zeroed @config. False if the target's cores lack the event. */
bool libpmc_generic_code(const struct target *target, enum generic id, struct pmc_config *config);

/* cache.c */
bool libpmc_parse_cache_event(struct word word, struct generic_name *name);
void libpmc_name_cache_event(enum generic id, struct generic_name *name);

/* designs.c: leaves @config alone if the target's cores lack the event. */
void libpmc_design_code(const struct target *target, enum generic id, struct pmc_config *config);

#endif
