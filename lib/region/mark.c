// SPDX-License-Identifier: MIT
/* The markers' fast path. Nothing here may branch on a name, or its cost would vary. */
#include <string.h>

#include "thread.h"

#undef pmc_region_begin
#undef pmc_region_end

#define unlikely(condition) __builtin_expect(!!(condition), 0)

/* The window reaches past the name on purpose. */
#define READS_WINDOW __attribute__((no_sanitize("address", "thread")))

typedef half_window_t unaligned_half_t __attribute__((aligned(1), may_alias));

/* Nonzero unless @entry is for @name. */
static inline __attribute__((always_inline)) READS_WINDOW uint64_t
mismatch(const struct cached_name *entry, const char *name)
{
	const unaligned_half_t *window = (const unaligned_half_t *)window_of(name);
	half_window_t bits = ((window[0] ^ entry->text[0]) & entry->mask[0]) |
			     ((window[1] ^ entry->text[1]) & entry->mask[1]);

	return bits[0] | bits[1] | ((uintptr_t)entry->name ^ (uintptr_t)name);
}

/* Keeps the compiler from testing the parts of @bits one by one. */
static inline __attribute__((always_inline)) bool any(uint64_t bits)
{
	__asm__("" : "+r"(bits));
	return bits;
}

static inline __attribute__((always_inline)) struct thread *this_thread(void)
{
	struct thread *thread = libpmc_region_thread;

	return unlikely(!thread) && pmc_regions_on_ ? libpmc_region_adopt() : thread;
}

READS_WINDOW void pmc_region_begin(const char *name)
{
	struct thread *thread = this_thread();
	const struct cached_name *entry;
	struct record *record;
	struct frame *frame;

	if (!thread)
		return;
	entry = cache_entry(thread, name);
	record = entry->record;
	if (unlikely(any(mismatch(entry, name)) || thread->depth == DEPTH_MAX)) {
		record = libpmc_region_detour(thread, name, MARKER_BEGIN);
		if (!record)
			return;
	}
	record->open++;
	frame = &thread->frames[++thread->depth];
	frame->record = record;
	frame->markers = ++thread->markers;
	read_counts(thread, frame->start);
	/* RDPMC does not order itself with the work that it measures. */
	__asm__ volatile("lfence" ::: "memory");
}

static inline __attribute__((always_inline)) void end_call(struct thread *thread,
							   const uint64_t *now)
{
	const struct frame *frame = &thread->frames[thread->depth--];
	struct tally *tally = &frame->record->tallies[--frame->record->open != 0];
	int n = thread->nevents;

	tally->calls++;
	tally->markers += thread->markers++ - frame->markers;
#pragma GCC unroll 16
	for (int i = 0; i < EVENTS_MAX; i++) {
		tally->values[i] += now[i] - frame->start[i];
		if (i + 1 == n)
			break;
	}
}

READS_WINDOW void pmc_region_end(const char *name)
{
	struct thread *thread = this_thread();
	const struct cached_name *entry;
	uint64_t now[EVENTS_MAX];
	uintptr_t not_last;

	if (!thread)
		return;
	entry = cache_entry(thread, name);
	not_last = (uintptr_t)entry->record ^ (uintptr_t)thread->frames[thread->depth].record;
	if (unlikely(any(mismatch(entry, name) | not_last)) &&
	    !libpmc_region_detour(thread, name, MARKER_END))
		return;
	__asm__ volatile("lfence" ::: "memory");
	read_counts(thread, now);
	end_call(thread, now);
}
