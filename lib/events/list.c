// SPDX-License-Identifier: MIT
/* The public ways to list a CPU's events. */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "catalog.h"

/* Events are copied out, so that the caller's code never runs under the catalog's lock. */
struct snapshot {
	struct pmc_event_info *events;
	int n;
	void *names; /* a tsearch() tree */
};

static int compare_names(const void *left, const void *right)
{
	const char *a = left, *b = right;

	for (; *a && fold(*a) == fold(*b); a++)
		b++;
	return fold(*a) - fold(*b);
}

static void keep(void *name)
{
	(void)name;
}

/* Hybrid CPUs and overlapping sources have some names twice; the first one counts. */
static int copy_event(const struct listing *listing, const struct target *target, void *data)
{
	struct snapshot *snapshot = data;
	char qualifiers[QUALIFIERS_TEXT_MAX], *strings;
	struct pmc_event_info *info;

	if (tfind(listing->name, &snapshot->names, compare_names))
		return 0;
	info = reallocarray(snapshot->events, snapshot->n + 1, sizeof(*info));
	if (!info)
		return libpmc_fail(ENOMEM, "out of memory");
	snapshot->events = info;
	libpmc_list_qualifiers(target, &listing->event, qualifiers);
	if (asprintf(&strings, "%s%c%s%c%s", listing->name, 0, qualifiers, 0,
		     listing->description) < 0)
		return libpmc_fail(ENOMEM, "out of memory");

	/* Only libpfm4's events have masks, and those last. */
	info += snapshot->n++;
	*info = (struct pmc_event_info){ .name = strings,
					 .nmasks = listing->nmasks,
					 .masks = listing->masks };
	info->qualifiers = strings + strlen(strings) + 1;
	info->description = info->qualifiers + strlen(qualifiers) + 1;
	libpmc_class_of(listing->event.unit, &info->class_id, &info->subclass);
	if (!tsearch(strings, &snapshot->names, compare_names))
		return libpmc_fail(ENOMEM, "out of memory");
	return 0;
}

int pmc_list_events(const char *model, int (*visit)(const struct pmc_event_info *info, void *data),
		    void *data)
{
	struct pmc_op_getcpuinfo imagined;
	struct snapshot snapshot = { 0 };
	struct target target;
	int ret, error, stop = 0;
	char *message;

	if (libpmc_find_target(model, &imagined, &target))
		return -1;
	ret = libpmc_walk(&target, &(struct walker){ copy_event, &snapshot });
	error = errno;
	message = strdupa(pmc_error());
	for (int i = 0; i < snapshot.n; i++) {
		if (!stop && (!ret || error == ENOPKG))
			stop = visit(&snapshot.events[i], data);
		free((void *)snapshot.events[i].name);
	}
	tdestroy(snapshot.names, keep);
	free(snapshot.events);
	return stop || !ret ? stop : libpmc_fail(error, "%s", message);
}

/* Names of one class, each ended by a NUL. */
struct gathering {
	enum pmc_class class_id;
	FILE *text;
	int n;
};

static int gather(const struct pmc_event_info *info, void *data)
{
	struct gathering *gathering = data;
	struct pmc_event_config config;

	if (info->class_id != gathering->class_id)
		return 0;
	/* Some events are no event without a mask, and some masks need PEBS. */
	for (int i = -1; i < info->nmasks; i++) {
		char name[PMC_SPEC_MAX];

		snprintf(name, sizeof(name), "%s%s%s", info->name, i < 0 ? "" : ".",
			 i < 0 ? "" : info->masks[i].name);
		if (info->nmasks && pmc_encode(name, NULL, &config))
			continue;
		fwrite(name, strlen(name) + 1, 1, gathering->text);
		gathering->n++;
	}
	return 0;
}

static int gather_fixed(struct gathering *gathering)
{
	static const char *const names[] = { "INSTR_RETIRED.ANY", "CPU_CLK_UNHALTED.CORE",
					     "CPU_CLK_UNHALTED.REF", "TOPDOWN.SLOTS" };
	const struct pmc_op_getcpuinfo *machine = libpmc_machine();

	for (size_t i = 0; machine && i < ARRAY_SIZE(names); i++) {
		if (machine->out_core_types[0].rows & PMC_ROW_FIXED(i))
			gather(&(struct pmc_event_info){ .name = names[i],
							 .class_id = PMC_CLASS_IAF },
			       gathering);
	}
	return machine ? 0 : -1;
}

/* An array of @n pointers, and the strings behind it in the same block. */
static const char **index_names(const char *text, size_t size, int n)
{
	const char **names = malloc((n + 1) * sizeof(*names) + size);
	const char *name;

	if (!names)
		return NULL;
	name = memcpy(names + n + 1, text, size);
	for (int i = 0; i < n; i++, name += strlen(name) + 1)
		names[i] = name;
	names[n] = NULL;
	return names;
}

int pmc_event_names_of_class(enum pmc_class class_id, const char ***names, int *n)
{
	struct gathering gathering = { .class_id = class_id };
	char *text = NULL;
	size_t size;
	int ret;

	if (!pmc_name_of_class(class_id))
		return -1;
	gathering.text = open_memstream(&text, &size);
	if (!gathering.text)
		return libpmc_fail(ENOMEM, "out of memory");
	ret = class_id == PMC_CLASS_IAF ? gather_fixed(&gathering) :
					  pmc_list_events(NULL, gather, &gathering);
	if (ret && errno == ENOPKG && gathering.n)
		ret = 0;
	*names = fclose(gathering.text) || ret ? NULL : index_names(text, size, gathering.n);
	*n = *names ? gathering.n : 0;
	free(text);
	return *names || ret ? ret : libpmc_fail(ENOMEM, "out of memory");
}

struct naming {
	uint32_t tag;
	const char *name;
};

/* Keeps one copy of each name that was asked for, as an event file may be replaced. */
static int found(struct naming *naming, const char *name)
{
	static void *kept;
	char **node = tfind(name, &kept, compare_names);
	char *copy = node ? NULL : strdup(name);

	if (copy)
		node = tsearch(copy, &kept, compare_names);
	if (!node) {
		free(copy);
		return libpmc_fail(ENOMEM, "out of memory");
	}
	naming->name = *node;
	return 1;
}

static int match_tag(const struct listing *listing, const struct target *target, void *data)
{
	struct naming *naming = data;
	char name[PMC_SPEC_MAX];

	(void)target;
	if (libpmc_tag(listing->name) == naming->tag)
		return found(naming, listing->name);
	for (int i = 0; i < listing->nmasks; i++) {
		snprintf(name, sizeof(name), "%s.%s", listing->name, listing->masks[i].name);
		if (libpmc_tag(name) == naming->tag)
			return found(naming, name);
	}
	return 0;
}

const char *pmc_name_of_event(enum pmc_event event)
{
	struct naming naming = { .tag = event };
	struct target target;

	if (event == PMC_EV_RAW)
		return "raw";
	if (libpmc_find_target(NULL, NULL, &target))
		return NULL;
	if (!libpmc_walk(&target, &(struct walker){ match_tag, &naming }))
		libpmc_fail(EINVAL, "this CPU has no event 0x%x", naming.tag);
	return naming.name;
}
