// SPDX-License-Identifier: GPL-2.0-only
/* The records that make sense of samples: who the tasks are, and what they counted. */
#include "log.h"

/* The owners with a PMC_MODE_SS group. Written under pmc_mutex. */
static HLIST_HEAD(system_owners);

void pmc_sideband_count_system(struct pmc_owner *owner, int step)
{
	lockdep_assert_held(&pmc_mutex);
	WRITE_ONCE(owner->nsystem_samplers, owner->nsystem_samplers + step);
	/* A reader on a node that is added again sees others twice, but misses none. */
	if (!owner->nsystem_samplers)
		hlist_del_rcu(&owner->system_node);
	else if (owner->nsystem_samplers == 1 && step > 0)
		hlist_add_head_rcu(&owner->system_node, &system_owners);
}

/* Whether @group is the one of its owner's in @set that speaks for them all. */
static bool is_first_of_owner(const struct pmc_set *set, const struct pmc_group *group)
{
	const struct pmc_group *other;

	pmc_for_each_group(other, set)
		if (other->logs && other->owner == group->owner)
			return other == group;
	return false;
}

/* Calls @func once for each log that follows @task, and says whether it may follow it anywhere. */
void pmc_sideband_tell(const struct task_struct *task, pmc_sideband_t *func, void *arg)
{
	const struct pmc_set *set = pmc_set_of(task);
	const struct pmc_owner *owner;
	const struct pmc_group *group;
	struct pmc_log *log;

	hlist_for_each_entry_rcu(owner, &system_owners, system_node) {
		log = pmc_log_of(owner);
		if (log)
			func(log, owner->privileged, arg);
	}
	pmc_for_each_group(group, set) {
		log = group->logs ? pmc_log_of(group->owner) : NULL;
		if (log && !READ_ONCE(group->owner->nsystem_samplers) &&
		    is_first_of_owner(set, group))
			func(log, group->privileged, arg);
	}
}

static void write(struct pmc_log *log, struct perf_event_header *body, const char *name,
		  const struct pmc_trailer *trailer)
{
	unsigned long flags;

	local_irq_save(flags);
	pmc_log_write(log, body, name, trailer);
	local_irq_restore(flags);
}

static void log_task(struct pmc_log *log, u32 type, struct task_struct *task,
		     struct task_struct *parent)
{
	struct {
		struct perf_event_header header;
		u32 pid, ppid, tid, ptid;
		u64 time;
	} record = { { type, 0, sizeof(record) } };
	struct pmc_trailer trailer;

	pmc_log_stamp(log, task, &trailer);
	record.pid = trailer.pid;
	record.tid = trailer.tid;
	record.time = trailer.time;
	record.ppid = pmc_log_pid(log, parent, PIDTYPE_TGID);
	record.ptid = pmc_log_pid(log, parent, PIDTYPE_PID);
	write(log, &record.header, NULL, &trailer);
}

static void log_fork(struct pmc_log *log, bool privileged, void *child)
{
	log_task(log, PERF_RECORD_FORK, child, current);
}

void pmc_sideband_fork(struct task_struct *child)
{
	pmc_sideband_tell(child, log_fork, child);
}

static void log_exit(struct pmc_log *log, bool privileged, void *unused)
{
	log_task(log, PERF_RECORD_EXIT, current, rcu_dereference_sched(current->real_parent));
}

void pmc_sideband_exit(void)
{
	pmc_sideband_tell(current, log_exit, NULL);
}

struct rename {
	struct task_struct *task;
	const char *comm;
};

static void log_rename(struct pmc_log *log, bool privileged, void *arg)
{
	const struct rename *rename = arg;
	struct {
		struct perf_event_header header;
		u32 pid, tid;
	} record = { { PERF_RECORD_COMM, 0, sizeof(record) } };
	struct pmc_trailer trailer;
	char comm[TASK_COMM_LEN];

	strscpy(comm, rename->comm, sizeof(comm));
	if (rename->task == current && current->in_execve)
		record.header.misc = PERF_RECORD_MISC_COMM_EXEC;
	pmc_log_stamp(log, rename->task, &trailer);
	record.pid = trailer.pid;
	record.tid = trailer.tid;
	write(log, &record.header, comm, &trailer);
}

void pmc_sideband_rename(struct task_struct *task, const char *comm)
{
	pmc_sideband_tell(task, log_rename, &(struct rename){ task, comm });
}

/* What the running task has counted: a @part of it, or its process's total. */
void pmc_sideband_count(const struct pmc_group *group, unsigned int index, u64 value, bool part)
{
	struct pmc_log *log = pmc_log_of(group->owner);
	struct {
		struct perf_event_header header;
		u32 pid, tid;
		u64 value, id;
	} record = { { PERF_RECORD_READ, part ? PERF_RECORD_MISC_SWITCH_OUT : 0, sizeof(record) } };
	struct pmc_trailer trailer;

	if (!log)
		return;
	/* Such a number would be wrong, and the record cannot say so. */
	if (atomic_read(&group->status) & PMC_STATUS_SPOILED)
		return pmc_ring_count_lost(log);
	pmc_log_stamp(log, current, &trailer);
	record.pid = trailer.pid;
	record.tid = trailer.tid;
	record.value = value;
	record.id = group->pmcs[index].log_id;
	pmc_log_write(log, &record.header, NULL, &trailer);
}

void pmc_sideband_throttle(const struct pmc_armed_row *row, bool throttled)
{
	struct pmc_log *log = pmc_log_of(row->group->owner);
	struct {
		struct perf_event_header header;
		u64 time, id, stream_id;
	} record = { { throttled ? PERF_RECORD_THROTTLE : PERF_RECORD_UNTHROTTLE, 0,
		       sizeof(record) } };
	struct pmc_trailer trailer;

	if (!log)
		return;
	pmc_log_stamp(log, pmc_counted_task(row->group), &trailer);
	record.time = trailer.time;
	record.id = row->pmc->log_id;
	record.stream_id = record.id;
	pmc_log_write(log, &record.header, NULL, &trailer);
}
