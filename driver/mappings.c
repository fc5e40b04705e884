// SPDX-License-Identifier: GPL-2.0-only
/*
 * Logging executable mappings. No tracepoint sees them, so a kprobe does. It
 * cannot look a path up, and only takes a reference to the file; FLUSHLOG does
 * the rest, which also gives the path as the log's owner knows it.
 */
#include "log.h"

#include <linux/file.h>
#include <linux/kprobes.h>
#include <linux/mman.h>

/* How many may wait for one log; any more are lost. */
#define MAPPINGS_MAX 8192

struct mapping {
	struct llist_node node;
	struct file *file;
	char name[32]; /* if it has no file */
	struct pmc_trailer trailer;
	struct {
		struct perf_event_header header;
		u32 pid, tid;
		u64 start, size, pgoff;
		u32 major, minor;
		u64 inode, generation;
		u32 prot, flags;
	} record;
};

static_assert(sizeof(struct mapping) <= PMC_RESERVE_OBJECT_SIZE);

/* Any other file might hold the log's own, and so keep both open for ever. */
static bool has_path(const struct vm_area_struct *vma)
{
	const struct inode *inode = vma->vm_file ? file_inode(vma->vm_file) : NULL;

	return inode && S_ISREG(inode->i_mode) && !(inode->i_sb->s_flags & SB_NOUSER);
}

static bool is_of_interest(const struct vm_area_struct *vma)
{
	bool constant = !(vma->vm_flags & (VM_WRITE | VM_MAYSHARE)) && has_path(vma) &&
			!(vma->vm_file->f_mode & FMODE_WRITE);

	/* perf finds unwind tables through the mappings that hold them. */
	return vma->vm_flags & VM_EXEC || constant;
}

static void describe(struct mapping *mapping, struct vm_area_struct *vma)
{
	typeof(mapping->record) *record = &mapping->record;
	const char *name;

	record->header = (struct perf_event_header){ PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER,
						     sizeof(*record) };
	record->pid = mapping->trailer.pid;
	record->tid = mapping->trailer.tid;
	record->start = vma->vm_start;
	record->size = vma->vm_end - vma->vm_start;
	if (!(vma->vm_flags & VM_EXEC))
		record->header.misc |= PERF_RECORD_MISC_MMAP_DATA;
	record->prot = (vma->vm_flags & VM_EXEC ? PROT_EXEC : 0) |
		       (vma->vm_flags & VM_READ ? PROT_READ : 0) |
		       (vma->vm_flags & VM_WRITE ? PROT_WRITE : 0);
	record->flags = vma->vm_flags & VM_MAYSHARE ? MAP_SHARED : MAP_PRIVATE;

	if (has_path(vma)) {
		mapping->file = get_file(vma->vm_file);
		record->pgoff = (u64)vma->vm_pgoff << PAGE_SHIFT;
		return;
	}
	name = vma->vm_ops && vma->vm_ops->name ? vma->vm_ops->name(vma) : NULL;
	strscpy(mapping->name, name ?: "//anon", sizeof(mapping->name));
}

static void enqueue(struct pmc_log *log, bool privileged, struct vm_area_struct *vma)
{
	struct mapping *mapping = NULL;
	int n;

	if (!(vma->vm_flags & VM_EXEC) && !READ_ONCE(log->owner->unwinds))
		return;

	n = atomic_inc_return(&log->nmappings);
	if (n <= MAPPINGS_MAX &&
	    pmc_quota_charge(log->quota, PMC_RESOURCE_RECORDS, 1, privileged)) {
		mapping = pmc_alloc_atomic(sizeof(*mapping), privileged);
		if (!mapping)
			pmc_quota_uncharge(log->quota, PMC_RESOURCE_RECORDS, 1);
	}
	if (!mapping) {
		atomic_dec(&log->nmappings);
		return pmc_ring_count_lost(log);
	}
	pmc_log_stamp(log, current, &mapping->trailer);
	describe(mapping, vma);
	llist_add(&mapping->node, &log->mappings);
	if (n == PMC_MAPPINGS_WAKE)
		irq_work_queue(&log->wake_work);
}

/* Only the exec hook can tell whether an exec gains privilege, and that comes later. */
static void log_mapping(struct pmc_log *log, bool privileged, void *vma)
{
	if (privileged || !current->in_execve)
		enqueue(log, privileged, vma);
}

static void log_program(struct pmc_log *log, bool privileged, void *unused)
{
	VMA_ITERATOR(iterator, current->mm, 0);
	struct vm_area_struct *vma;

	if (privileged)
		return;
	/* The address space is new, and has no other thread to hold the lock. */
	if (!mmap_read_trylock(current->mm))
		return pmc_ring_count_lost(log);
	for_each_vma(iterator, vma)
		if (is_of_interest(vma))
			enqueue(log, privileged, vma);
	mmap_read_unlock(current->mm);
}

/* After an exec that gained no privilege: gives unprivileged logs what was kept from them. */
void pmc_mappings_exec(void)
{
	pmc_sideband_tell(current, log_program, NULL);
}

/* The caller holds the mmap lock, and kprobes have turned preemption off. */
static int on_mapping(struct kprobe *probe, struct pt_regs *regs)
{
	struct vm_area_struct *vma = (struct vm_area_struct *)regs_get_kernel_argument(regs, 0);

	if (is_of_interest(vma) && vma->vm_mm == current->mm)
		pmc_sideband_tell(current, log_mapping, vma);
	return 0;
}

static struct kprobe probe = {
	.symbol_name = "perf_event_mmap",
	.pre_handler = on_mapping,
	.flags = KPROBE_FLAG_DISABLED,
};

static bool registered __ro_after_init;

/* Registering is slow and arms nothing, so it is done once. Counting works without it. */
void __init pmc_mappings_init(void)
{
	registered = !register_kprobe(&probe);
}

void pmc_mappings_exit(void)
{
	if (registered)
		unregister_kprobe(&probe);
}

int pmc_mappings_hook(void)
{
	return registered ? enable_kprobe(&probe) : -EOPNOTSUPP;
}

void pmc_mappings_unhook(void)
{
	disable_kprobe(&probe);
}

static struct mapping *oldest(struct pmc_log *log)
{
	lockdep_assert_held(&log->flush_lock);
	if (!log->flushing)
		log->flushing = llist_reverse_order(llist_del_all(&log->mappings));
	return log->flushing ? llist_entry(log->flushing, struct mapping, node) : NULL;
}

static void free_oldest(struct pmc_log *log, struct mapping *mapping)
{
	log->flushing = mapping->node.next;
	atomic_dec(&log->nmappings);
	pmc_quota_uncharge(log->quota, PMC_RESOURCE_RECORDS, 1);
	if (mapping->file)
		fput(mapping->file);
	kfree(mapping);
}

static const char *identify_file(struct mapping *mapping, char *buffer)
{
	const struct inode *inode = file_user_inode(mapping->file);
	const char *path = d_path(file_user_path(mapping->file), buffer, PATH_MAX);

	mapping->record.major = MAJOR(inode->i_sb->s_dev);
	mapping->record.minor = MINOR(inode->i_sb->s_dev);
	mapping->record.inode = inode->i_ino;
	mapping->record.generation = inode->i_generation;
	/* The second bound is that of the smallest ring. */
	return IS_ERR(path) || strlen(path) > PAGE_SIZE - 256 ? "//toolong" : path;
}

static bool write(struct pmc_log *log, struct mapping *mapping)
{
	const char *name = mapping->file ? identify_file(mapping, log->path) : mapping->name;
	bool written;

	local_irq_disable();
	written = pmc_log_try_write(log, &mapping->record.header, name, &mapping->trailer);
	local_irq_enable();
	return written;
}

/* -EAGAIN: the calling CPU's ring is full. */
int pmc_mappings_flush(struct pmc_log *log)
{
	struct mapping *mapping;

	/* Bounded, as tasks may go on mapping. */
	for (int n = atomic_read(&log->nmappings); n > 0 && (mapping = oldest(log)); n--) {
		if (!write(log, mapping))
			return -EAGAIN;
		free_oldest(log, mapping);
		cond_resched();
	}
	return 0;
}

void pmc_mappings_discard(struct pmc_log *log)
{
	struct mapping *mapping;

	while ((mapping = oldest(log))) {
		pmc_ring_count_lost(log);
		free_oldest(log, mapping);
	}
}
