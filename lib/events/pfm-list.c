// SPDX-License-Identifier: MIT
/* Lists libpfm4's events and their unit masks. */
#include <stdlib.h>

#include "pfm.h"

/* libpfm4 is slow to list masks, so each table is listed once. The strings are its own. */
struct listed_table {
	struct listed_table *next;
	const char *name;
	int n;
	struct listing *events;
};

bool libpmc_pfm_next_mask(const struct pfm *pfm, int index, int *cursor,
			  pfm_event_attr_info_t *mask)
{
	do {
		*mask = (pfm_event_attr_info_t){ .size = sizeof(*mask) };
		if (pfm->get_event_attr_info(index, (*cursor)++, PFM_OS_NONE, mask) != PFM_SUCCESS)
			return false;
	} while (mask->type != PFM_ATTR_UMASK);
	return true;
}

static bool list_event(const struct pfm *pfm, int index, enum unit unit, struct listing *listing)
{
	pfm_event_info_t info = { .size = sizeof(info) };
	struct pmc_mask_info *masks;
	pfm_event_attr_info_t mask;
	int cursor = 0;

	if (pfm->get_event_info(index, PFM_OS_NONE, &info) != PFM_SUCCESS)
		return false;
	masks = calloc(info.nattrs + 1, sizeof(*masks));
	if (!masks)
		return false;
	*listing = (struct listing){ .name = info.name, .description = info.desc, .masks = masks };
	listing->event.unit = unit == UNIT_UCP && info.code == 0xff ? UNIT_UCF : unit;
	listing->event.config.select = info.code;
	while (libpmc_pfm_next_mask(pfm, index, &cursor, &mask))
		masks[listing->nmasks++] = (struct pmc_mask_info){ mask.name, mask.desc,
								   mask.is_dfl };
	return true;
}

static bool list_events(const struct pfm *pfm, enum unit unit, struct listed_table *table)
{
	for (int i = libpmc_pfm_first_event(table->name); i != -1; i = pfm->get_event_next(i)) {
		struct listing *events = reallocarray(table->events, table->n + 1, sizeof(*events));

		if (!events)
			return false;
		table->events = events;
		if (!list_event(pfm, i, unit, &events[table->n]))
			return false;
		table->n++;
	}
	return true;
}

static void discard(struct listed_table *table)
{
	for (int i = 0; table && i < table->n; i++)
		free((void *)table->events[i].masks);
	free(table ? table->events : NULL);
	free(table);
}

static const struct listed_table *list_table(const struct pfm_table *wanted)
{
	static struct listed_table *tables;
	struct listed_table *table;
	const struct pfm *pfm;

	for (table = tables; table; table = table->next) {
		if (!strcmp(table->name, wanted->name))
			return table;
	}
	pfm = libpmc_pfm_open(wanted->name);
	if (!pfm)
		return NULL;
	table = malloc(sizeof(*table));
	if (table)
		*table = (struct listed_table){ .next = tables, .name = wanted->name };
	if (!table || !list_events(pfm, wanted->unit, table)) {
		discard(table);
		libpmc_fail(ENOMEM, "out of memory");
		return NULL;
	}
	tables = table;
	return table;
}

int libpmc_pfm_walk(const struct target *target, const struct walker *walker)
{
	struct pfm_table tables[PFM_TABLES_MAX];
	int n = libpmc_pfm_tables(target, tables), ret = 0;

	for (int t = 0; !ret && t < n; t++) {
		const struct listed_table *table = list_table(&tables[t]);

		if (!table)
			return -1;
		for (int i = 0; !ret && i < table->n; i++) {
			const struct listing *listing = &table->events[i];

			if (BIT(listing->event.unit) & libpmc_units_present(target))
				ret = walker->visit(listing, target, walker->data);
		}
	}
	return ret;
}

bool libpmc_pfm_knows(const struct target *target)
{
	struct pfm_table tables[PFM_TABLES_MAX];
	const struct listed_table *table;

	if (libpmc_model(target)->design == DESIGN_YONAH || !wants(target, core_unit(target)))
		return true;
	if (!libpmc_pfm_tables(target, tables))
		return false;
	table = list_table(&tables[0]);
	return table && table->n;
}
