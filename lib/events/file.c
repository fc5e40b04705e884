// SPDX-License-Identifier: MIT
/* The event file in use: loading it, and finding a name in it. */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "file.h"

#define MSR_OFFCORE_0	 0x1a6
#define MSR_OFFCORE_1	 0x1a7
#define MSR_LOAD_LATENCY 0x3f6
#define MSR_FRONTEND	 0x3f7

static struct file_events current;
static bool chosen; /* $PMC_EVENTS has been read, or overruled */

static void discard(struct file_events *list)
{
	for (size_t i = 0; i < list->n; i++) {
		free(list->events[i].name);
		free(list->events[i].description);
		free(list->events[i].foreign_unit);
	}
	free(list->events);
}

static int read_file(const char *path, struct file_events *list)
{
	size_t size;
	char *text = libpmc_read_text(path, &size);
	int ret = text ? libpmc_parse_events(path, text, size, list) : -1;

	free(text);
	return ret;
}

static int is_json(const struct dirent *entry)
{
	const char *suffix = strrchr(entry->d_name, '.');

	return entry->d_name[0] != '.' && suffix && !strcasecmp(suffix, ".json");
}

static int read_entry(const char *folder, const char *name, struct file_events *list)
{
	struct stat status;
	char *path;
	int ret = 0;

	if (asprintf(&path, "%s/%s", folder, name) < 0)
		return libpmc_fail(ENOMEM, "%s: %m", folder);
	/* Opening a FIFO would wait for ever. */
	if (stat(path, &status) || S_ISREG(status.st_mode))
		ret = read_file(path, list);
	free(path);
	return ret;
}

static int read_path(const char *path, struct file_events *list)
{
	struct dirent **entries;
	int n = scandir(path, &entries, is_json, versionsort), ret = 0;

	if (n < 0 && errno == ENOTDIR)
		return read_file(path, list);
	if (n < 0)
		return libpmc_fail(errno, "cannot open the event file %s: %m", path);
	for (int i = 0; i < n; i++) {
		if (!ret)
			ret = read_entry(path, entries[i]->d_name, list);
		free(entries[i]);
	}
	free(entries);
	return ret;
}

/* A failure leaves the events as they were. */
static int choose(const char *path)
{
	struct file_events list = { 0 };
	int ret = path ? read_path(path, &list) : 0;

	if (!ret && path && !list.n)
		ret = libpmc_fail(EINVAL,
				  "%s: it has no events; name one CPU's JSON file or folder", path);
	discard(ret ? &list : &current);
	if (!ret) {
		current = list;
		chosen = true;
	}
	return ret;
}

int pmc_use_event_file(const char *path)
{
	int ret;

	libpmc_lock_catalog();
	ret = choose(path);
	libpmc_unlock_catalog();
	return ret;
}

static int read_environment(void)
{
	const char *path = chosen ? NULL : secure_getenv("PMC_EVENTS");

	if (!path || !*path || !choose(path))
		return 0;
	return libpmc_fail(errno, "PMC_EVENTS: %s", pmc_error());
}

/* The core type whose events are not for the target, or zero. */
static unsigned int other_core_type(const struct target *target)
{
	unsigned int own = core_type_of(target)->id >> 24;

	if (own)
		return own == CORE_TYPE_ATOM ? CORE_TYPE_CORE : CORE_TYPE_ATOM;
	if (libpmc_model(target)->design == DESIGN_GRACEMONT)
		return CORE_TYPE_CORE;
	/* A hybrid CPU with its E cores off has P cores, if the file has both. */
	for (size_t i = 0; i < current.n; i++) {
		if (current.events[i].core_type == CORE_TYPE_CORE)
			return CORE_TYPE_ATOM;
	}
	return 0;
}

static enum unit unit_of(const struct file_event *entry, const struct target *target)
{
	return entry->unit == UNIT_IAP ? core_unit(target) : entry->unit;
}

static bool applies(const struct file_event *entry, const struct target *target, unsigned int other)
{
	return (!other || entry->core_type != other) && wants(target, unit_of(entry, target));
}

/* Zero, for "any", where the file's counters are all that the core has. */
static uint32_t rows_of(const struct file_event *entry, const struct target *target)
{
	uint32_t general = core_type_of(target)->rows & (PMC_ROW_FIXED(0) - 1), rows = entry->rows;

	if (entry->rows_without_smt && general > 0xf && !target->named)
		rows = entry->rows_without_smt;
	return general & ~rows && entry->unit == UNIT_IAP ? rows : 0;
}

/* Returns the field that this CPU's register cannot hold, or NULL. */
static const char *compose(const struct file_event *entry, const struct target *target,
			   struct event *event)
{
	*event = (struct event){ .unit = unit_of(entry, target), .extra_settled = entry->extra };
	for (int i = 0; i < FIELD_COUNT; i++) {
		uint64_t bits = libpmc_field_bits(target, event->unit, libpmc_fields[i].bits);

		if (entry->fields[i] >= BIT(__builtin_popcountll(bits)))
			return libpmc_fields[i].key;
		event->config.select |= libpmc_deposit(entry->fields[i], bits);
		if (entry->fields[i] && i == FIELD_UMASK)
			event->settled |= bits;
	}
	event->config.extra = entry->msr ? entry->extra : 0;
	event->config.rows = is_fixed_only(event) ? 0 : rows_of(entry, target);
	if (libpmc_parts_of(target, event))
		event->settled = 0;
	return NULL;
}

static bool drives_msr(uint64_t msr)
{
	return !msr || msr == MSR_OFFCORE_0 || msr == MSR_OFFCORE_1 || msr == MSR_FRONTEND;
}

static int translate(const struct spec *spec, const struct target *target,
		     const struct file_event *entry, struct event *event)
{
	const char *misfit;

	if (entry->foreign_unit)
		return libpmc_refuse(
			spec, EINVAL,
			"it is of the unit '%.32s', which pmc does not drive; use perf",
			entry->foreign_unit);
	if (entry->msr == MSR_LOAD_LATENCY)
		return libpmc_refuse(spec, EINVAL, NEEDS_PEBS);
	if (!drives_msr(entry->msr))
		return libpmc_refuse(spec, EINVAL, "it needs MSR 0x%jx, which pmc does not drive",
				     (uintmax_t)entry->msr);
	misfit = compose(entry, target, event);
	if (misfit)
		return libpmc_refuse(spec, EINVAL,
				     "its %s does not fit this CPU; is the event file for another?",
				     misfit);
	event->tag = libpmc_tag(entry->name);
	return 0;
}

int libpmc_file_find(const struct spec *spec, const struct target *target, struct event *event)
{
	const struct file_event *best = NULL;
	unsigned int other;
	int longest = 0;

	if (read_environment())
		return -1;
	other = other_core_type(target);
	for (size_t i = 0; i < current.n; i++) {
		const struct file_event *entry = &current.events[i];
		int length = libpmc_match(spec, entry->name);

		if (length > longest && applies(entry, target, other)) {
			longest = length;
			best = entry;
		}
	}
	if (!best)
		return NOT_FOUND;
	if (translate(spec, target, best, event))
		return -1;
	event->used_terms = libpmc_terms_within(spec, longest);
	return 0;
}

int libpmc_file_walk(const struct target *target, const struct walker *walker)
{
	int ret = read_environment();
	unsigned int other = other_core_type(target);

	for (size_t i = 0; !ret && i < current.n; i++) {
		const struct file_event *entry = &current.events[i];
		struct listing listing = { .name = entry->name, .description = entry->description };

		if (applies(entry, target, other) && !entry->foreign_unit &&
		    drives_msr(entry->msr) && !compose(entry, target, &listing.event) &&
		    BIT(listing.event.unit) & libpmc_units_present(target))
			ret = walker->visit(&listing, target, walker->data);
	}
	return ret;
}
