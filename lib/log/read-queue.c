// SPDX-License-Identifier: MIT
/* Puts records in time order. A log has each CPU's in order, but the CPUs in turn. */
#include <stdlib.h>
#include <sys/param.h>

#include "read.h"

/* Beyond this, as in a log without rounds, the older half leaves early. */
#define QUEUE_BYTES_MAX (128 << 20)

#define SPARE_BYTES_MAX (8 << 20)

/* A whole round's records come and go at once, which is too many for malloc()'s own cache. */
struct perf_event_header *libpmc_queue_buffer(struct log_queue *q, size_t size)
{
	size_t words = size / sizeof(uint64_t);
	void *buffer = words < ARRAY_SIZE(q->spares) ? q->spares[words] : NULL;

	if (!buffer)
		return malloc(size);
	q->spares[words] = *(void **)buffer;
	q->spare_bytes -= size;
	return buffer;
}

static void recycle(struct log_queue *q, struct perf_event_header *header, size_t size)
{
	size_t words = size / sizeof(uint64_t);

	if (words >= ARRAY_SIZE(q->spares) || q->spare_bytes > SPARE_BYTES_MAX) {
		free(header);
		return;
	}
	q->spare_bytes += size;
	*(void **)header = q->spares[words];
	q->spares[words] = header;
}

static size_t cost(const struct log_record *record)
{
	return sizeof(*record) + record->header->size;
}

static int compare_records(const void *left, const void *right)
{
	const struct log_record *a = left, *b = right;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

static void sort(struct log_queue *q)
{
	if (q->disordered)
		qsort(q->records + q->head, q->tail - q->head, sizeof(*q->records),
		      compare_records);
	q->disordered = false;
}

static int make_room(struct log_queue *q)
{
	size_t capacity = MAX(2 * q->capacity, 256);
	struct log_record *records;

	if (q->head > q->capacity / 2) {
		memmove(q->records, q->records + q->head, (q->tail - q->head) * sizeof(*records));
		q->tail -= q->head;
		q->ready -= q->head;
		q->head = 0;
		return 0;
	}
	records = reallocarray(q->records, capacity, sizeof(*records));
	if (!records)
		return -1;
	q->records = records;
	q->capacity = capacity;
	return 0;
}

static void release_older_half(struct log_queue *q)
{
	sort(q);
	for (size_t bytes = 0; bytes < q->bytes / 2; q->ready++)
		bytes += cost(&q->records[q->ready]);
}

/* Only while no record is ready. */
int libpmc_queue_add(struct log_queue *q, const struct log_record *record)
{
	if (q->tail == q->capacity && make_room(q))
		return -1;
	q->disordered |= q->tail > q->head && record->time < q->records[q->tail - 1].time;
	q->records[q->tail++] = *record;
	q->bytes += cost(record);
	q->newest = MAX(q->newest, record->time);
	if (q->bytes > QUEUE_BYTES_MAX)
		release_older_half(q);
	return 0;
}

/* Every ring has been emptied since the last round, so nothing that old can follow. */
void libpmc_queue_finish_round(struct log_queue *q)
{
	sort(q);
	while (q->ready < q->tail && q->records[q->ready].time <= q->newest_of_last_round)
		q->ready++;
	q->newest_of_last_round = q->newest;
}

void libpmc_queue_release_all(struct log_queue *q)
{
	sort(q);
	q->ready = q->tail;
}

/* NULL if no record is ready. The one before is freed. */
const struct log_record *libpmc_queue_next(struct log_queue *q)
{
	const struct log_record *record;

	if (q->head == q->ready)
		return NULL;
	record = &q->records[q->head++];
	q->bytes -= cost(record);
	if (q->current)
		recycle(q, q->current, q->current_size);
	q->current = record->header;
	q->current_size = record->header->size;
	return record;
}

void libpmc_queue_free(struct log_queue *q)
{
	for (size_t i = q->head; i < q->tail; i++)
		free(q->records[i].header);
	for (size_t words = 0; words < ARRAY_SIZE(q->spares); words++)
		while (q->spares[words])
			free(libpmc_queue_buffer(q, words * sizeof(uint64_t)));
	free(q->records);
	free(q->current);
	*q = (struct log_queue){};
}
