// SPDX-License-Identifier: GPL-2.0-only
/* The ops that describe the machine and the driver. */
#include "owner.h"

int pmc_op_version(struct pmc_owner *owner, union pmc_args *args)
{
	args->version.out_version = PMC_MAJOR << 24 | PMC_MINOR << 16 | PMC_PATCH;
	return 0;
}

static void describe_classes(struct pmc_op_getcpuinfo *op)
{
	pmc_for_each_class(class) {
		if (!class->rows)
			continue;
		/* Subclasses follow their class. */
		if (class->subclass == PMC_SUBCLASS_CORE)
			op->out_classes[op->out_nclass++] = (struct pmc_classinfo){
				.pm_class = class->id,
				.pm_caps = class->caps,
				.pm_width = class->width,
			};
		op->out_classes[op->out_nclass - 1].pm_num += hweight32(class->rows);
		op->out_npmc += hweight32(class->rows);
	}
}

int pmc_op_cpuinfo(struct pmc_owner *owner, union pmc_args *args)
{
	struct pmc_op_getcpuinfo *op = &args->cpuinfo;

	*op = (struct pmc_op_getcpuinfo){
		.size = op->size,
		.out_flags = (pmc_is_privileged(owner) ? PMC_INFO_PRIVILEGED : 0) |
			     (pmc_may_count_cpus(owner) ? PMC_INFO_SYSTEM_MODES : 0) |
			     (pmc_claim_is_held() ? PMC_INFO_PMU_TAKEN : 0) |
			     (pmc_watchdog_is_paused() ? PMC_INFO_WATCHDOG_PAUSED : 0) |
			     (pmc_class_l3.rows ? PMC_INFO_L3 : 0) |
			     (pmc_class_df.rows ? PMC_INFO_DF : 0),
		.out_reason = pmc_pmu.absent,
		.out_vendor = pmc_pmu.vendor,
		.out_family = boot_cpu_data.x86,
		.out_model = boot_cpu_data.x86_model,
		.out_stepping = boot_cpu_data.x86_stepping,
		.out_perfmon = pmc_pmu.absent ? 0 : pmc_pmu.perfmon,
		.out_ncpu = nr_cpu_ids,
		.out_ncore_types = pmc_pmu.absent ? 0 : pmc_pmu.ncores,
	};
	for (unsigned int type = 0; type < op->out_ncore_types; type++)
		op->out_core_types[type] = pmc_pmu.cores[type].info;
	describe_classes(op);
	return 0;
}

int pmc_op_stats(struct pmc_owner *owner, union pmc_args *args)
{
	struct pmc_op_getdriverstats *op = &args->stats;
	unsigned int cpu;

	if (op->reserved)
		return -EINVAL;
	*op = (struct pmc_op_getdriverstats){
		.size = op->size,
		.out_groups = READ_ONCE(pmc_ngroups),
		.out_targets = READ_ONCE(pmc_ntargets),
		.out_hooks = READ_ONCE(pmc_nhooks),
	};
	for_each_possible_cpu(cpu) {
		const struct pmc_stats *stats = per_cpu_ptr(pmc_stats, cpu);

		op->out_ioctls += stats->ioctls;
		op->out_ioctl_errors += stats->ioctl_errors;
		op->out_takeovers += stats->takeovers;
		op->out_plans += stats->plans;
		op->out_tasks_lost += stats->tasks_lost;
		op->out_tamperings += stats->tamperings;
		op->out_nmis += stats->nmis;
		op->out_stray_nmis += stats->stray_nmis;
		op->out_records += stats->records;
		op->out_records_lost += stats->records_lost;
		op->out_throttles += stats->throttles;
		op->out_flushes += stats->flushes;
	}
	return 0;
}

int pmc_op_dynevents(struct pmc_owner *owner, union pmc_args *args)
{
	struct pmc_op_getdyneventinfo *op = &args->dynevents;
	u32 room = op->nevents;
	int err;

	if (op->class_id != PMC_CLASS_SOFT)
		return -EINVAL;
	err = pmc_check_element_size(op->event_size, sizeof(struct pmc_dyn_event_descr));
	if (err)
		return err;
	op->nevents = hweight32(pmc_class_soft.rows);
	if (op->nevents > room)
		return -EMSGSIZE;

	for (unsigned int i = 0; i < op->nevents && !err; i++) {
		struct pmc_dyn_event_descr event = { .pm_ev_code = i };

		strscpy(event.pm_ev_name, pmc_soft_name(i), sizeof(event.pm_ev_name));
		err = pmc_put_element(op->events, i, op->event_size, &event, sizeof(event));
	}
	return err;
}

int pmc_op_caps(struct pmc_owner *owner, union pmc_args *args)
{
	struct pmc_op_caps *op = &args->caps;
	const struct pmc_group *group = pmc_owner_group(owner, op->id);
	const struct pmc_class_desc *class;
	const struct pmc *pmc;

	if (IS_ERR(group))
		return PTR_ERR(group);
	pmc = &group->pmcs[pmc_index(group, op->id)];
	class = pmc->class;
	/* An event that only a fixed counter can count is on one, whatever class was asked for. */
	if (class->core && pmc->needs[0].rows && !(pmc->needs[0].rows & PMC_GENERAL_ROWS))
		class = &pmc_class_iaf;
	op->out_caps = class->caps;
	op->out_width = class->width;
	return 0;
}
