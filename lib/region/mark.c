// SPDX-License-Identifier: MIT
/* The markers' fast path. Nothing here may branch on a name, or its cost would vary. */
#include <string.h>

#include "thread.h"

#undef pmc_region_begin
#undef pmc_region_end

#define unlikely(condition) __builtin_expect(!!(condition), 0)

/* Most CPUs have four general counters, so that number has code of its own, without tests. */
#define USUAL_EVENTS 4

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

static inline __attribute__((always_inline)) void begin_call(struct thread *thread,
							     struct record *record, int n)
{
	struct frame *frame = &thread->frames[++thread->depth];

	record->open++;
	frame->record = record;
	frame->markers = ++thread->markers;
	read_counts(thread, frame->start, n);
	/* RDPMC does not order itself with the work that it measures. */
	__asm__ volatile("lfence" ::: "memory");
}

static inline __attribute__((always_inline)) void end_call(struct thread *thread, int n)
{
	const struct frame *frame;
	struct tally *tally;

	__asm__ volatile("lfence" ::: "memory");
	read_counts(thread, thread->now, n);
	frame = &thread->frames[thread->depth--];
	tally = &frame->record->tallies[--frame->record->open != 0];
	/* Or the compiler works the address out twice. */
	__asm__("" : "+r"(tally));
	tally->calls++;
	tally->markers += thread->markers++ - frame->markers;
#pragma GCC unroll 4
	for (int i = 0; i < n; i++)
		tally->values[i] += thread->now[i] - frame->start[i];
}

/* Not inline, so that what lies inside a region is the same code after a detour. */
static __attribute__((noinline)) void begin(struct thread *thread, struct record *record)
{
	if (thread->nevents == USUAL_EVENTS)
		begin_call(thread, record, USUAL_EVENTS);
	else
		begin_call(thread, record, thread->nevents);
}

static __attribute__((noinline)) void end(struct thread *thread)
{
	if (thread->nevents == USUAL_EVENTS)
		end_call(thread, USUAL_EVENTS);
	else
		end_call(thread, thread->nevents);
}

static inline __attribute__((always_inline)) void mark(struct thread *thread, struct record *record,
						       enum marker marker)
{
	if (marker == MARKER_BEGIN)
		begin(thread, record);
	else
		end(thread);
}

/* Apart, so that the fast path saves no registers. */
static __attribute__((noinline)) void mark_after_detour(struct thread *thread, const char *name,
							enum marker marker)
{
	struct record *record = libpmc_region_detour(thread, name, marker);

	if (record)
		mark(thread, record, marker);
}

static __attribute__((noinline, cold)) void mark_first(const char *name, enum marker marker)
{
	struct thread *thread = pmc_regions_on_ ? libpmc_region_adopt() : NULL;

	if (thread)
		mark_after_detour(thread, name, marker);
}

static inline __attribute__((always_inline)) READS_WINDOW void find_and_mark(const char *name,
									     enum marker marker)
{
	struct thread *thread = libpmc_region_thread;
	const struct cached_name *entry;
	uint64_t hindrance;

	if (unlikely(!thread))
		return mark_first(name, marker);
	entry = cache_entry(thread, name);
	hindrance = mismatch(entry, name);
	if (marker == MARKER_END)
		hindrance |= (uintptr_t)entry->record ^
			     (uintptr_t)thread->frames[thread->depth].record;

	if (unlikely(any(hindrance) || (marker == MARKER_BEGIN && thread->depth == DEPTH_MAX)))
		mark_after_detour(thread, name, marker);
	else
		mark(thread, entry->record, marker);
}

READS_WINDOW void pmc_region_begin(const char *name)
{
	find_and_mark(name, MARKER_BEGIN);
}

READS_WINDOW void pmc_region_end(const char *name)
{
	find_and_mark(name, MARKER_END);
}
