/* SPDX-License-Identifier: GPL-2.0-only */
/* The measured calls, through perf_event, with no library in between. */
#ifndef BACKEND_H
#define BACKEND_H

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cost.h"

#define TOOL "perf"
/* It cannot compare two commands, but this is as many runs. */
#define COMPARE		"stat", "-r", "20"
#define COMPARE_COLUMNS 1
#define AMD_NAMED_EVENT "ex_ret_brn"

struct group {
	int n;
	int fds[MAX_EVENTS];
	struct perf_event_mmap_page *pages[MAX_EVENTS];
};

int open_event(struct perf_event_attr *attr, int cpu, int leader);

static inline ALWAYS_INLINE void group_start(const struct group *group)
{
	must(ioctl(group->fds[0], PERF_EVENT_IOC_ENABLE, 0));
}

static inline ALWAYS_INLINE void group_stop(const struct group *group)
{
	must(ioctl(group->fds[0], PERF_EVENT_IOC_DISABLE, 0));
}

static inline ALWAYS_INLINE void group_read(const struct group *group, uint64_t *values, int n)
{
	must(read(group->fds[0], values, (MAX_EVENTS + 1) * sizeof(*values)));

	/* A group's values follow their number. Only the first is looked at. */
	if (n > 1)
		values[0] = values[1];
}

static inline ALWAYS_INLINE uint64_t group_read_full(const struct group *group)
{
	struct {
		uint64_t n, enabled, running, values[MAX_EVENTS];
	} reading;

	must(read(group->fds[0], &reading, sizeof(reading)));
	return reading.values[0];
}

static inline ALWAYS_INLINE void group_zero(const struct group *group)
{
	must(ioctl(group->fds[0], PERF_EVENT_IOC_RESET, 0));
}

/* perf_event has no call for several CPUs. */
static inline ALWAYS_INLINE void groups_read(const struct group *groups, int n, uint64_t *firsts)
{
	uint64_t values[MAX_EVENTS + 1];

	for (int i = 0; i < n; i++) {
		group_read(&groups[i], values, MAX_EVENTS);
		firsts[i] = values[0];
	}
}

/* The loop of <linux/perf_event.h>, without the times that only multiplexing needs. */
static inline ALWAYS_INLINE uint64_t read_page(const volatile struct perf_event_mmap_page *page)
{
	uint32_t seq, index, shift;
	uint64_t value;

	do {
		seq = page->lock;
		index = page->index;
		value = page->offset;
		expect(page->cap_user_rdpmc && index, "RDPMC is not available");
		shift = 64 - page->pmc_width;
		value += (int64_t)(__builtin_ia32_rdpmc(index - 1) << shift) >> shift;
	} while (__builtin_expect(page->lock != seq, 0));
	return value;
}

static inline ALWAYS_INLINE void group_read_self(const struct group *group, uint64_t *values, int n)
{
	(void)n;
	for (int i = 0; i < group->n; i++)
		values[i] = read_page(group->pages[i]);
}

static inline ALWAYS_INLINE void group_read_unrolled(const struct group *group, uint64_t *values,
						     int n)
{
#pragma GCC unroll 4
	for (int i = 0; i < n; i++)
		values[i] = read_page(group->pages[i]);
}

static inline ALWAYS_INLINE void group_read_inline(const struct group *group, uint64_t *values,
						   int n)
{
	group_read_self(group, values, n);
}

static inline ALWAYS_INLINE void group_read_fenced(const struct group *group, uint64_t *values,
						   int n)
{
	__asm__ volatile("lfence" ::: "memory");
	group_read_inline(group, values, n);
	__asm__ volatile("lfence" ::: "memory");
}

#endif
