// SPDX-License-Identifier: MIT
/* A log's bytes, from a file, a pipe or pmclog_feed(). */
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "read.h"

#define BUFFER_SIZE (256 << 10)
#define SECTION_MAX (64 << 20)

void libpmc_input_open(struct log_input *in, int fd)
{
	struct stat64 file;

	*in = (struct log_input){ .fd = fd, .base = -1 };
	if (fd == PMCLOG_FD_NONE || fstat64(fd, &file) || !S_ISREG(file.st_mode))
		return;
	in->base = lseek64(fd, 0, SEEK_CUR);
	in->file_size = MAX(file.st_size - in->base, 0);
}

static enum pmclog_state cannot_read(struct log_reader *r)
{
	return libpmc_log_fail(r, errno, "cannot read the log: %m");
}

static enum pmclog_state receive_fed(struct log_input *in)
{
	size_t size = MIN(in->fed_size, in->capacity - in->end);

	if (!size)
		return in->fed_all ? PMCLOG_EOF : PMCLOG_REQUIRE_DATA;
	memcpy(in->buffer + in->end, in->fed, size);
	in->fed += size;
	in->fed_size -= size;
	in->end += size;
	return PMCLOG_OK;
}

static enum pmclog_state receive(struct log_reader *r)
{
	struct log_input *in = &r->input;
	ssize_t size;

	if (in->fd == PMCLOG_FD_NONE)
		return receive_fed(in);
	size = TEMP_FAILURE_RETRY(read(in->fd, in->buffer + in->end, in->capacity - in->end));
	if (size < 0)
		return errno == EAGAIN ? PMCLOG_REQUIRE_DATA : cannot_read(r);
	in->end += size;
	return size ? PMCLOG_OK : PMCLOG_EOF;
}

static int make_room(struct log_input *in, size_t size)
{
	if (size > in->capacity) {
		size_t capacity = MAX(size, BUFFER_SIZE);
		char *buffer = realloc(in->buffer, capacity);

		if (!buffer)
			return -1;
		in->buffer = buffer;
		in->capacity = capacity;
	}
	if (in->start) {
		memmove(in->buffer, in->buffer + in->start, in->end - in->start);
		in->end -= in->start;
		in->start = 0;
	}
	return 0;
}

static void drop_skipped(struct log_input *in)
{
	size_t size = MIN(in->to_skip, in->end - in->start);

	in->start += size;
	in->to_skip -= size;
}

/* Shows the next @size bytes, until the next call, without taking them. */
enum pmclog_state libpmc_input_peek(struct log_reader *r, size_t size, struct cursor *bytes)
{
	struct log_input *in = &r->input;

	while (in->end - in->start < size) {
		enum pmclog_state state;

		if (make_room(in, size))
			return libpmc_log_no_memory(r);
		state = receive(r);
		if (state != PMCLOG_OK)
			return state;
		drop_skipped(in);
	}
	*bytes = (struct cursor){ .at = in->buffer + in->start, .left = size };
	return PMCLOG_OK;
}

/* The same, into a struct of the caller's. */
enum pmclog_state libpmc_input_peek_copy(struct log_reader *r, void *to, size_t size)
{
	struct cursor bytes = {};
	enum pmclog_state state = libpmc_input_peek(r, size, &bytes);

	cursor_copy(&bytes, to, size);
	return state;
}

void libpmc_input_skip(struct log_input *in, uint64_t size)
{
	in->offset += size;
	in->to_skip += size;
	drop_skipped(in);
}

/* Before the first skip, the buffer and what is left of the feed are the log from its start. */
static void copy_from_memory(const struct log_input *in, struct log_section section, char *to)
{
	size_t buffered = 0;

	if (section.offset < in->end) {
		buffered = MIN(section.size, in->end - section.offset);
		memcpy(to, in->buffer + section.offset, buffered);
	}
	if (buffered < section.size)
		memcpy(to + buffered, in->fed + (section.offset + buffered - in->end),
		       section.size - buffered);
}

/*
 * Copies a section that the file's header names; the caller frees *@copy. PMCLOG_EOF
 * means that it lies beyond the end of the file, or further on in a stream.
 */
enum pmclog_state libpmc_input_load(struct log_reader *r, struct log_section section, char **copy)
{
	const struct log_input *in = &r->input;
	uint64_t reach = in->base < 0 ? in->end + in->fed_size : in->file_size;
	ssize_t size;

	*copy = NULL;
	if (section.offset > reach || section.size > reach - section.offset)
		return PMCLOG_EOF;
	if (section.size > SECTION_MAX)
		return libpmc_log_damaged(r, section.offset, "a section is too large");
	*copy = malloc(section.size + 1);
	if (!*copy)
		return libpmc_log_no_memory(r);
	if (in->base < 0) {
		copy_from_memory(in, section, *copy);
		return PMCLOG_OK;
	}
	size = pread64(in->fd, *copy, section.size, in->base + section.offset);
	if (size < 0)
		return cannot_read(r);
	return (size_t)size == section.size ? PMCLOG_OK : PMCLOG_EOF;
}
