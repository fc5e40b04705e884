// SPDX-License-Identifier: GPL-2.0-only
/* Rows as users see them: one list for each CPU, class after class, and who holds them. */
#include "owner.h"

#include <linux/cpu.h>
#include <linux/cred.h>

static unsigned int count_rows(const struct pmc_class_desc *until)
{
	unsigned int n = 0;

	pmc_for_each_class(class) {
		if (class == until)
			break;
		n += hweight32(class->rows);
	}
	return n;
}

static unsigned int row_index(const struct pmc_class_desc *class, unsigned int row)
{
	return count_rows(class) + hweight32(class->rows & (BIT(row) - 1));
}

/* Turns an index into its class and its row there. */
const struct pmc_class_desc *pmc_find_row(u32 index, unsigned int *found)
{
	pmc_for_each_class(class) {
		pmc_for_each_bit(row, class->rows) {
			*found = row;
			if (!index--)
				return class;
		}
	}
	return NULL;
}

static void name_row(char *name, size_t size, const struct pmc_class_desc *class, unsigned int row)
{
	snprintf(name, size, "%s-%u", class->name, row % PMC_GENERAL_MAX);
}

/* The newest of a group's sets is the likeliest to have a target. */
static int core_row(struct pmc_group *group, unsigned int index, unsigned int cpu)
{
	const struct pmc_member *newest;
	const struct pmc_plan *plan;

	newest = list_first_entry_or_null(&group->sets, struct pmc_member, node);
	plan = pmc_set_plan(newest ? newest->set : pmc_empty_set, cpu, pmc_cpu_type(cpu));
	for (; plan; plan = plan->next_turn) {
		const struct pmc_use *use = pmc_plan_use(plan, group);

		if (use && use->source[index] < PMC_ROWS_MAX)
			return use->source[index];
	}
	return -1;
}

/* The index of the row that a PMC has on @cpu, or -1. */
static int locate(struct pmc_group *group, unsigned int index, unsigned int cpu)
{
	const struct pmc *pmc = &group->pmcs[index];
	const struct pmc_class_desc *class = pmc->class;
	int row;

	lockdep_assert_held(&pmc_mutex);
	if (group->state == PMC_STATE_DELETED)
		return -1;
	if (class->unit) {
		if (group->pmcs[0].source == PMC_NO_ROW || !pmc_box_has_cpu(group->box, cpu))
			return -1;
		return row_index(class, pmc->source);
	}
	if (group->cpu != PMC_CPU_ANY && group->cpu != cpu)
		return -1;
	if (!class->core)
		return row_index(class, pmc->needs[0].select & PMC_SELECT_EVENT);

	row = core_row(group, index, cpu);
	if (row < 0)
		return -1;
	if (pmc_pmu.vendor == PMC_VENDOR_INTEL)
		class = row < PMC_GENERAL_MAX ? &pmc_class_iap : &pmc_class_iaf;
	return row_index(class, row);
}

int pmc_check_cpu(int cpu)
{
	if (cpu < 0 || cpu >= nr_cpu_ids)
		return -EINVAL;
	return cpu_online(cpu) ? 0 : -ENXIO;
}

int pmc_op_getrow(struct pmc_owner *owner, union pmc_args *args)
{
	struct pmc_op_getrow *op = &args->getrow;
	struct pmc_group *group = pmc_owner_group(owner, op->id);
	const struct pmc_class_desc *class;
	unsigned int row;
	int err;

	if (IS_ERR(group))
		return PTR_ERR(group);
	err = group->cpu == PMC_CPU_ANY ? pmc_check_cpu(op->cpu) : 0;
	if (err)
		return err;
	pmc_lock();
	op->out_row = locate(group, pmc_index(group, op->id),
			     group->cpu == PMC_CPU_ANY ? op->cpu : group->cpu);
	pmc_unlock();

	memset(op->out_name, 0, sizeof(op->out_name));
	class = pmc_find_row(op->out_row, &row);
	if (class)
		name_row(op->out_name, sizeof(op->out_name), class, row);
	return 0;
}

static enum pmc_holder core_holder(unsigned int cpu, u32 bit, bool kernel_holds)
{
	if (!(pmc_pmu.cores[pmc_cpu_type(cpu)].info.rows & bit))
		return PMC_HOLDER_ABSENT;
	if (pmc_firmware_rows & bit)
		return PMC_HOLDER_FIRMWARE;
	if (kernel_holds)
		return PMC_HOLDER_KERNEL;
	if ((pmc_pmu.faulty_rows | pmc_errata_barred_rows(cpu)) & bit)
		return PMC_HOLDER_ERRATUM;
	return PMC_HOLDER_NONE;
}

static struct pmc_info *describe_class(struct pmc_info *info, const struct pmc_class_desc *class,
				       unsigned int cpu, bool kernel_holds)
{
	u32 disabled = class->core ? per_cpu_ptr(pmc_cpus, cpu)->disabled : 0, foreign = 0;

	if (class->unit && class->rows)
		pmc_box_describe(class->unit, cpu, &disabled, &foreign);
	pmc_for_each_bit(row, class->rows) {
		name_row(info->pm_name, sizeof(info->pm_name), class, row);
		info->pm_class = class->id;
		info->pm_subclass = class->subclass;
		info->pm_caps = class->caps;
		info->pm_mask = class->core || class->unit ? BIT(row) : 0;
		info->pm_domain = class->unit ? class->unit->domain(cpu) : cpu;
		info->pm_core_type = pmc_cpu_type(cpu);
		info->pm_ownerpid = -1;
		if (class->core)
			info->pm_holder = core_holder(cpu, BIT(row), kernel_holds);
		else if (foreign & BIT(row))
			info->pm_holder = PMC_HOLDER_KERNEL;
		info->pm_rowdisp = info->pm_holder ? PMC_DISP_UNKNOWN : PMC_DISP_FREE;
		info->pm_enabled = !(disabled & BIT(row)) &&
				   (!info->pm_holder || info->pm_holder == PMC_HOLDER_KERNEL);
		info++;
	}
	return info;
}

static void describe_holder(struct pmc_info *info, const struct pmc_group *group,
			    const struct pmc *pmc, bool visible)
{
	bool system = group->cpu != PMC_CPU_ANY;

	info->pm_holder = PMC_HOLDER_PMC;
	if (system || !info->pm_npmcs) {
		info->pm_rowdisp = system ? PMC_DISP_STANDALONE : PMC_DISP_THREAD;
		info->pm_ownerpid = max(info->pm_ownerpid, 0);
	}
	info->pm_npmcs++;
	if (!visible || (info->pm_ownerpid && !system))
		return;
	info->pm_ownerpid = pid_vnr(group->owner->pid);
	if (group->samplers)
		info->pm_mode = system ? PMC_MODE_SS : PMC_MODE_TS;
	else
		info->pm_mode = system ? PMC_MODE_SC : PMC_MODE_TC;
	info->pm_reloadcount = pmc->setting;
	info->pm_event = pmc->tag;
	info->pm_flags = group->flags;
	info->pm_select = pmc->needs[pmc->class->core ? info->pm_core_type : 0].select;
}

static void describe_rows(struct pmc_info *rows, unsigned int cpu, bool privileged)
{
	bool kernel_holds = pmc_claim_kernel_holds();
	struct pmc_group *group;
	struct pmc_info *next = rows;

	pmc_for_each_class(class)
		next = describe_class(next, class, cpu, kernel_holds);

	list_for_each_entry(group, &pmc_groups, node) {
		bool visible = privileged || uid_eq(group->owner->uid, current_euid());

		for (unsigned int i = 0; i < group->npmcs; i++) {
			const struct pmc *pmc = &group->pmcs[i];
			int index = locate(group, i, cpu);

			if (index < 0)
				continue;
			describe_holder(&rows[index], group, pmc, visible);
			if (pmc->needs[0].paired)
				describe_holder(&rows[index + 1], group, pmc, visible);
		}
		cond_resched();
	}
}

int pmc_op_pmcinfo(struct pmc_owner *owner, union pmc_args *args)
{
	struct pmc_op_getpmcinfo *op = &args->pmcinfo;
	u32 room = op->nrows;
	struct pmc_info *rows;
	int err;

	err = pmc_check_cpu(op->cpu) ?: pmc_check_element_size(op->row_size, sizeof(*rows));
	if (err)
		return err;
	op->nrows = count_rows(NULL);
	if (op->nrows > room)
		return -EMSGSIZE;
	rows = kcalloc(op->nrows, sizeof(*rows), GFP_KERNEL);
	if (!rows)
		return -ENOMEM;

	pmc_lock();
	describe_rows(rows, op->cpu, pmc_is_privileged(owner));
	pmc_unlock();
	for (unsigned int i = 0; i < op->nrows && !err; i++)
		err = pmc_put_element(op->rows, i, op->row_size, &rows[i], sizeof(*rows));
	kfree(rows);
	return err;
}
