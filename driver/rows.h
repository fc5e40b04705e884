/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PMC_ROWS_H
#define PMC_ROWS_H

#include <linux/bits.h>
#include <linux/types.h>

/* A core's rows are numbered as the bits of pmc_config.rows. */
#define PMC_GENERAL_MAX	 16
#define PMC_FIXED_MAX	 8
#define PMC_ROWS_MAX	 (PMC_GENERAL_MAX + PMC_FIXED_MAX)
#define PMC_GENERAL_ROWS ((1U << PMC_GENERAL_MAX) - 1)
#define PMC_FIXED_ROWS	 (((1U << PMC_FIXED_MAX) - 1) << PMC_GENERAL_MAX)
#define PMC_NO_ROW	 0xff

/**
 * struct pmc_need - what an event asks of one type of core
 * @select: the event, its qualifiers and its rings
 * @extra: the value for its extra register
 * @rows: the rows that can count it; zero if it is not counted on this type
 * @extras: the extra registers that can hold @extra; zero if it needs none
 * @alone: its counter gets written, so nobody can share the row
 * @paired: it also takes the next row, which must be odd
 */
struct pmc_need {
	u64 select;
	u64 extra;
	u32 rows;
	u8 extras;
	bool alone;
	bool paired;
};

/**
 * struct pmc_seat - where a need is placed
 * @need: in
 * @row: in, the row that it would like to keep, or PMC_NO_ROW; out, its row
 * @extra: out, its extra register, if it needs one
 * @clashes: out, on failure: it is one of those that cannot be placed together
 */
struct pmc_seat {
	const struct pmc_need *need;
	u8 row;
	u8 extra;
	bool clashes;
	u8 claim; /* private to rows.c */
};

enum pmc_fit {
	PMC_FITS,
	PMC_SHORT_OF_ROWS,
	PMC_SHORT_OF_EXTRAS,
};

enum pmc_fit pmc_rows_place(struct pmc_seat *seats, unsigned int nseats, u32 usable);

#endif
