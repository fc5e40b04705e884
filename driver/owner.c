// SPDX-License-Identifier: GPL-2.0-only
/* An open file, and the ids of its groups. */
#include "owner.h"

#include <linux/cred.h>
#include <linux/module.h>

#define GENERATION_SHIFT	(PMC_INDEX_BITS + PMC_SLOT_BITS)

/* Never zero and never all ones, so that neither is an id. */
#define GENERATIONS		((U32_MAX >> GENERATION_SHIFT) - 1)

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
	struct pmc_owner *owner = kzalloc(sizeof(*owner), GFP_KERNEL_ACCOUNT);

	if (!owner)
		return -ENOMEM;
	mutex_init(&owner->lock);
	ida_init(&owner->slots);
	owner->privileged = pmc_caller_is_privileged();
	owner->pid = get_pid(task_tgid(current));
	owner->uid = current_euid();
	file->private_data = owner;
	return nonseekable_open(inode, file);
}

static void release_chunk(struct pmc_chunk *chunk)
{
	for (unsigned int i = 0; i < PMC_CHUNK_SLOTS; i++) {
		struct pmc_group *group = rcu_dereference_protected(chunk->groups[i], true);

		if (group)
			pmc_group_release(group);
		cond_resched();
	}
	kfree(chunk);
}

static int pmc_close(struct inode *inode, struct file *file)
{
	struct pmc_owner *owner = file->private_data;

	/* Slots are given out from the bottom, so the chunks have no gaps. */
	for (unsigned int i = 0; i < ARRAY_SIZE(owner->chunks) && owner->chunks[i]; i++)
		release_chunk(owner->chunks[i]);

	/* Without the usual delay: whoever waits for this process may run perf next. */
	if (owner->generation) {
		pmc_lock();
		pmc_claim_trim();
		pmc_unlock();
	}

	ida_destroy(&owner->slots);
	put_pid(owner->pid);
	mutex_destroy(&owner->lock);
	kfree(owner);
	return 0;
}

const struct file_operations pmc_fops = {
	.owner = THIS_MODULE,
	.open = pmc_open,
	.release = pmc_close,
	.unlocked_ioctl = pmc_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = pmc_page_mmap,
};
