/* SPDX-License-Identifier: MIT */
/*
 * The memory that a collector shares with the programs that it measures. Threads
 * add to it directly, so a crash or an _exit() loses nothing. Its layout is the
 * same for 32-bit programs.
 */
#ifndef LIBPMC_REGION_BOARD_H
#define LIBPMC_REGION_BOARD_H

#include "internal.h"

#define EVENTS_MAX    PMC_REGION_EVENTS_MAX
#define RECORDS_MAX   (1 << 18)
#define BOARD_MAGIC   0x706d6372U
#define BOARD_VERSION 1

/* @markers is how many markers ran inside the @calls. */
struct tally {
	__aligned_u64 calls;
	__aligned_u64 markers;
	__aligned_u64 values[EVENTS_MAX];
};

/* What an empty region counts, and what it adds to one around it. */
struct costs {
	uint32_t inside[EVENTS_MAX];
	uint32_t whole[EVENTS_MAX];
};

/**
 * struct record - one region in one thread at a time, which alone writes to it
 * @tallies: of the outermost calls, and of those within a call of the same region
 * @open: calls that have not ended
 * @abandoned: those that were open when an earlier thread exited
 * @unmatched: ends without a beginning
 * @costs: as that thread measured them
 * @name: the region's
 */
struct record {
	struct tally tallies[2];
	__aligned_u64 open;
	__aligned_u64 abandoned;
	__aligned_u64 unmatched;
	struct costs costs;
	char name[PMC_REGION_NAME_MAX];
} __attribute__((aligned(64)));

/**
 * struct board - the fields up to @failure stay as they are in every version
 * @magic: BOARD_MAGIC
 * @version: BOARD_VERSION
 * @failed: set by the first thread that cannot count
 * @failure: its reason
 * @nevents: entries of @events
 * @nrecords: entries of @records that have been taken
 * @events: what each thread counts
 * @records: only those that are touched take memory
 */
struct board {
	uint32_t magic;
	uint32_t version;
	uint32_t failed;
	char failure[500];
	uint32_t nevents;
	uint32_t nrecords;
	struct pmc_event_config events[EVENTS_MAX];
	struct record records[RECORDS_MAX];
};

#endif
