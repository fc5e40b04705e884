// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <linux/perf_event.h>

#include "synth.h"

#define EVENTS_MAX   8
#define STACK_ROOM   16384
#define REGISTERS_64 0xff0fffULL

struct event {
	struct perf_event_attr attr;
	uint64_t id;
	const char *name;
};

struct synth {
	struct bytes data, build_ids;
	struct event events[EVENTS_MAX], *event;
	size_t nevents;
	bool pipe, unclosed;
	uint64_t time, cpu, period;
	char *line;
};

static void put(struct bytes *to, const void *data, size_t size)
{
	if (!size)
		return;
	if (to->size + size > to->capacity) {
		to->capacity = 2 * (to->size + size);
		to->data = realloc(to->data, to->capacity);
	}
	if (!to->data)
		errx(1, "out of memory");
	if (data)
		memcpy(to->data + to->size, data, size);
	else
		memset(to->data + to->size, 0, size);
	to->size += size;
}

static void put32(struct bytes *to, uint32_t value)
{
	put(to, &value, sizeof(value));
}

static void put64(struct bytes *to, uint64_t value)
{
	put(to, &value, sizeof(value));
}

static size_t padded(const char *text)
{
	return (strlen(text) + 8) & ~7UL;
}

static void put_string(struct bytes *to, const char *text)
{
	put(to, text, strlen(text));
	put(to, NULL, padded(text) - strlen(text));
}

static void put_hex(struct bytes *to, const char *hex, size_t room)
{
	size_t size = strlen(hex) / 2;

	for (size_t i = 0; i < size; i++)
		put(to, &(char){ strtol((char[]){ hex[2 * i], hex[2 * i + 1], 0 }, NULL, 16) }, 1);
	put(to, NULL, room > size ? room - size : 0);
}

static char *word(struct synth *s)
{
	if (!s->line)
		errx(1, "a command lacks an argument");
	return strsep(&s->line, " ");
}

static const char *rest(const struct synth *s)
{
	return s->line ? s->line : "";
}

static uint64_t number(struct synth *s)
{
	return strtoull(word(s), NULL, 0);
}

static size_t begin(struct bytes *to, uint32_t type, uint16_t misc)
{
	put(to, &(struct perf_event_header){ type, misc, 0 }, sizeof(struct perf_event_header));
	return to->size - sizeof(struct perf_event_header);
}

static void end(struct bytes *to, size_t start)
{
	uint16_t size = to->size - start;

	memcpy(to->data + start + offsetof(struct perf_event_header, size), &size, sizeof(size));
}

static bool has(const struct synth *s, uint64_t field)
{
	return s->event->attr.sample_type & field;
}

static void put_who_and_when(struct synth *s, uint32_t pid, uint32_t tid)
{
	put32(&s->data, pid);
	put32(&s->data, tid);
	put64(&s->data, s->time++);
	if (has(s, PERF_SAMPLE_CPU))
		put64(&s->data, s->cpu);
}

static void end_with_trailer(struct synth *s, size_t start)
{
	put_who_and_when(s, 0, 0);
	put64(&s->data, s->event->id);
	end(&s->data, start);
}

static void add_event(struct synth *s)
{
	struct event *e = &s->events[s->nevents++ % EVENTS_MAX];
	struct perf_event_attr *attr = &e->attr;
	size_t start;

	s->event = e;
	e->id = number(s);
	e->name = word(s);
	attr->size = sizeof(*attr);
	attr->type = strcmp(e->name, "dummy") ? PERF_TYPE_RAW : PERF_TYPE_SOFTWARE;
	attr->config = attr->type == PERF_TYPE_RAW ? 0xc0 : PERF_COUNT_SW_DUMMY;
	attr->sample_period = SYNTH_PERIOD;
	attr->sample_id_all = 1;
	attr->read_format = PERF_FORMAT_ID;
	attr->sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			    PERF_SAMPLE_TIME | (strstr(rest(s), "cpu") ? PERF_SAMPLE_CPU : 0) |
			    (strstr(rest(s), "period") ? PERF_SAMPLE_PERIOD : 0) |
			    (strstr(rest(s), "chain") ? PERF_SAMPLE_CALLCHAIN : 0);
	if (strstr(rest(s), "stack")) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr->sample_regs_user = REGISTERS_64;
		attr->sample_stack_user = STACK_ROOM;
	}
	if (!s->pipe)
		return;
	start = begin(&s->data, 64, 0);
	put(&s->data, attr, sizeof(*attr));
	put64(&s->data, e->id);
	end(&s->data, start);
	start = begin(&s->data, 78, 0);
	put64(&s->data, 2);
	put64(&s->data, e->id);
	put_string(&s->data, e->name);
	end(&s->data, start);
}

static void add_name(struct synth *s, bool exec)
{
	size_t start = begin(&s->data, PERF_RECORD_COMM, exec ? PERF_RECORD_MISC_COMM_EXEC : 0);
	uint32_t pid = number(s);

	put32(&s->data, pid);
	put32(&s->data, exec ? pid : number(s));
	put_string(&s->data, rest(s));
	end_with_trailer(s, start);
}

static void add_task(struct synth *s, bool fork)
{
	size_t start = begin(&s->data, fork ? PERF_RECORD_FORK : PERF_RECORD_EXIT, 0);
	uint32_t pid = number(s), tid = number(s);

	put32(&s->data, pid);
	put32(&s->data, fork ? number(s) : 1);
	put32(&s->data, tid);
	put32(&s->data, fork ? number(s) : 1);
	put64(&s->data, s->time);
	end_with_trailer(s, start);
}

static void add_mapping(struct synth *s, bool code)
{
	const int32_t pid = number(s);
	const uint64_t address = number(s), size = number(s), offset = number(s);
	char *file = word(s);
	const bool by_id = *file == 'b', old = pid == -1 && !by_id;
	size_t start = begin(&s->data, old ? PERF_RECORD_MMAP : PERF_RECORD_MMAP2,
			     (pid == -1 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER) |
				     (by_id ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0) |
				     (code ? 0 : PERF_RECORD_MISC_MMAP_DATA));

	strsep(&file, "=");
	put32(&s->data, pid);
	put32(&s->data, pid);
	put(&s->data, (uint64_t[]){ address, size, offset }, 24);
	if (by_id && file) {
		put32(&s->data, strlen(file) / 2);
		put_hex(&s->data, file, 20);
	} else if (!old) {
		put64(&s->data, 0);
		put64(&s->data, file ? strtoull(file, &file, 10) : 0);
		put64(&s->data, file && *file ? strtoull(file + 1, NULL, 10) : 0);
	}
	if (!old)
		put(&s->data, (uint32_t[]){ PROT_READ | (code ? PROT_EXEC : 0), MAP_PRIVATE }, 8);
	put_string(&s->data, rest(s));
	end_with_trailer(s, start);
}

static void add_build_id(struct synth *s)
{
	struct bytes *to = s->pipe ? &s->data : &s->build_ids;
	const char *hex = word(s);
	int mode = strstr(rest(s), "vmlinux") ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	size_t start = begin(to, 67, 0x8000 | mode);

	put32(to, -1);
	put_hex(to, hex, 20);
	put32(to, strlen(hex) / 2);
	put_string(to, rest(s));
	put32(to, 0);
	end(to, start);
}

static size_t begin_sample(struct synth *s, uint32_t pid, uint32_t tid, uint64_t ip)
{
	size_t start = begin(&s->data, PERF_RECORD_SAMPLE,
			     (int64_t)ip < 0 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);

	put64(&s->data, s->event->id);
	put64(&s->data, ip);
	put_who_and_when(s, pid, tid);
	if (has(s, PERF_SAMPLE_PERIOD))
		put64(&s->data, s->period);
	return start;
}

static void add_samples(struct synth *s)
{
	uint64_t count = number(s), pid = number(s), tid = number(s), ip = number(s), context = 0;
	struct bytes chain = {};

	for (uint64_t address = ip;; address = number(s)) {
		uint64_t mode = (int64_t)address < 0 ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;

		if (mode != context)
			put64(&chain, mode);
		context = mode;
		put64(&chain, address);
		if (!s->line)
			break;
	}
	while (count--) {
		size_t start = begin_sample(s, pid, tid, ip);

		if (has(s, PERF_SAMPLE_CALLCHAIN)) {
			put64(&s->data, chain.size / 8);
			put(&s->data, chain.data, chain.size);
		}
		end(&s->data, start);
	}
	free(chain.data);
}

static void add_stack(struct synth *s)
{
	uint64_t pid = number(s), bits = number(s), ip = number(s);
	size_t start = begin_sample(s, pid, pid, ip);

	if (has(s, PERF_SAMPLE_CALLCHAIN))
		put64(&s->data, 0);
	put64(&s->data, bits == 32 ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64);
	put_hex(&s->data, word(s), 8 * __builtin_popcountll(REGISTERS_64));
	put64(&s->data, STACK_ROOM);
	put_hex(&s->data, rest(s), STACK_ROOM);
	put64(&s->data, strlen(rest(s)) / 2);
	end(&s->data, start);
}

static void add_count(struct synth *s, bool at_switch)
{
	size_t start = begin(&s->data, PERF_RECORD_READ, at_switch * PERF_RECORD_MISC_SWITCH_OUT);

	put32(&s->data, number(s));
	put32(&s->data, number(s));
	put64(&s->data, number(s));
	put64(&s->data, s->event->id);
	end_with_trailer(s, start);
}

static void add_drop(struct synth *s, bool lost)
{
	size_t start = begin(&s->data, lost ? PERF_RECORD_LOST : PERF_RECORD_THROTTLE, 0);

	if (!lost)
		put64(&s->data, s->time);
	put64(&s->data, s->event->id);
	put64(&s->data, lost ? number(s) : 0);
	end_with_trailer(s, start);
}

static void use_event(struct synth *s, uint64_t id)
{
	for (size_t i = 0; i < s->nevents; i++)
		if (s->events[i].id == id)
			s->event = &s->events[i];
}

static void run_line(struct synth *s)
{
	const char *command = word(s);

#define IS(name) (!strcmp(command, name))
	if (IS("pipe"))
		s->pipe = true;
	else if (IS("unclosed"))
		s->unclosed = true;
	else if (IS("event"))
		add_event(s);
	else if (IS("use"))
		use_event(s, number(s));
	else if (IS("cpu"))
		s->cpu = number(s);
	else if (IS("period"))
		s->period = number(s);
	else if (IS("time"))
		s->time = number(s);
	else if (IS("comm") || IS("exec"))
		add_name(s, IS("exec"));
	else if (IS("fork") || IS("exit"))
		add_task(s, IS("fork"));
	else if (IS("map") || IS("data"))
		add_mapping(s, IS("map"));
	else if (IS("buildid"))
		add_build_id(s);
	else if (IS("sample"))
		add_samples(s);
	else if (IS("stack"))
		add_stack(s);
	else if (IS("count") || IS("switch"))
		add_count(s, IS("switch"));
	else if (IS("lost") || IS("throttle"))
		add_drop(s, IS("lost"));
	else if (IS("round"))
		end(&s->data, begin(&s->data, 68, 0));
	else if (IS("raw"))
		put_hex(&s->data, word(s), 0);
	else if (*command)
		errx(1, "unknown command '%s'", command);
}

/* BUILD_ID, ARCH and EVENT_DESC. */
static void put_features(struct bytes *log, const struct synth *s)
{
	struct bytes features[3] = { s->build_ids };
	uint64_t offset = log->size + 3 * 16;

	put32(&features[1], padded("x86_64"));
	put_string(&features[1], "x86_64");
	put32(&features[2], s->nevents);
	put32(&features[2], sizeof(struct perf_event_attr));
	for (const struct event *e = s->events; e < s->events + s->nevents; e++) {
		put(&features[2], &e->attr, sizeof(e->attr));
		put32(&features[2], 1);
		put32(&features[2], padded(e->name));
		put_string(&features[2], e->name);
		put64(&features[2], e->id);
	}
	for (int i = 0; i < 3; offset += features[i++].size)
		put(log, (uint64_t[]){ offset, features[i].size }, 16);
	for (int i = 0; i < 3; i++)
		put(log, features[i].data, features[i].size);
	free(features[1].data);
	free(features[2].data);
}

static void put_file_header(struct bytes *log, const struct synth *s)
{
	const uint64_t ids = 104, attrs = ids + 8 * s->nevents;
	const uint64_t attr_size = sizeof(struct perf_event_attr) + 16;
	const uint64_t header[12] = {
		ids,
		attr_size,
		attrs,
		attr_size * s->nevents,
		attrs + attr_size * s->nevents,
		s->data.size,
		0,
		0,
		s->unclosed ? 0 : 1 << 2 | 1 << 6 | 1 << 12,
	};

	put(log, header, sizeof(header));
	for (size_t i = 0; i < s->nevents; i++)
		put64(log, s->events[i].id);
	for (size_t i = 0; i < s->nevents; i++) {
		put(log, &s->events[i].attr, sizeof(s->events[i].attr));
		put(log, (uint64_t[]){ ids + 8 * i, 8 }, 16);
	}
}

struct bytes synth_log(const char *script)
{
	struct synth s = { .time = 1, .period = SYNTH_PERIOD };
	char *text = strdup(script), *lines = text;
	struct bytes log = {};

	s.event = s.events;
	while ((s.line = strsep(&lines, "\n")))
		run_line(&s);
	put(&log, "PERFILE2", 8);
	if (s.pipe)
		put64(&log, 16);
	else
		put_file_header(&log, &s);
	put(&log, s.data.data, s.data.size);
	if (!s.pipe && !s.unclosed)
		put_features(&log, &s);
	free(s.data.data);
	free(s.build_ids.data);
	free(text);
	return log;
}
