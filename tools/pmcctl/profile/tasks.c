// SPDX-License-Identifier: GPL-2.0-only
/* Follows threads, processes and their mappings through a log. */
#include <stdlib.h>

#include "tasks.h"

/* A thread still runs, and is sampled, for a moment after its exit is logged. */
#define EXITED_KEPT 1024

static struct space *space_new(GArray *mappings)
{
	struct space *space = g_rc_box_new0(struct space);
	static uint64_t serial;

	space->serial = ++serial;
	space->mappings = mappings ? mappings : g_array_new(false, false, sizeof(struct mapping));
	return space;
}

static void space_clear(void *data)
{
	struct space *space = data;

	unwinder_free(space->unwinder);
	g_array_unref(space->mappings);
}

static void replace_space(struct space **slot, struct space *space)
{
	g_rc_box_release_full(*slot, space_clear);
	*slot = space;
}

static int compare_to_mapping(const void *key, const void *element)
{
	const struct mapping *map = element;
	const uint64_t *address = key;

	return *address < map->start ? -1 : *address >= map->end;
}

const struct mapping *space_find(const struct space *space, uint64_t address)
{
	if (!space->mappings->len)
		return NULL;
	return bsearch(&address, space->mappings->data, space->mappings->len,
		       sizeof(struct mapping), compare_to_mapping);
}

/* Spaces never change: this makes a new one, with what @added leaves of the old mappings. */
static void add_mapping(struct space **slot, struct mapping added)
{
	const struct mapping *old = (const struct mapping *)(*slot)->mappings->data;
	const size_t count = (*slot)->mappings->len;
	GArray *mappings = g_array_sized_new(false, false, sizeof(added), count + 2);
	size_t below = 0, above;
	struct mapping *cut;

	while (below < count && old[below].start < added.start)
		below++;
	above = below ? below - 1 : 0;
	while (above < count && old[above].end <= added.end)
		above++;

	g_array_append_vals(mappings, old, below);
	g_array_append_val(mappings, added);
	if (below) {
		cut = &g_array_index(mappings, struct mapping, below - 1);
		cut->end = MIN(cut->end, added.start);
	}
	if (above < count) {
		g_array_append_vals(mappings, old + above, count - above);
		cut = &g_array_index(mappings, struct mapping, below + 1);
		cut->offset += MAX(cut->start, added.end) - cut->start;
		cut->start = MAX(cut->start, added.end);
	}
	replace_space(slot, space_new(mappings));
}

static struct process *process_new(struct tasks *tasks, pid_t pid)
{
	struct process *process = g_new0(struct process, 1);

	process->pid = pid;
	process->name = intern(pid ? UNKNOWN : "swapper");
	process->space = space_new(NULL);
	g_hash_table_insert(tasks->processes, GINT_TO_POINTER(pid), process);
	return process;
}

static void forget_thread(struct tasks *tasks, pid_t tid)
{
	struct thread *thread = g_hash_table_lookup(tasks->threads, GINT_TO_POINTER(tid));
	struct process *process;

	if (!thread)
		return;
	process = thread->process;
	g_hash_table_remove(tasks->threads, GINT_TO_POINTER(tid));
	if (--process->threads)
		return;
	/* A new process may have the pid by now. */
	if (g_hash_table_lookup(tasks->processes, GINT_TO_POINTER(process->pid)) == process)
		g_hash_table_remove(tasks->processes, GINT_TO_POINTER(process->pid));
	replace_space(&process->space, NULL);
	g_free(process);
}

static struct thread *thread_new(struct tasks *tasks, pid_t pid, pid_t tid)
{
	struct thread *thread = g_new0(struct thread, 1);

	forget_thread(tasks, tid);
	thread->tid = tid;
	thread->process = g_hash_table_lookup(tasks->processes, GINT_TO_POINTER(pid));
	if (!thread->process)
		thread->process = process_new(tasks, pid);
	thread->process->threads++;
	thread->name = thread->process->name;
	g_hash_table_insert(tasks->threads, GINT_TO_POINTER(tid), thread);
	return thread;
}

struct thread *tasks_thread(struct tasks *tasks, pid_t pid, pid_t tid)
{
	struct thread *thread = g_hash_table_lookup(tasks->threads, GINT_TO_POINTER(tid));

	return thread && thread->process->pid == pid ? thread : thread_new(tasks, pid, tid);
}

static void on_exit_of(struct tasks *tasks, pid_t tid)
{
	struct thread *thread = g_hash_table_lookup(tasks->threads, GINT_TO_POINTER(tid));

	if (!thread)
		return;
	thread->exited = true;
	g_queue_push_tail(&tasks->exited, GINT_TO_POINTER(tid));
	if (tasks->exited.length <= EXITED_KEPT)
		return;
	thread = g_hash_table_lookup(tasks->threads, g_queue_pop_head(&tasks->exited));
	if (thread && thread->exited)
		forget_thread(tasks, thread->tid);
}

static void on_fork(struct tasks *tasks, const struct pmclog_ev_procfork *fork)
{
	struct thread *child, *parent;

	g_hash_table_remove(tasks->processes, GINT_TO_POINTER(fork->pl_newpid));
	child = thread_new(tasks, fork->pl_newpid, fork->pl_newpid);
	if (!fork->pl_oldtid || fork->pl_oldtid == fork->pl_newpid)
		return;
	parent = tasks_thread(tasks, fork->pl_oldpid, fork->pl_oldtid);
	child->name = parent->name;
	child->process->name = parent->name;
	replace_space(&child->process->space, g_rc_box_acquire(parent->process->space));
}

static void on_thread(struct tasks *tasks, const struct pmclog_ev_threadcreate *create)
{
	const char *name;

	if (create->pl_oldtid) {
		name = tasks_thread(tasks, create->pl_pid, create->pl_oldtid)->name;
		thread_new(tasks, create->pl_pid, create->pl_tid)->name = name;
	} else if (*create->pl_tdname) {
		tasks_thread(tasks, create->pl_pid, create->pl_tid)->name =
			intern(create->pl_tdname);
	}
}

static struct thread *rename_process(struct tasks *tasks, pid_t pid, const char *name)
{
	struct thread *first = tasks_thread(tasks, pid, pid);

	first->name = intern(name);
	first->process->name = first->name;
	return first;
}

static void on_exec(struct tasks *tasks, const struct pmclog_ev_procexec *exec)
{
	struct thread *first = rename_process(tasks, exec->pl_pid, exec->pl_pcomm);

	/* Another thread's exec ends the first one, and takes its tid. */
	first->exited = false;
	replace_space(&first->process->space, space_new(NULL));
}

static void on_mapping(struct tasks *tasks, const struct pmclog_ev_map_in *map)
{
	struct mapping added = {
		.start = map->pl_start,
		.end = map->pl_start + MIN(map->pl_size, UINT64_MAX - map->pl_start),
		.offset = map->pl_offset,
		.module = module_of_mapping(map),
	};
	struct process *process;

	if (added.start == added.end)
		return;
	if (map->pl_pid == -1) {
		add_mapping(&tasks->kernel, added);
		return;
	}
	process = g_hash_table_lookup(tasks->processes, GINT_TO_POINTER(map->pl_pid));
	if (!process)
		process = thread_new(tasks, map->pl_pid, map->pl_pid)->process;
	add_mapping(&process->space, added);
}

void tasks_update(struct tasks *tasks, const struct pmclog_ev *ev)
{
	switch (ev->pl_type) {
	case PMCLOG_TYPE_PROCFORK:
		on_fork(tasks, &ev->pl_u.pl_f);
		break;
	case PMCLOG_TYPE_THR_CREATE:
		on_thread(tasks, &ev->pl_u.pl_tc);
		break;
	case PMCLOG_TYPE_PROC_CREATE:
		rename_process(tasks, ev->pl_u.pl_pc.pl_pid, ev->pl_u.pl_pc.pl_pcomm);
		break;
	case PMCLOG_TYPE_PROCEXEC:
		on_exec(tasks, &ev->pl_u.pl_x);
		break;
	case PMCLOG_TYPE_MAP_IN:
		on_mapping(tasks, &ev->pl_u.pl_mi);
		break;
	case PMCLOG_TYPE_SYSEXIT:
		on_exit_of(tasks, ev->pl_u.pl_se.pl_pid);
		break;
	case PMCLOG_TYPE_THR_EXIT:
		on_exit_of(tasks, ev->pl_u.pl_te.pl_tid);
		break;
	default:
		break;
	}
}

void tasks_init(struct tasks *tasks)
{
	*tasks = (struct tasks){
		.threads = g_hash_table_new_full(NULL, NULL, NULL, g_free),
		.processes = g_hash_table_new(NULL, NULL),
		.kernel = space_new(NULL),
	};
}
