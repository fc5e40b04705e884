// SPDX-License-Identifier: GPL-2.0-only
/* One CPU's ring: its memory, and the records that are not samples. */
#include "log.h"

#include <linux/vmalloc.h>

/* Room that is kept for the count of losses with which a log may have to end. */
#define LAST_WORDS 64

static unsigned int mapped_pages(u32 size)
{
	return 1 + 2 * (size >> PAGE_SHIFT);
}

/* On failure the caller destroys it. */
int pmc_ring_init(struct pmc_ring *ring, unsigned int cpu, u32 size)
{
	const gfp_t gfp = GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN;
	unsigned int ndata = size >> PAGE_SHIFT;

	ring->pages = kvcalloc(mapped_pages(size), sizeof(*ring->pages), GFP_KERNEL_ACCOUNT);
	if (!ring->pages)
		return -ENOMEM;
	ring->size = size;
	ring->wake_at = size / 4;
	for (unsigned int i = 0; i <= ndata; i++) {
		ring->pages[i] = alloc_pages_node(cpu_to_node(cpu), gfp, 0);
		if (!ring->pages[i] || fatal_signal_pending(current))
			return -ENOMEM;
		if (i)
			ring->pages[ndata + i] = ring->pages[i];
		cond_resched();
	}
	ring->header = vmap(ring->pages, mapped_pages(size), VM_MAP, PAGE_KERNEL);
	ring->data = (void *)ring->header + PAGE_SIZE;
	return ring->header ? 0 : -ENOMEM;
}

void pmc_ring_destroy(struct pmc_ring *ring)
{
	if (!ring->pages)
		return;
	vunmap(ring->header);
	for (unsigned int i = 0; i <= ring->size >> PAGE_SHIFT && ring->pages[i]; i++)
		put_page(ring->pages[i]);
	kvfree(ring->pages);
}

int pmc_ring_mmap(const struct pmc_ring *ring, struct vm_area_struct *vma)
{
	unsigned long npages = vma_pages(vma);

	if (!ring->size)
		return -ENXIO;
	if (npages != mapped_pages(ring->size) || !(vma->vm_flags & VM_SHARED))
		return -EINVAL;
	return vm_insert_pages(vma, vma->vm_start, ring->pages, &npages);
}

bool pmc_ring_wants_draining(const struct pmc_ring *ring)
{
	return ring->size &&
	       READ_ONCE(ring->header->head) - READ_ONCE(ring->header->tail) >= ring->size / 4;
}

void pmc_ring_wake(struct pmc_log *log, struct pmc_ring *ring, u32 head)
{
	u32 used = head - READ_ONCE(ring->header->tail), quarter = ring->size / 4;

	/* If the owner has drained some since, poll() would not say that it is ready yet. */
	ring->wake_at = head + quarter - (used < quarter ? used : 0);
	if (used >= quarter)
		irq_work_queue(&log->wake_work);
}

void pmc_log_stamp(const struct pmc_log *log, struct task_struct *task, struct pmc_trailer *trailer)
{
	*trailer = (struct pmc_trailer){
		.pid = pmc_log_pid(log, task, PIDTYPE_TGID),
		.tid = pmc_log_pid(log, task, PIDTYPE_PID),
		.time = ktime_get_mono_fast_ns(),
		.cpu = raw_smp_processor_id(),
		.id = PMC_LOG_ID,
	};
}

/* The NMI may write a record of its own at any point from here to end_record(). */
static void *begin_record(struct pmc_ring *ring, u32 size, u32 limit)
{
	void *room;
	u32 next;

	WRITE_ONCE(ring->depth, ring->depth + 1);
	barrier();
	do {
		next = local_read(&ring->next);
		room = pmc_ring_room(ring, next, size, limit);
	} while (room && (u32)local_cmpxchg(&ring->next, next, next + size) != next);
	return room;
}

/* The outermost writer publishes for all. */
static void end_record(struct pmc_log *log, struct pmc_ring *ring)
{
	u32 head;

	if (ring->depth > 1 || !ring->size) {
		WRITE_ONCE(ring->depth, ring->depth - 1);
		return;
	}
	do {
		WRITE_ONCE(ring->depth, 1);
		barrier();
		head = local_read(&ring->next);
		pmc_ring_publish(log, ring, head);
		barrier();
		WRITE_ONCE(ring->depth, 0);
		barrier();
	} while (head != (u32)local_read(&ring->next));
}

static bool write(struct pmc_log *log, struct perf_event_header *body, const char *name,
		  const struct pmc_trailer *trailer, u32 spare)
{
	size_t length = name ? strlen(name) : 0, padded = name ? ALIGN(length + 1, 8) : 0;
	size_t size = body->size + padded + (trailer ? sizeof(*trailer) : 0);
	struct pmc_ring *ring = this_cpu_ptr(log->rings);
	struct perf_event_header *header;

	header = begin_record(ring, size, ring->size - min(spare, ring->size));
	if (header) {
		void *to = (void *)header + body->size;

		unsafe_memcpy(header, body, body->size, /* it is the header of a larger record */);
		header->size = size;
		if (name)
			memcpy_and_pad(to, padded, name, length, 0);
		if (trailer)
			memcpy(to + padded, trailer, sizeof(*trailer));
		pmc_count_stat(records);
	}
	end_record(log, ring);
	return header;
}

/**
 * pmc_log_try_write() - write a record to the calling CPU's ring, if there is room
 * @log: the log
 * @body: the record's fixed part, with its own size in the header
 * @name: a string to follow it, or NULL
 * @trailer: what ends the record, or NULL
 */
bool pmc_log_try_write(struct pmc_log *log, struct perf_event_header *body, const char *name,
		       const struct pmc_trailer *trailer)
{
	return write(log, body, name, trailer, LAST_WORDS);
}

void pmc_ring_count_lost(struct pmc_log *log)
{
	atomic64_inc(&raw_cpu_ptr(log->rings)->lost);
	pmc_count_stat(records);
	pmc_count_stat(records_lost);
}

/* Likewise, but a record that finds no room is counted as lost. */
void pmc_log_write(struct pmc_log *log, struct perf_event_header *body, const char *name,
		   const struct pmc_trailer *trailer)
{
	if (!pmc_log_try_write(log, body, name, trailer))
		pmc_ring_count_lost(log);
}

/* Puts the losses of all CPUs in the caller's ring. Returns false if there is no room. */
bool pmc_ring_report_lost(struct pmc_log *log, bool last)
{
	struct {
		struct perf_event_header header;
		u64 id, lost;
	} record = { { PERF_RECORD_LOST, 0, sizeof(record) }, PMC_LOG_ID };
	struct pmc_trailer trailer;
	unsigned int cpu;
	bool written;

	BUILD_BUG_ON(sizeof(record) + sizeof(trailer) > LAST_WORDS);
	for_each_possible_cpu(cpu)
		if (atomic64_read(&per_cpu_ptr(log->rings, cpu)->lost))
			record.lost += atomic64_xchg(&per_cpu_ptr(log->rings, cpu)->lost, 0);
	if (!record.lost)
		return true;

	local_irq_disable();
	pmc_log_stamp(log, current, &trailer);
	written = write(log, &record.header, NULL, &trailer, last ? 0 : LAST_WORDS);
	if (!written)
		atomic64_add(record.lost, &this_cpu_ptr(log->rings)->lost);
	local_irq_enable();
	return written;
}
