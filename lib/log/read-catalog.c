// SPDX-License-Identifier: MIT
/* What a log says about its events and files. Functions that return int fail for lack of memory. */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "read.h"

struct id_entry {
	uint64_t id;
	struct log_attr *attr;
};

struct build_id_entry {
	const char *path;
	size_t size;
	uint8_t id[PMCLOG_BUILD_ID_MAX];
	char path_text[];
};

static int compare_ids(const void *left, const void *right)
{
	const struct id_entry *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

static int compare_paths(const void *left, const void *right)
{
	const struct build_id_entry *a = left, *b = right;

	return strcmp(a->path, b->path);
}

/* Takes over @entry, which replaces an equal one. */
static int insert(void **tree, void *entry, int (*compare)(const void *, const void *))
{
	void **slot = tsearch(entry, tree, compare);

	if (!slot) {
		free(entry);
		return -1;
	}
	if (*slot != entry) {
		free(*slot);
		*slot = entry;
	}
	return 0;
}

struct log_attr *libpmc_catalog_attr(const struct log_catalog *c, uint64_t id)
{
	struct id_entry key = { .id = id }, **found = tfind(&key, &c->ids, compare_ids);

	return found ? (*found)->attr : NULL;
}

static int add_id(struct log_catalog *c, uint64_t id, struct log_attr *attr)
{
	struct id_entry *entry = malloc(sizeof(*entry));

	if (!entry)
		return -1;
	*entry = (struct id_entry){ id, attr };
	return insert(&c->ids, entry, compare_ids);
}

static struct log_attr *append_attr(struct log_catalog *c)
{
	struct log_attr **attrs = reallocarray(c->attrs, c->nattrs + 1, sizeof(struct log_attr *));

	if (!attrs)
		return NULL;
	c->attrs = attrs;
	attrs[c->nattrs] = calloc(1, sizeof(struct log_attr));
	return attrs[c->nattrs] ? attrs[c->nattrs++] : NULL;
}

/* A file may have an attr in its header and in a record too. */
int libpmc_catalog_add_attr(struct log_catalog *c, struct cursor attr, struct cursor ids)
{
	struct perf_event_attr fields = {};
	struct cursor first = ids;
	uint64_t id = cursor_u64(&first);
	struct log_attr *a = first.overrun ? NULL : libpmc_catalog_attr(c, id);

	memcpy(&fields, attr.at, MIN(attr.left, sizeof(fields)));
	if (a && !memcmp(&a->attr, &fields, sizeof(fields)))
		return 0;
	a = append_attr(c);
	if (!a)
		return -1;
	a->attr = fields;
	a->pmcid = first.overrun ? c->nattrs - 1 : id;
	while (ids.left >= sizeof(id))
		if (add_id(c, cursor_u64(&ids), a))
			return -1;
	return 0;
}

/* The first name stays, as the caller may be holding it. */
int libpmc_catalog_name(struct log_attr *attr, const char *name)
{
	if (!attr || attr->name || !*name)
		return 0;
	attr->name = strdup(name);
	return attr->name ? 0 : -1;
}

static const char *generic_name(const struct perf_event_attr *attr)
{
	static const char *const hardware[] = {
		"cycles",   "instructions",  "cache-references", "cache-misses",
		"branches", "branch-misses", "bus-cycles",
	};
	static const char *const software[] = {
		"cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations",
	};

	if (attr->type == PERF_TYPE_HARDWARE && attr->config < ARRAY_SIZE(hardware))
		return hardware[attr->config];
	if (attr->type == PERF_TYPE_SOFTWARE && attr->config < ARRAY_SIZE(software))
		return software[attr->config];
	return NULL;
}

/* Makes a name up where the log has none, as one that was cut short may not. */
const char *libpmc_catalog_settle_name(struct log_attr *a)
{
	const struct perf_event_attr *attr = &a->attr;
	const char *ring = attr->exclude_kernel ? ":u" : attr->exclude_user ? ":k" : "";
	const char *generic = generic_name(attr);
	char name[64];

	if (generic)
		snprintf(name, sizeof(name), "%s%s", generic, ring);
	else if (attr->type == PERF_TYPE_RAW)
		snprintf(name, sizeof(name), "r%llx%s", attr->config, ring);
	else
		snprintf(name, sizeof(name), "type%u/%#llx/%s", attr->type, attr->config, ring);
	libpmc_catalog_name(a, name);
	return a->name;
}

int libpmc_catalog_add_build_id(struct log_catalog *c, const char *path, const uint8_t *id,
				size_t size)
{
	size_t path_size = strlen(path) + 1;
	struct build_id_entry *entry = malloc(sizeof(*entry) + path_size);

	if (!entry)
		return -1;
	entry->path = memcpy(entry->path_text, path, path_size);
	entry->size = size;
	memcpy(entry->id, id, size);
	return insert(&c->build_ids, entry, compare_paths);
}

void libpmc_catalog_build_id(const struct log_catalog *c, const char *path,
			     struct pmclog_file_id *file)
{
	bool is_kernel = !strncmp(path, LOG_KERNEL_NAME, strlen(LOG_KERNEL_NAME));
	struct build_id_entry key = { .path = is_kernel ? LOG_KERNEL_NAME : path };
	struct build_id_entry **found = tfind(&key, &c->build_ids, compare_paths);

	if (!found)
		return;
	file->pl_build_id_size = (*found)->size;
	memcpy(file->pl_build_id, (*found)->id, (*found)->size);
}

void libpmc_catalog_free(struct log_catalog *c)
{
	for (size_t i = 0; i < c->nattrs; i++) {
		free(c->attrs[i]->name);
		free(c->attrs[i]);
	}
	free(c->attrs);
	tdestroy(c->ids, free);
	tdestroy(c->build_ids, free);
}
