// SPDX-License-Identifier: GPL-2.0-only
/* From the driver's readings to rows of results. */
#include <assert.h>
#include <search.h>

#include "counters.h"

#define TALLIED (PMC_F_PER_THREAD | PMC_F_PER_PROCESS)

/**
 * struct task - a task that some group still has a record of
 * @id: its thread or process id
 * @next: a later task with the same id
 * @reaped: a bit for each group that has given its last record
 * @row: in the results
 * @collected: for each event, its reading at the last counters_collect()
 */
struct task {
	pid_t id;
	struct task *next;
	uint64_t reaped;
	struct row *row;
	struct count collected[];
};

static_assert(PMC_TASK_GROUPS_MAX <= 64, "a bit for each group");

static struct count since(struct count now, struct count before)
{
	/* The two times are not read at one instant, so their difference may waver. */
	uint64_t enabled = now.enabled - before.enabled;
	uint64_t running = now.running > before.running ? now.running - before.running : 0;

	return (struct count){ now.value - before.value, enabled,
			       running < enabled ? running : enabled };
}

static struct count count_in(const struct pmc_reading *reading, int member)
{
	return (struct count){ reading->values[member], reading->enabled, reading->running };
}

static void check_status(const struct group *group, const struct pmc_reading *reading)
{
	if (reading->status & PMC_STATUS_SPOILED)
		die("the counts are spoiled: they were evicted, another program wrote the "
		    "registers, or a task could not be followed; measure again");
	if (!(reading->status & PMC_STATUS_PARTIAL))
		return;
	for (int i = 0; i < group->n; i++)
		group->events[i]->partial = true;
}

/* All at one moment. The caller frees them. */
static struct pmc_reading *read_groups(const struct counters *counters)
{
	struct pmc_reading *readings = must_have(calloc(counters->ngroups, sizeof(*readings)));
	pmc_id_t *leaders = must_have(calloc(counters->ngroups, sizeof(*leaders)));

	for (int i = 0; i < counters->ngroups; i++)
		leaders[i] = counters->groups[i].ids[0];
	must(pmc_read_groups(leaders, counters->ngroups, readings));
	for (int i = 0; i < counters->ngroups; i++)
		check_status(&counters->groups[i], &readings[i]);
	free(leaders);
	return readings;
}

static void collect_group(struct group *group, const struct pmc_reading *now,
			  struct results *results)
{
	struct row *row = results_row(results, group->cpu ? group->cpu->label : "");

	for (int i = 0; i < group->n; i++)
		cell_add(cell_of(results, row, group->events[i]),
			 since(count_in(now, i), count_in(&group->last, i)));
	group->last = *now;
}

static int compare_ids(const void *a, const void *b)
{
	return ((const struct task *)a)->id - ((const struct task *)b)->id;
}

/*
 * An id is used again once its task has ended. Each group gives its records oldest first, so a
 * record is of the first task with that id which the group has not reaped.
 */
static struct task *find_task(struct counters *counters, struct results *results, pid_t id,
			      uint64_t group_bit)
{
	const struct task key = { .id = id };
	struct task **link = tfind(&key, &counters->tasks, compare_ids), *task;

	for (; link && *link; link = &(*link)->next)
		if (!((*link)->reaped & group_bit))
			return *link;
	task = must_have(calloc(1, sizeof(*task) + counters->events->n * sizeof(struct count)));
	task->id = id;
	task->row = results_new_row(results);
	if (link)
		*link = task;
	else
		must_have(tsearch(task, &counters->tasks, compare_ids));
	return task;
}

static void forget_task(struct counters *counters, struct task *task)
{
	struct task **link = tfind(task, &counters->tasks, compare_ids);

	task->row->ended = true;
	while (*link != task)
		link = &(*link)->next;
	if (task->next || link != tfind(task, &counters->tasks, compare_ids))
		*link = task->next;
	else
		tdelete(task, &counters->tasks, compare_ids);
	free(task);
}

/* A task's name changes when it executes a program. */
static void name_row(struct row *row, const struct pmc_task_count *record)
{
	free(row->label);
	row->label = format_text("%s-%d", record->comm, record->tid);
	row->parent = record->ppid;
}

static void take_record(const struct group *group, const struct pmc_task_count *record,
			struct task *task, const struct events *events, bool ends_interval)
{
	name_row(task->row, record);
	for (int i = 0; i < group->n; i++) {
		struct count now = { record->values[i], record->enabled, record->running };
		int column = group->events[i] - events->items;

		task->row->cells[column] = (struct cell){};
		cell_add(&task->row->cells[column], since(now, task->collected[column]));
		if (ends_interval)
			task->collected[column] = now;
	}
}

static void collect_tasks(struct counters *counters, const struct group *group,
			  struct results *results, bool ends_interval)
{
	uint64_t bit = 1ULL << (group - counters->groups);
	struct pmc_task_count *records;
	int n;

	must(pmc_read_tasks(group->ids[0], PMC_READTASKS_REAP, &records, &n));
	for (const struct pmc_task_count *record = records; record < records + n; record++) {
		struct task *task = find_task(counters, results, record->tid, bit);

		take_record(group, record, task, counters->events, ends_interval);
		if (record->flags & PMC_TASK_EXITED)
			task->reaped |= bit;
		if (__builtin_popcountll(task->reaped) == counters->ngroups)
			forget_task(counters, task);
	}
	free(records);
}

void counters_collect(struct counters *counters, struct results *results)
{
	struct pmc_reading *readings = read_groups(counters);

	for_each_group(group, counters) {
		if (counters->flags & TALLIED)
			collect_tasks(counters, group, results, true);
		else
			collect_group(group, &readings[group - counters->groups], results);
	}
	free(readings);
}

void counters_reap(struct counters *counters, struct results *results)
{
	for_each_group(group, counters)
		collect_tasks(counters, group, results, false);
}
