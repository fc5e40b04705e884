// SPDX-License-Identifier: MIT
/* What the markers' fast path cannot do. None of it is counted. */
#include <string.h>

#include "thread.h"

/* Enough to part a few dozen names; more of them settle for the odd detour. */
#define REHASHES_MAX 64

void libpmc_region_ask_driver(struct thread *thread, uint64_t *values)
{
	int saved = errno;

	if (pmc_read_many(thread->group, values, thread->nevents))
		libpmc_region_fail();
	for (int i = 0; i < thread->nevents; i++)
		values[i] -= thread->excluded[i];
	errno = saved;
}

static bool is_taken(struct thread *thread, const struct cached_name *entry, const char *name)
{
	return entry->name && entry->name != name && cache_entry(thread, entry->name) == entry;
}

/* A name that is longer than its window stays out of the cache. */
static void cache(struct thread *thread, const char *name, struct record *record)
{
	size_t offset = name - window_of(name), size = strlen(name) + 1;
	struct cached_name *entry;

	if (offset + size > WINDOW)
		return;
	/* Two names that took turns in one entry would miss every time. */
	if (is_taken(thread, cache_entry(thread, name), name) && thread->rehashes < REHASHES_MAX) {
		thread->rehashes++;
		thread->multiplier *= (uintptr_t)0xd1342543de82ef95;
	}
	entry = cache_entry(thread, name);
	*entry = (struct cached_name){ .name = name, .record = record };
	memcpy((char *)entry->text + offset, name, size);
	memset((char *)entry->mask + offset, 0xff, size);
}

/* A region is charged half a pair for each marker in it, which is right only if they pair up. */
static void charge_unpaired(const struct thread *thread, struct frame *frame, int begins)
{
	for (int i = 0; i < thread->nevents; i++)
		frame->start[i] += (int64_t)begins * thread->begin_skew[i];
}

/* Makes the latest call of @record the last frame, as regions may overlap. */
static struct record *prepare_end(struct thread *thread, struct record *record)
{
	struct frame *last = &thread->frames[thread->depth], *frame = last, moved;

	/* This end falls within the later frames, and their beginnings within its own. */
	for (; frame != thread->frames && frame->record != record; frame--)
		charge_unpaired(thread, frame, -1);
	if (frame == thread->frames) {
		record->unmatched++;
		thread->stray.open = 1;
		thread->frames[++thread->depth].record = &thread->stray;
		return &thread->stray;
	}
	charge_unpaired(thread, frame, last - frame);
	moved = *frame;
	memmove(frame, frame + 1, (last - frame) * sizeof(*frame));
	*last = moved;
	return record;
}

static __attribute__((noinline)) struct record *resolve(struct thread *thread, const char *name,
							enum marker marker)
{
	enum probe probe = libpmc_region_probe(name);
	int saved = errno;
	struct record *record;

	if (marker == MARKER_BEGIN && thread->depth == DEPTH_MAX) {
		libpmc_fail(EOVERFLOW, "over %d calls are open at once; is an end of '%s' missing?",
			    DEPTH_MAX, name);
		record = libpmc_region_fail();
	} else {
		record = probe < PROBES ? &thread->probes[probe] :
					  libpmc_region_record(thread, name);
	}
	errno = saved;
	if (!record)
		return NULL;
	if (probe != PROBE_UNCACHED)
		cache(thread, name, record);
	return marker == MARKER_END ? prepare_end(thread, record) : record;
}

struct record *libpmc_region_detour(struct thread *thread, const char *name, enum marker marker)
{
	uint64_t before[EVENTS_MAX] = {}, after[EVENTS_MAX] = {};
	struct record *record;
	int n;

	if (pmc_regions_on_ && !thread->page)
		libpmc_region_adopt();
	if (!pmc_regions_on_ || !thread->page)
		return NULL;
	n = thread->nevents;
	read_counts(thread, before, n);
	record = resolve(thread, name, marker);
	read_counts(thread, after, n);
	for (int i = 0; i < n; i++)
		thread->excluded[i] += after[i] - before[i] + thread->detour_costs[marker][i];
	return record;
}
