/* SPDX-License-Identifier: GPL-2.0-only */
/* For tests of CPUs and their rows: system-wide groups, GETPMCINFO, PMCADMIN and hotplug. */
#ifndef SUPPORT_ROWS_H
#define SUPPORT_ROWS_H

#include <stdbool.h>

#include "device.h"

/* Turns a request into one of mode SC. */
struct raw_group on_cpu(int cpu, struct raw_group group);
struct raw_group started(struct raw_group group);

/* A running group on a CPU, or on the calling thread. */
#define COUNT_CPU(fd, cpu, ...) started(on_cpu(cpu, DESCRIBE(fd, 0, __VA_ARGS__)))
#define COUNT_SELF(fd, ...)	started(DESCRIBE(fd, PMC_F_THREAD, __VA_ARGS__))

/* The error of a request, whose group is released if there was none. */
int refusal(struct raw_group group);

struct pmc_event_config user_event(uint64_t code);
struct pmc_event_config shared_event(enum pmc_class class_id, enum pmc_subclass subclass,
				     uint64_t select);

void work_on(int cpu, int units);

/* Allocates @group, counts a unit of work on @cpu, and releases it. */
struct reading count_work(int cpu, struct raw_group group);

/* Those of GETPMCINFO. */
int row_count(int fd);
struct pmc_info row_info(int fd, int cpu, int index);
int core_row(int fd, uint32_t mask);
int row_of(const struct raw_group *group, int i, int cpu);

int try_admin(int fd, enum pmc_state state, int cpu, int row);

int cpu_count(void);
bool is_online(int cpu);
bool can_unplug(int cpu);
void set_online(int cpu, bool online);

bool lab_cpu_is(const char *name);
bool lab_has_option(const char *option);

/* Opens a raw event of perf's @pmu: in user mode on the caller if @cpu is -1, else on that CPU. */
int open_perf_raw(const char *pmu, int cpu, uint64_t config, uint64_t extra);
uint64_t read_perf(int fd);

/* What perf counts of a unit of work on @cpu. No PMC may exist. */
uint64_t perf_count_work(const char *pmu, int cpu, uint64_t config, uint64_t extra);

/* The work of a whole CPU: outside the lab, others may add to it. */
#define EXPECT_CPU_WORK(units, seen) \
	EXPECT_BETWEEN(least_work(units), in_lab() ? most_work(units) : UINT64_MAX, seen)

/* The lab's count of a synthetic event over so much work, closely enough to tell any two apart. */
#define EXPECT_SYNTHETIC(select, extra, units, seen)                         \
	EXPECT_BETWEEN(lab_synthetic(select, extra, least_work(units)) - 20, \
		       lab_synthetic(select, extra, least_work(units) * 201 / 200) + 20, seen)

#endif
