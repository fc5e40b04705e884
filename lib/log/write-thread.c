// SPDX-License-Identifier: MIT
/* The thread that drains the rings. It does all the writing, with every signal blocked. */
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include "device.h"

/* The most that a killed process loses. */
#define ROUND_MILLISECONDS 250

/* Each of them empties the rings, so this many hold all that the driver may keep back. */
#define FLUSHES_MAX 4096

static struct libpmc_logging *const logging = &libpmc.logging;

static size_t mapping_size(const struct log_writer *writer)
{
	return getpagesize() + 2 * (size_t)writer->config.ring_size;
}

static __attribute__((noinline)) void inspect_sideband(struct perf_event_header *record)
{
	switch (record->type) {
	case PERF_RECORD_LOST:
		logging->totals.lost += ((const struct log_lost *)record)->lost;
		break;
	case PERF_RECORD_THROTTLE:
		logging->totals.throttles++;
		break;
	case PERF_RECORD_MMAP2:
		libpmc_add_build_id((struct log_mmap2 *)record,
				    ((const struct log_trailer *)((char *)record + record->size) -
				     1)
					    ->time);
		break;
	}
}

static void inspect(char *at, const char *end)
{
	uint64_t samples = 0;

	for (struct perf_event_header *record; at < end; at += record->size) {
		record = (struct perf_event_header *)at;
		if (__builtin_expect(record->type == PERF_RECORD_SAMPLE &&
					     *(const uint64_t *)(record + 1) != PMC_LOG_ID,
				     1))
			samples++;
		else
			inspect_sideband(record);
	}
	logging->totals.samples += samples;
}

/* Returns whether it had anything. */
static bool drain_ring(struct log_writer *writer, struct pmc_ring_header *ring)
{
	uint32_t head = __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE), size = head - ring->tail;
	char *start = (char *)ring + getpagesize() + ring->tail % writer->config.ring_size;

	if (!size)
		return false;
	libpmc_output_prepare(&writer->output, writer->config.out_regs);
	inspect(start, start + size);
	libpmc_output_records(&writer->output, start, size);
	__atomic_store_n(&ring->tail, head, __ATOMIC_RELEASE);
	return true;
}

/* With @always, the log is left whole even if there is no record. */
static void do_round(struct log_writer *writer, bool always)
{
	struct pmc_op_log op = { .size = sizeof(op) };
	bool more = true, any = false;

	for (int flushes = 0; more && flushes < FLUSHES_MAX; flushes++) {
		more = libpmc_ioctl(PMC_OP_FLUSHLOG, &op) == -EAGAIN;
		for (uint32_t cpu = 0; cpu < libpmc.machine.out_ncpu; cpu++)
			any |= writer->rings[cpu] && drain_ring(writer, writer->rings[cpu]);
	}
	/* A reader holds a round's records back until the next has ended, even an empty one. */
	if (!any && !always && !writer->had_records)
		return;
	writer->had_records = any;
	libpmc_output_prepare(&writer->output, writer->config.out_regs);
	libpmc_output_end_round(&writer->output, writer->config.out_regs);
	logging->totals.bytes = writer->output.data_size;
}

static void end_log(void)
{
	struct pmc_op_log op = { .size = sizeof(op) };

	libpmc_ioctl(PMC_OP_CLOSELOG, &op);
}

static int map_rings(struct log_writer *writer)
{
	for (uint32_t cpu = 0; cpu < libpmc.machine.out_ncpu; cpu++) {
		void *ring = mmap(NULL, mapping_size(writer), PROT_READ | PROT_WRITE, MAP_SHARED,
				  libpmc.fd,
				  (off_t)writer->config.out_offset + (off_t)cpu * getpagesize());

		if (ring != MAP_FAILED)
			writer->rings[cpu] = ring;
		else if (errno != ENXIO)
			return errno;
	}
	return 0;
}

void libpmc_unmap_rings(struct log_writer *writer)
{
	for (uint32_t cpu = 0; cpu < libpmc.machine.out_ncpu; cpu++)
		if (writer->rings[cpu])
			munmap(writer->rings[cpu], mapping_size(writer));
}

/* The thread asks for the log itself, as that is how it is exempted. Returns an errno. */
static int begin_log(struct log_writer *writer)
{
	int error = -libpmc_ioctl(PMC_OP_CONFIGURELOG, &writer->config);

	if (error)
		return error;
	error = map_rings(writer) ?: libpmc_output_open(&writer->output, writer->user_fd);
	if (error) {
		end_log();
		return error;
	}
	logging->output = &writer->output;
	libpmc_log_describe_all();
	return 0;
}

static void await_work(struct log_writer *writer)
{
	struct pollfd waits[] = { { libpmc.fd, POLLIN, 0 }, { writer->wake_fd, POLLIN, 0 } };
	eventfd_t count;

	pthread_mutex_unlock(&logging->lock);
	poll(waits, ARRAY_SIZE(waits), ROUND_MILLISECONDS);
	if (waits[1].revents)
		eventfd_read(writer->wake_fd, &count);
	pthread_mutex_lock(&logging->lock);
}

void *libpmc_run_writer(void *arg)
{
	struct log_writer *writer = arg;
	uint64_t request = 1;

	pthread_setname_np(pthread_self(), "pmc-log");
	pthread_mutex_lock(&logging->lock);
	writer->error = begin_log(writer);
	for (bool open = !writer->error; open;) {
		writer->served = request;
		pthread_cond_broadcast(&writer->progress);
		await_work(writer);
		/* One that comes during the round needs the next. */
		request = writer->requested;
		do_round(writer, writer->served != request && !writer->closing);
		if (writer->closing) {
			end_log();
			do_round(writer, true);
			libpmc_output_finish(&writer->output, writer->config.out_regs);
			open = false;
		}
	}
	writer->served = UINT64_MAX;
	pthread_cond_broadcast(&writer->progress);
	pthread_mutex_unlock(&logging->lock);
	return NULL;
}
