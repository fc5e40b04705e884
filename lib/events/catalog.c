// SPDX-License-Identifier: MIT
/* Asks each source of names in turn. */
#include <pthread.h>

#include "catalog.h"
#include "generic.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
}

void libpmc_unlock_catalog(void)
{
	pthread_mutex_unlock(&lock);
}

static void guard_forks(void)
{
	pthread_atfork(take_lock, libpmc_unlock_catalog, libpmc_unlock_catalog);
}

void libpmc_lock_catalog(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, guard_forks);
	take_lock();
}

int libpmc_match(const struct spec *spec, const char *name)
{
	int length = libpmc_starts_with(spec->path, name);

	return length == spec->path.length || spec->path.text[length] == ':' ? length : 0;
}

uint64_t libpmc_terms_within(const struct spec *spec, int length)
{
	uint64_t terms = 0;

	for (int i = 0; i < spec->nterms; i++) {
		const char *start = spec->terms[i].whole.text;

		if (start > spec->path.text && start < spec->path.text + length)
			terms |= BIT(i);
	}
	return terms;
}

static int find_in_sources(const struct spec *spec, const struct target *target,
			   struct event *event)
{
	int ret = libpmc_file_find(spec, target, event);

	if (ret != NOT_FOUND)
		return ret;
	/* Core Solo and Duo are ours alone. Elsewhere our tables only fill libpfm4's gaps. */
	if (libpmc_model(target)->design != DESIGN_YONAH)
		ret = libpmc_pfm_find(spec, target, event);
	if (ret > 0 && !libpmc_own_find(spec, target, event))
		return 0;
	return ret;
}

int libpmc_find_named(const struct spec *spec, const struct target *target, struct event *event)
{
	int ret;

	libpmc_lock_catalog();
	ret = find_in_sources(spec, target, event);
	libpmc_unlock_catalog();
	if (!ret && !target->machine->out_ncore_types)
		return libpmc_refuse(spec, ENODEV, "%s", pmc_explain(target->machine->out_reason));
	return ret;
}

static int visit_generic(const struct generic_name *name, const char *description,
			 const struct target *target, const struct walker *walker)
{
	struct listing listing = { .name = name->name, .description = description };
	struct event *event = &listing.event;

	event->unit = name->unit == UNIT_IAP ? core_unit(target) : name->unit;
	if (!(BIT(event->unit) & target->units & libpmc_units_present(target)))
		return 0;
	if (name->unit != UNIT_IAP)
		event->config.select = name->code;
	else if (!libpmc_generic_code(target, name->code, &event->config))
		return 0;
	return walker->visit(&listing, target, walker->data);
}

static int walk_generic(const struct target *target, const struct walker *walker)
{
	const struct generic_name *name;
	const char *description = NULL;
	struct generic_name cache;
	int ret = 0;

	for (name = libpmc_generic_names; !ret && name->length; name++) {
		description = name->description ? name->description : description;
		ret = visit_generic(name, description, target, walker);
	}
	for (enum generic id = GENERIC_CACHE; !ret && id < GENERIC_COUNT; id++) {
		libpmc_name_cache_event(id, &cache);
		ret = visit_generic(&cache, cache.description, target, walker);
	}
	return ret;
}

static int walk_core_type(const struct target *target, const struct walker *walker)
{
	int ret = walk_generic(target, walker);

	if (ret || !target->machine->out_ncore_types)
		return ret;
	ret = libpmc_file_walk(target, walker);
	if (!ret && libpmc_model(target)->design != DESIGN_YONAH)
		ret = libpmc_pfm_walk(target, walker);
	if (ret < 0 && errno == ENOPKG)
		return libpmc_own_walk(target, walker) ?: libpmc_fail(ENOPKG, "%s", pmc_error());
	return ret ? ret : libpmc_own_walk(target, walker);
}

int libpmc_walk(const struct target *target, const struct walker *walker)
{
	struct target each = *target;
	int ret;

	each.core_type = 0;
	libpmc_lock_catalog();
	do
		ret = walk_core_type(&each, walker);
	while ((!ret || (ret < 0 && errno == ENOPKG)) &&
	       ++each.core_type < target->machine->out_ncore_types);
	libpmc_unlock_catalog();
	return ret;
}
