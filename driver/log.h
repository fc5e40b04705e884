/* SPDX-License-Identifier: GPL-2.0-only */
/* An owner's log, and writing records to it. Writers have interrupts off, or are the NMI. */
#ifndef PMC_LOG_H
#define PMC_LOG_H

#include "owner.h"

#include <linux/kref.h>
#include <linux/perf_event.h>
#include <linux/pid_namespace.h>
#include <linux/poll.h>
#include <asm/local.h>

#define PMC_SAMPLE_USER_STATE (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)

/* AX to SS, and R8 to R15 where they exist. */
#define PMC_SAMPLE_REGS (IS_ENABLED(CONFIG_X86_64) ? 0xff0fff : 0xfff)

/**
 * struct pmc_ring - the part of a log that one CPU writes
 * @header: shared with the owner, who can write anything there
 * @data: @size bytes, mapped twice in a row; we never read them
 * @size: a power of two; zero if the CPU has no ring
 * @depth: writers at work: the NMI may come in the middle of another
 * @next: where the next record goes; @header's head follows when @depth is zero
 * @wake_at: the head at which to wake the owner next
 * @lost: records that have not been reported as lost yet; any CPU may take it
 * @pages: the header's and the data's, as they are mapped
 */
struct pmc_ring {
	struct pmc_ring_header *header;
	void *data;
	u32 size;
	unsigned int depth;
	local_t next;
	u32 wake_at;
	atomic64_t lost;
	struct page **pages;
};

/**
 * struct pmc_log - an owner's log
 * @rings: per CPU
 * @ns: that of the PIDs in it
 * @owner: whom to wake; valid while writers can find the log
 * @wake_work: does so from any context
 * @mappings: those that wait for FLUSHLOG, newest first
 * @nmappings: how many, with @flushing
 * @flush_lock: serializes flushes, which do not wait for the owner's slow ops
 * @flushing: taken from @mappings, oldest first; under @flush_lock
 * @quota: the owner's
 * @bytes: what the rings take of that
 * @path: where a flush puts a file's name together
 * @refs: the owner's, its mappings', and that of a FLUSHLOG
 */
struct pmc_log {
	struct pmc_ring __percpu *rings;
	struct pid_namespace *ns;
	struct pmc_owner *owner;
	struct irq_work wake_work;
	struct llist_head mappings;
	atomic_t nmappings;
	struct mutex flush_lock; /* see above */
	struct llist_node *flushing;
	struct pmc_quota *quota;
	u64 bytes;
	char path[PATH_MAX];
	struct kref refs;
};

/* How every record but a sample ends. */
struct pmc_trailer {
	u32 pid, tid;
	u64 time;
	u32 cpu, reserved;
	u64 id;
};

/* ring.c */
int pmc_ring_init(struct pmc_ring *ring, unsigned int cpu, u32 size);
void pmc_ring_destroy(struct pmc_ring *ring);
int pmc_ring_mmap(const struct pmc_ring *ring, struct vm_area_struct *vma);
bool pmc_ring_wants_draining(const struct pmc_ring *ring);
void pmc_ring_wake(struct pmc_log *log, struct pmc_ring *ring, u32 head);
bool pmc_ring_report_lost(struct pmc_log *log, bool last);
void pmc_ring_count_lost(struct pmc_log *log);
void pmc_log_stamp(const struct pmc_log *log, struct task_struct *task,
		   struct pmc_trailer *trailer);
bool pmc_log_try_write(struct pmc_log *log, struct perf_event_header *body, const char *name,
		       const struct pmc_trailer *trailer);
void pmc_log_write(struct pmc_log *log, struct perf_event_header *body, const char *name,
		   const struct pmc_trailer *trailer);

/* log.c */
void pmc_log_end(struct pmc_owner *owner);
int pmc_log_mmap(struct pmc_owner *owner, struct vm_area_struct *vma, unsigned long cpu);
__poll_t pmc_log_poll(struct file *file, poll_table *wait);

/* capture.c */
int pmc_capture_configure(struct pmc_group *group, u32 fields, u32 stack_size);
void pmc_capture(const struct pmc_armed_row *row, u64 weight, struct pt_regs *regs);

/* sideband.c; the hooks have preemption off */
typedef void pmc_sideband_t(struct pmc_log *log, bool privileged, void *arg);
void pmc_sideband_tell(const struct task_struct *task, pmc_sideband_t *func, void *arg);
void pmc_sideband_count_system(struct pmc_owner *owner, int step);
void pmc_sideband_fork(struct task_struct *child);
void pmc_sideband_rename(struct task_struct *task, const char *comm);
void pmc_sideband_exit(void);
void pmc_sideband_count(const struct pmc_group *group, unsigned int index, u64 value, bool part);
void pmc_sideband_throttle(const struct pmc_armed_row *row, bool throttled);

/* mappings.c */
#define PMC_MAPPINGS_WAKE 256
void pmc_mappings_init(void);
void pmc_mappings_exit(void);
int pmc_mappings_hook(void);
void pmc_mappings_unhook(void);
void pmc_mappings_exec(void);
int pmc_mappings_flush(struct pmc_log *log);
void pmc_mappings_discard(struct pmc_log *log);

static __always_inline struct pmc_log *pmc_log_of(const struct pmc_owner *owner)
{
	return rcu_dereference_sched(owner->log);
}

/* A task counts from the switch hook on, a moment before it has the CPU. */
static inline struct task_struct *pmc_counted_task(const struct pmc_group *group)
{
	return group->cpu == PMC_CPU_ANY ? this_cpu_read(pmc_cpus->task) : current;
}

/* A task that the namespace does not show is 0, and one that is gone is -1, as in perf. */
static __always_inline u32 pmc_log_pid(const struct pmc_log *log, struct task_struct *task,
				       enum pid_type type)
{
	if (likely(log->ns == &init_pid_ns))
		return type == PIDTYPE_TGID ? task->tgid : task->pid;
	return pid_alive(task) ? __task_pid_nr_ns(task, type, log->ns) : -1;
}

/* Returns the place for @size bytes at @next if that leaves at most @limit in use, or NULL. */
static __always_inline void *pmc_ring_room(const struct pmc_ring *ring, u32 next, u32 size,
					   u32 limit)
{
	/* The owner has read what it has let go of. */
	if (unlikely(size > limit || next - smp_load_acquire(&ring->header->tail) > limit - size))
		return NULL;
	return ring->data + (next & (ring->size - 1));
}

static __always_inline void pmc_ring_publish(struct pmc_log *log, struct pmc_ring *ring, u32 head)
{
	/* The records come before the head that covers them. */
	smp_store_release(&ring->header->head, head);
	if (unlikely((s32)(head - ring->wake_at) >= 0))
		pmc_ring_wake(log, ring, head);
}

#endif
