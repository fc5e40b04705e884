/* SPDX-License-Identifier: MIT */
/* libpmc's event names. Include <pmc.h>, not this file. */
#ifndef PMC_EVENTS_H
#define PMC_EVENTS_H

#include <stdint.h>

#include <linux/pmc.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PMC_SPEC_MAX 1024 /* bytes in one spec */

/* FreeBSD's numbers. A CPU that has none is PMC_CPU_GENERIC. */
enum pmc_cputype {
	PMC_CPU_AMD_K8 = 0x01, /* every AMD family */
	PMC_CPU_INTEL_CORE = 0x87,
	PMC_CPU_INTEL_CORE2 = 0x88,
	PMC_CPU_INTEL_CORE2EXTREME = 0x89,
	PMC_CPU_INTEL_ATOM = 0x8a,
	PMC_CPU_INTEL_COREI7 = 0x8b,
	PMC_CPU_INTEL_WESTMERE = 0x8c,
	PMC_CPU_INTEL_SANDYBRIDGE = 0x8d,
	PMC_CPU_INTEL_IVYBRIDGE = 0x8e,
	PMC_CPU_INTEL_SANDYBRIDGE_XEON = 0x8f,
	PMC_CPU_INTEL_IVYBRIDGE_XEON = 0x90,
	PMC_CPU_INTEL_HASWELL = 0x91,
	PMC_CPU_INTEL_ATOM_SILVERMONT = 0x92,
	PMC_CPU_INTEL_NEHALEM_EX = 0x93,
	PMC_CPU_INTEL_WESTMERE_EX = 0x94,
	PMC_CPU_INTEL_HASWELL_XEON = 0x95,
	PMC_CPU_INTEL_BROADWELL = 0x96,
	PMC_CPU_INTEL_BROADWELL_XEON = 0x97,
	PMC_CPU_INTEL_SKYLAKE = 0x98,
	PMC_CPU_INTEL_SKYLAKE_XEON = 0x99,
	PMC_CPU_INTEL_ATOM_GOLDMONT = 0x9a,
	PMC_CPU_INTEL_ICELAKE = 0x9b,
	PMC_CPU_INTEL_ICELAKE_XEON = 0x9c,
	PMC_CPU_INTEL_ALDERLAKE = 0x9d,
	PMC_CPU_INTEL_ATOM_GOLDMONT_P = 0x9e,
	PMC_CPU_INTEL_ATOM_TREMONT = 0x9f,
	PMC_CPU_GENERIC = 0x400,
};

/* An event's number, as in pmc_event_config.tag. It is the same in every process. */
enum pmc_event {
	PMC_EV_RAW = 0, /* given by its code, so it has no name */
	PMC_EV_LAST = 0x7fffffff,
};

/*
 * Translates @spec for the CPU @model, or for this machine if that is NULL.
 * EINVAL: a bad spec. EOPNOTSUPP: a generic event that the CPU lacks.
 * ENOPKG: the name needs libpfm4. ENODEV: the machine has no PMU.
 */
int pmc_encode(const char *spec, const char *model, struct pmc_event_config *event);

struct pmc_spec {
	char *spec; /* for pmc_encode() */
	char *name; /* for the user: as typed, or as name= says */
	int group;  /* equal within a pair of braces; zero outside */
};

/*
 * Splits a list as `-e` takes it, and appends to the *@n entries of *@specs,
 * which start as zero and NULL. A failure appends nothing.
 */
int pmc_split_specs(const char *list, struct pmc_spec **specs, int *n);
void pmc_free_specs(struct pmc_spec *specs, int n);

/*
 * Reads names from Intel's perfmon JSON or Linux's pmu-events JSON, a file or a
 * folder, in place of $PMC_EVENTS and of an earlier call. NULL drops them.
 */
int pmc_use_event_file(const char *path);

struct pmc_mask_info {
	const char *name;
	const char *description;
	int is_default;
};

struct pmc_event_info {
	const char *name;
	const char *description;
	const char *qualifiers; /* those that it takes, with a space between */
	uint32_t class_id;
	uint32_t subclass;
	int nmasks;
	const struct pmc_mask_info *masks;
};

/*
 * Calls @visit for each event of the CPU @model, or of this machine if that is
 * NULL. @info lasts for the call. A nonzero result ends the walk and is returned.
 * ENOPKG: libpfm4 is missing, and all the other names have been visited.
 */
int pmc_list_events(const char *model, int (*visit)(const struct pmc_event_info *info, void *data),
		    void *data);

/* This machine's names, as EVENT and EVENT.MASK. One free() of *@names frees them all. */
int pmc_event_names_of_class(enum pmc_class class_id, const char ***names, int *n);

/* The strings belong to the library. NULL and EINVAL for an unknown value. */
const char *pmc_name_of_capability(enum pmc_caps cap);
const char *pmc_name_of_class(enum pmc_class class_id);
const char *pmc_name_of_cputype(enum pmc_cputype cputype);
const char *pmc_name_of_disposition(enum pmc_disp disposition);
const char *pmc_name_of_event(enum pmc_event event);
const char *pmc_name_of_mode(enum pmc_mode mode);
const char *pmc_name_of_state(enum pmc_state state);

#ifdef __cplusplus
}
#endif

#endif /* PMC_EVENTS_H */
