// SPDX-License-Identifier: MIT
/* pmclog_read(): splits the input into records, and hands out events in their order. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "read.h"

/* Types up to here may be a newer writer's, and are skipped. Others are damage. */
#define RECORD_TYPE_MAX 127

enum pmclog_state libpmc_log_fail(struct log_reader *r, int error, const char *format, ...)
{
	va_list args;

	r->error = error;
	va_start(args, format);
	vsnprintf(r->message, sizeof(r->message), format, args);
	va_end(args);
	return PMCLOG_ERROR;
}

enum pmclog_state libpmc_log_damaged(struct log_reader *r, uint64_t offset, const char *what)
{
	return libpmc_log_fail(r, EBADMSG, "the log is damaged at offset %" PRIu64 ": %s", offset,
			       what);
}

enum pmclog_state libpmc_log_no_memory(struct log_reader *r)
{
	return libpmc_log_fail(r, ENOMEM, "out of memory while reading the log");
}

static enum pmclog_state queue_record(struct log_reader *r, const void *bytes, size_t size)
{
	struct log_record record = { .offset = r->input.offset,
				     .header = libpmc_queue_buffer(&r->queue, size) };
	enum pmclog_state state;

	if (!record.header)
		return libpmc_log_no_memory(r);
	memcpy(record.header, bytes, size);
	state = libpmc_record_identify(r, &record);
	if (state == PMCLOG_OK && libpmc_queue_add(&r->queue, &record))
		state = libpmc_log_no_memory(r);
	if (state != PMCLOG_OK)
		free(record.header);
	return state;
}

/* What follows a record without counting in its size. */
static uint64_t payload_size(const struct perf_event_header *header, const char *record)
{
	struct cursor bytes = { record + sizeof(*header), header->size - sizeof(*header), false };

	if (header->type == LOG_RECORD_TRACING_DATA)
		return cursor_u32(&bytes);
	return header->type == LOG_RECORD_AUXTRACE ? cursor_u64(&bytes) : 0;
}

static enum pmclog_state route_record(struct log_reader *r, const struct perf_event_header *header,
				      const char *record)
{
	if (libpmc_record_is_event(header))
		return queue_record(r, record, header->size);
	if (header->type == LOG_RECORD_COMPRESSED || header->type == LOG_RECORD_COMPRESSED2)
		return libpmc_log_fail(r, ENOTSUP, "the log is compressed; record without -z");
	if (header->type != LOG_RECORD_FINISHED_ROUND)
		return libpmc_header_record(r, (struct cursor){ record, header->size, false });
	libpmc_queue_finish_round(&r->queue);
	return PMCLOG_OK;
}

static const char *framing_fault(const struct log_reader *r, const struct perf_event_header *header)
{
	if (!header->type || header->type > RECORD_TYPE_MAX)
		return "a record has an impossible type";
	if (header->size < sizeof(*header) ||
	    (header->type < LOG_RECORD_ATTR && header->size % sizeof(uint64_t)))
		return "a record has an impossible size";
	if (header->size > r->data_end - r->input.offset)
		return "a record runs past the end of the data";
	return NULL;
}

static enum pmclog_state take_record(struct log_reader *r)
{
	struct perf_event_header header;
	enum pmclog_state state;
	struct cursor bytes;
	const char *fault;
	uint64_t payload;

	r->whole_end = r->input.offset;
	if (r->input.offset == r->data_end)
		return PMCLOG_EOF;
	state = libpmc_input_peek_copy(r, &header, sizeof(header));
	if (state != PMCLOG_OK)
		return state;
	fault = framing_fault(r, &header);
	if (fault)
		return r->open_ended ? PMCLOG_EOF : libpmc_log_damaged(r, r->input.offset, fault);
	state = libpmc_input_peek(r, header.size, &bytes);
	if (state != PMCLOG_OK)
		return state;
	payload = payload_size(&header, bytes.at);
	if (payload > r->data_end - r->input.offset - header.size)
		return libpmc_log_damaged(r, r->input.offset,
					  "a trace runs past the end of the data");
	state = route_record(r, &header, bytes.at);
	if (state == PMCLOG_OK)
		libpmc_input_skip(&r->input, header.size + payload);
	return state;
}

static void finish(struct log_reader *r, enum pmclog_state end)
{
	const struct log_input *in = &r->input;

	r->end = end;
	/* A pipe has no closing record: one that ends between records counts as complete. */
	if (r->is_pipe)
		r->closed = in->start == in->end && !in->to_skip;
	else if (in->offset != r->data_end)
		r->closed = false;
	libpmc_queue_release_all(&r->queue);
}

/* Reads until a record is ready or the log has ended. Fails if it has to wait. */
static int fill_queue(struct log_reader *r)
{
	while (r->queue.head == r->queue.ready && r->end == PMCLOG_OK) {
		enum pmclog_state state = r->has_header ? take_record(r) : libpmc_header_read(r);

		if (state == PMCLOG_REQUIRE_DATA)
			return -1;
		if (state != PMCLOG_OK)
			finish(r, state);
	}
	return 0;
}

static enum pmclog_state initialize(const struct log_reader *r, struct pmclog_ev *ev)
{
	ev->pl_type = PMCLOG_TYPE_INITIALIZE;
	ev->pl_u.pl_i = (struct pmclog_ev_initialize){ .pl_version = LOG_VERSION,
						       .pl_arch = PMC_CPU_GENERIC };
	memcpy(ev->pl_u.pl_i.pl_cpuid, r->catalog.cpuid, sizeof(r->catalog.cpuid));
	return PMCLOG_OK;
}

static enum pmclog_state announce(struct log_reader *r, struct log_attr *a, struct pmclog_ev *ev)
{
	ev->pl_type = PMCLOG_TYPE_PMCALLOCATE;
	ev->pl_u.pl_a = (struct pmclog_ev_pmcallocate){
		.pl_evname = libpmc_catalog_settle_name(a),
		.pl_rate = a->attr.sample_period,
		.pl_event = a->attr.config,
		.pl_flags = (a->attr.inherit ? PMC_F_DESCENDANTS : 0) |
			    (a->attr.sample_type & PERF_SAMPLE_CALLCHAIN ? PMC_F_CALLCHAIN : 0),
		.pl_pmcid = a->pmcid,
		.pl_by_frequency = a->attr.freq,
	};
	return ev->pl_u.pl_a.pl_evname ? PMCLOG_OK : libpmc_log_no_memory(r);
}

static enum pmclog_state conclude(struct log_reader *r, struct pmclog_ev *ev)
{
	ev->pl_offset = r->whole_end;
	if (r->end == PMCLOG_EOF && r->closed) {
		r->closed = false;
		ev->pl_type = PMCLOG_TYPE_CLOSELOG;
		return PMCLOG_OK;
	}
	/* As on FreeBSD, a fed reader keeps asking: here for the features, which it drops. */
	r->input.fed_size = 0;
	if (r->end == PMCLOG_EOF && r->input.fd == PMCLOG_FD_NONE && !r->input.fed_all)
		return PMCLOG_REQUIRE_DATA;
	return r->end;
}

/* The made-up events wait for the first real one, as a pipe names its PMCs after their attrs. */
static enum pmclog_state next_event(struct log_reader *r, struct pmclog_ev *ev)
{
	struct log_catalog *catalog = &r->catalog;
	const struct log_record *record;

	if (fill_queue(r))
		return PMCLOG_REQUIRE_DATA;
	if (r->has_header && !r->count)
		return initialize(r, ev);
	while (r->has_header && catalog->announced < catalog->nattrs) {
		struct log_attr *attr = catalog->attrs[catalog->announced++];

		if (!log_attr_is_dummy(attr))
			return announce(r, attr, ev);
	}
	record = libpmc_queue_next(&r->queue);
	return record ? libpmc_record_decode(r, record, ev) : conclude(r, ev);
}

int pmclog_read(void *reader, struct pmclog_ev *ev)
{
	struct log_reader *r = reader;

	memset(ev, 0, offsetof(struct pmclog_ev, pl_u));
	ev->pl_state = next_event(r, ev);
	ev->pl_count = r->count += ev->pl_state == PMCLOG_OK;
	switch (ev->pl_state) {
	case PMCLOG_OK:
		return 0;
	case PMCLOG_REQUIRE_DATA:
		return libpmc_fail(EAGAIN, "the log's next event has not arrived yet");
	case PMCLOG_EOF:
		return libpmc_fail(ENODATA, "the log has no more events");
	default:
		r->end = PMCLOG_ERROR;
		r->catalog.announced = r->catalog.nattrs;
		libpmc_queue_free(&r->queue);
		return libpmc_fail(r->error, "%s", r->message);
	}
}

int pmclog_feed(void *reader, char *data, int len)
{
	struct log_input *in = &((struct log_reader *)reader)->input;

	if (in->fd != PMCLOG_FD_NONE)
		return libpmc_fail(EINVAL, "only a reader of PMCLOG_FD_NONE can be fed");
	if (!data) {
		in->fed_all = true;
		return 0;
	}
	if (len < 0 || in->fed_all)
		return libpmc_fail(EINVAL, "cannot feed a negative length, or after the end");
	if (in->fed_size)
		return libpmc_fail(EBUSY, "read until PMCLOG_REQUIRE_DATA before feeding more");
	in->fed = data;
	in->fed_size = len;
	return 0;
}

void *pmclog_open(int fd)
{
	struct log_reader *r = calloc(1, sizeof(*r));

	if (!r) {
		libpmc_fail(ENOMEM, "out of memory for a log reader");
		return NULL;
	}
	libpmc_input_open(&r->input, fd);
	return r;
}

void pmclog_close(void *reader)
{
	struct log_reader *r = reader;

	if (!r)
		return;
	libpmc_queue_free(&r->queue);
	libpmc_catalog_free(&r->catalog);
	free(r->input.buffer);
	free(r);
}
