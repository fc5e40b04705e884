// SPDX-License-Identifier: GPL-2.0-only
/* The report as text: tables, trees and folded stacks. */
#include <inttypes.h>
#include <string.h>

#include "report.h"

/* A longer cell pushes the rest of its own row to the right. */
#define COLUMN_WIDTH_MAX 48

static void write_share(const struct event *event, struct tally tally, FILE *out)
{
	fprintf(out, "%7.2f%%", percent(tally.weight, event->tally.weight));
}

static void write_cell(const char *text, long width, FILE *out)
{
	fputs("  ", out);
	put_text(text, out);
	fprintf(out, "%*s", (int)MAX(width - g_utf8_strlen(text, -1), 0), "");
}

static long column_width(const GPtrArray *rows, enum key key)
{
	long width = (long)strlen(key_name(key));

	for (size_t i = 0; i < rows->len && width < COLUMN_WIDTH_MAX; i++) {
		g_autofree char *text = row_text(rows->pdata[i], key);

		width = MAX(width, g_utf8_strlen(text, -1));
	}
	return MIN(width, COLUMN_WIDTH_MAX);
}

static void write_table(const struct report *report, const struct event *event, FILE *out)
{
	GPtrArray *rows = report_rows(report, event);
	const bool totals = report_has_totals(report, event);
	long widths[KEYS] = {};

	fprintf(out, "%8s%s %9s", "self", totals ? "   total" : "", "samples");
	for (int i = 0; i < report->ncolumns; i++) {
		if (i < report->ncolumns - 1)
			widths[i] = column_width(rows, report->columns[i]);
		write_cell(key_name(report->columns[i]), widths[i], out);
	}
	fputc('\n', out);

	for (size_t r = 0; r < rows->len; r++) {
		const struct row *row = rows->pdata[r];

		write_share(event, row->self, out);
		if (totals)
			write_share(event, row->total, out);
		fprintf(out, " %9" PRIu64, row->self.samples);
		for (int i = 0; i < report->ncolumns; i++) {
			g_autofree char *text = row_text(row, report->columns[i]);

			write_cell(text, widths[i], out);
		}
		fputc('\n', out);
	}
	g_ptr_array_unref(rows);
}

static void write_nodes(const struct report *report, const struct event *event,
			const struct node *parent, int depth, FILE *out)
{
	for (const GList *child = parent->children; child; child = child->next) {
		const struct node *node = child->data;

		if (!report_shows_node(report, event, node))
			continue;
		write_share(event, node->total, out);
		if (report->callees)
			write_share(event, node->self, out);
		fprintf(out, " %9" PRIu64 "  %*s", node->total.samples, 2 * depth, "");
		put_text(function_label(node->function), out);
		fputc('\n', out);
		write_nodes(report, event, node, depth + 1, out);
	}
}

void write_event(const struct report *report, const struct event *event, FILE *out)
{
	g_autofree char *summary = report_summary(report, event);
	struct tree *tree = report_tree(report, event);

	put_text(summary, out);
	fputs("\n\n", out);
	if (!tree) {
		write_table(report, event, out);
		return;
	}
	fprintf(out, "%8s%s %9s  %s\n", "total", report->callees ? "    self" : "", "samples",
		report->callees ? "function, then its callees" : "function, then its callers");
	write_nodes(report, event, &tree->root, 0, out);
	tree_free(tree);
}

void write_text(const struct report *report, FILE *out)
{
	for (size_t i = 0; i < report->events->len; i++) {
		if (i)
			fputc('\n', out);
		write_event(report, report->events->pdata[i], out);
	}
}

static void fold(const struct node *node, GString *path, FILE *out)
{
	const size_t length = path->len;

	if (node->self.samples) {
		put_text(path->str + 1, out);
		fprintf(out, " %" PRIu64 "\n", node->self.weight);
	}
	for (const GList *child = node->children; child; child = child->next) {
		g_string_append_c(path, ';');
		g_string_append(path, function_label(((const struct node *)child->data)->function));
		/* The format has no quoting. */
		g_strdelimit(path->str + length + 1, ";", ':');
		fold(child->data, path, out);
		g_string_truncate(path, length);
	}
}

void write_folded(const struct report *report, FILE *out)
{
	struct tree *tree = tree_of_stacks(report->events->pdata[0]);
	GString *path = g_string_new(NULL);

	fold(&tree->root, path, out);
	g_string_free(path, true);
	tree_free(tree);
}
