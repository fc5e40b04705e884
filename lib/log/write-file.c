// SPDX-License-Identifier: MIT
/*
 * The perf.data file, or perf's pipe format. A file's header is rewritten after
 * each round, so that the file opens however the recording ends.
 */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "device.h"

struct file_attr {
	struct perf_event_attr attr;
	struct log_section ids;
};

/* The header, then the attrs and their ids: the events' and the driver's own. */
#define DATA_OFFSET 24576

_Static_assert(sizeof(struct log_file_header) + (LOG_EVENTS_MAX + 1) * (sizeof(struct file_attr) +
									sizeof(uint64_t)) <=
		       DATA_OFFSET,
	       "the attrs must fit before the data");

static const char zeroes[8];

/* The driver's own comes last, as some readers take the first for the profile. */
static struct log_event event_at(unsigned int index, uint64_t regs)
{
	struct log_event event = {
		.attr = {
			.type = PERF_TYPE_SOFTWARE,
			.size = sizeof(event.attr),
			.config = PERF_COUNT_SW_DUMMY,
			.sample_period = 1,
			.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
				       PERF_SAMPLE_TIME | PERF_SAMPLE_CPU,
			.read_format = PERF_FORMAT_ID,
			.exclude_kernel = 1,
			.mmap = 1, .mmap2 = 1, .comm = 1, .comm_exec = 1, .task = 1,
		},
		.id = PMC_LOG_ID,
		.name = "dummy",
	};

	if (index < libpmc.logging.nevents)
		event = libpmc.logging.events[index];
	event.attr.sample_id_all = 1;
	event.attr.use_clockid = 1;
	event.attr.clockid = CLOCK_MONOTONIC;
	if (event.attr.sample_type & PERF_SAMPLE_REGS_USER)
		event.attr.sample_regs_user = regs;
	return event;
}

/* Returns how much it wrote, and sets errno if that is not all. @offset counts only in a file. */
static size_t write_all(const struct log_output *output, const char *data, size_t size,
			uint64_t offset)
{
	size_t done = 0;

	while (done < size) {
		ssize_t n = output->is_file ? pwrite(output->fd, data + done, size - done,
						     (off_t)(offset + done)) :
					      write(output->fd, data + done, size - done);

		if (n > 0) {
			done += n;
		} else if (n < 0 && errno == EAGAIN) {
			poll(&(struct pollfd){ .fd = output->fd, .events = POLLOUT }, 1, -1);
		} else if (!n || errno != EINTR) {
			errno = n ? errno : EIO;
			break;
		}
	}
	return done;
}

/* Drops the lock meanwhile: the thread that would empty a full pipe may want it. */
static size_t put_anyway(struct log_output *output, const void *data, size_t size, uint64_t offset)
{
	size_t done;
	int error;

	pthread_mutex_unlock(&libpmc.logging.lock);
	done = write_all(output, data, size, offset);
	error = done < size ? errno : 0;
	pthread_mutex_lock(&libpmc.logging.lock);
	output->error = output->error ?: error;
	return done;
}

static size_t put(struct log_output *output, const void *data, size_t size, uint64_t offset)
{
	return output->error ? 0 : put_anyway(output, data, size, offset);
}

/* The size of those that end within @limit, which is less than that of them all. */
static size_t whole_records(const char *records, size_t limit)
{
	for (size_t size = 0, next;; size = next) {
		next = size + ((const struct perf_event_header *)(records + size))->size;
		if (next > limit)
			return size;
	}
}

/* If the disk fills up, the log keeps each record that fitted. */
void libpmc_output_records(struct log_output *output, const void *records, size_t size)
{
	size_t done = put(output, records, size, DATA_OFFSET + output->data_size);

	output->data_size += done && done < size ? whole_records(records, done) : done;
}

void libpmc_put_record(FILE *out, struct perf_event_header *head, const char *name,
		       const struct log_trailer *trailer)
{
	size_t head_size = head->size, length = strlen(name), padding = 8 - length % 8;

	head->size += length + padding + (trailer ? sizeof(*trailer) : 0);
	fwrite(head, head_size, 1, out);
	fwrite(name, length, 1, out);
	fwrite(zeroes, padding, 1, out);
	if (trailer)
		fwrite(trailer, sizeof(*trailer), 1, out);
}

/* In one write, so that the header and the attrs never disagree; even after an error. */
static void put_header(struct log_output *output, uint64_t regs, uint64_t features)
{
	unsigned int n = output->events_written + 1;
	uint64_t buffer[DATA_OFFSET / sizeof(uint64_t)];
	struct log_file_header *header = (struct log_file_header *)buffer;
	struct file_attr *attrs = (struct file_attr *)(header + 1);
	uint64_t *ids = (uint64_t *)(attrs + n);

	*header = (struct log_file_header){
		.magic = LOG_MAGIC,
		.size = sizeof(*header),
		.attr_size = sizeof(*attrs),
		.attrs = { sizeof(*header), n * sizeof(*attrs) },
		.data = { DATA_OFFSET, output->data_size },
		.features = { features },
	};
	for (unsigned int i = 0; i < n; i++) {
		struct log_event event = event_at(i < n - 1 ? i : LOG_EVENTS_MAX, regs);

		ids[i] = event.id;
		attrs[i] = (struct file_attr){ event.attr,
					       { (char *)&ids[i] - (char *)buffer, sizeof(*ids) } };
	}
	put_anyway(output, buffer, (char *)(ids + n) - (char *)buffer, 0);
}

static void announce_event(const struct log_output *output, FILE *out, struct log_event event)
{
	struct perf_event_header header = {
		LOG_RECORD_ATTR, 0, sizeof(header) + sizeof(event.attr) + sizeof(event.id)
	};
	struct log_event_update update = {
		.header = { LOG_RECORD_EVENT_UPDATE, 0, sizeof(update) },
		.type = LOG_EVENT_UPDATE_NAME,
		.id = event.id,
	};

	if (!output->is_file) {
		fwrite(&header, sizeof(header), 1, out);
		fwrite(&event.attr, sizeof(event.attr), 1, out);
		fwrite(&event.id, sizeof(event.id), 1, out);
	}
	/* In a file too, as one that is cut short has no other place for the names. */
	libpmc_put_record(out, &update.header, event.name, NULL);
}

static void announce_events(struct log_output *output, uint64_t regs)
{
	size_t size = 0;
	char *data = NULL;
	FILE *out = open_memstream(&data, &size);

	for (; out && output->events_written < libpmc.logging.nevents; output->events_written++)
		announce_event(output, out, event_at(output->events_written, regs));
	if (out && !output->begun)
		announce_event(output, out, event_at(LOG_EVENTS_MAX, regs));
	output->begun = true;
	if (!out || fclose(out))
		output->error = output->error ?: ENOMEM;
	libpmc_output_records(output, data, size);
	free(data);
}

/* From a copy, as others may add to it while the lock is dropped. */
static void put_backlog(struct log_output *output)
{
	bool whole = !fflush(output->backlog) && !ferror(output->backlog);
	size_t size = output->backlog_size;
	char *copy = whole ? malloc(size) : NULL;

	if (copy)
		memcpy(copy, output->backlog_data, size);
	rewind(output->backlog);
	if (copy)
		libpmc_output_records(output, copy, size);
	else
		output->error = output->error ?: ENOMEM;
	free(copy);
}

/* Writes what the next records from the rings rely on. */
void libpmc_output_prepare(struct log_output *output, uint64_t regs)
{
	if (!output->begun || output->events_written < libpmc.logging.nevents)
		announce_events(output, regs);
	if (ftello(output->backlog))
		put_backlog(output);
}

void libpmc_output_end_round(struct log_output *output, uint64_t regs)
{
	const struct perf_event_header round = { LOG_RECORD_FINISHED_ROUND, 0, sizeof(round) };

	libpmc_output_records(output, &round, sizeof(round));
	if (output->is_file)
		put_header(output, regs, 0);
}

static void put_u32(FILE *out, uint32_t value)
{
	fwrite(&value, sizeof(value), 1, out);
}

static void put_string(FILE *out, const char *text)
{
	size_t length = strlen(text), padding = 8 - length % 8;

	put_u32(out, length + padding);
	fwrite(text, length, 1, out);
	fwrite(zeroes, padding, 1, out);
}

static void put_feature(FILE *out, enum log_feature feature, unsigned int nevents, uint64_t regs)
{
	struct utsname system;

	if (feature != LOG_FEATURE_EVENT_DESC) {
		uname(&system);
		return put_string(out,
				  feature == LOG_FEATURE_ARCH ? system.machine : system.release);
	}
	put_u32(out, nevents + 1);
	put_u32(out, sizeof(struct perf_event_attr));
	for (unsigned int i = 0; i <= nevents; i++) {
		struct log_event event = event_at(i < nevents ? i : LOG_EVENTS_MAX, regs);

		fwrite(&event.attr, sizeof(event.attr), 1, out);
		put_u32(out, 1);
		put_string(out, event.name);
		fwrite(&event.id, sizeof(event.id), 1, out);
	}
}

/* The features follow the data, so they can be written only now. */
void libpmc_output_finish(struct log_output *output, uint64_t regs)
{
	static const enum log_feature features[] = { LOG_FEATURE_OSRELEASE, LOG_FEATURE_ARCH,
						     LOG_FEATURE_EVENT_DESC };
	struct log_section sections[ARRAY_SIZE(features)];
	uint64_t table = DATA_OFFSET + output->data_size, start = table + sizeof(sections),
		 bits = 0;
	size_t size = 0;
	char *data = NULL;
	FILE *out;

	/* A reader holds a round's records back until the next has ended. */
	if (!output->is_file)
		return libpmc_output_end_round(output, regs);
	out = open_memstream(&data, &size);
	for (size_t i = 0; out && i < ARRAY_SIZE(features); i++) {
		sections[i].offset = start + ftello(out);
		put_feature(out, features[i], output->events_written, regs);
		sections[i].size = start + ftello(out) - sections[i].offset;
		bits |= 1ULL << features[i];
	}
	if (!out || fclose(out))
		output->error = output->error ?: ENOMEM;
	put(output, sections, sizeof(sections), table);
	put(output, data, size, start);
	free(data);
	if (!output->error)
		put_header(output, regs, bits);
	/* Whoever writes to the descriptor next must not overwrite the log. */
	lseek(output->fd, (off_t)(start + size), SEEK_SET);
}

void libpmc_output_close(struct log_output *output)
{
	if (output->backlog)
		fclose(output->backlog);
	free(output->backlog_data);
	/* Some file systems report a full disk only here. */
	if (output->fd >= 0 && close(output->fd) && !output->error)
		output->error = errno;
}

/* Returns an errno. The caller closes @output either way. */
int libpmc_output_open(struct log_output *output, int fd)
{
	const struct log_pipe_header header = { LOG_MAGIC, sizeof(header) };

	*output = (struct log_output){ .fd = libpmc_own_copy(fd) };
	if (output->fd < 0)
		return errno;
	output->backlog = open_memstream(&output->backlog_data, &output->backlog_size);
	if (!output->backlog)
		return errno;

	output->is_file = !lseek(fd, 0, SEEK_CUR) && !(fcntl(fd, F_GETFL) & O_APPEND);
	if (output->is_file)
		put_header(output, 0, 0);
	else
		put(output, &header, sizeof(header), 0);
	return output->error;
}
