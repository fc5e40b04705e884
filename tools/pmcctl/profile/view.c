// SPDX-License-Identifier: GPL-2.0-only
/* What a report shows of an event, in whichever form. */
#include <inttypes.h>

#include "report.h"

#define PERCENT_LIMIT_TREE 0.5

char *report_summary(const struct report *report, const struct event *event)
{
	const struct profile *profile = &report->profile;
	GString *text = g_string_new(event->name);

	g_string_append_printf(text, ": %" PRIu64 " samples, %" PRIu64 " events",
			       event->tally.samples, event->tally.weight);
	if (event->has_chains)
		g_string_append_printf(text, ", %.2f%% of stacks broken",
				       percent(event_broken(event), event->tally.samples));
	if (profile->lost)
		g_string_append_printf(text, ", %" PRIu64 " samples lost", profile->lost);
	if (profile->throttles)
		g_string_append_printf(text, ", throttled %" PRIu64 " times", profile->throttles);
	return g_string_free(text, false);
}

static unsigned int column_keys(const struct report *report)
{
	unsigned int keys = 0;

	for (int i = 0; i < report->ncolumns; i++)
		keys |= KEY_BIT(report->columns[i]);
	return keys;
}

bool report_has_totals(const struct report *report, const struct event *event)
{
	return event->has_chains && !report->no_total && (column_keys(report) & FRAME_KEYS);
}

double report_limit(const struct report *report, double usual)
{
	return report->percent_limit < 0 ? usual : report->percent_limit;
}

static bool is_shown(const struct event *event, struct tally tally, double limit)
{
	return tally.samples && percent(tally.weight, event->tally.weight) >= limit;
}

GPtrArray *report_rows(const struct report *report, const struct event *event)
{
	GPtrArray *rows = table_new(event, column_keys(report), report->by_total);
	const bool totals = report_has_totals(report, event);

	for (size_t i = rows->len; i--;) {
		const struct row *row = rows->pdata[i];

		if (!is_shown(event, totals ? row->total : row->self, report_limit(report, 0)))
			g_ptr_array_remove_index(rows, i);
	}
	return rows;
}

/* NULL if a table was asked for. */
struct tree *report_tree(const struct report *report, const struct event *event)
{
	if (report->callers)
		return tree_of_callers(event, report->callers);
	return report->callees ? tree_of_callees(event, report->callees) : NULL;
}

/* The function that was asked about shows, however small. */
bool report_shows_node(const struct report *report, const struct event *event,
		       const struct node *node)
{
	return !node->parent->parent ||
	       is_shown(event, node->total, report_limit(report, PERCENT_LIMIT_TREE));
}
