// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "regions.h"

struct pmc_regions *regions_offer(void)
{
	struct pmc_regions *regions = pmc_regions_create();

	if (!regions)
		die("%s", pmc_error());
	if (setenv(PMC_REGIONS_VARIABLE, pmc_regions_address(regions), 1))
		die("cannot set " PMC_REGIONS_VARIABLE ": %m");
	return regions;
}

/* Returns their number. */
static int list_events(const struct counters *counters,
		       const struct event *events[PMC_REGION_EVENTS_MAX])
{
	int n = 0;

	for_each_group(group, counters) {
		for (int i = 0; i < group->n; i++) {
			if (group->events[i]->source != SOURCE_CORE)
				continue;
			if (n == PMC_REGION_EVENTS_MAX)
				die("regions count at most %d events at once", n);
			events[n++] = group->events[i];
		}
	}
	return n;
}

void regions_configure(struct pmc_regions *regions, const struct counters *counters)
{
	struct pmc_event_config configs[PMC_REGION_EVENTS_MAX];
	const struct event *events[PMC_REGION_EVENTS_MAX];
	int n = list_events(counters, events);

	if (!n)
		die("regions need an event that RDPMC can read, such as instructions");
	/* With the rings spelt out, a process that has other rights counts the same, or fails. */
	for (int i = 0; i < n; i++) {
		configs[i] = events[i]->config;
		for (int type = 0; type < PMC_CORE_TYPES_MAX; type++)
			configs[i].config[type] = event_config(events[i], type);
	}
	must(pmc_regions_set_events(regions, configs, n));
}

static void note_unpaired(const struct pmc_region_count *count)
{
	if (count->unfinished)
		complain("region '%s': %" PRIu64 " call(s) never ended, and are left out",
			 count->name, count->unfinished);
	if (count->unmatched)
		complain("region '%s': %" PRIu64 " end(s) had no beginning in the same thread",
			 count->name, count->unmatched);
}

void regions_collect(struct pmc_regions *regions, const struct counters *counters,
		     struct results *results)
{
	const struct event *events[PMC_REGION_EVENTS_MAX];
	int nevents = list_events(counters, events), n;
	/* Under --rerun, the calls are those of the first run. */
	bool first_pass = !results->runs;
	struct pmc_region_count *counts;

	unsetenv(PMC_REGIONS_VARIABLE);
	must(pmc_regions_read(regions, &counts, &n));
	if (!n && first_pass)
		complain("the command marked no region; see pmc_region_begin() in <pmc.h>");
	for (const struct pmc_region_count *count = counts; count < counts + n; count++) {
		struct row *row;

		note_unpaired(count);
		if (!count->calls)
			continue;
		row = results_row(results, count->name);
		row->calls += first_pass ? count->calls : 0;
		for (int i = 0; i < nevents; i++)
			cell_add_untimed(cell_of(results, row, events[i]), count->values[i]);
	}
	free(counts);
	pmc_regions_destroy(regions);
}
