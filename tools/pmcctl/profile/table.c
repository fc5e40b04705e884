// SPDX-License-Identifier: GPL-2.0-only
/* An event's samples as rows, one for each value of the keys. */
#include <string.h>

#include "profile.h"

/* Ours first, then perf's. */
static const char *const key_names[KEYS][4] = {
	[KEY_FUNCTION] = { "function", "symbol", "sym" },
	[KEY_MODULE] = { "module", "dso" },
	[KEY_LINE] = { "line", "srcline" },
	[KEY_PROCESS] = { "process", "tgid" },
	[KEY_THREAD] = { "thread", "pid", "tid" },
	[KEY_COMM] = { "comm" },
	[KEY_CPU] = { "cpu" },
};

const char *key_name(enum key key)
{
	return key_names[key][0];
}

enum key key_named(const char *name)
{
	enum key key = 0;

	while (key < KEYS && !g_strv_contains(key_names[key], name))
		key++;
	return key;
}

static char *line_text(const struct row *row)
{
	const char *slash;

	if (!row->file)
		return g_strdup_printf("%s:?", row->function->name);
	slash = strrchr(row->file, '/');
	return g_strdup_printf("%s:%d", slash ? slash + 1 : row->file, row->line);
}

char *row_text(const struct row *row, enum key key)
{
	const struct context *c = &row->context;

	switch (key) {
	case KEY_FUNCTION:
		return g_strdup(row->function->name);
	case KEY_MODULE:
		return g_strdup(row->module->name);
	case KEY_LINE:
		return line_text(row);
	case KEY_PROCESS:
		return g_strdup_printf("%d %s", c->pid, c->process_name);
	case KEY_THREAD:
		return g_strdup_printf("%d %s", c->tid, c->thread_name);
	case KEY_COMM:
		return g_strdup(c->thread_name);
	default:
		return c->cpu < 0 ? g_strdup("?") : g_strdup_printf("%d", c->cpu);
	}
}

static guint hash_row(const void *key)
{
	const struct row *row = key;

	return context_hash(&row->context) + g_direct_hash(row->function) * 31 +
	       g_direct_hash(row->module) + g_direct_hash(row->file) + row->line;
}

static gboolean same_row(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return a->function == b->function && a->module == b->module && a->file == b->file &&
	       a->line == b->line && context_equal(&a->context, &b->context);
}

static struct row *row_of(GHashTable *rows, const struct context *context,
			  const struct frame *frame, unsigned int keys)
{
	struct row key = { .context = *context }, *row;

	if (keys & KEY_BIT(KEY_LINE)) {
		key.file = frame->file;
		key.line = frame->line;
	}
	/* A function stands in for the lines that it has no record of. */
	if ((keys & KEY_BIT(KEY_FUNCTION)) || ((keys & KEY_BIT(KEY_LINE)) && !frame->file))
		key.function = frame->function;
	if (keys & KEY_BIT(KEY_MODULE))
		key.module = frame->function->module;
	row = g_hash_table_lookup(rows, &key);
	if (!row) {
		row = g_memdup2(&key, sizeof(key));
		g_hash_table_add(rows, row);
	}
	return row;
}

static void add_stack(GHashTable *rows, const struct stack *stack, unsigned int keys)
{
	const struct context context = context_narrow(&stack->context, keys);
	const int depth = keys & FRAME_KEYS ? stack->depth : 1;

	for (int i = 0; i < depth; i++) {
		struct row *row = row_of(rows, &context, stack->frames[i], keys);

		if (i == 0)
			tally_add(&row->self, stack->tally);
		if (row->counted != stack)
			tally_add(&row->total, stack->tally);
		row->counted = stack;
	}
}

struct order {
	unsigned int keys;
	bool by_total;
};

static int compare_rows(const void *left, const void *right, void *data)
{
	const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;
	const int self = tally_compare(a->self, b->self);
	const int total = tally_compare(a->total, b->total);
	const struct order *order = data;
	int result = !self || (order->by_total && total) ? total : self;

	/* Ties go by text, so that a log always gives the same report. */
	for (enum key key = 0; !result && key < KEYS; key++) {
		if (order->keys & KEY_BIT(key)) {
			g_autofree char *first = row_text(a, key), *second = row_text(b, key);

			result = strcmp(first, second);
		}
	}
	return result;
}

GPtrArray *table_new(const struct event *event, unsigned int keys, bool by_total)
{
	GHashTable *rows = g_hash_table_new(hash_row, same_row);
	GPtrArray *table = g_ptr_array_new_with_free_func(g_free);
	GHashTableIter each;
	void *item;

	for_each_in_set(item, each, event->stacks)
		add_stack(rows, item, keys);
	for_each_in_set(item, each, rows)
		g_ptr_array_add(table, item);
	g_hash_table_unref(rows);
	g_ptr_array_sort_with_data(table, compare_rows, &(struct order){ keys, by_total });
	return table;
}
