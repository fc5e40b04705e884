// SPDX-License-Identifier: GPL-2.0-only
/* Counts the samples in a log, in either of perf's formats. */
#include <linux/perf_event.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "sampler.h"

struct file_header {
	struct pipe_header start;
	uint64_t attr_size, attrs_offset, attrs_size, data_offset, data_size;
};

static long count_between(const char *next, const char *end, size_t least_size)
{
	long samples = 0;

	while (next < end) {
		const struct perf_event_header *record = (const void *)next;

		expect(record->size >= sizeof(*record), "the log is damaged");
		samples += record->type == PERF_RECORD_SAMPLE && record->size >= least_size;
		next += record->size;
	}
	return samples;
}

long count_samples(int log, size_t least_size)
{
	const struct file_header *header;
	uint64_t start, end;
	struct stat file;
	long samples;

	must(fstat(log, &file));
	header = mmap(NULL, file.st_size, PROT_READ, MAP_SHARED, log, 0);
	expect(header != MAP_FAILED && header->start.magic == LOG_MAGIC, "there is no log");
	start = sizeof(header->start);
	end = file.st_size;
	if (header->start.size > sizeof(header->start)) {
		start = header->data_offset;
		end = start + header->data_size;
	}
	expect(end <= (uint64_t)file.st_size, "the log is cut short");
	samples = count_between((const char *)header + start, (const char *)header + end,
				least_size);
	munmap((void *)header, file.st_size);
	return samples;
}
