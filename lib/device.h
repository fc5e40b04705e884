/* SPDX-License-Identifier: MIT */
/* The process's one open /dev/pmc, and the PMCs that it has there. */
#ifndef LIBPMC_DEVICE_H
#define LIBPMC_DEVICE_H

#include <pthread.h>
#include <stdbool.h>
#include <sys/syscall.h>

#include "internal.h"
#include "log/write.h"

#define LIBPMC_SLOTS 65536

/**
 * struct libpmc_slot - one PMC; the low half of its id is the index
 * @reader: the group's page, once mapped. Only a leader's has a size.
 * @counter: this PMC in that page
 * @id: zero while the slot is free
 * @kernel_id: the driver's id
 * @leader: the index of its group's first
 * @next: the group's next PMC or the next free slot; zero ends either list
 * @rings: as counted
 * @npmcs: the size of the group, in a leader
 * @needs_target: a task-mode group that has never been attached
 * @may_rdpmc: its events, flags and targets so far allow a page
 * @started: as far as the library knows
 * @candidate: the thread whose next read of the running group sets the page up
 * @reader_tid: the thread that @reader is for, in a leader
 * @next_retired: in the list of groups that wait for their reader
 */
struct libpmc_slot {
	struct pmc_reader reader;
	const volatile struct pmc_page_counter *counter;
	const void *candidate;
	pmc_id_t id;
	uint32_t kernel_id;
	uint16_t leader;
	uint16_t next;
	uint8_t rings;
	uint8_t npmcs;
	bool needs_target;
	bool may_rdpmc;
	bool started;
	uint16_t next_retired;
	pid_t reader_tid;
} __attribute__((aligned(64)));

/* What no read needs, and so stays out of the slot's cache line. */
struct libpmc_detail {
	char name[PMC_NAME_MAX];
	uint64_t period; /* zero unless it samples */
	pmc_id_t log_id; /* zero unless it samples or logs */
	uint32_t flags;
};

/*
 * The kernel zeroes this in a child, however that was forked, and all zeroes is
 * the state before the first call. Untouched slots cost no memory.
 */
struct libpmc_state {
	struct libpmc_slot slots[LIBPMC_SLOTS];
	struct libpmc_detail details[LIBPMC_SLOTS];
	struct libpmc_logging logging;
	pthread_mutex_t lock; /* for changes to the rest */
	bool open;
	int fd;
	uint16_t free_slots;
	uint16_t used_slots;
	uint16_t retired; /* released, but their readers may be busy with them */
	uint16_t sweep;	  /* the one of those that was looked at last */
	struct pmc_op_getcpuinfo machine;
	struct pmc_cpuinfo cpuinfo;
} __attribute__((aligned(4096)));

extern struct libpmc_state libpmc __attribute__((visibility("hidden")));

/* Returns zero or a negated errno. The C library's wrapper would add a tenth to a read. */
static inline int libpmc_ioctl(enum pmc_ops op, void *arg)
{
	long ret;

#ifdef __x86_64__
	__asm__ volatile("syscall"
			 : "=a"(ret)
			 : "0"((long)SYS_ioctl), "D"(libpmc.fd), "S"(PMC_IOC(op)), "d"(arg)
			 : "rcx", "r11", "memory");
#else
	__asm__ volatile("int $0x80"
			 : "=a"(ret)
			 : "0"(SYS_ioctl), "b"(libpmc.fd), "c"(PMC_IOC(op)), "d"(arg)
			 : "memory");
#endif
	return (int)ret;
}

static inline struct libpmc_slot *libpmc_slot_at(pmc_id_t id)
{
	return &libpmc.slots[id % LIBPMC_SLOTS];
}

static inline struct libpmc_detail *libpmc_detail(const struct libpmc_slot *slot)
{
	return &libpmc.details[slot - libpmc.slots];
}

static inline const char *libpmc_name(const struct libpmc_slot *slot)
{
	return libpmc_detail(slot)->name;
}

/* These explain a failure in pmc_error(), and return -1. @error is a negated errno. */
int libpmc_bad_id(pmc_id_t id) __attribute__((cold));
int libpmc_op_failed(int error, const char *action, const struct libpmc_slot *slot)
	__attribute__((cold));
int libpmc_refused(int error, uint32_t reason, uint32_t culprits, const char *const *names)
	__attribute__((cold));

/* These two return NULL after a failure. */
static inline struct libpmc_slot *libpmc_slot(pmc_id_t id)
{
	struct libpmc_slot *slot = libpmc_slot_at(id);

	if (slot->id == id && id)
		return slot;
	libpmc_bad_id(id);
	return NULL;
}

static inline struct libpmc_slot *libpmc_leader(pmc_id_t id)
{
	struct libpmc_slot *slot = libpmc_slot_at(id);

	if (slot->id == id && id && slot->npmcs)
		return slot;
	libpmc_bad_id(id);
	return NULL;
}

static inline struct libpmc_slot *libpmc_next_member(const struct libpmc_slot *slot)
{
	return slot->next ? &libpmc.slots[slot->next] : NULL;
}

#define libpmc_for_each_member(slot, leader) \
	for (struct libpmc_slot * (slot) = (leader); (slot); (slot) = libpmc_next_member(slot))

int libpmc_own_copy(int fd);

/* Opens the device if need be, and does an op that concerns no PMC. */
int libpmc_call(enum pmc_ops op, void *arg, const char *action);

_Static_assert(sizeof(struct libpmc_slot) == 64, "a read finds its slot by a shift");

/* For a read by the group's @candidate. Without a page, reads go on using the ioctl. */
void libpmc_try_page(struct libpmc_slot *leader);

#endif
