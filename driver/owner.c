// SPDX-License-Identifier: GPL-2.0-only
/* An open file, and the ids of its groups. */
#include "log.h"

#include <linux/cred.h>
#include <linux/module.h>

#define GENERATION_SHIFT (PMC_INDEX_BITS + PMC_SLOT_BITS)

/* Never zero and never all ones, so that neither is an id. */
#define GENERATIONS ((U32_MAX >> GENERATION_SHIFT) - 1)

static void set_slot(struct pmc_owner *owner, u32 slot, struct pmc_group *group)
{
	rcu_assign_pointer(owner->chunks[slot / PMC_CHUNK_SLOTS]->groups[slot % PMC_CHUNK_SLOTS],
			   group);
}

int pmc_owner_reserve_id(struct pmc_owner *owner, u32 *id)
{
	int slot = ida_alloc_max(&owner->slots, PMC_FILE_GROUPS_MAX - 1, GFP_KERNEL_ACCOUNT);
	struct pmc_chunk **chunk;

	lockdep_assert_held(&owner->lock);
	if (slot < 0)
		return slot == -ENOSPC ? -EMFILE : slot;

	chunk = &owner->chunks[slot / PMC_CHUNK_SLOTS];
	if (!*chunk) {
		/* The fast ops must find it zeroed. */
		smp_store_release(chunk, kzalloc(sizeof(**chunk), GFP_KERNEL_ACCOUNT));
		if (!*chunk) {
			ida_free(&owner->slots, slot);
			return -ENOMEM;
		}
	}
	owner->generation = owner->generation % GENERATIONS + 1;
	*id = owner->generation << GENERATION_SHIFT | slot << PMC_INDEX_BITS;
	return 0;
}

void pmc_owner_free_id(struct pmc_owner *owner, u32 id)
{
	set_slot(owner, pmc_id_slot(id), NULL);
	ida_free(&owner->slots, pmc_id_slot(id));
}

void pmc_owner_publish(struct pmc_owner *owner, struct pmc_group *group)
{
	set_slot(owner, pmc_id_slot(group->id), group);
}

/* The group after @group, or the first. Needs owner->lock. */
struct pmc_group *pmc_owner_next(struct pmc_owner *owner, const struct pmc_group *group)
{
	/* Slots are given out from the bottom, so the chunks have no gaps. */
	for (u32 slot = group ? pmc_id_slot(group->id) + 1 : 0;
	     slot < PMC_FILE_GROUPS_MAX && owner->chunks[slot / PMC_CHUNK_SLOTS]; slot++)
		if (pmc_owner_slot(owner, slot))
			return pmc_owner_slot(owner, slot);
	return NULL;
}

int pmc_op_release(struct pmc_owner *owner, union pmc_args *args)
{
	struct pmc_group *group = pmc_owner_leader(owner, args->simple.id);

	if (IS_ERR(group))
		return PTR_ERR(group);
	pmc_owner_free_id(owner, group->id);
	pmc_group_release(group);
	return 0;
}

int pmc_op_retire(struct pmc_owner *owner, union pmc_args *args)
{
	struct pmc_group *group = pmc_owner_leader(owner, args->simple.id);

	if (IS_ERR(group))
		return PTR_ERR(group);
	pmc_lock();
	pmc_group_evict(group);
	pmc_unlock();
	return 0;
}

static int pmc_open(struct inode *inode, struct file *file)
{
	struct pmc_quota *quota = pmc_quota_of(current_euid());
	struct pmc_owner *owner = quota ? kzalloc(sizeof(*owner), GFP_KERNEL_ACCOUNT) : NULL;

	if (!owner)
		return -ENOMEM;
	owner->quota = quota;
	mutex_init(&owner->lock);
	ida_init(&owner->slots);
	init_waitqueue_head(&owner->log_wait);
	owner->privileged = pmc_caller_is_privileged();
	owner->pid = get_pid(task_tgid(current));
	owner->uid = current_euid();
	file->private_data = owner;
	return nonseekable_open(inode, file);
}

static void release_all(struct pmc_owner *owner)
{
	struct pmc_group *group, *next;

	lockdep_assert_held(&owner->lock);
	pmc_owner_for_each_group(group, owner)
		pmc_group_doom(group);
	for (group = pmc_owner_next(owner, NULL); group; group = next) {
		next = pmc_owner_next(owner, group);
		pmc_owner_free_id(owner, group->id);
		pmc_group_release(group);
		cond_resched();
	}

	/* Without the usual delay: whoever waits for this process may run perf next. */
	if (owner->generation) {
		pmc_lock();
		pmc_claim_trim();
		pmc_unlock();
	}

	pmc_log_end(owner);
}

int pmc_op_bind(struct pmc_owner *owner, union pmc_args *args)
{
	if (args->bind.reserved)
		return -EINVAL;
	WRITE_ONCE(owner->bound, current->files);
	return 0;
}

/*
 * This may not wait for owner->lock: an exec comes here under exec_update_lock,
 * and whoever is inside an op can stall on a page fault for as long as it likes.
 */
static int pmc_flush(struct file *file, fl_owner_t table)
{
	struct pmc_owner *owner = file->private_data;

	if (!table || cmpxchg(&owner->bound, table, NULL) != table)
		return 0;
	if (mutex_trylock(&owner->lock)) {
		release_all(owner);
		mutex_unlock(&owner->lock);
	} else {
		/* The ids and the log stay until the last close. */
		pmc_lock();
		pmc_evict(owner);
		pmc_unlock();
	}
	return 0;
}

static int pmc_close(struct inode *inode, struct file *file)
{
	struct pmc_owner *owner = file->private_data;

	mutex_lock(&owner->lock);
	release_all(owner);
	mutex_unlock(&owner->lock);

	for (unsigned int i = 0; i < ARRAY_SIZE(owner->chunks); i++)
		kfree(owner->chunks[i]);
	ida_destroy(&owner->slots);
	put_pid(owner->pid);
	kfree_rcu(owner, rcu);
	return 0;
}

/* Takes no lock of ours, as the ops touch user memory under theirs. */
static int pmc_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct pmc_owner *owner = file->private_data;

	vm_flags_clear(vma, VM_MAYEXEC);
	vm_flags_set(vma, VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP);
	if (vma->vm_flags & VM_EXEC)
		return -EPERM;
	if (vma->vm_pgoff < PMC_FILE_GROUPS_MAX)
		return pmc_page_mmap(owner, vma, vma->vm_pgoff);
	return pmc_log_mmap(owner, vma, vma->vm_pgoff - PMC_FILE_GROUPS_MAX);
}

const struct file_operations pmc_fops = {
	.owner = THIS_MODULE,
	.open = pmc_open,
	.flush = pmc_flush,
	.release = pmc_close,
	.unlocked_ioctl = pmc_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = pmc_mmap,
	.poll = pmc_log_poll,
};
