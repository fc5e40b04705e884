// SPDX-License-Identifier: GPL-2.0-only
/* Opens and closes a group through perf_event. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/user.h>

#include "group.h"

static const int core_events[MAX_EVENTS] = { PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CPU_CYCLES,
					     PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
					     PERF_COUNT_HW_BRANCH_MISSES };

/* Counts all of @cpu, or the caller if that is -1. */
int open_event(struct perf_event_attr *attr, int cpu, int leader)
{
	int fd;

	attr->size = sizeof(*attr);
	attr->disabled = leader < 0;
	fd = syscall(SYS_perf_event_open, attr, cpu < 0 ? 0 : -1, cpu, leader, 0);
	if (fd < 0)
		err(1, "perf_event_open");
	return fd;
}

static void *map_page(int fd)
{
	void *page = mmap(NULL, PAGE_SIZE, PROT_READ, MAP_SHARED, fd, 0);

	if (page == MAP_FAILED)
		err(1, "mmap");
	return page;
}

static uint32_t fabric_type(void)
{
	FILE *file = fopen("/sys/bus/event_source/devices/amd_df/type", "re");
	char text[16];

	expect(file && fgets(text, sizeof(text), file), "perf_event has no data fabric");
	fclose(file);
	return strtoul(text, NULL, 10);
}

static void choose_event(struct perf_event_attr *attr, enum events events, int i)
{
	if (events == PAGE_FAULTS) {
		attr->type = PERF_TYPE_SOFTWARE;
		attr->config = PERF_COUNT_SW_PAGE_FAULTS;
	} else if (events == DATA_FABRIC) {
		attr->type = fabric_type();
		attr->config = i + 1;
	} else {
		attr->config = core_events[i];
	}
}

void group_open_events(struct group *group, enum events events, int n, enum scope scope, int cpu)
{
	bool mapped = scope == SELF_RDPMC || scope == SELF_RDPMC_LATER;

	group->n = n;
	for (int i = 0; i < n; i++) {
		struct perf_event_attr attr = {
			.inherit = scope == FAMILY || scope == FAMILY_TIMED,
			.read_format = n > 1 ? PERF_FORMAT_GROUP : 0,
		};

		if (scope == FAMILY_TIMED)
			attr.read_format |= PERF_FORMAT_TOTAL_TIME_ENABLED |
					    PERF_FORMAT_TOTAL_TIME_RUNNING;
		choose_event(&attr, events, i);
		group->fds[i] = open_event(&attr, cpu, i ? group->fds[0] : -1);
		group->pages[i] = mapped ? map_page(group->fds[i]) : NULL;
	}
}

void group_close(struct group *group)
{
	for (int i = group->n - 1; i >= 0; i--) {
		if (group->pages[i])
			must(munmap(group->pages[i], PAGE_SIZE));
		must(close(group->fds[i]));
	}
}
