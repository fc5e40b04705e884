/* SPDX-License-Identifier: GPL-2.0-only */
/* Samples summed by stack, and the tables and trees that are made from the sums. */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include "tasks.h"

#define for_each_in_set(item, iterator, set)           \
	for (g_hash_table_iter_init(&(iterator), set); \
	     g_hash_table_iter_next(&(iterator), (void **)&(item), NULL);)

enum key {
	KEY_FUNCTION,
	KEY_MODULE,
	KEY_LINE,
	KEY_PROCESS,
	KEY_THREAD,
	KEY_COMM,
	KEY_CPU,
	KEYS,
};

#define KEY_BIT(key) (1U << (key))
#define FRAME_KEYS   (KEY_BIT(KEY_FUNCTION) | KEY_BIT(KEY_MODULE) | KEY_BIT(KEY_LINE))

struct tally {
	uint64_t samples;
	uint64_t weight; /* the sum of their periods, of which shares are taken */
};

static inline void tally_add(struct tally *sum, struct tally more)
{
	sum->samples += more.samples;
	sum->weight += more.weight;
}

/* The larger comes first. */
static inline int tally_compare(struct tally a, struct tally b)
{
	return (a.weight < b.weight) - (a.weight > b.weight);
}

static inline double percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

/* Who was sampled. Members that no key asks for are zero. */
struct context {
	const char *process_name, *thread_name;
	pid_t pid, tid;
	int cpu; /* -1 if the log does not say */
};

struct stack {
	struct tally tally;
	struct context context;
	int depth;
	const struct frame *frames[]; /* innermost first */
};

/* The PMCs of one name, such as a system-wide event's on every CPU. */
struct event {
	const char *name;
	struct tally tally;
	bool has_chains;
	uint64_t broken[STACK_FAULTS]; /* samples; [STACK_WHOLE] has the others */
	GHashTable *stacks;	       /* a set */
};

struct profile {
	/* Set these before the first event. */
	unsigned int keys;		 /* KEY_BIT()s of the context to tell apart */
	bool leaves_only;		 /* keep no callers */
	GHashTable *pids, *tids, *comms; /* sets to keep samples of; NULL for all */

	struct tasks tasks;
	GPtrArray *events;
	GHashTable *event_of_pmc;
	struct event *last_event; /* most logs have only one */
	pmc_id_t last_pmc;
	struct stack *scratch;
	uint64_t samples; /* before filtering */
	uint64_t lost, throttles;
	bool closed;
};

/* profile.c */

void profile_init(struct profile *profile);
void profile_add(struct profile *profile, const struct pmclog_ev *ev);

/* Starts the sums afresh, but keeps what is known of tasks and symbols. */
void profile_clear(struct profile *profile);

/* NULL if there is none of that name. */
struct event *profile_event(const struct profile *profile, const char *name);
uint64_t event_broken(const struct event *event);

struct context context_narrow(const struct context *context, unsigned int keys);
guint context_hash(const struct context *context);
bool context_equal(const struct context *a, const struct context *b);

/* Notes what was lost, throttled or broken, and what to do about it. */
void profile_note_quality(const struct profile *profile);

/* table.c */

/* Members that no key asks for are zero. */
struct row {
	struct context context;
	const struct function *function;
	const struct module *module;
	const char *file;
	int line;
	struct tally self, total;    /* the total includes callees */
	const struct stack *counted; /* so that recursion adds a stack to the total once */
};

/* The rows, largest first; the array owns them. */
GPtrArray *table_new(const struct event *event, unsigned int keys, bool by_total);

const char *key_name(enum key key);

/* Returns KEYS for a name that is no key's. */
enum key key_named(const char *name);

/* The caller frees it. */
char *row_text(const struct row *row, enum key key);

/* tree.c */

struct node {
	const struct function *function;
	struct node *parent;
	GList *children;
	struct tally self, total; /* self: the stacks that end here */
};

struct tree {
	struct node root;
	GHashTable *nodes;
};

/* Every stack from its outermost frame, under its thread's name; children in name order. */
struct tree *tree_of_stacks(const struct event *event);

/* Under the root, each function of that name; children largest first. */
struct tree *tree_of_callers(const struct event *event, const char *name);
struct tree *tree_of_callees(const struct event *event, const char *name);

void tree_free(struct tree *tree);

bool event_has_function(const struct event *event, const char *name);

#endif
