// SPDX-License-Identifier: GPL-2.0-only
/* Sampling through perf_event, with a thread that empties the ring as `perf record` does. */
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/user.h>

#include "group.h"
#include "sampler.h"

#define RING_SIZE (128 * PAGE_SIZE)
/* AX to SS and R8 to R15, as pmc takes them. */
#define USER_REGISTERS 0xff0fff

static struct perf_event_mmap_page *ring;
static int event_fd, log_fd;
static pthread_t writer;

static void drain(void)
{
	uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE), tail = ring->data_tail;

	while (tail < head) {
		uint64_t offset = tail % RING_SIZE;
		ssize_t written = write(log_fd, (char *)ring + PAGE_SIZE + offset,
					MIN(head - tail, RING_SIZE - offset));

		must(written);
		tail += written;
	}
	__atomic_store_n(&ring->data_tail, tail, __ATOMIC_RELEASE);
}

/* The kernel wakes it when the ring is half full. */
static void *write_log(void *unused)
{
	struct pollfd event = { .fd = event_fd, .events = POLLIN };

	while (poll(&event, 1, -1) > 0) {
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
		drain();
		pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
	}
	return unused;
}

void sampler_start(int log, uint64_t period, enum sample_kind kind)
{
	struct pipe_header header = { LOG_MAGIC, sizeof(header) };
	struct perf_event_attr attr = {
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.exclude_kernel = 1,
		.sample_period = period,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       (kind == WITH_CHAIN ? PERF_SAMPLE_CALLCHAIN : 0),
	};

	if (kind == WITH_STACK) {
		attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr.sample_regs_user = USER_REGISTERS;
		attr.sample_stack_user = STACK_BYTES;
	}
	log_fd = log;
	must(write(log, &header, sizeof(header)));
	event_fd = open_event(&attr, -1, -1);
	ring = mmap(NULL, PAGE_SIZE + RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, event_fd, 0);
	if (ring == MAP_FAILED)
		err(1, "mmap");
	expect(!pthread_create(&writer, NULL, write_log, NULL), "cannot start the writer");
	must(ioctl(event_fd, PERF_EVENT_IOC_ENABLE, 0));
}

void sampler_end(void)
{
	must(ioctl(event_fd, PERF_EVENT_IOC_DISABLE, 0));
	pthread_cancel(writer);
	pthread_join(writer, NULL);
	drain();
	must(munmap(ring, PAGE_SIZE + RING_SIZE));
	must(close(event_fd));
}
