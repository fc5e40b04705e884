/* SPDX-License-Identifier: GPL-2.0-only */
/* The open file, and the ops that it offers. */
#ifndef PMC_OWNER_H
#define PMC_OWNER_H

#include "driver.h"

#include <linux/fs.h>
#include <linux/idr.h>
#include <linux/nospec.h>
#include <linux/uaccess.h>

/* An id is a generation, the group's slot, and the PMC's index in the group. */
#define PMC_INDEX_BITS	const_ilog2(PMC_GROUP_MAX)
#define PMC_SLOT_BITS	const_ilog2(PMC_FILE_GROUPS_MAX)
#define PMC_CHUNK_SLOTS 128

#define pmc_id_index(id) ((id) % PMC_GROUP_MAX)
#define pmc_id_slot(id)	 (((id) >> PMC_INDEX_BITS) % PMC_FILE_GROUPS_MAX)

struct pmc_chunk {
	struct pmc_group __rcu *groups[PMC_CHUNK_SLOTS];
};

/**
 * struct pmc_owner - one open file
 * @chunks: its groups by slot. Two loads find one, a fraction of what an xarray
 *	costs the fast ops. A chunk stays until the file is closed.
 * @lock: serializes the slow ops, and so keeps groups alive for them
 * @slots: the slots in use
 * @generation: makes a reused slot give a new id
 * @privileged: the opener had CAP_PERFMON
 * @pid: the opener's process
 * @uid: and its user
 * @quota: that user's
 * @log: its log, if it has one
 * @exempt: the thread that its groups do not count, with a reference
 * @unwinds: it has copied stacks, so its log gets the files' unwind tables too
 * @bound: the descriptor table that it ends with, if any; only ever compared
 * @nsystem_samplers: its PMC_MODE_SS groups; written under pmc_mutex
 * @system_node: in the list of owners that have some
 * @log_wait: for poll()
 * @rcu: the hooks reach it through its groups
 */
struct pmc_owner {
	struct pmc_chunk *chunks[PMC_FILE_GROUPS_MAX / PMC_CHUNK_SLOTS];
	struct mutex lock; /* see above */
	struct ida slots;
	u32 generation;
	bool privileged;
	struct pid *pid;
	kuid_t uid;
	struct pmc_quota *quota;
	struct pmc_log __rcu *log;
	struct task_struct *exempt;
	bool unwinds;
	fl_owner_t bound;
	unsigned int nsystem_samplers;
	struct hlist_node system_node;
	wait_queue_head_t log_wait;
	struct rcu_head rcu;
};

/* These three need owner->lock, or preemption off. */
static __always_inline struct pmc_group *pmc_owner_slot(struct pmc_owner *owner, u32 slot)
{
	const struct pmc_chunk *chunk = READ_ONCE(owner->chunks[slot / PMC_CHUNK_SLOTS]);

	if (!chunk)
		return NULL;
	return rcu_dereference_sched_check(chunk->groups[slot % PMC_CHUNK_SLOTS],
					   lockdep_is_held(&owner->lock));
}

static __always_inline bool pmc_group_has_id(const struct pmc_group *group, u32 id)
{
	return group && id - group->id < group->npmcs;
}

/* The group that has the PMC @id, or an error pointer. */
static __always_inline struct pmc_group *pmc_owner_group(struct pmc_owner *owner, u32 id)
{
	struct pmc_group *group = pmc_owner_slot(owner, pmc_id_slot(id));

	return pmc_group_has_id(group, id) ? group : ERR_PTR(-ENOENT);
}

static __always_inline struct pmc_group *pmc_owner_leader(struct pmc_owner *owner, u32 id)
{
	struct pmc_group *group = pmc_owner_slot(owner, pmc_id_slot(id));

	if (likely(group && group->id == id))
		return group;
	return ERR_PTR(pmc_group_has_id(group, id) ? -EINVAL : -ENOENT);
}

/* The index in @group of a PMC that pmc_owner_group() has found. */
static __always_inline unsigned int pmc_index(const struct pmc_group *group, u32 id)
{
	return array_index_nospec(pmc_id_index(id), group->npmcs);
}

/* For a few whole words, copy_to_user() spends more on getting ready than on copying. */
static __always_inline int pmc_words_to_user(unsigned long __user *to, const void *from,
					     size_t size)
{
	const unsigned long *word = from;

	if (!user_write_access_begin(to, size))
		return -EFAULT;
#pragma GCC unroll 4
	for (size_t i = 0; i < size / sizeof(long); i++)
		unsafe_put_user(word[i], to + i, fault);
	user_write_access_end();
	return 0;
fault:
	user_write_access_end();
	return -EFAULT;
}

union pmc_args {
	struct pmc_op_pmcallocate allocate;
	struct pmc_op_pmcattach attach;
	struct pmc_op_simple simple;
	struct pmc_op_bind bind;
	struct pmc_op_pmcrw rw;
	struct pmc_op_pmcsetcount setcount;
	struct pmc_op_read read;
	struct pmc_op_readgroups readgroups;
	struct pmc_op_readtasks readtasks;
	struct pmc_op_getpage getpage;
	struct pmc_op_getmsr getmsr;
	struct pmc_op_caps caps;
	struct pmc_op_getrow getrow;
	struct pmc_op_getmoduleversion version;
	struct pmc_op_getcpuinfo cpuinfo;
	struct pmc_op_getpmcinfo pmcinfo;
	struct pmc_op_pmcadmin admin;
	struct pmc_op_getdriverstats stats;
	struct pmc_op_getdyneventinfo dynevents;
	struct pmc_op_configurelog configurelog;
	struct pmc_op_log log;
};

typedef int pmc_handler_t(struct pmc_owner *owner, union pmc_args *args);

pmc_handler_t pmc_op_allocate;				  /* allocate.c */
pmc_handler_t pmc_op_release, pmc_op_retire, pmc_op_bind; /* owner.c */
pmc_handler_t pmc_op_attach, pmc_op_detach;		  /* task.c */
pmc_handler_t pmc_op_start, pmc_op_stop;		  /* count.c */
pmc_handler_t pmc_op_rw, pmc_op_setcount, pmc_op_read;	  /* read.c */
pmc_handler_t pmc_op_readgroups;
pmc_handler_t pmc_op_readtasks;				    /* tally.c */
pmc_handler_t pmc_op_getpage, pmc_op_getmsr;		    /* page.c */
pmc_handler_t pmc_op_version, pmc_op_cpuinfo, pmc_op_stats; /* info.c */
pmc_handler_t pmc_op_dynevents, pmc_op_caps;
pmc_handler_t pmc_op_pmcinfo, pmc_op_getrow;	    /* holders.c */
pmc_handler_t pmc_op_admin;			    /* admin.c */
pmc_handler_t pmc_op_configurelog, pmc_op_flushlog; /* log.c */
pmc_handler_t pmc_op_writelog, pmc_op_closelog;

/* owner.c */
extern const struct file_operations pmc_fops;
int pmc_owner_reserve_id(struct pmc_owner *owner, u32 *id);
void pmc_owner_free_id(struct pmc_owner *owner, u32 id);
struct pmc_group *pmc_owner_next(struct pmc_owner *owner, const struct pmc_group *group);
void pmc_owner_publish(struct pmc_owner *owner, struct pmc_group *group);

#define pmc_owner_for_each_group(group, owner) \
	for ((group) = NULL; ((group) = pmc_owner_next(owner, group));)

/* ioctl.c */
long pmc_ioctl(struct file *file, unsigned int request, unsigned long arg);
int pmc_check_element_size(u32 user_size, size_t min_size);
int pmc_put_element(u64 array, u32 index, u32 user_size, const void *element, size_t size);

/* holders.c */
const struct pmc_class_desc *pmc_find_row(u32 index, unsigned int *found);
int pmc_check_cpu(int cpu);

/* pmc.c */
int pmc_group_install(struct pmc_group *group, struct pmc_why *why);
void pmc_group_free(struct pmc_group *group);

/* page.c */
void pmc_page_drop_reader(struct pmc_group *group);
int pmc_page_mmap(struct pmc_owner *owner, struct vm_area_struct *vma, u32 slot);

/* access.c */
bool pmc_caller_is_privileged(void);
bool pmc_is_privileged(const struct pmc_owner *owner);
bool pmc_may_count_cpus(const struct pmc_owner *owner);
enum pmc_reason pmc_needs_privilege(const struct pmc *pmc);
int pmc_access_begin(struct pmc_group *group, struct task_struct *task, bool thread,
		     struct pmc_why *why);
void pmc_access_end(struct task_struct *task);

#endif
