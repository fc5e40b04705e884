// SPDX-License-Identifier: MIT
/* Making groups of PMCs, and releasing them. */
#include <stdlib.h>
#include <string.h>

#include "device.h"

#define PAGE_FLAGS (PMC_F_THREAD | PMC_F_START_ON_EXEC)

/* It lives on in a child, whose ids therefore differ from those it has inherited. */
static uint16_t generation;

static void free_slots(struct libpmc_slot *leader)
{
	struct libpmc_slot *next;

	pthread_mutex_lock(&libpmc.lock);
	for (struct libpmc_slot *slot = leader; slot; slot = next) {
		next = slot->next ? &libpmc.slots[slot->next] : NULL;
		free(slot->name);
		*slot = (struct libpmc_slot){ .next = libpmc.free_slots };
		libpmc.free_slots = slot - libpmc.slots;
	}
	pthread_mutex_unlock(&libpmc.lock);
}

/* Slot 0 stays empty, and so does the last, whose id could be PMC_ID_INVALID. */
static struct libpmc_slot *take_slot(void)
{
	uint16_t index = libpmc.free_slots;

	if (index)
		libpmc.free_slots = libpmc.slots[index].next;
	else if (libpmc.used_slots < LIBPMC_SLOTS - 2)
		index = ++libpmc.used_slots;
	else
		return NULL;
	libpmc.slots[index].id = (uint32_t)++generation * LIBPMC_SLOTS + index;
	return &libpmc.slots[index];
}

/* Returns the first of @n linked slots. */
static struct libpmc_slot *take_slots(const char *const *names, int n)
{
	struct libpmc_slot *first = NULL, *slot;
	int error = 0;

	pthread_mutex_lock(&libpmc.lock);
	while (n-- && !error) {
		slot = take_slot();
		if (!slot) {
			error = EMFILE;
			break;
		}
		slot->next = first ? first - libpmc.slots : 0;
		slot->name = strdup(names[n]);
		error = slot->name ? 0 : ENOMEM;
		first = slot;
	}
	pthread_mutex_unlock(&libpmc.lock);
	if (!error)
		return first;
	free_slots(first);
	libpmc_op_failed(-error, "allocate a PMC", NULL);
	return NULL;
}

static bool is_core(const struct pmc_event_config *event)
{
	return event->class_id == PMC_CLASS_IAP || event->class_id == PMC_CLASS_IAF ||
	       (event->class_id == PMC_CLASS_K8 && event->subclass == PMC_SUBCLASS_CORE);
}

static bool is_task_mode(enum pmc_mode mode)
{
	return mode == PMC_MODE_TC || mode == PMC_MODE_TS;
}

static int check_request(int n, enum pmc_mode mode, int cpu)
{
	if (n < 1 || n > PMC_GROUP_MAX)
		return libpmc_fail(EINVAL, "a group has 1 to %d events, not %d", PMC_GROUP_MAX, n);
	if (is_task_mode(mode) && cpu != PMC_CPU_ANY)
		return libpmc_fail(EINVAL, "a task-mode PMC follows its tasks; pass PMC_CPU_ANY");
	if (pmc_init())
		return -1;
	if (!is_task_mode(mode) && (cpu < 0 || (uint32_t)cpu >= libpmc.machine.out_ncpu))
		return libpmc_fail(EINVAL, "there is no CPU %d; a system-wide PMC needs 0 to %u",
				   cpu, libpmc.machine.out_ncpu - 1);
	return 0;
}

/* Writes to @events. */
static int allocate(struct pmc_event_config *events, const char *const *names, int n,
		    enum pmc_mode mode, uint32_t flags, int cpu, pmc_id_t *ids)
{
	struct pmc_op_pmcallocate op = {
		.size = sizeof(op),
		.mode = mode,
		.flags = flags,
		.cpu = cpu,
		.nevents = n,
		.event_size = sizeof(*events),
		.events = (uintptr_t)events,
	};
	struct libpmc_slot *leader = take_slots(names, n);
	int err;

	if (!leader)
		return -1;
	err = libpmc_ioctl(PMC_OP_PMCALLOCATE, &op);
	if (err) {
		free_slots(leader);
		return libpmc_refused(err, op.out_reason, op.out_culprits, names);
	}

	leader->npmcs = n;
	leader->needs_target = is_task_mode(mode);
	leader->may_rdpmc = mode == PMC_MODE_TC && !(flags & ~PAGE_FLAGS);
	leader->per_thread = flags & PMC_F_THREAD;
	libpmc_for_each_member(slot, leader) {
		leader->may_rdpmc &= is_core(events);
		slot->leader = leader - libpmc.slots;
		slot->kernel_id = events->out_id;
		slot->rings = events->out_rings;
		*ids++ = slot->id;
		events++;
	}
	return 0;
}

int pmc_allocate_encoded(const struct pmc_event_config *events, const char *const *names, int n,
			 enum pmc_mode mode, uint32_t flags, int cpu, pmc_id_t *ids)
{
	struct pmc_event_config copies[PMC_GROUP_MAX];

	if (check_request(n, mode, cpu))
		return -1;
	memcpy(copies, events, n * sizeof(*events));
	return allocate(copies, names, n, mode, flags, cpu, ids);
}

int pmc_allocate_many(const char *const *specs, int n, enum pmc_mode mode, uint32_t flags, int cpu,
		      pmc_id_t *ids, uint64_t count)
{
	struct pmc_event_config events[PMC_GROUP_MAX];

	if (check_request(n, mode, cpu))
		return -1;
	for (int i = 0; i < n; i++) {
		if (pmc_encode(specs[i], NULL, &events[i]))
			return -1;
		events[i].count = count;
	}
	return allocate(events, specs, n, mode, flags, cpu, ids);
}

int pmc_allocate(const char *spec, enum pmc_mode mode, uint32_t flags, int cpu, pmc_id_t *id,
		 uint64_t count)
{
	return pmc_allocate_many(&spec, 1, mode, flags, cpu, id, count);
}

int pmc_release(pmc_id_t id)
{
	struct libpmc_slot *leader = libpmc_leader(id);
	struct pmc_op_simple op = { .size = sizeof(op) };
	int err;

	if (!leader)
		return -1;
	/* Of two threads that release one group, the driver lets one through. */
	op.id = leader->kernel_id;
	err = libpmc_ioctl(PMC_OP_PMCRELEASE, &op);
	if (err)
		return libpmc_op_failed(err, "release a PMC", NULL);
	libpmc_unmap_page(leader);
	free_slots(leader);
	return 0;
}
