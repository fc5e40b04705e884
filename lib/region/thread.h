/* SPDX-License-Identifier: MIT */
/*
 * A thread's regions.
 *
 * The markers' cost can be taken off exactly because each takes one of two paths.
 * The fast one always runs the same instructions, which the thread measures once.
 * Whatever else there is to do happens in a detour, which reads the counters before
 * and after, and leaves the difference out of every region.
 */
#ifndef LIBPMC_REGION_THREAD_H
#define LIBPMC_REGION_THREAD_H

#include <stdbool.h>

#include "board.h"

#define DEPTH_MAX     16384
#define CACHE_BITS    10
#define WINDOW	      32
#define SMALLEST_PAGE 4096

typedef uint64_t half_window_t __attribute__((vector_size(WINDOW / 2)));

/**
 * struct cached_name - finds a record by its name's address
 * @text: the window, as a buffer may hold another name next time
 * @mask: the name's bytes in that window
 * @name: the address
 * @record: what it stands for
 */
struct cached_name {
	half_window_t text[2], mask[2];
	const char *name;
	struct record *record;
};

/* A call that has not ended. */
struct frame {
	struct record *record;
	uint64_t markers;
	uint64_t start[EVENTS_MAX];
};

enum marker { MARKER_BEGIN, MARKER_END };

/* The regions with which a thread measures its markers. */
enum probe { PROBE_OUTER, PROBE_INNER, PROBE_UNCACHED, PROBES };

/**
 * struct thread - a fork zeroes it; after its thread's exit it serves another
 * @page: that of @group; NULL while there is none
 * @nevents: in @group
 * @depth: the index of the last of @frames in use; the first never is
 * @markers: how many have run
 * @multiplier: hashes an address into @cache
 * @excluded: what detours have counted
 * @now: the reading at the latest end
 * @group: its PMCs
 * @rehashes: how often @multiplier has changed
 * @calibrated: whether the next three are known
 * @costs: of the fast path
 * @begin_skew: what a beginning costs beyond half a pair
 * @detour_costs: of the part of a detour that its readings miss
 * @records: a tree, by name
 * @next: among those that wait for a thread
 * @probes: the records of enum probe
 * @stray: the record that an end without a beginning goes to
 * @cache: of names
 * @frames: one more than can be open, for a stray end
 */
struct thread {
	const struct pmc_page *page;
	int nevents;
	size_t depth;
	uint64_t markers;
	uintptr_t multiplier;
	uint64_t excluded[EVENTS_MAX];
	uint64_t now[EVENTS_MAX];
	pmc_id_t group;
	int rehashes;
	bool calibrated;
	struct costs costs;
	int32_t begin_skew[EVENTS_MAX];
	uint32_t detour_costs[2][EVENTS_MAX];
	void *records;
	struct thread *next;
	struct record probes[PROBES];
	struct record stray;
	struct cached_name cache[1 << CACHE_BITS];
	struct frame frames[DEPTH_MAX + 2];
};

#pragma GCC visibility push(hidden)

extern __thread struct thread *libpmc_region_thread;

/* thread.c */

/* Gives the caller a struct thread that counts, or mends one that a fork has zeroed. */
struct thread *libpmc_region_adopt(void);

/* Tells the collector of pmc_error(), and turns regions off. Returns NULL. */
void *libpmc_region_fail(void);

/* The thread's record for @name, or NULL after a failure. */
struct record *libpmc_region_record(struct thread *thread, const char *name);

/* detour.c */

/* Returns the record; for an end, its frame is then the last. NULL after a failure. */
struct record *libpmc_region_detour(struct thread *thread, const char *name, enum marker marker);
void libpmc_region_ask_driver(struct thread *thread, uint64_t *values) __attribute__((cold));

/* calibrate.c */
void libpmc_region_calibrate(struct thread *thread);

/* Which probe @name is, or PROBES. */
enum probe libpmc_region_probe(const char *name);

#pragma GCC visibility pop

static inline struct cached_name *cache_entry(struct thread *thread, const char *name)
{
	return &thread->cache[(uintptr_t)name * thread->multiplier >>
			      (8 * sizeof(uintptr_t) - CACHE_BITS)];
}

/* WINDOW bytes with the start of @name, and in its page, so that they can all be read. */
static inline const char *window_of(const char *name)
{
	uintptr_t last = ((uintptr_t)name | (SMALLEST_PAGE - 1)) - (WINDOW - 1);

	return (const char *)((uintptr_t)name < last ? (uintptr_t)name : last);
}

/* As pmc_page_read_(), but without what detours have counted. False if the page is of no use. */
static inline __attribute__((always_inline)) bool read_page(const struct thread *thread,
							    uint64_t *values, int n)
{
	const struct pmc_page *page = thread->page;
	uint32_t seq;

	do {
		seq = __atomic_load_n(&page->seq, __ATOMIC_RELAXED);
		if (__builtin_expect(seq & 1, 0))
			return false;
#pragma GCC unroll 16
		for (int i = 0; i < EVENTS_MAX; i++) {
			uint64_t value = pmc_counter_value_(&page->counters[i]);

			/* Regrouping the sum would cost three more moves. */
			__asm__("" : "+r"(value));
			values[i] = value - thread->excluded[i];
			if (i + 1 == n)
				break;
		}
		__asm__ volatile("" ::: "memory");
	} while (__builtin_expect(__atomic_load_n(&page->seq, __ATOMIC_RELAXED) != seq, 0));
	return true;
}

static inline __attribute__((always_inline)) void read_counts(struct thread *thread,
							      uint64_t *values, int n)
{
	if (__builtin_expect(!read_page(thread, values, n), 0))
		libpmc_region_ask_driver(thread, values);
}

#endif
