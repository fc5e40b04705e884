// SPDX-License-Identifier: GPL-2.0-only
/* Random use of rings and pages. A mapping may outlive its log, its group and its file. */
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <linux/perf_event.h>

#include "parts.h"

#define PAGE ((size_t)4096)

struct mapping {
	char *start;
	size_t length;
};

static void keep_a_while(struct mapping mapping)
{
	static _Thread_local struct mapping kept[2];
	struct mapping *slot = &ANY_OF(kept);

	if (slot->start)
		CHECK(!munmap(slot->start, slot->length));
	*slot = mapping;
}

/* These split or empty the mapping, or should be refused. */
static void maltreat(struct mapping mapping)
{
	if (one_in(4))
		mprotect(mapping.start, PAGE, some_of(PROT_READ | PROT_WRITE, 2));
	if (one_in(4))
		madvise(mapping.start, PAGE, PICK(MADV_DONTNEED, MADV_DOFORK, MADV_DODUMP));
	if (one_in(4))
		CHECK(mprotect(mapping.start, mapping.length, PROT_READ | PROT_EXEC));
	if (one_in(4))
		CHECK(mremap(mapping.start, mapping.length, 2 * mapping.length, MREMAP_MAYMOVE) ==
		      MAP_FAILED);
	keep_a_while(mapping);
}

static void check_record(const struct perf_event_header *record, uint32_t left)
{
	if (record->size < sizeof(*record) || record->size % 8 || record->size > left ||
	    !record->type || record->type > PERF_RECORD_MMAP2)
		fail("a record of type %u has %u bytes of %u", record->type, record->size, left);
	if (geteuid() && (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL)
		fail("an unprivileged owner got a sample of the kernel");
	board->records++;
}

static void drain(struct pmc_ring_header *ring, uint32_t size)
{
	uint32_t head = __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE), tail = ring->tail;

	CHECK(head - tail <= size);
	while (tail != head) {
		const struct perf_event_header *record = (void *)ring + PAGE + tail % size;

		check_record(record, head - tail);
		tail += record->size;
	}
	__atomic_store_n(&ring->tail, tail, __ATOMIC_RELEASE);
}

static void scribble(struct pmc_ring_header *ring)
{
	ring->tail = PICK(ring->head, ring->head, ring->head + 8, ring->head - 1, roll());
	if (one_in(4))
		ring->head = roll();
}

static void use_ring(const struct file *file)
{
	uint32_t size = file->ring_size;
	struct mapping ring = { .length = PAGE + 2 * (size_t)size };

	if (!size)
		return;
	ring.start = mmap(NULL, ring.length, PROT_READ | PROT_WRITE, MAP_SHARED, file->fd,
			  (off_t)(file->ring_offset + PAGE * below(board->ncpus + 1)));
	if (ring.start == MAP_FAILED)
		return;
	if (file->private)
		drain((struct pmc_ring_header *)ring.start, size);
	else
		scribble((struct pmc_ring_header *)ring.start);
	maltreat(ring);
}

static void compare_with_ioctl(int fd, uint32_t id, const struct pmc_page *page)
{
	struct pmc_op_pmcrw before = { .size = sizeof(before), .id = id, .flags = PMC_F_OLDVALUE };
	struct pmc_op_pmcrw after = before;
	uint64_t count;

	if (call(fd, PMC_OP_PMCRW, &before) || !try_page_count(page, 0, &count) ||
	    call(fd, PMC_OP_PMCRW, &after))
		return;
	if (count - before.value > after.value - before.value)
		fail("the page gave %ju between %ju and %ju", (uintmax_t)count,
		     (uintmax_t)before.value, (uintmax_t)after.value);
	board->pages++;
}

static void use_page(const struct file *file, uint32_t id)
{
	struct pmc_op_getpage request = { .size = sizeof(request), .id = id };
	struct mapping page = { .length = PAGE };

	if (call(file->fd, PMC_OP_GETPAGE, &request))
		return;
	page.start = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, file->fd, (off_t)request.out_offset);
	if (page.start == MAP_FAILED)
		return;
	if (file->private)
		compare_with_ioctl(file->fd, request.id, (struct pmc_page *)page.start);
	maltreat(page);
}

/* Hardly any of the random groups can be read by RDPMC. */
static void use_page_of_new_group(const struct file *file)
{
	struct raw_group group = DESCRIBE(file->fd, PMC_F_THREAD, instructions());

	if (try_allocate(&group))
		return;
	if (!try_start(&group))
		use_page(file, group.id);
	try_release(&group);
}

static void map_blindly(const struct file *file)
{
	off_t offset = (off_t)PICK(PAGE * below(8), file->ring_offset, PAGE * (roll() >> 32));
	struct mapping mapping = { .length = PAGE * PICK(1, 1, 2, 3, 5) };

	mapping.start = mmap(NULL, mapping.length,
			     (int)some_of(PROT_READ | PROT_WRITE | PROT_EXEC, 2),
			     PICK(MAP_SHARED, MAP_PRIVATE), file->fd, offset);
	if (mapping.start != MAP_FAILED)
		maltreat(mapping);
}

void random_mapping(struct file *file)
{
	if (one_in(2))
		use_ring(file);
	else if (file->private && one_in(4))
		use_page_of_new_group(file);
	else if (!one_in(4))
		use_page(file, ANY_OF(file->ids));
	else if (one_in(2))
		map_blindly(file);
	else
		CHECK(poll(&(struct pollfd){ .fd = file->fd, .events = POLLIN }, 1, 1) >= 0);
}
