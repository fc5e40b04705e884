/* SPDX-License-Identifier: GPL-2.0-only */
/* What CPUID does not tell about Intel's cores. */
#ifndef PMC_INTEL_H
#define PMC_INTEL_H

#include "pmu.h"

/*
 * Events @first to @last, with a unit mask that equals @umask in the bits of
 * @umask_bits, count only on @rows. The first rule that matches holds.
 */
struct pmc_intel_rule {
	u8 first, last;
	u8 umask, umask_bits;
	u16 rows;
};

/* The event @code takes its value from register @reg, whose bits are @valid. */
struct pmc_intel_extra {
	u16 code;
	enum pmc_extra reg;
	u64 valid;
};

/* Both tables end in an empty entry. The offcore entries come first, in order. */
struct pmc_intel_model {
	const struct pmc_intel_rule *rules;
	const struct pmc_intel_extra *extras;
	unsigned int quirks;
};

#define PMC_INTEL_ATOM_TYPE 0x20

/* @core_id is pmc_core_type.id. An unknown CPU gets the architectural rules. */
const struct pmc_intel_model *pmc_intel_model(u32 core_id);

#endif
