/* SPDX-License-Identifier: MIT */
/* How a spec becomes a configuration. encode.c has the order of the steps. */
#ifndef LIBPMC_EVENTS_H
#define LIBPMC_EVENTS_H

#include "spec.h"

#define BIT(n)	     (1ULL << (n))
#define SELECT_IN_TX BIT(32)
/* The interrupt and enable bits, which are the driver's. */
#define SELECT_CONTROL (BIT(20) | BIT(22))

/* What a lookup returns, besides 0 and -1 after libpmc_fail(). */
#define NOT_FOUND 1
#define LACKING	  2 /* as -1, but another table or type of core may have the event */

/* A class and subclass of counters. */
enum unit {
	UNIT_IAP,
	UNIT_IAF,
	UNIT_K8,
	UNIT_UCF,
	UNIT_UCP,
	UNIT_L3,
	UNIT_DF,
	UNIT_TSC,
	UNIT_SOFT,
	UNIT_COUNT,
};

#define UNITS_CORE   (BIT(UNIT_IAP) | BIT(UNIT_IAF) | BIT(UNIT_K8))
#define UNITS_UNCORE (BIT(UNIT_UCF) | BIT(UNIT_UCP) | BIT(UNIT_L3) | BIT(UNIT_DF))
#define UNITS_ALL    (BIT(UNIT_COUNT) - 1)

/* Cores that share their codes for the generic events that are not architectural. */
enum design {
	DESIGN_UNKNOWN,
	DESIGN_YONAH,
	DESIGN_CORE2,
	DESIGN_BONNELL,
	DESIGN_SILVERMONT,
	DESIGN_KNIGHTS,
	DESIGN_GOLDMONT,
	DESIGN_GOLDMONT_PLUS,
	DESIGN_TREMONT,
	DESIGN_GRACEMONT,
	DESIGN_NEHALEM,
	DESIGN_WESTMERE,
	DESIGN_SANDY_BRIDGE,
	DESIGN_IVY_BRIDGE,
	DESIGN_HASWELL,
	DESIGN_BROADWELL,
	DESIGN_SKYLAKE,
	DESIGN_ICE_LAKE,
	DESIGN_GOLDEN_COVE,
	DESIGN_K8,
	DESIGN_BULLDOZER,
	DESIGN_ZEN1,
	DESIGN_ZEN2,
	DESIGN_ZEN4,
	DESIGN_COUNT,
};

/* One type of core of one CPU. */
struct model {
	const char *name;   /* libpfm4's */
	const char *uncore; /* libpfm4's name for its UCP or L3 events, or NULL */
	enum pmc_cputype cputype;
	enum design design;
	uint8_t family;
	uint8_t numbers[8]; /* Intel: its CPUID models. AMD: the first and the last. */
};

#define CORE_TYPE_ATOM 0x20
#define CORE_TYPE_CORE 0x40

/* What a spec is translated for. */
struct target {
	const struct pmc_op_getcpuinfo *machine;
	const struct model *named; /* from --cpu; NULL for this machine */
	unsigned int core_type;	   /* an index into the machine's */
	unsigned int units;	   /* where a name is looked for */
};

/* hwpmc's names for the parts of a unit mask. */
enum mask_part {
	PART_CORE = 1 << 0,
	PART_AGENT = 1 << 1,
	PART_PREFETCH = 1 << 2,
	PART_CACHESTATE = 1 << 3,
	PART_SNOOPRESPONSE = 1 << 4,
	PART_SNOOPTYPE = 1 << 5,
	PART_TRANS = 1 << 6,
};

/* An event on one type of core. */
struct event {
	enum unit unit;
	struct pmc_config config;
	uint32_t tag;
	uint64_t settled;    /* select bits that the spec has given a value */
	bool extra_settled;  /* likewise for the extra register */
	uint64_t used_terms; /* terms of the spec that were part of the name */
};

static inline bool is_amd(const struct target *target)
{
	return target->machine->out_vendor == PMC_VENDOR_AMD;
}

static inline const struct pmc_core_type *core_type_of(const struct target *target)
{
	return &target->machine->out_core_types[target->core_type];
}

static inline enum unit core_unit(const struct target *target)
{
	return is_amd(target) ? UNIT_K8 : UNIT_IAP;
}

static inline bool is_fixed_only(const struct event *event)
{
	return event->unit == UNIT_IAP && !(event->config.select & PMC_SELECT_EVENT) &&
	       event->config.select & PMC_SELECT_UMASK;
}

/* model.c */

/* Describes the CPU @name, using @storage, or this machine if @name is NULL. */
int libpmc_find_target(const char *name, struct pmc_op_getcpuinfo *storage, struct target *target);
const struct model *libpmc_model(const struct target *target);
const struct model *libpmc_model_named(struct word name);
const struct model *libpmc_next_model(const struct model *model);
unsigned int libpmc_units_present(const struct target *target);

/* encode.c */

bool libpmc_is_perf_pmu(struct word name);
void libpmc_class_of(enum unit unit, uint32_t *class_id, uint32_t *subclass);
uint32_t libpmc_tag(const char *name);

/* generic.c */

int libpmc_find_generic(const struct spec *spec, const struct target *target, struct event *event);

/* catalog.c */

int libpmc_find_named(const struct spec *spec, const struct target *target, struct event *event);

/* suggest.c */

/* Fails for a name that no core type of @target has, and says what may have been meant. */
int libpmc_unknown_event(const struct spec *spec, const struct target *target);

/* qualifiers.c */

int libpmc_apply_terms(const struct spec *spec, const struct target *target, struct event *event);

#define QUALIFIERS_TEXT_MAX 256
void libpmc_list_qualifiers(const struct target *target, const struct event *event, char *text);
/* Whether @term is one of ours or of perf's, be it one that is always refused. */
bool libpmc_is_modifier(const struct term *term);

/* select.c */

#define L3_CORE_ID     (0x7ULL << 42)
#define L3_ALL_SLICES  BIT(46)
#define L3_ALL_CORES   BIT(47)
#define L3_SLICE_ID    (0x7ULL << 48)
#define L3_SLICE_MASK  (0xfULL << 48)
#define L3_THREAD_MASK (0xffULL << 56)

/* All the bits that @unit has for @field, a PMC_SELECT_* or L3_* mask; zero if it has none. */
uint64_t libpmc_field_bits(const struct target *target, enum unit unit, uint64_t field);
/* Spreads the low bits of @value over @bits. */
uint64_t libpmc_deposit(uint64_t value, uint64_t bits);
/* Takes a whole select register, as in r5300c0. */
void libpmc_set_raw(struct event *event, uint64_t code);
void libpmc_default_l3(const struct target *target, struct event *event);

enum extra { EXTRA_NONE, EXTRA_OFFCORE, EXTRA_FRONTEND };

/* The extra register that @event's code goes with. */
enum extra libpmc_extra_of(const struct target *target, const struct event *event);

/* parts.c */

/* The enum mask_part that @event takes. */
unsigned int libpmc_parts_of(const struct target *target, const struct event *event);
/* The select bits that naming a unit mask with this @code decides. */
uint64_t libpmc_bits_of_mask(unsigned int taken, uint64_t code);
/* Reads a term such as cachestate=m+e, as the @value of some select @bits. */
int libpmc_parse_part(const struct spec *spec, const struct term *term, enum mask_part which,
		      uint64_t *bits, uint64_t *value);

#endif
