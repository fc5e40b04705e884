// SPDX-License-Identifier: MIT
/* Getting the right to RDPMC, and the page that makes sense of it. */
#include <sys/mman.h>
#include <sys/single_threaded.h>
#include <unistd.h>

#include "device.h"

static int map(struct libpmc_slot *leader, off_t offset)
{
	const struct pmc_page *page = (const struct pmc_page *)leader->reader.page;
	int i = 0;

	if (!page)
		page = mmap(NULL, sizeof(*page), PROT_READ, MAP_SHARED, libpmc.fd, offset);
	if (page == MAP_FAILED)
		return -errno;

	leader->reader.n = leader->npmcs;
	leader->reader_tid = gettid();
	libpmc_for_each_member(slot, leader) {
		slot->reader.page = page;
		slot->counter = &page->counters[i++];
		slot->reader.thread = pmc_thread_pointer_();
	}
	return 0;
}

/* Makes the caller the reader of the group's page. Returns zero or a negated errno. */
static int map_page(struct libpmc_slot *leader)
{
	struct pmc_op_getpage op = { .size = sizeof(op), .id = leader->kernel_id };
	int err;

	/* The driver and the slots must agree on who reads. */
	pthread_mutex_lock(&libpmc.lock);
	err = libpmc_ioctl(PMC_OP_GETPAGE, &op) ?: map(leader, (off_t)op.out_offset);
	pthread_mutex_unlock(&libpmc.lock);
	leader->candidate = NULL;
	if (!err)
		leader->needs_target = false;
	return err;
}

/*
 * A group that is only read once it has stopped never needs a page, which costs
 * more than all the rest of its life. The caller is all that the group counts,
 * so pausing it keeps the setting up out of the count, and loses nothing else.
 */
void libpmc_try_page(struct libpmc_slot *leader)
{
	struct pmc_op_simple op = { .size = sizeof(op), .id = leader->kernel_id };
	uint32_t flags = libpmc_detail(leader)->flags;

	if (!__atomic_load_n(&leader->started, __ATOMIC_RELAXED))
		return;
	if (flags & PMC_F_START_ON_EXEC || (!(flags & PMC_F_THREAD) && !__libc_single_threaded)) {
		leader->candidate = NULL;
		return;
	}
	libpmc_ioctl(PMC_OP_PMCSTOP, &op);
	map_page(leader);
	libpmc_ioctl(PMC_OP_PMCSTART, &op);
	/* Another thread may have stopped it meanwhile. */
	if (!__atomic_load_n(&leader->started, __ATOMIC_RELAXED))
		libpmc_ioctl(PMC_OP_PMCSTOP, &op);
}

static int no_rdpmc(int error, const struct libpmc_slot *slot)
{
	if (error == -EINVAL)
		return libpmc_fail(
			EINVAL,
			"RDPMC cannot read '%s': that takes a group of core events that counts only the caller, and is not inherited, time-shared or kept per task",
			libpmc_name(slot));
	if (error == -ENOSPC)
		return libpmc_fail(ENOSPC, "there is no counter that '%s' could have to itself",
				   libpmc_name(slot));
	return libpmc_op_failed(error, "use RDPMC for", slot);
}

const struct pmc_reader *pmc_reader(pmc_id_t id)
{
	struct libpmc_slot *leader = libpmc_leader(id);
	int err;

	if (!leader)
		return NULL;
	err = map_page(leader);
	if (!err)
		return &leader->reader;
	no_rdpmc(err, leader);
	return NULL;
}

int pmc_get_msr(pmc_id_t id, uint32_t *index)
{
	struct libpmc_slot *slot = libpmc_slot(id);
	struct pmc_op_getmsr op = { .size = sizeof(op) };
	int err;

	if (!slot)
		return -1;
	/* This makes the caller the page's reader too. */
	op.id = slot->kernel_id;
	err = map_page(&libpmc.slots[slot->leader]) ?: libpmc_ioctl(PMC_OP_PMCGETMSR, &op);
	if (err)
		return no_rdpmc(err, slot);
	*index = op.out_index;
	return 0;
}
