// SPDX-License-Identifier: MIT
/* Making groups of PMCs, and releasing them. */
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "device.h"

#define PAGE_FLAGS (PMC_F_THREAD | PMC_F_START_ON_EXEC)

/* It lives on in a child, whose ids therefore differ from those it has inherited. */
static uint16_t generation;

/* Needs the lock, as do the next two. */
static void free_slots(struct libpmc_slot *leader)
{
	struct libpmc_slot *next;

	for (struct libpmc_slot *slot = leader; slot; slot = next) {
		next = slot->next ? &libpmc.slots[slot->next] : NULL;
		*slot = (struct libpmc_slot){ .next = libpmc.free_slots };
		libpmc.free_slots = slot - libpmc.slots;
	}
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
	struct libpmc_slot *first = NULL;

	while (n--) {
		struct libpmc_slot *slot = take_slot();
		size_t length = strnlen(names[n], PMC_NAME_MAX - 1);

		if (!slot) {
			free_slots(first);
			return NULL;
		}
		*(char *)mempcpy(libpmc.names[slot - libpmc.slots], names[n], length) = '\0';
		slot->next = first ? first - libpmc.slots : 0;
		first = slot;
	}
	return first;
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
	struct libpmc_slot *leader;
	int err;

	pthread_mutex_lock(&libpmc.lock);
	leader = take_slots(names, n);
	err = leader ? libpmc_ioctl(PMC_OP_PMCALLOCATE, &op) : -EMFILE;
	if (err)
		free_slots(leader);
	pthread_mutex_unlock(&libpmc.lock);
	if (err)
		return libpmc_refused(err, op.out_reason, op.out_culprits, names);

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

/* Such a thread would fault if the page or the right to RDPMC went from under it. */
static bool may_be_reading(const struct libpmc_slot *leader)
{
	return leader->reader.page && leader->reader_tid != gettid() &&
	       !tgkill(getpid(), leader->reader_tid, 0);
}

static void destroy(struct libpmc_slot *leader)
{
	struct pmc_op_simple op = { .size = sizeof(op), .id = leader->kernel_id };

	libpmc_ioctl(PMC_OP_PMCRELEASE, &op);
	if (leader->reader.page)
		munmap((void *)leader->reader.page, sizeof(struct pmc_page));
	free_slots(leader);
}

/* The group gives up its counters now, and the rest in a later release. */
static void retire(struct libpmc_slot *leader)
{
	struct pmc_op_simple op = { .size = sizeof(op), .id = leader->kernel_id };

	libpmc_ioctl(PMC_OP_RETIRE, &op);
	leader->next_retired = libpmc.retired;
	libpmc.retired = leader - libpmc.slots;
}

/* Looks at a few each time, and keeps the list turning, so that no release costs much. */
static void destroy_retired(void)
{
	uint16_t *link = libpmc.sweep ? &libpmc.slots[libpmc.sweep].next_retired : &libpmc.retired;

	for (int i = 0; i < 4 && *link; i++) {
		struct libpmc_slot *leader = &libpmc.slots[*link];

		if (may_be_reading(leader)) {
			libpmc.sweep = *link;
			link = &leader->next_retired;
		} else {
			*link = leader->next_retired;
			destroy(leader);
		}
	}
	if (!*link)
		libpmc.sweep = 0;
}

int pmc_release(pmc_id_t id)
{
	struct libpmc_slot *leader;

	pthread_mutex_lock(&libpmc.lock);
	destroy_retired();
	leader = libpmc_leader(id);
	if (leader) {
		libpmc_for_each_member(slot, leader) {
			slot->id = 0;
			slot->reader.thread = NULL;
		}
		if (may_be_reading(leader))
			retire(leader);
		else
			destroy(leader);
	}
	pthread_mutex_unlock(&libpmc.lock);
	return leader ? 0 : -1;
}
