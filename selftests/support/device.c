// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "check.h"
#include "device.h"
#include "machine.h"

int open_device(void)
{
	int fd = open(PMC_DEVICE, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		fail("cannot open %s: %m", PMC_DEVICE);
	return fd;
}

int call(int fd, enum pmc_ops op, void *arg)
{
	return ioctl(fd, PMC_IOC(op), arg) ? errno : 0;
}

struct pmc_op_getcpuinfo cpu_info(int fd)
{
	struct pmc_op_getcpuinfo info = { .size = sizeof(info) };

	MUST(call(fd, PMC_OP_GETCPUINFO, &info));
	return info;
}

struct pmc_op_getdriverstats driver_stats(int fd)
{
	struct pmc_op_getdriverstats stats = { .size = sizeof(stats) };

	MUST(call(fd, PMC_OP_GETDRIVERSTATS, &stats));
	return stats;
}

static struct pmc_event_config class_event(enum pmc_class class_id, uint64_t select)
{
	return (struct pmc_event_config){ .class_id = class_id, .config[0].select = select };
}

struct pmc_event_config core_event(uint64_t select)
{
	return class_event(is_amd() ? PMC_CLASS_K8 : PMC_CLASS_IAP, select);
}

struct pmc_event_config soft_event(uint64_t select)
{
	return class_event(PMC_CLASS_SOFT, select);
}

struct pmc_event_config tsc_event(void)
{
	return class_event(PMC_CLASS_TSC, 0);
}

struct pmc_event_config instructions(void)
{
	return core_event(SELECT_INSTRUCTIONS | PMC_SELECT_USR);
}

struct pmc_event_config branches(void)
{
	return core_event((is_amd() ? 0xc2 : 0xc4) | PMC_SELECT_USR);
}

struct pmc_event_config cycles(void)
{
	return core_event((is_amd() ? 0x76 : 0x3c) | PMC_SELECT_USR);
}

struct pmc_event_config on_rows(struct pmc_event_config event, uint32_t rows)
{
	event.config[0].rows = rows;
	return event;
}

struct raw_group group_describe(int fd, uint32_t flags, const struct pmc_event_config *events,
				int n)
{
	struct pmc_op_pmcallocate request = { .size = sizeof(request),
					      .mode = PMC_MODE_TC,
					      .flags = flags,
					      .cpu = PMC_CPU_ANY,
					      .event_size = sizeof(*events) };
	struct raw_group group = { .fd = fd, .id = PMC_ID_INVALID, .request = request };

	for (int i = 0; i < n; i++)
		group_add(&group, events[i]);
	return group;
}

void group_add(struct raw_group *group, struct pmc_event_config event)
{
	CHECK(group->request.nevents <= PMC_GROUP_MAX);
	group->events[group->request.nevents++] = event;
}

struct raw_group group_describe_distinct(int fd, int first, int n)
{
	struct raw_group group = group_describe(fd, 0, NULL, 0);

	/* Branches, told apart by their threshold: every general counter takes those. */
	for (int i = first; i < first + n; i++)
		group_add(&group, core_event(branches().config[0].select | (i + 1ULL) << 24));
	return group;
}

int try_allocate(struct raw_group *group)
{
	int error;

	group->request.events = (uintptr_t)group->events;
	error = call(group->fd, PMC_OP_PMCALLOCATE, &group->request);
	if (!error)
		group->id = group->events[0].out_id;
	return error;
}

struct raw_group group_allocate(struct raw_group group)
{
	int error = try_allocate(&group);

	if (error)
		fail("cannot allocate: %s (reason %u, culprits %#x)", strerror(error),
		     group.request.out_reason, group.request.out_culprits);
	return group;
}

static int call_on_target(struct raw_group *group, enum pmc_ops op, pid_t pid)
{
	struct pmc_op_pmcattach arg = { .size = sizeof(arg), .id = group->id, .pid = pid };
	int error = call(group->fd, op, &arg);

	group->request.out_reason = arg.out_reason;
	group->request.out_culprits = arg.out_culprits;
	return error;
}

int try_attach(struct raw_group *group, pid_t pid)
{
	return call_on_target(group, PMC_OP_PMCATTACH, pid);
}

int try_detach(struct raw_group *group, pid_t pid)
{
	return call_on_target(group, PMC_OP_PMCDETACH, pid);
}

static int call_on_leader(const struct raw_group *group, enum pmc_ops op)
{
	struct pmc_op_simple arg = { .size = sizeof(arg), .id = group->id };

	return call(group->fd, op, &arg);
}

int try_start(const struct raw_group *group)
{
	return call_on_leader(group, PMC_OP_PMCSTART);
}

void group_start(const struct raw_group *group)
{
	MUST(try_start(group));
}

void group_stop(const struct raw_group *group)
{
	MUST(call_on_leader(group, PMC_OP_PMCSTOP));
}

int try_release(const struct raw_group *group)
{
	return call_on_leader(group, PMC_OP_PMCRELEASE);
}

void group_release(const struct raw_group *group)
{
	MUST(try_release(group));
}

void group_watch(struct raw_group *group, pid_t pid)
{
	MUST(try_attach(group, pid));
	group_start(group);
}

struct reading group_read(const struct raw_group *group)
{
	struct reading reading = { 0 };
	struct pmc_op_read arg = { .size = sizeof(arg),
				   .id = group->id,
				   .nvalues = group->request.nevents,
				   .values = (uintptr_t)reading.values };

	MUST(call(group->fd, PMC_OP_READ, &arg));
	reading.enabled = arg.out_enabled;
	reading.running = arg.out_running;
	reading.status = arg.out_status;
	reading.state = arg.out_state;
	return reading;
}

struct pmc_op_readgroups describe_reading(const uint32_t *ids, int n,
					  struct pmc_group_count *counts)
{
	return (struct pmc_op_readgroups){ .size = sizeof(struct pmc_op_readgroups),
					   .ids = (uintptr_t)ids,
					   .counts = (uintptr_t)counts,
					   .ngroups = n,
					   .count_size = sizeof(*counts) };
}

int try_count(const struct raw_group *group, int i, uint64_t *count)
{
	struct pmc_op_pmcrw arg = { .size = sizeof(arg),
				    .id = group->events[i].out_id,
				    .flags = PMC_F_OLDVALUE };
	int error = call(group->fd, PMC_OP_PMCRW, &arg);

	*count = arg.value;
	return error;
}

uint64_t group_count(const struct raw_group *group, int i)
{
	uint64_t count;

	MUST(try_count(group, i, &count));
	return count;
}

int group_read_tasks(const struct raw_group *group, uint32_t flags, struct pmc_task_count *tasks,
		     int room)
{
	struct pmc_op_readtasks arg = { .size = sizeof(arg),
					.id = group->id,
					.flags = flags,
					.ntasks = room,
					.tasks = (uintptr_t)tasks,
					.task_size = sizeof(*tasks) };

	memset(tasks, 0xff, room * sizeof(*tasks));
	MUST(call(group->fd, PMC_OP_READTASKS, &arg));
	CHECK(arg.out_status == 0);
	return (int)arg.ntasks;
}

const volatile struct pmc_page *group_map_page(const struct raw_group *group)
{
	struct pmc_op_getpage arg = { .size = sizeof(arg), .id = group->id };
	void *page;

	MUST(call(group->fd, PMC_OP_GETPAGE, &arg));
	page = mmap64(NULL, getpagesize(), PROT_READ, MAP_SHARED, group->fd,
		      (off64_t)arg.out_offset);
	CHECK(page != MAP_FAILED);
	return page;
}

bool try_page_count(const volatile struct pmc_page *page, int i, uint64_t *count)
{
	const volatile struct pmc_page_counter *counter = &page->counters[i];
	uint32_t seq;

	do {
		seq = page->seq;
		if (seq & 1)
			return false;
		*count = counter->total + ((rdpmc(counter->index) - counter->base) & counter->mask);
	} while (page->seq != seq);
	return true;
}

uint64_t page_count(const volatile struct pmc_page *page, int i)
{
	uint64_t count;

	CHECK(try_page_count(page, i, &count));
	return count;
}
