// SPDX-License-Identifier: GPL-2.0-only
/* Setting a group up for RDPMC: its page, and rows that are pinned for a bare read. */
#include "owner.h"
#include "page.h"
#include "regs.h"

#define PAGE_FLAGS (PMC_F_THREAD | PMC_F_START_ON_EXEC)

static_assert(sizeof(struct pmc_page) <= PAGE_SIZE);

static void sum_totals(struct pmc_group *group)
{
	for (unsigned int i = 0; i < group->npmcs; i++)
		pmc_group_sum(group, i, 1, &group->page->counters[i].total);
}

void pmc_page_sum_anew(struct pmc_group *group, const struct pmc_cpu *cpu)
{
	/* A thread that has just died may have yet to fold. */
	if (pmc_is_loaded_elsewhere(group, cpu))
		return;
	/* First, so that a write that comes in between is not lost. */
	smp_store_mb(group->page_stale, false);
	sum_totals(group);
}

/* A pinned counter is the count itself, so it has to stop with its group. */
u32 pmc_page_held_rows(const struct pmc_plan *plan, const struct task_struct *task)
{
	u32 rows = 0;

	pmc_for_each_use(use, plan) {
		const struct pmc_group *group = use->group;

		if (READ_ONCE(group->reader) == task &&
		    READ_ONCE(group->state) != PMC_STATE_RUNNING)
			pmc_for_each_bit(i, group->pinned)
				rows |= BIT(use->source[i]);
	}
	return rows & plan->private_rows;
}

void pmc_page_load_pinned(const struct pmc_use *use, struct pmc_cpu *cpu)
{
	pmc_for_each_bit(i, use->group->pinned)
		if (cpu->plan->private_rows & BIT(use->source[i]))
			pmc_regs_set_counter(cpu, use->source[i],
					     use->group->page->counters[i].total);
}

static int make_page(struct pmc_group *group)
{
	struct pmc_page *page = (struct pmc_page *)get_zeroed_page(GFP_KERNEL_ACCOUNT);

	if (!page)
		return -ENOMEM;
	page->seq = 1;
	page->ncounters = group->npmcs;
	/* mmap() takes no lock. */
	smp_store_release(&group->page, page);
	return 0;
}

/* Has the reader's CPU withdraw the page. Needs pmc_mutex. */
void pmc_page_drop_reader(struct pmc_group *group)
{
	if (!READ_ONCE(group->reader))
		return;
	WRITE_ONCE(group->reader, NULL);
	pmc_group_call(group, pmc_switch_reload);
}

static int become_reader(struct pmc_group *group)
{
	int err;

	if (group->state == PMC_STATE_DELETED)
		return -ECANCELED;
	if (group->several_targets || !pmc_counts_task(group, current))
		return -EINVAL;
	/* A pinned counter holds one thread's count. */
	if (group->pinned && group->reader && group->reader != current)
		return -EINVAL;
	err = pmc_rdpmc_grant(group);
	if (!err && group->reader == current)
		return 0;

	/* No two CPUs may write the page at once. */
	pmc_page_drop_reader(group);
	if (err)
		return err;
	sum_totals(group);
	WRITE_ONCE(group->page_stale, true);
	/* Only this thread can match it, so the reload needs no other order. */
	WRITE_ONCE(group->reader, current);
	pmc_group_call(group, pmc_switch_reload);
	return 0;
}

static int prepare(struct pmc_group *group)
{
	struct pmc_why why = {};
	int err;

	if (!group->core_only || group->cpu != PMC_CPU_ANY || group->flags & ~PAGE_FLAGS)
		return -EINVAL;
	err = pmc_attach_caller(group, &why);
	return err || group->page ? err : make_page(group);
}

int pmc_op_getpage(struct pmc_owner *owner, union pmc_args *args)
{
	struct pmc_group *group = pmc_owner_leader(owner, args->getpage.id);
	int err = PTR_ERR_OR_ZERO(group) ?: prepare(group);

	if (err)
		return err;
	pmc_lock();
	err = become_reader(group);
	pmc_unlock();
	args->getpage.out_offset = (u64)pmc_id_slot(group->id) << PAGE_SHIFT;
	return err;
}

/* Returns the row, which is the same on every type of core. */
static int pin(struct pmc_group *group, unsigned int index)
{
	struct pmc_need *needs = group->pmcs[index].needs, before[PMC_CORE_TYPES_MAX];
	struct pmc_why why = { .group = group };
	u32 candidates = U32_MAX;

	if (group->pinned & BIT(index))
		return __ffs(needs[0].rows);
	memcpy(before, needs, sizeof(before));
	for (unsigned int type = 0; type < pmc_pmu.ncores; type++)
		candidates &= needs[type].rows;

	/* From the top: fixed rows take full-width writes, and constraints favour low rows. */
	for (; candidates; candidates &= ~BIT(__fls(candidates))) {
		for (unsigned int type = 0; type < pmc_pmu.ncores; type++) {
			needs[type].rows = BIT(__fls(candidates));
			needs[type].alone = true;
		}
		if (!pmc_set_replan_group(group, &why)) {
			WRITE_ONCE(group->pinned, group->pinned | BIT(index));
			pmc_group_call(group, pmc_switch_reload);
			return __fls(candidates);
		}
	}
	memcpy(needs, before, sizeof(before));
	return -ENOSPC;
}

int pmc_op_getmsr(struct pmc_owner *owner, union pmc_args *args)
{
	struct pmc_op_getmsr *op = &args->getmsr;
	struct pmc_group *group = pmc_owner_group(owner, op->id);
	int ret = PTR_ERR_OR_ZERO(group) ?: prepare(group);

	if (ret)
		return ret;
	pmc_lock();
	ret = become_reader(group) ?: pin(group, pmc_index(group, op->id));
	pmc_unlock();
	if (ret < 0)
		return ret;
	op->out_index = pmc_pmu.rows[ret].rdpmc;
	op->out_width = pmc_pmu.rows[ret].write_width;
	return 0;
}

static struct page *get_group_page(struct pmc_owner *owner, u32 slot)
{
	const struct pmc_group *group;
	struct page *page = NULL;

	rcu_read_lock_sched();
	group = pmc_owner_slot(owner, array_index_nospec(slot, PMC_FILE_GROUPS_MAX));
	if (group && READ_ONCE(group->page)) {
		page = virt_to_page(group->page);
		get_page(page);
	}
	rcu_read_unlock_sched();
	return page;
}

int pmc_page_mmap(struct pmc_owner *owner, struct vm_area_struct *vma, u32 slot)
{
	struct page *page;
	int err;

	if (vma_pages(vma) != 1)
		return -EINVAL;
	if (vma->vm_flags & VM_WRITE)
		return -EPERM;
	page = get_group_page(owner, slot);
	if (!page)
		return -EINVAL;

	vm_flags_clear(vma, VM_MAYWRITE);
	err = vm_insert_page(vma, vma->vm_start, page);
	put_page(page);
	return err;
}
