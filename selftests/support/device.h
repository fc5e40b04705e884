/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * /dev/pmc without libpmc. call() and try_*() return zero or an error number; the other
 * functions fail the test.
 */
#ifndef SUPPORT_DEVICE_H
#define SUPPORT_DEVICE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include <linux/pmc.h>

int open_device(void);
int call(int fd, enum pmc_ops op, void *arg);

struct pmc_op_getcpuinfo cpu_info(int fd);
struct pmc_op_getdriverstats driver_stats(int fd);

/* The first three count user mode. */
struct pmc_event_config instructions(void);
struct pmc_event_config branches(void);
struct pmc_event_config cycles(void);
struct pmc_event_config core_event(uint64_t select);
struct pmc_event_config soft_event(uint64_t select);
struct pmc_event_config tsc_event(void);
struct pmc_event_config on_rows(struct pmc_event_config event, uint32_t rows);

#define SELECT_INSTRUCTIONS 0xc0

#define WHOLE_PROGRAM (PMC_F_START_ON_EXEC | PMC_F_INHERIT)

struct raw_group {
	int fd;
	uint32_t id; /* the leader's, once allocated */
	struct pmc_op_pmcallocate request;
	struct pmc_event_config events[PMC_GROUP_MAX + 1]; /* a spare, to overstep the limit */
};

#define EVENTS(...)	  ((struct pmc_event_config[]){ __VA_ARGS__ })
#define COUNT_EVENTS(...) (sizeof(EVENTS(__VA_ARGS__)) / sizeof(struct pmc_event_config))

/* A request in mode TC, which a test may change before try_allocate(). */
#define DESCRIBE(fd, flags, ...) \
	group_describe(fd, flags, EVENTS(__VA_ARGS__), COUNT_EVENTS(__VA_ARGS__))
#define ALLOCATE(fd, flags, ...) group_allocate(DESCRIBE(fd, flags, __VA_ARGS__))

struct raw_group group_describe(int fd, uint32_t flags, const struct pmc_event_config *events,
				int n);
struct raw_group group_allocate(struct raw_group group);
void group_add(struct raw_group *group, struct pmc_event_config event);

/* A request for @n different events, each of which needs a general counter. */
struct raw_group group_describe_distinct(int fd, int first, int n);

int try_allocate(struct raw_group *group);

/* These two leave the driver's reason in @group->request. */
int try_attach(struct raw_group *group, pid_t pid);
int try_detach(struct raw_group *group, pid_t pid);

int try_start(const struct raw_group *group);
void group_start(const struct raw_group *group);
void group_stop(const struct raw_group *group);
int try_release(const struct raw_group *group);
void group_release(const struct raw_group *group);

/* Attaches the group and starts it. */
void group_watch(struct raw_group *group, pid_t pid);

struct reading {
	uint64_t values[PMC_GROUP_MAX];
	uint64_t enabled;
	uint64_t running;
	uint32_t status;
	uint32_t state;
};

struct reading group_read(const struct raw_group *group);

/* A request to read @n groups, for call(). */
struct pmc_op_readgroups describe_reading(const uint32_t *ids, int n,
					  struct pmc_group_count *counts);

/* The count of the group's PMC @i, by PMCRW. */
int try_count(const struct raw_group *group, int i, uint64_t *count);
uint64_t group_count(const struct raw_group *group, int i);

/* Returns the number of records. */
int group_read_tasks(const struct raw_group *group, uint32_t flags, struct pmc_task_count *tasks,
		     int room);

const volatile struct pmc_page *group_map_page(const struct raw_group *group);

/* The ABI's retry loop, written apart from libpmc's. Fails the test on an odd page. */
uint64_t page_count(const volatile struct pmc_page *page, int i);
bool try_page_count(const volatile struct pmc_page *page, int i, uint64_t *count);

#endif
