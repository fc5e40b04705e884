// SPDX-License-Identifier: GPL-2.0-only
/* Sums a log's samples by event and stack, so that memory follows the distinct stacks. */
#include <inttypes.h>
#include <string.h>

#include "profile.h"

static size_t stack_size(int depth)
{
	return sizeof(struct stack) + depth * sizeof(struct frame *);
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 32;
}

guint context_hash(const struct context *c)
{
	return mix(mix(mix((uintptr_t)c->thread_name, c->pid), c->tid), c->cpu);
}

bool context_equal(const struct context *a, const struct context *b)
{
	return a->process_name == b->process_name && a->thread_name == b->thread_name &&
	       a->pid == b->pid && a->tid == b->tid && a->cpu == b->cpu;
}

struct context context_narrow(const struct context *c, unsigned int keys)
{
	const bool process = keys & KEY_BIT(KEY_PROCESS), thread = keys & KEY_BIT(KEY_THREAD);

	return (struct context){
		.process_name = process ? c->process_name : NULL,
		.thread_name = thread || (keys & KEY_BIT(KEY_COMM)) ? c->thread_name : NULL,
		.pid = process ? c->pid : 0,
		.tid = thread ? c->tid : 0,
		.cpu = keys & KEY_BIT(KEY_CPU) ? c->cpu : 0,
	};
}

static guint hash_stack(const void *key)
{
	const struct stack *stack = key;
	uint64_t hash = context_hash(&stack->context);

	for (int i = 0; i < stack->depth; i++)
		hash = mix(hash, (uintptr_t)stack->frames[i]);
	return hash;
}

static gboolean same_stack(const void *left, const void *right)
{
	const struct stack *a = left, *b = right;

	return a->depth == b->depth && context_equal(&a->context, &b->context) &&
	       !memcmp(a->frames, b->frames, a->depth * sizeof(struct frame *));
}

void profile_init(struct profile *profile)
{
	*profile = (struct profile){
		.events = g_ptr_array_new(),
		.event_of_pmc = g_hash_table_new(NULL, NULL),
		.scratch = g_malloc0(stack_size(STACK_DEPTH_MAX)),
	};
	tasks_init(&profile->tasks);
}

struct event *profile_event(const struct profile *profile, const char *name)
{
	for (size_t i = 0; i < profile->events->len; i++) {
		struct event *event = profile->events->pdata[i];

		if (!strcmp(event->name, name))
			return event;
	}
	return NULL;
}

static void add_pmc(struct profile *profile, const struct pmclog_ev_pmcallocate *pmc)
{
	const char *name = intern(pmc->pl_evname);
	struct event *event = profile_event(profile, name);

	if (!event) {
		event = g_new0(struct event, 1);
		event->name = name;
		event->stacks = g_hash_table_new_full(hash_stack, same_stack, g_free, NULL);
		g_ptr_array_add(profile->events, event);
	}
	g_hash_table_insert(profile->event_of_pmc, GUINT_TO_POINTER(pmc->pl_pmcid), event);
	profile->last_event = NULL;
}

static struct event *event_of_pmc(struct profile *profile, pmc_id_t id)
{
	if (!profile->last_event || profile->last_pmc != id) {
		profile->last_event = g_hash_table_lookup(profile->event_of_pmc,
							  GUINT_TO_POINTER(id));
		profile->last_pmc = id;
	}
	return profile->last_event;
}

static bool passes(GHashTable *filter, const void *value)
{
	return !filter || g_hash_table_contains(filter, value);
}

static void add_stack(struct event *event, const struct stack *key, struct tally tally)
{
	struct stack *stack = g_hash_table_lookup(event->stacks, key);

	if (!stack) {
		if (key->context.cpu < 0)
			note("the samples do not name their CPU; record with -a or -C");
		stack = g_memdup2(key, stack_size(key->depth));
		g_hash_table_add(event->stacks, stack);
	}
	tally_add(&stack->tally, tally);
	tally_add(&event->tally, tally);
}

static void add_sample(struct profile *profile, const struct pmclog_ev_callchain *sample)
{
	struct event *event = event_of_pmc(profile, sample->pl_pmcid);
	const struct thread *thread = tasks_thread(&profile->tasks, sample->pl_pid, sample->pl_tid);
	const uint32_t flags = sample->pl_cpuflags;
	const struct context context = {
		.process_name = thread->process->name,
		.thread_name = thread->name,
		.pid = sample->pl_pid,
		.tid = sample->pl_tid,
		.cpu = flags & PMC_CC_F_CPU ? (int)PMC_CALLCHAIN_CPUFLAGS_TO_CPU(flags) : -1,
	};
	struct stack *key = profile->scratch;
	enum stack_fault fault;

	profile->samples++;
	if (!passes(profile->pids, GINT_TO_POINTER(context.pid)) ||
	    !passes(profile->tids, GINT_TO_POINTER(context.tid)) ||
	    !passes(profile->comms, context.thread_name))
		return;
	key->context = context_narrow(&context, profile->keys);
	key->depth = 1;
	if (profile->leaves_only)
		stack_resolve_leaf(&profile->tasks, thread->process, sample, key->frames, &fault);
	else
		key->depth = stack_resolve(&profile->tasks, thread->process, sample, key->frames,
					   &fault);
	event->has_chains |= !!(flags & PMC_CC_F_CHAIN);
	event->broken[fault]++;
	add_stack(event, key, (struct tally){ 1, sample->pl_period });
}

void profile_add(struct profile *profile, const struct pmclog_ev *ev)
{
	switch (ev->pl_type) {
	case PMCLOG_TYPE_CALLCHAIN:
		add_sample(profile, &ev->pl_u.pl_cc);
		break;
	case PMCLOG_TYPE_PMCALLOCATE:
		add_pmc(profile, &ev->pl_u.pl_a);
		break;
	case PMCLOG_TYPE_DROPNOTIFY:
		profile->lost += ev->pl_u.pl_dn.pl_count;
		profile->throttles += ev->pl_u.pl_dn.pl_reason == PMCLOG_DROP_THROTTLED;
		break;
	case PMCLOG_TYPE_CLOSELOG:
		profile->closed = true;
		break;
	default:
		tasks_update(&profile->tasks, ev);
	}
}

void profile_clear(struct profile *profile)
{
	for (size_t i = 0; i < profile->events->len; i++) {
		struct event *event = profile->events->pdata[i];

		g_hash_table_remove_all(event->stacks);
		*event = (struct event){ .name = event->name, .stacks = event->stacks };
	}
	profile->samples = 0;
	profile->lost = 0;
	profile->throttles = 0;
}

uint64_t event_broken(const struct event *event)
{
	return event->tally.samples - event->broken[STACK_WHOLE];
}

static void note_broken_stacks(const struct event *event)
{
	static const char *const remedies[STACK_FAULTS] = {
		[STACK_NO_FRAME_POINTERS] =
			"in code without frame pointers; record with --call-graph dwarf, or build "
			"with -fno-omit-frame-pointer",
		[STACK_TOO_DEEP] =
			"at the greatest depth that is kept; their outer callers are missing",
		[STACK_COPY_TOO_SMALL] =
			"where the copy of the stack ends; record a larger one, as with "
			"--call-graph dwarf,32768",
		[STACK_NO_UNWIND_TABLES] =
			"in code that is generated, missing or without unwind tables; build with "
			"-fasynchronous-unwind-tables, or record with -g",
	};

	for (int fault = STACK_WHOLE + 1; fault < STACK_FAULTS; fault++)
		if (event->broken[fault])
			note("%s: %" PRIu64 " of %" PRIu64 " stacks (%.2f%%) break off %s",
			     event->name, event->broken[fault], event->tally.samples,
			     percent(event->broken[fault], event->tally.samples), remedies[fault]);
}

void profile_note_quality(const struct profile *profile)
{
	if (profile->lost)
		note("%" PRIu64
		     " samples (%.2f%%) were lost in full rings; sample less often (a lower "
		     "-F, a higher -c), or copy less of the stack",
		     profile->lost, percent(profile->lost, profile->lost + profile->samples));
	if (profile->throttles)
		note("sampling was throttled %" PRIu64
		     " times, so busy stretches have too few samples; sample less often (a "
		     "lower -F, a higher -c)",
		     profile->throttles);
	for (size_t i = 0; i < profile->events->len; i++)
		note_broken_stacks(profile->events->pdata[i]);
}
