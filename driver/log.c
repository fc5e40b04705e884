// SPDX-License-Identifier: GPL-2.0-only
/* A log's life, and the ops on it. */
#include "log.h"

#include <linux/sizes.h>

#define DEFAULT_RING_SIZE SZ_512K
#define LOG_HOOKS	  (BIT(PMC_HOOKS_TASKS) | BIT(PMC_HOOKS_MAPPINGS))

static void wake(struct irq_work *work)
{
	wake_up_interruptible(&container_of(work, struct pmc_log, wake_work)->owner->log_wait);
}

static void free_log(struct kref *refs)
{
	struct pmc_log *log = container_of(refs, struct pmc_log, refs);
	unsigned int cpu;

	if (log->rings)
		for_each_possible_cpu(cpu)
			pmc_ring_destroy(per_cpu_ptr(log->rings, cpu));
	free_percpu(log->rings);
	pmc_quota_uncharge(log->quota, PMC_RESOURCE_RINGS, log->bytes);
	put_pid_ns(log->ns);
	kfree(log);
}

static void put_log(struct pmc_log *log)
{
	kref_put(&log->refs, free_log);
}

static struct pmc_log *get_log(struct pmc_owner *owner)
{
	struct pmc_log *log;

	/* The owner's reference outlasts a grace period. */
	rcu_read_lock_sched();
	log = pmc_log_of(owner);
	if (log)
		kref_get(&log->refs);
	rcu_read_unlock_sched();
	return log;
}

/* The caller calls unhook() either way. */
static int hook(void)
{
	int err;

	pmc_lock();
	err = pmc_hooks_get(LOG_HOOKS);
	pmc_unlock();
	return err;
}

static void unhook(void)
{
	pmc_lock();
	if (pmc_hooks_put(LOG_HOOKS))
		pmc_linger();
	pmc_unlock();
}

static int make_rings(struct pmc_log *log, u32 size)
{
	u64 bytes = (u64)(PAGE_SIZE + size) * num_present_cpus();
	unsigned int cpu;

	if (!pmc_quota_charge(log->quota, PMC_RESOURCE_RINGS, bytes, pmc_is_privileged(log->owner)))
		return -EDQUOT;
	log->bytes = bytes;
	log->rings = alloc_percpu_gfp(struct pmc_ring, GFP_KERNEL_ACCOUNT);
	if (!log->rings)
		return -ENOMEM;
	for_each_present_cpu(cpu) {
		int err = pmc_ring_init(per_cpu_ptr(log->rings, cpu), cpu, size);

		if (err)
			return err;
	}
	return 0;
}

static int exempt_caller(struct pmc_owner *owner)
{
	struct pmc_group *group;
	int err = 0;

	pmc_lock();
	pmc_owner_for_each_group(group, owner)
		err = err ?: pmc_exempt_caller(group);
	pmc_unlock();
	if (!err)
		owner->exempt = get_task_struct(current);
	return err;
}

static struct pmc_log *new_log(struct pmc_owner *owner)
{
	struct pmc_log *log = kzalloc(sizeof(*log), GFP_KERNEL_ACCOUNT);

	if (!log)
		return NULL;
	log->ns = get_pid_ns(task_active_pid_ns(current));
	log->owner = owner;
	log->quota = owner->quota;
	init_irq_work(&log->wake_work, wake);
	mutex_init(&log->flush_lock);
	kref_init(&log->refs);
	return log;
}

int pmc_op_configurelog(struct pmc_owner *owner, union pmc_args *args)
{
	struct pmc_op_configurelog *op = &args->configurelog;
	u32 size = op->ring_size ?: DEFAULT_RING_SIZE;
	struct pmc_log *log;
	int err;

	if (op->flags & ~PMC_LOG_EXEMPT_CALLER)
		return -EOPNOTSUPP;
	if (op->reserved || !is_power_of_2(size) || size < PAGE_SIZE || size > PMC_RING_MAX)
		return -EINVAL;
	if (rcu_access_pointer(owner->log))
		return -EBUSY;
	log = new_log(owner);
	if (!log)
		return -ENOMEM;

	err = hook() ?: make_rings(log, size);
	if (!err && op->flags & PMC_LOG_EXEMPT_CALLER)
		err = exempt_caller(owner);
	if (err) {
		unhook();
		put_log(log);
		return err;
	}
	rcu_assign_pointer(owner->log, log);

	op->ring_size = size;
	op->out_offset = (u64)PMC_FILE_GROUPS_MAX << PAGE_SHIFT;
	op->out_regs = PMC_SAMPLE_REGS;
	return 0;
}

static int flush(struct pmc_log *log)
{
	int err = pmc_mappings_flush(log);

	return pmc_ring_report_lost(log, false) ? err : -EAGAIN;
}

int pmc_op_flushlog(struct pmc_owner *owner, union pmc_args *args)
{
	struct pmc_log *log = args->log.cookie ? NULL : get_log(owner);
	int err;

	if (!log)
		return -EINVAL;
	pmc_count_stat(flushes);
	err = mutex_lock_killable(&log->flush_lock);
	if (!err) {
		err = log->owner ? flush(log) : -EINVAL;
		mutex_unlock(&log->flush_lock);
	}
	put_log(log);
	return err;
}

int pmc_op_writelog(struct pmc_owner *owner, union pmc_args *args)
{
	struct {
		struct perf_event_header header;
		u64 id, ip;
		u32 pid, tid;
		u64 time, cpu;
	} record = { { PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, sizeof(record) } };
	struct pmc_log *log;
	int err = -EINVAL;

	local_irq_disable();
	log = pmc_log_of(owner);
	if (log) {
		record.id = PMC_LOG_ID;
		record.ip = args->log.cookie;
		record.pid = pmc_log_pid(log, current, PIDTYPE_TGID);
		record.tid = pmc_log_pid(log, current, PIDTYPE_PID);
		record.time = ktime_get_mono_fast_ns();
		record.cpu = smp_processor_id();
		err = pmc_log_try_write(log, &record.header, NULL, NULL) ? 0 : -EAGAIN;
	}
	local_irq_enable();
	return err;
}

/* Needs owner->lock. */
void pmc_log_end(struct pmc_owner *owner)
{
	struct pmc_log *log = rcu_replace_pointer(owner->log, NULL, lockdep_is_held(&owner->lock));

	if (!log)
		return;
	synchronize_rcu();

	/* Nothing writes or wakes after this. */
	mutex_lock(&log->flush_lock);
	/* A task that is exiting has no root directory to give paths from, nor a use for them. */
	if (current->fs)
		pmc_mappings_flush(log);
	pmc_mappings_discard(log);
	pmc_ring_report_lost(log, true);
	irq_work_sync(&log->wake_work);
	log->owner = NULL;
	mutex_unlock(&log->flush_lock);

	if (owner->exempt)
		put_task_struct(owner->exempt);
	owner->exempt = NULL;
	unhook();
	put_log(log);
}

int pmc_op_closelog(struct pmc_owner *owner, union pmc_args *args)
{
	struct pmc_group *group;

	if (args->log.cookie || !rcu_access_pointer(owner->log))
		return -EINVAL;
	pmc_owner_for_each_group(group, owner)
		if (group->logs)
			pmc_group_stop(group);
	pmc_log_end(owner);
	return 0;
}

static void open_mapping(struct vm_area_struct *vma)
{
	kref_get(&((struct pmc_log *)vma->vm_private_data)->refs);
}

static void close_mapping(struct vm_area_struct *vma)
{
	put_log(vma->vm_private_data);
}

/* A mapping keeps the pages, so it keeps them charged too. */
static const struct vm_operations_struct mapping_ops = {
	.open = open_mapping,
	.close = close_mapping,
};

int pmc_log_mmap(struct pmc_owner *owner, struct vm_area_struct *vma, unsigned long cpu)
{
	struct pmc_log *log = cpu < nr_cpu_ids ? get_log(owner) : NULL;
	int err;

	if (!log)
		return -EINVAL;
	cpu = array_index_nospec(cpu, nr_cpu_ids);
	err = cpu_possible(cpu) ? pmc_ring_mmap(per_cpu_ptr(log->rings, cpu), vma) : -ENXIO;
	if (err) {
		put_log(log);
		return err;
	}
	vma->vm_private_data = log;
	vma->vm_ops = &mapping_ops;
	return 0;
}

static bool wants_draining(const struct pmc_log *log)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (pmc_ring_wants_draining(per_cpu_ptr(log->rings, cpu)))
			return true;
	return atomic_read(&log->nmappings) >= PMC_MAPPINGS_WAKE;
}

__poll_t pmc_log_poll(struct file *file, poll_table *wait)
{
	struct pmc_owner *owner = file->private_data;
	const struct pmc_log *log;
	bool ready;

	poll_wait(file, &owner->log_wait, wait);
	rcu_read_lock_sched();
	log = pmc_log_of(owner);
	ready = log && wants_draining(log);
	rcu_read_unlock_sched();
	return ready ? EPOLLIN | EPOLLRDNORM : 0;
}
