// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/perf_event.h>

#include "check.h"
#include "child.h"
#include "machine.h"
#include "rows.h"

#define ROWS_MAX 64

struct raw_group on_cpu(int cpu, struct raw_group group)
{
	group.request.mode = PMC_MODE_SC;
	group.request.cpu = cpu;
	return group;
}

struct raw_group started(struct raw_group group)
{
	group = group_allocate(group);
	group_start(&group);
	return group;
}

int refusal(struct raw_group group)
{
	int error = try_allocate(&group);

	if (!error)
		group_release(&group);
	return error;
}

struct pmc_event_config user_event(uint64_t code)
{
	return core_event(code | PMC_SELECT_USR);
}

struct pmc_event_config shared_event(enum pmc_class class_id, enum pmc_subclass subclass,
				     uint64_t select)
{
	return (struct pmc_event_config){ .class_id = class_id,
					  .subclass = subclass,
					  .config[0].select = select };
}

void work_on(int cpu, int units)
{
	pin_to_cpu(cpu);
	work(units);
}

struct reading count_work(int cpu, struct raw_group group)
{
	struct reading reading;

	pin_to_cpu(cpu);
	MUST(try_allocate(&group));
	group_start(&group);
	work(1);
	group_stop(&group);
	reading = group_read(&group);
	group_release(&group);
	return reading;
}

int row_count(int fd)
{
	return (int)cpu_info(fd).out_npmc;
}

struct pmc_info row_info(int fd, int cpu, int index)
{
	static struct pmc_info rows[ROWS_MAX];
	struct pmc_op_getpmcinfo arg = { .size = sizeof(arg),
					 .cpu = cpu,
					 .nrows = ROWS_MAX,
					 .row_size = sizeof(rows[0]),
					 .rows = (uintptr_t)rows };

	MUST(call(fd, PMC_OP_GETPMCINFO, &arg));
	CHECK(index >= 0 && index < (int)arg.nrows);
	return rows[index];
}

int core_row(int fd, uint32_t mask)
{
	for (int index = 0;; index++) {
		struct pmc_info row = row_info(fd, 0, index);

		if (row.pm_mask == mask && !(row.pm_caps & PMC_CAP_DOMWIDE))
			return index;
	}
}

int row_of(const struct raw_group *group, int i, int cpu)
{
	struct pmc_op_getrow arg = { .size = sizeof(arg),
				     .id = group->events[i].out_id,
				     .cpu = cpu };

	MUST(call(group->fd, PMC_OP_GETROW, &arg));
	return arg.out_row;
}

int try_admin(int fd, enum pmc_state state, int cpu, int row)
{
	struct pmc_op_pmcadmin arg = { .size = sizeof(arg),
				       .state = state,
				       .cpu = cpu,
				       .row = row };

	return call(fd, PMC_OP_PMCADMIN, &arg);
}

int cpu_count(void)
{
	return (int)sysconf(_SC_NPROCESSORS_CONF);
}

static const char *online_setting(int cpu)
{
	static char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
	return path;
}

bool is_online(int cpu)
{
	return read_setting(online_setting(cpu)) != 0;
}

bool can_unplug(int cpu)
{
	return !access(online_setting(cpu), W_OK) && is_online(cpu);
}

void set_online(int cpu, bool online)
{
	if (is_online(cpu) != online)
		write_setting(online_setting(cpu), online);
}

bool lab_cpu_is(const char *name)
{
	return !strcmp(getenv("LAB_CPU") ?: "", name);
}

bool lab_has_option(const char *option)
{
	return strstr(getenv("LAB_OPTIONS") ?: "", option);
}

int open_perf_raw(const char *pmu, int cpu, uint64_t config, uint64_t extra)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.config = config,
					.config1 = extra,
					.exclude_kernel = !strncmp(pmu, "cpu", 3) };
	char path[96];
	int fd;

	snprintf(path, sizeof(path), "/sys/bus/event_source/devices/%s/type", pmu);
	attr.type = read_setting(path);
	fd = (int)syscall(SYS_perf_event_open, &attr, cpu < 0 ? 0 : -1, cpu, -1, 0);
	if (fd < 0)
		fail("perf cannot count %s/%#jx/: %m", pmu, (uintmax_t)config);
	return fd;
}

uint64_t read_perf(int fd)
{
	uint64_t count;

	CHECK(read(fd, &count, sizeof(count)) == sizeof(count));
	return count;
}

uint64_t perf_count_work(const char *pmu, int cpu, uint64_t config, uint64_t extra)
{
	uint64_t count;
	int fd;

	pin_to_cpu(cpu);
	fd = open_perf_raw(pmu, -1, config, extra);
	work(1);
	count = read_perf(fd);
	close(fd);
	return count;
}
