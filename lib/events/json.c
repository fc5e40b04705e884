// SPDX-License-Identifier: MIT
/* Reads Intel's perfmon JSON and Linux's pmu-events JSON, through Jansson. */
#include <dlfcn.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#include "file.h"

const struct field_info libpmc_fields[FIELD_COUNT] = {
	[FIELD_EVENT] = { "EventCode", PMC_SELECT_EVENT, 0x3fff },
	[FIELD_UMASK] = { "UMask", PMC_SELECT_UMASK, 0xffff },
	[FIELD_CMASK] = { "CounterMask", PMC_SELECT_CMASK, 0xff },
	[FIELD_INV] = { "Invert", PMC_SELECT_INV, 1 },
	[FIELD_EDGE] = { "EdgeDetect", PMC_SELECT_EDGE, 1 },
	[FIELD_ANYTHREAD] = { "AnyThread", PMC_SELECT_ANYTHREAD, 1 },
	[FIELD_EQUAL] = { "Equal", BIT(36), 1 },
	[FIELD_CORE_ID] = { "CoreId", L3_CORE_ID, 7 },
	[FIELD_ALL_SLICES] = { "EnAllSlices", L3_ALL_SLICES, 1 },
	[FIELD_ALL_CORES] = { "EnAllCores", L3_ALL_CORES, 1 },
	[FIELD_SLICE_ID] = { "SliceId", L3_SLICE_ID, 7 },
	[FIELD_THREAD_MASK] = { "ThreadMask", L3_THREAD_MASK, 0xff },
};

static struct {
	__typeof__(json_loadb) *loadb;
	__typeof__(json_delete) *destroy;
	__typeof__(json_array_get) *at;
	__typeof__(json_object_get) *get;
	__typeof__(json_string_value) *string;
	__typeof__(json_number_value) *number;
} json;

struct reader {
	const char *path;
	struct word text;
	const json_t *array;
	size_t index; /* of the event that is being read */
	const json_t *object;
};

static int load_jansson(const char *path)
{
	static bool loaded;
	void *library = loaded ? NULL : dlopen("libjansson.so.4", RTLD_LAZY | RTLD_LOCAL);

	if (library) {
		json.loadb = dlsym(library, "json_loadb");
		json.destroy = dlsym(library, "json_delete");
		json.at = dlsym(library, "json_array_get");
		json.get = dlsym(library, "json_object_get");
		json.string = dlsym(library, "json_string_value");
		json.number = dlsym(library, "json_number_value");
		loaded = json.loadb && json.destroy && json.at && json.get && json.string &&
			 json.number;
	}
	if (loaded)
		return 0;
	return libpmc_fail(
		ELIBACC,
		"%s: event files need Jansson, so install it (Debian: apt install libjansson4)",
		path);
}

/* Jansson keeps no positions, so count how often the key has come up before. */
static int line_of(const struct reader *reader, const char *key)
{
	const char *p = reader->text.text, *end = word_end(reader->text);
	char quoted[32];
	int line = 1;

	snprintf(quoted, sizeof(quoted), "\"%s\"", key);
	for (size_t i = 0; p && i <= reader->index; i++) {
		if (json.get(json.at(reader->array, i), key))
			p = memmem(p + 1, end - p - 1, quoted, strlen(quoted));
	}
	for (const char *c = reader->text.text; p && c < p; c++)
		line += *c == '\n';
	return line;
}

static int bad_value(const struct reader *reader, const char *key, const char *cause)
{
	const char *value = json.string(json.get(reader->object, key));

	return libpmc_fail(EINVAL, "%s:%d: %s%s%.40s%s %s", reader->path, line_of(reader, key), key,
			   value ? " '" : "", value ? value : "", value ? "'" : "", cause);
}

static struct word stripped(const char *text)
{
	struct word word = word_of(text + strspn(text, " \t\r\n"));

	while (word.length && strchr(" \t\r\n", word.text[word.length - 1]))
		word.length--;
	return word;
}

static struct word string_of(const struct reader *reader, const char *key)
{
	const char *text = json.string(json.get(reader->object, key));

	return stripped(text ? text : "");
}

#define LIST_MAX 64

static int parse_list(struct word list, uint64_t *numbers)
{
	struct word item;
	char text[40];
	int n = 0;

	while (libpmc_next_word(&list, ',', &item)) {
		if (n == LIST_MAX ||
		    snprintf(text, sizeof(text), "%.*s", item.length, item.text) >=
			    (int)sizeof(text) ||
		    !libpmc_parse_number(stripped(text), 10, &numbers[n++]))
			return -1;
	}
	return n;
}

/* Takes a JSON number or boolean, or a string such as "0xB7, 0xBB". Returns how many, or -1. */
static int numbers_of(const struct reader *reader, const char *key, uint64_t *numbers)
{
	const json_t *value = json.get(reader->object, key);
	struct word text = string_of(reader, key);
	int n = -1;

	numbers[0] = json_is_true(value);
	if (!value || json_is_null(value) || (json_is_string(value) && !text.length) ||
	    word_is(text, "null"))
		return 0;
	if (json_is_boolean(value))
		return 1;
	if (json_is_string(value)) {
		n = parse_list(text, numbers);
	} else if (json_is_number(value) && json.number(value) >= 0 &&
		   json.number(value) < 0x1p53) {
		numbers[0] = (uint64_t)json.number(value);
		n = (double)numbers[0] == json.number(value) ? 1 : -1;
	}
	return n > 0 ? n : bad_value(reader, key, "is no whole number in decimal or after 0x");
}

/* Of several codes the first will do: the driver moves an offcore event among them. */
static int number_of(const struct reader *reader, const char *key, uint64_t max, uint64_t *number)
{
	uint64_t numbers[LIST_MAX];
	int n = numbers_of(reader, key, numbers);

	*number = numbers[0];
	return n > 0 && *number > max ? bad_value(reader, key, "is too large") : n;
}

/* Fixed counters give no bit: the event's code says which it is, and the files disagree. */
static int rows_of(const struct reader *reader, const char *key, uint32_t *rows)
{
	uint64_t numbers[LIST_MAX];
	int n = libpmc_starts_with(string_of(reader, key), "Fixed") ?
			0 :
			numbers_of(reader, key, numbers);

	for (int i = 0; i < n; i++) {
		if (numbers[i] >= 64)
			return bad_value(reader, key, "names a counter that no CPU has");
		if (numbers[i] < PMC_ROW_FIXED_SHIFT)
			*rows |= PMC_ROW_GENERAL(numbers[i]);
	}
	return n;
}

/* Older files give the first three fixed events no code, or a wrong one. */
static void give_fixed_code(const struct reader *reader, struct file_event *event)
{
	static const struct {
		const char *name;
		uint16_t code;
	} events[] = {
		{ "INST_RETIRED.ANY", 0x00c0 },	     { "CPU_CLK_UNHALTED.THREAD", 0x003c },
		{ "CPU_CLK_UNHALTED.CORE", 0x003c }, { "CPU_CLK_UNHALTED.THREAD_ANY", 0x003c },
		{ "CPU_CLK_UNHALTED.REF", 0x0300 },  { "CPU_CLK_UNHALTED.REF_TSC", 0x0300 },
	};

	if (event->fields[FIELD_EVENT] &&
	    !libpmc_starts_with(string_of(reader, "Counter"), "Fixed"))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		if (!word_is(word_of(event->name), events[i].name))
			continue;
		event->fields[FIELD_EVENT] = events[i].code & 0xff;
		event->fields[FIELD_UMASK] = events[i].code >> 8;
		event->given |= BIT(FIELD_EVENT);
	}
}

static int read_codes(const struct reader *reader, struct file_event *event)
{
	uint64_t number;

	for (int i = 0; i < FIELD_COUNT; i++) {
		int n = number_of(reader, libpmc_fields[i].key, libpmc_fields[i].max, &number);

		if (n < 0)
			return -1;
		event->fields[i] = number;
		event->given |= n ? BIT(i) : 0;
	}
	if (number_of(reader, "UMaskExt", 0xff, &number) < 0 ||
	    number_of(reader, "MSRIndex", UINT32_MAX, &event->msr) < 0 ||
	    number_of(reader, "MSRValue", UINT64_MAX, &event->extra) < 0 ||
	    rows_of(reader, "Counter", &event->rows) < 0 ||
	    rows_of(reader, "CounterHTOff", &event->rows_without_smt) < 0)
		return -1;
	event->fields[FIELD_UMASK] |= number << 8;
	give_fixed_code(reader, event);
	/* Linux leaves out a code of zero, but then has a mask or counters. */
	if (!(event->given & (BIT(FIELD_EVENT) | BIT(FIELD_UMASK))) && !event->rows &&
	    event->unit == UNIT_IAP)
		return bad_value(reader, "EventName", "has no EventCode");
	return 0;
}

/* Intel says which cores a file is for only in its name. */
static unsigned int core_type_of_file(const char *path)
{
	const char *name = basename(path);

	if (strcasestr(name, "mont_core"))
		return CORE_TYPE_ATOM;
	return strcasestr(name, "cove_core") ? CORE_TYPE_CORE : 0;
}

static bool read_unit(const struct reader *reader, struct word unit, struct file_event *event)
{
	if (word_is(unit, "L3PMC"))
		event->unit = UNIT_L3;
	else if (word_is(unit, "DFPMC"))
		event->unit = UNIT_DF;
	else if (word_is(unit, "cpu_core"))
		event->core_type = CORE_TYPE_CORE;
	else if (word_is(unit, "cpu_atom"))
		event->core_type = CORE_TYPE_ATOM;
	else if (!unit.length || word_is(unit, "cpu") || word_is(unit, "core"))
		event->core_type = core_type_of_file(reader->path);
	else
		return false;
	return true;
}

static int read_event(const struct reader *reader, struct file_events *list)
{
	struct word name = string_of(reader, "EventName"), unit = string_of(reader, "Unit");
	struct word description = string_of(reader, "BriefDescription");
	struct file_event *event;

	if (!name.length || name.length > PMC_SPEC_MAX)
		return bad_value(reader, "EventName", "is no name that a spec can hold");
	event = reallocarray(list->events, list->n + 1, sizeof(*event));
	if (!event)
		return libpmc_fail(ENOMEM, "%s: %m", reader->path);
	list->events = event;
	event += list->n++;
	if (!description.length)
		description = string_of(reader, "PublicDescription");
	*event = (struct file_event){
		.name = strndup(name.text, name.length),
		.description = strndup(description.text, description.length),
	};
	if (event->name && event->description && read_unit(reader, unit, event))
		return read_codes(reader, event);
	event->foreign_unit = strndup(unit.text, unit.length);
	if (event->name && event->description && event->foreign_unit)
		return 0;
	return libpmc_fail(ENOMEM, "%s: %m", reader->path);
}

int libpmc_parse_events(const char *path, const char *text, size_t size, struct file_events *list)
{
	struct reader reader = { .path = path, .text = { text, (int)size } };
	json_error_t error;
	json_t *root;
	int ret = 0;

	if (load_jansson(path))
		return -1;
	root = json.loadb(text, size, 0, &error);
	if (!root)
		return libpmc_fail(EINVAL, "%s:%d: not valid JSON: %s", path, error.line,
				   error.text);
	reader.array = json_is_array(root) ? root : json.get(root, "Events");
	/* Both formats keep metrics and other records beside the events. */
	for (; !ret && (reader.object = json.at(reader.array, reader.index)); reader.index++) {
		if (json.get(reader.object, "EventName"))
			ret = read_event(&reader, list);
		else if (json.get(reader.object, "EventCode"))
			ret = bad_value(&reader, "EventCode",
					"belongs to an event without an EventName");
	}
	json.destroy(root);
	return ret;
}
