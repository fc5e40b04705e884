/* SPDX-License-Identifier: MIT */
/*
 * The log reader's parts. Bytes come from the input. Records that describe the log go
 * into the catalog at once; the others wait in the queue for their turn to be decoded.
 */
#ifndef LIBPMC_LOG_READ_H
#define LIBPMC_LOG_READ_H

#include <stdbool.h>
#include <string.h>

#include <pmclog.h>

#include "format.h"
#include "internal.h"

/* Reading past the end gives zeros and sets @overrun, so that one check serves a record. */
struct cursor {
	const char *at;
	size_t left;
	bool overrun;
};

static inline const void *cursor_take(struct cursor *c, uint64_t count, size_t size)
{
	const char *start = c->at;
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes) || bytes > c->left) {
		c->overrun = true;
		c->left = 0;
		return NULL;
	}
	c->at += bytes;
	c->left -= bytes;
	return start;
}

static inline void cursor_copy(struct cursor *c, void *to, size_t size)
{
	const void *from = cursor_take(c, 1, size);

	if (from)
		memcpy(to, from, size);
	else
		memset(to, 0, size);
}

static inline uint32_t cursor_u32(struct cursor *c)
{
	uint32_t value;

	cursor_copy(c, &value, sizeof(value));
	return value;
}

static inline uint64_t cursor_u64(struct cursor *c)
{
	uint64_t value;

	cursor_copy(c, &value, sizeof(value));
	return value;
}

/* The next @size bytes, as a cursor of their own. */
static inline struct cursor cursor_split(struct cursor *c, uint64_t size)
{
	const char *start = cursor_take(c, size, 1);

	return (struct cursor){ start ? start : "", start ? size : 0, !start };
}

/* The string that fills the rest. */
static inline const char *cursor_string(struct cursor *c)
{
	if (memchr(c->at, 0, c->left))
		return c->at;
	c->overrun = true;
	return "";
}

struct log_input {
	int fd;
	int64_t base;	    /* where the log starts in a regular file; else -1 */
	uint64_t file_size; /* from there */
	const char *fed;
	size_t fed_size;
	bool fed_all;
	char *buffer;
	size_t capacity, start, end;
	uint64_t offset;  /* in the log, of the next byte to be taken */
	uint64_t to_skip; /* bytes before that one which have yet to arrive */
};

struct log_attr {
	struct perf_event_attr attr;
	pmc_id_t pmcid;
	char *name;
};

struct log_catalog {
	struct log_attr **attrs;
	size_t nattrs;
	size_t announced; /* attrs that have had their PMCALLOCATE */
	void *ids;	  /* tsearch() trees */
	void *build_ids;
	char cpuid[128];
};

struct log_record {
	uint64_t time;
	uint64_t offset;
	const struct log_attr *attr;
	struct perf_event_header *header;
};

struct log_queue {
	struct log_record *records;
	size_t capacity;
	size_t head, ready, tail; /* from head to ready, the order is final */
	bool disordered;	  /* the rest needs sorting */
	size_t bytes;
	uint64_t newest, newest_of_last_round;
	void *current; /* the record that the caller is looking at, and may have written to */
	size_t current_size;
	void *spares[160]; /* lists of free buffers, by their number of words */
	size_t spare_bytes;
};

struct log_reader {
	struct log_input input;
	struct log_catalog catalog;
	struct log_queue queue;
	bool has_header;
	bool is_pipe;
	bool closed;	 /* as far as we know, the writer finished the log */
	bool open_ended; /* a file whose header does not say where its data end */
	uint64_t data_end;
	uint64_t whole_end; /* after the last whole record */
	size_t count;
	enum pmclog_state end; /* unless PMCLOG_OK: what follows the queue */
	int error;
	char message[256];
};

/* read.c. These keep the failure for when the queue is empty, and return PMCLOG_ERROR. */
enum pmclog_state libpmc_log_fail(struct log_reader *r, int error, const char *format, ...)
	__attribute__((format(printf, 3, 4), cold));
enum pmclog_state libpmc_log_damaged(struct log_reader *r, uint64_t offset, const char *what);
enum pmclog_state libpmc_log_no_memory(struct log_reader *r);

/* read-input.c */
void libpmc_input_open(struct log_input *in, int fd);
enum pmclog_state libpmc_input_peek(struct log_reader *r, size_t size, struct cursor *bytes);
enum pmclog_state libpmc_input_peek_copy(struct log_reader *r, void *to, size_t size);
void libpmc_input_skip(struct log_input *in, uint64_t size);
enum pmclog_state libpmc_input_load(struct log_reader *r, struct log_section section, char **copy);

/* read-header.c */
enum pmclog_state libpmc_header_read(struct log_reader *r);
enum pmclog_state libpmc_header_record(struct log_reader *r, struct cursor record);

/* read-catalog.c */
int libpmc_catalog_add_attr(struct log_catalog *c, struct cursor attr, struct cursor ids);
struct log_attr *libpmc_catalog_attr(const struct log_catalog *c, uint64_t id);
int libpmc_catalog_name(struct log_attr *attr, const char *name);
const char *libpmc_catalog_settle_name(struct log_attr *attr);
int libpmc_catalog_add_build_id(struct log_catalog *c, const char *path, const uint8_t *id,
				size_t size);
void libpmc_catalog_build_id(const struct log_catalog *c, const char *path,
			     struct pmclog_file_id *file);
void libpmc_catalog_free(struct log_catalog *c);

static inline bool log_attr_is_dummy(const struct log_attr *a)
{
	return a->attr.type == PERF_TYPE_SOFTWARE && a->attr.config == PERF_COUNT_SW_DUMMY;
}

/* read-queue.c. The queue takes over a record's header, which came from the first of these. */
struct perf_event_header *libpmc_queue_buffer(struct log_queue *q, size_t size);
int libpmc_queue_add(struct log_queue *q, const struct log_record *record);
void libpmc_queue_finish_round(struct log_queue *q);
void libpmc_queue_release_all(struct log_queue *q);
const struct log_record *libpmc_queue_next(struct log_queue *q);
void libpmc_queue_free(struct log_queue *q);

/* read-sample.c */
enum pmclog_state libpmc_record_identify(struct log_reader *r, struct log_record *record);
size_t libpmc_record_trailer_size(const struct log_attr *a);
void libpmc_sample_decode(const struct log_record *record, struct cursor *c, struct pmclog_ev *ev);

/* read-record.c */
bool libpmc_record_is_event(const struct perf_event_header *header);
enum pmclog_state libpmc_record_decode(struct log_reader *r, const struct log_record *record,
				       struct pmclog_ev *ev);

#endif
