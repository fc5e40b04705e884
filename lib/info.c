// SPDX-License-Identifier: MIT
/* Asking about PMCs, rows and the machine, and managing the rows. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device.h"

static int get_caps(pmc_id_t id, struct pmc_op_caps *op)
{
	const struct libpmc_slot *slot = libpmc_slot(id);

	if (!slot)
		return -1;
	*op = (struct pmc_op_caps){ .size = sizeof(*op), .id = slot->kernel_id };
	return libpmc_call(PMC_OP_GETCAPS, op, "get a PMC's capabilities");
}

int pmc_capabilities(pmc_id_t id, uint32_t *caps)
{
	struct pmc_op_caps op;

	if (get_caps(id, &op))
		return -1;
	*caps = op.out_caps;
	return 0;
}

int pmc_width(pmc_id_t id, uint32_t *width)
{
	struct pmc_op_caps op;

	if (get_caps(id, &op))
		return -1;
	*width = op.out_width;
	return 0;
}

int pmc_rings(pmc_id_t id, uint32_t *rings)
{
	const struct libpmc_slot *slot = libpmc_slot(id);

	if (!slot)
		return -1;
	*rings = slot->rings;
	return 0;
}

int pmc_period(pmc_id_t id, uint64_t *period)
{
	const struct libpmc_slot *slot = libpmc_slot(id);

	if (!slot)
		return -1;
	*period = libpmc_detail(slot)->period;
	return *period ? 0 : libpmc_fail(EINVAL, "'%s' does not sample", libpmc_name(slot));
}

static int check_cpu(int cpu)
{
	if (pmc_init())
		return -1;
	if (cpu < 0 || (uint32_t)cpu >= libpmc.machine.out_ncpu)
		return libpmc_fail(EINVAL, "there is no CPU %d; they are 0 to %u", cpu,
				   libpmc.machine.out_ncpu - 1);
	return 0;
}

int pmc_row_name(pmc_id_t id, int cpu, char *name, size_t size)
{
	const struct libpmc_slot *slot = libpmc_slot(id);
	struct pmc_op_getrow op = { .size = sizeof(op), .cpu = cpu };

	if (!slot)
		return -1;
	op.id = slot->kernel_id;
	if (libpmc_call(PMC_OP_GETROW, &op, "find a PMC's row"))
		return -1;
	snprintf(name, size, "%s", op.out_name);
	return 0;
}

int pmc_ncpu(void)
{
	return pmc_init() ?: (int)libpmc.machine.out_ncpu;
}

int pmc_npmc(int cpu)
{
	return check_cpu(cpu) ?: (int)libpmc.machine.out_npmc;
}

int pmc_cpuinfo(const struct pmc_cpuinfo **info)
{
	*info = &libpmc.cpuinfo;
	return pmc_init();
}

int pmc_machine(struct pmc_op_getcpuinfo *info, size_t size)
{
	memset(info, 0, size);
	info->size = size;
	return libpmc_call(PMC_OP_GETCPUINFO, info, "describe the machine");
}

int pmc_pmcinfo(int cpu, struct pmc_pmcinfo **info)
{
	struct pmc_op_getpmcinfo op = { .size = sizeof(op), .row_size = sizeof(struct pmc_info) };
	struct pmc_pmcinfo *rows;

	if (check_cpu(cpu))
		return -1;
	op.cpu = cpu;
	op.nrows = libpmc.machine.out_npmc;
	rows = malloc(sizeof(*rows) + op.nrows * sizeof(struct pmc_info));
	if (!rows)
		return libpmc_op_failed(-ENOMEM, "list the counters", NULL);
	rows->pm_cpu = cpu;
	op.rows = (uintptr_t)rows->pm_pmcs;
	if (libpmc_call(PMC_OP_GETPMCINFO, &op, "list the counters")) {
		free(rows);
		return -1;
	}
	*info = rows;
	return 0;
}

int pmc_get_driver_stats(struct pmc_driverstats *stats)
{
	struct pmc_op_getdriverstats op = { .size = sizeof(op) };

	if (libpmc_call(PMC_OP_GETDRIVERSTATS, &op, "get the driver's statistics"))
		return -1;
	*stats = (struct pmc_driverstats){
		.pm_intr_ignored = op.out_stray_nmis,
		.pm_intr_processed = op.out_nmis,
		.pm_intr_bufferfull = op.out_records_lost,
		.pm_syscalls = op.out_ioctls,
		.pm_syscall_errors = op.out_ioctl_errors,
		.pm_buffer_requests = op.out_records,
		.pm_buffer_requests_failed = op.out_records_lost,
		.pm_log_sweeps = op.out_flushes,
		.pm_throttles = op.out_throttles,
		.pm_takeovers = op.out_takeovers,
		.pm_plans = op.out_plans,
		.pm_tasks_lost = op.out_tasks_lost,
		.pm_tamperings = op.out_tamperings,
		.pm_groups = op.out_groups,
		.pm_targets = op.out_targets,
		.pm_hooks = op.out_hooks,
	};
	return 0;
}

static int admin(enum pmc_state state, int cpu, int row)
{
	struct pmc_op_pmcadmin op = { .size = sizeof(op), .state = state, .cpu = cpu, .row = row };

	if (cpu != PMC_CPU_ANY && check_cpu(cpu))
		return -1;
	if (!libpmc_call(PMC_OP_PMCADMIN, &op, "manage the counters"))
		return 0;
	if (!libpmc.open)
		return -1;

	switch (errno) {
	case EPERM:
		return libpmc_fail(EPERM, "managing the counters needs CAP_SYS_ADMIN; run as root");
	case EINVAL:
		return libpmc_fail(EINVAL, "row %d is not a hardware counter", row);
	case EBUSY:
		return libpmc_fail(
			EBUSY,
			"the PMCs in use do not fit without row %d; stop their owners, or evict them",
			row);
	default:
		return -1;
	}
}

int pmc_enable(int cpu, int row)
{
	return admin(PMC_STATE_FREE, cpu, row);
}

int pmc_disable(int cpu, int row)
{
	return admin(PMC_STATE_DISABLED, cpu, row);
}

int pmc_evict(void)
{
	return admin(PMC_STATE_DELETED, PMC_CPU_ANY, 0);
}
