/* SPDX-License-Identifier: GPL-2.0-only */
/* The recorded machine as of the last event, and a sample's stack on it. */
#ifndef PROFILE_TASKS_H
#define PROFILE_TASKS_H

#include "symbols.h"

/* A forked child shares its parent's until either maps something. */
struct space {
	GArray *mappings; /* sorted, and apart */
	uint64_t serial;  /* never zero, and never used again */
	struct unwinder *unwinder;
};

struct process {
	pid_t pid;
	const char *name;
	struct space *space;
	struct module *jit;
	int threads;
};

struct thread {
	pid_t tid;
	const char *name;
	struct process *process;
	bool exited;
};

struct tasks {
	GHashTable *threads, *processes;
	GQueue exited; /* tids, oldest first */
	struct space *kernel;
};

/* tasks.c */

void tasks_init(struct tasks *tasks);

/* Follows an event about tasks or mappings, and ignores any other. */
void tasks_update(struct tasks *tasks, const struct pmclog_ev *ev);

/* Never NULL: a thread that the log did not introduce is made up. */
struct thread *tasks_thread(struct tasks *tasks, pid_t pid, pid_t tid);

const struct mapping *space_find(const struct space *space, uint64_t address);

/* stack.c */

/* Room for a kernel's chain and an unwound user stack. */
#define STACK_DEPTH_MAX (2 * PMC_CALLCHAIN_DEPTH_MAX)

enum stack_fault {
	STACK_WHOLE,
	STACK_NO_FRAME_POINTERS,
	STACK_TOO_DEEP,
	STACK_COPY_TOO_SMALL,
	STACK_NO_UNWIND_TABLES,
	STACK_FAULTS,
};

/* Fills @frames, innermost first, and returns their number: at least 1. */
int stack_resolve(struct tasks *tasks, struct process *process,
		  const struct pmclog_ev_callchain *sample, const struct frame **frames,
		  enum stack_fault *fault);

/* The same where only @frames[0] is wanted. It may use all of @frames. */
void stack_resolve_leaf(struct tasks *tasks, struct process *process,
			const struct pmclog_ev_callchain *sample, const struct frame **frames,
			enum stack_fault *fault);

/* unwind.c */

/*
 * Fills @addresses with up to PMC_CALLCHAIN_DEPTH_MAX places in the user stack, which for
 * callers lie within the call. Returns their number; zero if the sample has no registers.
 */
int unwind(struct space *space, const struct pmclog_ev_callchain *sample, uint64_t *addresses,
	   enum stack_fault *fault);
void unwinder_free(struct unwinder *unwinder);

#endif
