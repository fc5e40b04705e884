/* SPDX-License-Identifier: MIT */
/* The events of a JSON file. */
#ifndef LIBPMC_FILE_H
#define LIBPMC_FILE_H

#include "catalog.h"

/* A file's events are kept field by field, as where a field goes depends on the CPU. */
enum field {
	FIELD_EVENT,
	FIELD_UMASK,
	FIELD_CMASK,
	FIELD_INV,
	FIELD_EDGE,
	FIELD_ANYTHREAD,
	FIELD_EQUAL,
	FIELD_CORE_ID,
	FIELD_ALL_SLICES,
	FIELD_ALL_CORES,
	FIELD_SLICE_ID,
	FIELD_THREAD_MASK,
	FIELD_COUNT,
};

struct field_info {
	const char *key;
	uint64_t bits; /* for libpmc_field_bits() */
	uint32_t max;
};

extern const struct field_info libpmc_fields[FIELD_COUNT];

struct file_event {
	char *name;
	char *description;
	char *foreign_unit;	/* a "Unit" that pmc does not drive, or NULL */
	enum unit unit;		/* UNIT_IAP stands for the core's unit, on AMD too */
	unsigned int core_type; /* a CORE_TYPE_*, or zero for any */
	uint32_t fields[FIELD_COUNT];
	uint32_t given; /* a bit for each field that the file has */
	uint32_t rows, rows_without_smt;
	uint64_t msr, extra;
};

struct file_events {
	struct file_event *events;
	size_t n;
};

/* text.c: reads a whole file as UTF-8. The caller frees the result; NULL on error. */
char *libpmc_read_text(const char *path, size_t *size);

/* json.c: appends the events in @text. Needs the catalog's lock. */
int libpmc_parse_events(const char *path, const char *text, size_t size, struct file_events *list);

#endif
