// SPDX-License-Identifier: GPL-2.0-only
/* Stacks merged into a tree of functions. */
#include <string.h>

#include "profile.h"

static guint hash_node(const void *key)
{
	const struct node *node = key;

	return g_direct_hash(node->parent) * 31 + g_direct_hash(node->function);
}

static gboolean same_node(const void *left, const void *right)
{
	const struct node *a = left, *b = right;

	return a->parent == b->parent && a->function == b->function;
}

static void free_node(void *data)
{
	g_list_free(((struct node *)data)->children);
	g_free(data);
}

static struct tree *tree_new(void)
{
	struct tree *tree = g_new0(struct tree, 1);

	tree->nodes = g_hash_table_new_full(hash_node, same_node, free_node, NULL);
	return tree;
}

void tree_free(struct tree *tree)
{
	g_list_free(tree->root.children);
	g_hash_table_unref(tree->nodes);
	g_free(tree);
}

static struct node *descend(struct tree *tree, struct node *parent, const struct function *function,
			    struct tally tally)
{
	struct node key = { .function = function, .parent = parent };
	struct node *node = g_hash_table_lookup(tree->nodes, &key);

	if (!node) {
		node = g_memdup2(&key, sizeof(key));
		parent->children = g_list_prepend(parent->children, node);
		g_hash_table_add(tree->nodes, node);
	}
	tally_add(&node->total, tally);
	return node;
}

/* Adds a stack's frames under @node, from index @from to whichever end @step leads to. */
static void add_path(struct tree *tree, struct node *node, const struct stack *stack, int from,
		     int step)
{
	for (int i = from; i >= 0 && i < stack->depth; i += step)
		node = descend(tree, node, stack->frames[i]->function, stack->tally);
	tally_add(&node->self, stack->tally);
	tally_add(&tree->root.total, stack->tally);
}

static int by_name(const void *left, const void *right)
{
	const struct node *a = left, *b = right;

	return function_compare(a->function, b->function);
}

static int by_weight(const void *left, const void *right)
{
	const struct node *a = left, *b = right;
	int result = tally_compare(a->total, b->total);

	return result ? result : by_name(a, b);
}

static void sort_children(struct node *node, GCompareFunc compare)
{
	node->children = g_list_sort(node->children, compare);
	for (GList *child = node->children; child; child = child->next)
		sort_children(child->data, compare);
}

struct tree *tree_of_stacks(const struct event *event)
{
	const struct module *threads = module_named(UNKNOWN);
	struct tree *tree = tree_new();
	GHashTableIter each;
	struct stack *stack;

	for_each_in_set(stack, each, event->stacks) {
		const struct function *thread = function_of(threads, stack->context.thread_name);

		add_path(tree, descend(tree, &tree->root, thread, stack->tally), stack,
			 stack->depth - 1, -1);
	}
	sort_children(&tree->root, by_name);
	return tree;
}

/* A C++ function answers to its name without the parameters too. */
static bool is_named(const struct function *function, const char *name)
{
	return g_str_has_prefix(function->name, name) &&
	       (!function->name[strlen(name)] || function->name[strlen(name)] == '(');
}

/* The first such frame that a walk by @step meets, so that a recursion stays in the tree. */
static int find_function(const struct stack *stack, const char *name, int step)
{
	for (int i = step > 0 ? 0 : stack->depth - 1; i >= 0 && i < stack->depth; i += step)
		if (is_named(stack->frames[i]->function, name))
			return i;
	return -1;
}

bool event_has_function(const struct event *event, const char *name)
{
	GHashTableIter each;
	struct stack *stack;

	for_each_in_set(stack, each, event->stacks)
		if (find_function(stack, name, 1) >= 0)
			return true;
	return false;
}

static struct tree *tree_around(const struct event *event, const char *name, int step)
{
	struct tree *tree = tree_new();
	GHashTableIter each;
	struct stack *stack;

	for_each_in_set(stack, each, event->stacks) {
		int from = find_function(stack, name, step);

		if (from >= 0)
			add_path(tree, &tree->root, stack, from, step);
	}
	sort_children(&tree->root, by_weight);
	return tree;
}

struct tree *tree_of_callers(const struct event *event, const char *name)
{
	return tree_around(event, name, 1);
}

struct tree *tree_of_callees(const struct event *event, const char *name)
{
	return tree_around(event, name, -1);
}
