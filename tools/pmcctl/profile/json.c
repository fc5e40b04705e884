// SPDX-License-Identifier: GPL-2.0-only
/* The report as one JSON object. */
#include <jansson.h>

#include "report.h"

static void set(json_t *object, const char *name, json_t *value)
{
	must_have(json_object_set_new(object, name, value) ? NULL : object);
}

static void append(json_t *array, json_t *value)
{
	must_have(json_array_append_new(array, value) ? NULL : array);
}

static json_t *count(uint64_t value)
{
	return value <= INT64_MAX ? json_integer((json_int_t)value) : json_real((double)value);
}

static json_t *share(const struct event *event, struct tally tally)
{
	return json_pack("{so, so, sf}", "samples", count(tally.samples), "events",
			 count(tally.weight), "percent",
			 percent(tally.weight, event->tally.weight));
}

static void set_module(json_t *object, const struct module *module)
{
	set(object, "module", json_string(module->name));
	if (module->kind == MODULE_FILE)
		set(object, "path", json_string(intern(module->path)));
}

static void set_key(json_t *object, const struct row *row, enum key key)
{
	const struct context *c = &row->context;

	switch (key) {
	case KEY_FUNCTION:
		break;
	case KEY_MODULE:
		set_module(object, row->module);
		break;
	case KEY_LINE:
		set(object, "file", row->file ? json_string(row->file) : json_null());
		set(object, "line", row->file ? json_integer(row->line) : json_null());
		break;
	case KEY_PROCESS:
		set(object, "pid", json_integer(c->pid));
		set(object, "process", json_string(c->process_name));
		break;
	case KEY_THREAD:
		set(object, "tid", json_integer(c->tid));
		set(object, "thread", json_string(c->thread_name));
		break;
	case KEY_COMM:
		set(object, "comm", json_string(c->thread_name));
		break;
	default:
		set(object, "cpu", c->cpu < 0 ? json_null() : json_integer(c->cpu));
	}
}

static json_t *table(const struct report *report, const struct event *event)
{
	GPtrArray *rows = report_rows(report, event);
	json_t *array = json_array();

	for (size_t r = 0; r < rows->len; r++) {
		const struct row *row = rows->pdata[r];
		json_t *object = json_object();

		if (row->function)
			set(object, "function", json_string(row->function->name));
		for (int i = 0; i < report->ncolumns; i++)
			set_key(object, row, report->columns[i]);
		set(object, "self", share(event, row->self));
		if (report_has_totals(report, event))
			set(object, "total", share(event, row->total));
		append(array, object);
	}
	g_ptr_array_unref(rows);
	return array;
}

static void set_children(json_t *object, const struct report *report, const struct event *event,
			 const struct node *parent)
{
	json_t *array = json_array();

	for (const GList *child = parent->children; child; child = child->next) {
		const struct node *node = child->data;
		json_t *item;

		if (!report_shows_node(report, event, node))
			continue;
		item = json_pack("{ss}", "function", node->function->name);
		set_module(item, node->function->module);
		if (report->callees)
			set(item, "self", share(event, node->self));
		set(item, "total", share(event, node->total));
		set_children(item, report, event, node);
		append(array, item);
	}
	set(object, !parent->parent ? "trees" : report->callees ? "callees" : "callers", array);
}

static json_t *event_object(const struct report *report, const struct event *event)
{
	json_t *object = json_pack("{ss, so, so}", "event", event->name, "samples",
				   count(event->tally.samples), "events",
				   count(event->tally.weight));
	struct tree *tree = report_tree(report, event);

	set(object, "broken_stacks", event->has_chains ? count(event_broken(event)) : json_null());
	if (tree) {
		set_children(object, report, event, &tree->root);
		tree_free(tree);
	} else {
		set(object, "rows", table(report, event));
	}
	return object;
}

void write_json(const struct report *report, FILE *out)
{
	const struct profile *profile = &report->profile;
	json_t *profiles = json_array(), *remarks = json_array(), *whole;

	for (size_t i = 0; i < report->events->len; i++)
		append(profiles, event_object(report, report->events->pdata[i]));
	for (size_t i = 0; i < notes()->len; i++)
		append(remarks, json_string(notes()->pdata[i]));
	whole = must_have(json_pack("{sb, so, so, so, so}", "complete", profile->closed, "lost",
				    count(profile->lost), "throttled", count(profile->throttles),
				    "notes", remarks, "profiles", profiles));
	/* ASCII, as a terminal would obey the C1 controls in a name. */
	json_dumpf(whole, out, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
	fputc('\n', out);
	json_decref(whole);
}
