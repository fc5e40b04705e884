// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>
#include <unistd.h>

#include "check.h"
#include "machine.h"
#include "ring.h"

struct pmc_event_config every(uint64_t period, struct pmc_event_config event)
{
	event.count = period;
	return event;
}

struct pmc_event_config in_rings(uint64_t rings, struct pmc_event_config event)
{
	event.config[0].select &= ~(PMC_SELECT_USR | PMC_SELECT_OS);
	event.config[0].select |= rings;
	return event;
}

struct raw_group sampling(uint32_t fields, struct raw_group group)
{
	group.request.mode = PMC_MODE_TS;
	group.request.sample_fields = fields;
	return group;
}

int try_configure_log(int fd, uint32_t ring_size)
{
	struct pmc_op_configurelog arg = { .size = sizeof(arg), .ring_size = ring_size };

	return call(fd, PMC_OP_CONFIGURELOG, &arg);
}

int try_log_op(int fd, enum pmc_ops op)
{
	struct pmc_op_log arg = { .size = sizeof(arg) };

	return call(fd, op, &arg);
}

struct raw_ring ring_open(int fd, uint32_t size)
{
	struct pmc_op_configurelog arg = { .size = sizeof(arg), .ring_size = size };
	char *pages;

	pin_to_cpu(0);
	MUST(call(fd, PMC_OP_CONFIGURELOG, &arg));
	pages = mmap(NULL, getpagesize() + 2 * (size_t)arg.ring_size, PROT_READ | PROT_WRITE,
		     MAP_SHARED, fd, (off_t)arg.out_offset);
	CHECK(pages != MAP_FAILED);
	return (struct raw_ring){ (void *)pages, pages + getpagesize(), arg.ring_size };
}

const struct perf_event_header *ring_next(struct raw_ring *ring, uint32_t type)
{
	while (ring->header->tail != __atomic_load_n(&ring->header->head, __ATOMIC_ACQUIRE)) {
		const struct perf_event_header *record =
			(const void *)(ring->data + ring->header->tail % ring->size);

		CHECK(record->size >= sizeof(*record));
		ring->header->tail += record->size;
		if (record->type == type)
			return record;
	}
	return NULL;
}
