// SPDX-License-Identifier: GPL-2.0-only
/* The callgrind format, for KCachegrind and callgrind_annotate. */
#include <inttypes.h>
#include <string.h>

#include "report.h"

/* A line's own cost if there is no callee, else the cost of its calls to that function. */
struct cost {
	const struct frame *frame;
	const struct function *callee;
	const struct stack *counted; /* so that recursion adds a stack once */
	uint64_t samples;
	uint64_t weights[]; /* by event */
};

struct writer {
	FILE *out;
	size_t nevents;
	GHashTable *costs;
	GHashTable *homes; /* the frame whose file a function is listed under */
	GHashTable *objects, *files, *functions; /* the numbers that stand for names */
};

static guint hash_cost(const void *key)
{
	const struct cost *cost = key;

	return g_direct_hash(cost->frame) * 31 + g_direct_hash(cost->callee);
}

static gboolean same_cost(const void *left, const void *right)
{
	const struct cost *a = left, *b = right;

	return a->frame == b->frame && a->callee == b->callee;
}

static void add_stack(struct writer *w, size_t event, const struct stack *stack)
{
	for (int i = 0; i < stack->depth; i++) {
		const struct cost key = { .frame = stack->frames[i],
					  .callee = i ? stack->frames[i - 1]->function : NULL };
		struct cost *cost = g_hash_table_lookup(w->costs, &key);

		if (!cost) {
			cost = g_malloc0(sizeof(*cost) + w->nevents * sizeof(cost->weights[0]));
			*cost = key;
			g_hash_table_add(w->costs, cost);
		}
		if (cost->counted == stack)
			continue;
		cost->counted = stack;
		cost->samples += stack->tally.samples;
		cost->weights[event] += stack->tally.weight;
	}
}

static int compare_functions(const struct function *a, const struct function *b)
{
	return a && b ? function_compare(a, b) : !!a - !!b;
}

static bool is_header(const char *file)
{
	const char *suffix = strrchr(file, '.');

	return !suffix || suffix[1] == 'h' || strchr(suffix, '/');
}

/* A function's own file goes first: inlined lines are mostly from headers. */
static int file_rank(const char *file)
{
	return file ? is_header(file) : 2;
}

static int compare_costs(const void *left, const void *right)
{
	const struct cost *a = left, *b = right;
	int result = function_compare(a->frame->function, b->frame->function);

	if (!result)
		result = file_rank(a->frame->file) - file_rank(b->frame->file);
	if (!result)
		result = g_strcmp0(a->frame->file, b->frame->file);
	if (!result)
		result = (a->frame->line > b->frame->line) - (a->frame->line < b->frame->line);
	return result ? result : compare_functions(a->callee, b->callee);
}

/* Numbered, which also keeps a name that starts like a number from being taken for one. */
static void write_name(struct writer *w, const char *field, GHashTable *numbers, const char *name)
{
	guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));

	if (number) {
		fprintf(w->out, "%s=(%u)\n", field, number);
		return;
	}
	number = g_hash_table_size(numbers) + 1;
	g_hash_table_insert(numbers, (char *)name, GUINT_TO_POINTER(number));
	fprintf(w->out, "%s=(%u) ", field, number);
	put_text(name, w->out);
	fputc('\n', w->out);
}

static const char *file_of(const struct frame *frame)
{
	return frame->file ? frame->file : "???";
}

/* @fields name the object, the file and the function. */
static void write_function(struct writer *w, const char *const *fields, const struct function *f)
{
	write_name(w, fields[0], w->objects,
		   f->module->kind == MODULE_FILE ? intern(f->module->path) : f->module->name);
	write_name(w, fields[1], w->files, file_of(g_hash_table_lookup(w->homes, f)));
	write_name(w, fields[2], w->functions, function_label(f));
}

static void write_cost(struct writer *w, const struct cost *cost, const struct frame *previous)
{
	static const char *const own[] = { "ob", "fl", "fn" }, *const called[] = { "cob", "cfi",
										   "cfn" };
	const struct frame *frame = cost->frame;

	if (!previous || previous->function != frame->function) {
		fputc('\n', w->out);
		write_function(w, own, frame->function);
	} else if (previous->file != frame->file) {
		write_name(w, "fi", w->files, file_of(frame));
	}
	if (cost->callee) {
		const struct frame *home = g_hash_table_lookup(w->homes, cost->callee);

		write_function(w, called, cost->callee);
		/* Sampling cannot count calls; these are the samples that saw one. */
		fprintf(w->out, "calls=%" PRIu64 " %u\n", cost->samples, home->line);
	}
	fprintf(w->out, "%u", frame->line);
	for (size_t i = 0; i < w->nevents; i++)
		fprintf(w->out, " %" PRIu64, cost->weights[i]);
	fputc('\n', w->out);
}

/* An event's short name is one word, and must differ from the others'. */
static char *short_name(const GPtrArray *events, size_t index)
{
	const struct event *event = events->pdata[index];
	char *word = g_strcanon(g_strdup(event->name), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS,
				'_');
	char *name;

	if (events->len == 1 && g_ascii_isalpha(*word))
		return word;
	name = g_strdup_printf("e%zu_%s", index + 1, word);
	g_free(word);
	return name;
}

static void write_header(const GPtrArray *events, FILE *out)
{
	GString *names = g_string_new(NULL), *sums = g_string_new(NULL);

	fputs("# callgrind format\nversion: 1\ncreator: pmcctl " PMC_VERSION "\npositions: line\n",
	      out);
	for (size_t i = 0; i < events->len; i++) {
		g_autofree char *name = short_name(events, i);
		const struct event *event = events->pdata[i];

		fprintf(out, "event: %s : ", name);
		put_text(event->name, out);
		fputc('\n', out);
		g_string_append_printf(names, " %s", name);
		g_string_append_printf(sums, " %" PRIu64, event->tally.weight);
	}
	fprintf(out, "events:%s\nsummary:%s\n", names->str, sums->str);
	g_string_free(names, true);
	g_string_free(sums, true);
}

void write_callgrind(const struct report *report, FILE *out)
{
	struct writer w = {
		.out = out,
		.nevents = report->events->len,
		.costs = g_hash_table_new_full(hash_cost, same_cost, g_free, NULL),
		.homes = g_hash_table_new(NULL, NULL),
		.objects = g_hash_table_new(g_str_hash, g_str_equal),
		.files = g_hash_table_new(g_str_hash, g_str_equal),
		.functions = g_hash_table_new(g_str_hash, g_str_equal),
	};
	const struct frame *previous = NULL;
	GList *sorted;
	GHashTableIter each;
	struct stack *stack;

	for (size_t i = 0; i < w.nevents; i++)
		for_each_in_set(stack, each, ((struct event *)report->events->pdata[i])->stacks)
			add_stack(&w, i, stack);
	sorted = g_list_sort(g_hash_table_get_keys(w.costs), compare_costs);
	for (const GList *item = g_list_last(sorted); item; item = item->prev) {
		const struct frame *frame = ((const struct cost *)item->data)->frame;

		g_hash_table_insert(w.homes, (void *)frame->function, (void *)frame);
	}

	write_header(report->events, out);
	for (const GList *item = sorted; item; item = item->next) {
		write_cost(&w, item->data, previous);
		previous = ((const struct cost *)item->data)->frame;
	}
	g_list_free(sorted);
	g_hash_table_unref(w.costs);
	g_hash_table_unref(w.homes);
	g_hash_table_unref(w.objects);
	g_hash_table_unref(w.files);
	g_hash_table_unref(w.functions);
}
