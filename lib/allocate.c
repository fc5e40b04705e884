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
		next = libpmc_next_member(slot);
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
	/* Never zero, which could make the id PMC_LOG_ID. */
	generation = generation % UINT16_MAX + 1;
	libpmc.slots[index].id = (uint32_t)generation * LIBPMC_SLOTS + index;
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
		*(char *)mempcpy(libpmc_detail(slot)->name, names[n], length) = '\0';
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

static int check_request(const char *const *names, int n, enum pmc_mode mode, int cpu)
{
	if (n < 1 || n > PMC_GROUP_MAX)
		return libpmc_fail(EINVAL, "a group has 1 to %d events, not %d", PMC_GROUP_MAX, n);
	for (int i = 0; i < n; i++)
		if (!names || !names[i])
			return libpmc_fail(EINVAL, "the name of event %d is NULL; each needs one",
					   i);
	if (PMC_IS_VIRTUAL_MODE(mode) && cpu != PMC_CPU_ANY)
		return libpmc_fail(EINVAL, "a task-mode PMC follows its tasks; pass PMC_CPU_ANY");
	if (pmc_init())
		return -1;
	if (!PMC_IS_VIRTUAL_MODE(mode) && (cpu < 0 || (uint32_t)cpu >= libpmc.machine.out_ncpu))
		return libpmc_fail(EINVAL, "there is no CPU %d; a system-wide PMC needs 0 to %u",
				   cpu, libpmc.machine.out_ncpu - 1);
	return 0;
}

static bool logs(const struct pmc_op_pmcallocate *op)
{
	return PMC_IS_SAMPLING_MODE(op->mode) ||
	       op->flags & (PMC_F_LOG_PROCCSW | PMC_F_LOG_PROCEXIT);
}

static void fill_slots(struct libpmc_slot *leader, const struct pmc_op_pmcallocate *op,
		       const struct pmc_event_config *event, pmc_id_t *ids)
{
	leader->npmcs = op->nevents;
	leader->needs_target = PMC_IS_VIRTUAL_MODE(op->mode);
	leader->may_rdpmc = op->mode == PMC_MODE_TC && !(op->flags & ~PAGE_FLAGS);
	libpmc_for_each_member(slot, leader) {
		struct libpmc_detail *detail = libpmc_detail(slot);

		leader->may_rdpmc &= is_core(event);
		slot->leader = leader - libpmc.slots;
		slot->kernel_id = event->out_id;
		slot->rings = event->out_rings;
		detail->period = PMC_IS_SAMPLING_MODE(op->mode) ? event->out_count : 0;
		detail->log_id = event->log_id;
		detail->flags = op->flags;
		*ids++ = slot->id;
		event++;
	}
}

static void destroy(struct libpmc_slot *leader)
{
	struct pmc_op_simple op = { .size = sizeof(op), .id = leader->kernel_id };

	libpmc_ioctl(PMC_OP_PMCRELEASE, &op);
	if (leader->reader.page)
		munmap((void *)leader->reader.page, sizeof(struct pmc_page));
	free_slots(leader);
}

static int allocate_locked(struct pmc_op_pmcallocate *op, struct pmc_event_config *events,
			   const char *const *names, pmc_id_t *ids)
{
	struct libpmc_slot *leader = take_slots(names, (int)op->nevents);
	int err, i = 0;

	if (!leader)
		return libpmc_op_failed(-EMFILE, "allocate a PMC", NULL);
	libpmc_for_each_member(slot, leader) {
		events[i].log_id =
			logs(op) ? libpmc_log_choose_id(op, &events[i], names[i], slot->id) : 0;
		i++;
	}
	err = libpmc_ioctl(PMC_OP_PMCALLOCATE, op);
	if (err) {
		free_slots(leader);
		return libpmc_refused(err, op->out_reason, op->out_culprits, names);
	}
	fill_slots(leader, op, events, ids);
	if (!logs(op) || !libpmc_log_add_group(op, events, names, leader->id))
		return 0;
	destroy(leader);
	return -1;
}

/* Writes to @events. */
static int allocate(struct pmc_op_pmcallocate *op, struct pmc_event_config *events,
		    const char *const *names, pmc_id_t *ids)
{
	int ret;

	op->size = sizeof(*op);
	op->event_size = sizeof(*events);
	op->events = (uintptr_t)events;
	if (PMC_IS_SAMPLING_MODE(op->mode))
		op->sample_fields = libpmc_log_fields(op->sample_fields, op->flags);

	if (logs(op))
		libpmc_log_lock();
	pthread_mutex_lock(&libpmc.lock);
	ret = allocate_locked(op, events, names, ids);
	pthread_mutex_unlock(&libpmc.lock);
	if (logs(op))
		libpmc_log_unlock();
	return ret;
}

int pmc_allocate_sampling(const struct pmc_event_config *events, const char *const *names, int n,
			  enum pmc_mode mode, uint32_t flags, int cpu, uint32_t fields,
			  uint32_t stack_size, pmc_id_t *ids)
{
	struct pmc_event_config copies[PMC_GROUP_MAX];
	struct pmc_op_pmcallocate op = {
		.mode = mode,
		.flags = flags,
		.cpu = cpu,
		.nevents = n,
		.sample_fields = fields,
		.stack_size = stack_size,
	};

	if (!events)
		return libpmc_fail(EINVAL, "the events are NULL; get them from pmc_encode()");
	if (check_request(names, n, mode, cpu))
		return -1;
	memcpy(copies, events, n * sizeof(*events));
	return allocate(&op, copies, names, ids);
}

int pmc_allocate_encoded(const struct pmc_event_config *events, const char *const *names, int n,
			 enum pmc_mode mode, uint32_t flags, int cpu, pmc_id_t *ids)
{
	return pmc_allocate_sampling(events, names, n, mode, flags, cpu, 0, 0, ids);
}

int pmc_allocate_many(const char *const *specs, int n, enum pmc_mode mode, uint32_t flags, int cpu,
		      pmc_id_t *ids, uint64_t count)
{
	struct pmc_op_pmcallocate op = { .mode = mode, .flags = flags, .cpu = cpu, .nevents = n };
	struct pmc_event_config events[PMC_GROUP_MAX];

	if (check_request(specs, n, mode, cpu))
		return -1;
	for (int i = 0; i < n; i++) {
		if (pmc_encode(specs[i], NULL, &events[i]))
			return -1;
		events[i].count = count;
	}
	return allocate(&op, events, specs, ids);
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

static int release(pmc_id_t id)
{
	struct libpmc_slot *leader = libpmc_leader(id);
	bool own;

	if (!leader)
		return -1;
	own = leader->reader.thread == pmc_thread_pointer_();
	libpmc_for_each_member(slot, leader) {
		if (libpmc_detail(slot)->log_id)
			libpmc_log_remove(libpmc_detail(slot)->log_id, slot->id);
		slot->id = 0;
		slot->reader.thread = NULL;
	}
	if (!own && may_be_reading(leader))
		retire(leader);
	else
		destroy(leader);
	return 0;
}

int pmc_release(pmc_id_t id)
{
	bool logged = libpmc_detail(libpmc_slot_at(id))->log_id;
	int ret;

	if (logged)
		libpmc_log_lock();
	pthread_mutex_lock(&libpmc.lock);
	destroy_retired();
	ret = release(id);
	pthread_mutex_unlock(&libpmc.lock);
	if (logged)
		libpmc_log_unlock();
	return ret;
}
