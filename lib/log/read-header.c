// SPDX-License-Identifier: MIT
/* A log's description of itself: a file's header and features, or the records that stand in. */
#include <byteswap.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "read.h"

/* A stream that is in the file format is buffered up to its data. */
#define PREAMBLE_MAX (16 << 20)

/* The parsers return -1 for lack of memory, and leave damage in the cursor. */

static int parse_build_id(struct log_catalog *catalog, struct cursor *c)
{
	struct log_build_id record;
	struct cursor rest;
	const char *path;
	size_t size;
	int mode;

	cursor_copy(c, &record, sizeof(record));
	rest = cursor_split(c, MAX(record.header.size, sizeof(record)) - sizeof(record));
	path = cursor_string(&rest);
	size = record.header.misc & LOG_MISC_BUILD_ID_SIZE ? record.size : sizeof(record.id);
	c->overrun |= rest.overrun || size > sizeof(record.id);
	mode = record.header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	if (c->overrun || mode == PERF_RECORD_MISC_GUEST_KERNEL ||
	    mode == PERF_RECORD_MISC_GUEST_USER)
		return 0;
	/* perf lists the kernel under the path of its vmlinux, if it finds one. */
	if (mode == PERF_RECORD_MISC_KERNEL && path[0] == '/' && !strstr(path, ".ko"))
		path = LOG_KERNEL_NAME;
	return libpmc_catalog_add_build_id(catalog, path, record.id, size);
}

static const char *parse_string(struct cursor *c)
{
	struct cursor bytes = cursor_split(c, cursor_u32(c));
	const char *text = cursor_string(&bytes);

	c->overrun |= bytes.overrun;
	return text;
}

static int parse_event_names(struct log_catalog *catalog, struct cursor *c)
{
	uint32_t count = cursor_u32(c), attr_size = cursor_u32(c);

	for (uint32_t i = 0; i < count && !c->overrun; i++) {
		struct log_attr *attr;
		struct cursor ids;
		const char *name;
		uint64_t nids;

		cursor_take(c, attr_size, 1);
		nids = cursor_u32(c);
		name = parse_string(c);
		ids = cursor_split(c, nids * sizeof(uint64_t));
		if (nids)
			attr = libpmc_catalog_attr(catalog, cursor_u64(&ids));
		else
			attr = i < catalog->nattrs ? catalog->attrs[i] : NULL;
		if (libpmc_catalog_name(attr, name))
			return -1;
	}
	return 0;
}

static int parse_feature(struct log_catalog *catalog, uint64_t feature, struct cursor *c)
{
	switch (feature) {
	case LOG_FEATURE_BUILD_ID:
		while (c->left && !c->overrun)
			if (parse_build_id(catalog, c))
				return -1;
		return 0;
	case LOG_FEATURE_CPUID:
		snprintf(catalog->cpuid, sizeof(catalog->cpuid), "%s", parse_string(c));
		return 0;
	case LOG_FEATURE_EVENT_DESC:
		return parse_event_names(catalog, c);
	default:
		return 0;
	}
}

static int parse_attr_record(struct log_catalog *catalog, struct cursor *c)
{
	struct cursor peek = *c, attr;
	uint32_t size;

	cursor_take(&peek, offsetof(struct perf_event_attr, size), 1);
	size = cursor_u32(&peek);
	attr = cursor_split(c, size ? size : PERF_ATTR_SIZE_VER0);
	c->overrun |= attr.left < PERF_ATTR_SIZE_VER0;
	return c->overrun ? 0 : libpmc_catalog_add_attr(catalog, attr, *c);
}

static int parse_event_update(struct log_catalog *catalog, struct cursor *c)
{
	struct log_event_update update;

	cursor_copy(c, &update, sizeof(update));
	if (update.type != LOG_EVENT_UPDATE_NAME)
		return 0;
	return libpmc_catalog_name(libpmc_catalog_attr(catalog, update.id), cursor_string(c));
}

/* Takes in a record of the writer's own, which is at the input's offset. */
enum pmclog_state libpmc_header_record(struct log_reader *r, struct cursor record)
{
	struct perf_event_header header;
	struct cursor body = record;
	int ret = 0;

	cursor_copy(&body, &header, sizeof(header));
	if (header.type == LOG_RECORD_ATTR)
		ret = parse_attr_record(&r->catalog, &body);
	else if (header.type == LOG_RECORD_FEATURE)
		ret = parse_feature(&r->catalog, cursor_u64(&body), &body);
	else if (header.type == LOG_RECORD_BUILD_ID)
		ret = parse_build_id(&r->catalog, &record);
	else if (header.type == LOG_RECORD_EVENT_UPDATE)
		ret = parse_event_update(&r->catalog, &record);
	if (ret)
		return libpmc_log_no_memory(r);
	if (record.overrun || body.overrun)
		return libpmc_log_damaged(r, r->input.offset, "a record's fields do not fit it");
	return PMCLOG_OK;
}

static enum pmclog_state load_attr(struct log_reader *r, struct cursor entry)
{
	struct cursor attr = cursor_split(&entry, entry.left - sizeof(struct log_section));
	struct log_section section;
	enum pmclog_state state;
	char *ids;

	cursor_copy(&entry, &section, sizeof(section));
	state = libpmc_input_load(r, section, &ids);
	if (state == PMCLOG_OK &&
	    libpmc_catalog_add_attr(&r->catalog, attr, (struct cursor){ ids, section.size, false }))
		state = libpmc_log_no_memory(r);
	free(ids);
	return state;
}

static enum pmclog_state load_attrs(struct log_reader *r, const struct log_file_header *header)
{
	struct cursor c = { .left = header->attrs.size };
	enum pmclog_state state;
	char *attrs;

	if (header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(struct log_section) ||
	    header->attrs.size % header->attr_size)
		return libpmc_log_damaged(r, offsetof(struct log_file_header, attr_size),
					  "the event descriptions have an impossible size");
	state = libpmc_input_load(r, header->attrs, &attrs);
	c.at = attrs;
	while (state == PMCLOG_OK && c.left)
		state = load_attr(r, cursor_split(&c, header->attr_size));
	free(attrs);
	return state;
}

static enum pmclog_state load_feature(struct log_reader *r, int feature, struct log_section section)
{
	struct cursor c = { .left = section.size };
	enum pmclog_state state;
	char *bytes;

	state = libpmc_input_load(r, section, &bytes);
	c.at = bytes;
	if (state == PMCLOG_OK && parse_feature(&r->catalog, feature, &c))
		state = libpmc_log_no_memory(r);
	else if (c.overrun)
		state = libpmc_log_damaged(r, section.offset, "a feature's fields do not fit it");
	free(bytes);
	return state;
}

/* All that we use are among the first 64. */
static enum pmclog_state load_features(struct log_reader *r, uint64_t features)
{
	struct log_section table = { r->data_end, __builtin_popcountll(features) * sizeof(table) };
	const uint64_t wanted = 1 << LOG_FEATURE_BUILD_ID | 1 << LOG_FEATURE_CPUID |
				1 << LOG_FEATURE_EVENT_DESC;
	struct cursor c = { .left = table.size };
	enum pmclog_state state;
	char *sections;

	state = libpmc_input_load(r, table, &sections);
	c.at = sections;
	for (; features && state == PMCLOG_OK; features &= features - 1) {
		int feature = __builtin_ctzll(features);
		struct log_section section;

		cursor_copy(&c, &section, sizeof(section));
		if (wanted >> feature & 1)
			state = load_feature(r, feature, section);
	}
	free(sections);
	return state;
}

static void find_data_end(struct log_reader *r, const struct log_file_header *header)
{
	const struct log_input *in = &r->input;

	r->open_ended = __builtin_add_overflow(header->data.offset, header->data.size,
					       &r->data_end) ||
			!header->data.size || (in->base >= 0 && r->data_end > in->file_size);
	if (r->open_ended)
		r->data_end = UINT64_MAX;
	r->closed = !r->open_ended && header->features[0];
}

static enum pmclog_state read_file_header(struct log_reader *r)
{
	struct log_file_header header;
	enum pmclog_state state;
	struct cursor c;

	state = libpmc_input_peek_copy(r, &header, sizeof(header));
	if (state != PMCLOG_OK)
		return state;
	if (header.data.offset < sizeof(header) || header.data.offset > PREAMBLE_MAX)
		return libpmc_log_damaged(r, offsetof(struct log_file_header, data),
					  "the data have an impossible offset");
	state = libpmc_input_peek(r, header.data.offset, &c);
	if (state != PMCLOG_OK)
		return state;
	find_data_end(r, &header);

	/* Attrs that are out of reach may yet come as records. */
	if (load_attrs(r, &header) == PMCLOG_ERROR)
		return PMCLOG_ERROR;
	if (r->closed)
		state = load_features(r, header.features[0]);
	if (state == PMCLOG_ERROR)
		return state;
	if (state == PMCLOG_EOF && r->input.base >= 0)
		r->closed = false;
	libpmc_input_skip(&r->input, header.data.offset);
	return PMCLOG_OK;
}

static enum pmclog_state read_either_header(struct log_reader *r)
{
	struct log_pipe_header header;
	enum pmclog_state state;

	state = libpmc_input_peek_copy(r, &header, sizeof(header));
	if (state != PMCLOG_OK)
		return state;
	if (header.magic == bswap_64(LOG_MAGIC))
		return libpmc_log_fail(r, ENOTSUP, "the log is from a big-endian machine");
	if (header.magic != LOG_MAGIC)
		return libpmc_log_fail(r, EBADMSG, "not a log: it has no PERFILE2 at offset 0");
	if (header.size == sizeof(struct log_file_header))
		return read_file_header(r);
	if (header.size != sizeof(header))
		return libpmc_log_damaged(r, offsetof(struct log_pipe_header, size),
					  "the header has an impossible size");
	r->is_pipe = true;
	r->data_end = UINT64_MAX;
	libpmc_input_skip(&r->input, sizeof(header));
	return PMCLOG_OK;
}

/* Takes nothing from the input until it has the whole header, so it can be tried again. */
enum pmclog_state libpmc_header_read(struct log_reader *r)
{
	enum pmclog_state state = read_either_header(r);

	if (state == PMCLOG_EOF && !r->input.end)
		return libpmc_log_fail(r, EBADMSG, "the log is empty");
	if (state == PMCLOG_EOF)
		return libpmc_log_damaged(r, r->input.end, "it ends within its header");
	r->has_header = state == PMCLOG_OK;
	return state;
}
