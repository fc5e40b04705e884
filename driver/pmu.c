// SPDX-License-Identifier: GPL-2.0-only
/* Finding out what counters the machine has. */
#include "pmu.h"

#include <linux/cpu.h>
#include <linux/smp.h>
#include <asm/nmi.h>
#include <asm/tsc.h>

/* Twice what any event can do in a nanosecond, hence half the range in a period. */
#define EVENTS_PER_NS_SHIFT 5
#define FOLD_PERIOD_MIN	    (100 * NSEC_PER_USEC)

/* The timer also looks for other users of the registers. */
#define FOLD_PERIOD_MAX NSEC_PER_SEC

struct pmc_pmu pmc_pmu __ro_after_init;

const u32 pmc_extra_msrs[PMC_NR_EXTRAS] = {
	[PMC_EXTRA_OFFCORE0] = MSR_OFFCORE_RSP_0,
	[PMC_EXTRA_OFFCORE1] = MSR_OFFCORE_RSP_1,
	[PMC_EXTRA_FRONTEND] = MSR_PEBS_FRONTEND,
};

const struct pmc_class_desc *const pmc_classes[] = {
	&pmc_class_iap, &pmc_class_iaf, &pmc_class_k8,	&pmc_class_l3,	 &pmc_class_df,
	&pmc_class_ucp, &pmc_class_ucf, &pmc_class_tsc, &pmc_class_soft, NULL
};

/* Returns @select with its rings settled, and notes them in @pmc. */
u64 pmc_choose_rings(struct pmc *pmc, u64 select, u64 open_rings)
{
	if (!(select & PMC_SELECT_RINGS))
		select |= open_rings;
	if (select & PMC_SELECT_USR)
		pmc->rings |= PMC_CAP_USER;
	if (select & PMC_SELECT_OS)
		pmc->rings |= PMC_CAP_SYSTEM;
	return select;
}

static int find_core(const struct pmc_core *core)
{
	for (unsigned int type = 0; type < pmc_pmu.ncores; type++)
		if (pmc_pmu.cores[type].info.id == core->info.id &&
		    pmc_pmu.cores[type].info.rows == core->info.rows)
			return type;
	return -ENODEV;
}

/* The calling CPU's type; -ENODEV if none like it was online when we loaded. */
int pmc_pmu_core_type(void)
{
	struct pmc_core core = {};

	if (pmc_pmu.absent)
		return 0;
	pmc_pmu.identify(&core);
	return find_core(&core);
}

static void __init add_core(void *unused)
{
	struct pmc_core core = {};

	pmc_pmu.identify(&core);
	if (find_core(&core) < 0 && pmc_pmu.ncores < PMC_CORE_TYPES_MAX)
		pmc_pmu.cores[pmc_pmu.ncores++] = core;
}

static bool __init row_works(const struct pmc_row *row)
{
	u64 select, found, value;
	bool works;

	if (rdmsrq_safe(row->select_msr, &select) || rdmsrq_safe(row->counter_msr, &found))
		return false;
	/* Firmware is counting here, so it works. */
	if (select & PMC_SELECT_ENABLE)
		return true;
	works = !wrmsrq_safe(row->counter_msr, (found ^ 0xffff) & 0xffff) &&
		!rdmsrq_safe(row->counter_msr, &value) && value == ((found ^ 0xffff) & 0xffff);
	wrmsrq_safe(row->counter_msr, pmc_writable(row, found));
	return works;
}

/* AMD's first counters have no CPUID bit, and a hypervisor may ignore any. */
static bool __init registers_work(void)
{
	const struct pmc_row *row = &pmc_pmu.rows[0];
	bool works;

	/* perf_event has made the same test if it holds them. */
	if (!reserve_evntsel_nmi(row->select_msr))
		return true;
	/* Where the reservation does not hold it, it could still start an event by an IPI. */
	local_irq_disable();
	works = row_works(row);
	local_irq_enable();
	release_evntsel_nmi(row->select_msr);
	return works;
}

static void __init set_wrap_limits(u32 rows)
{
	u64 period = FOLD_PERIOD_MAX;

	pmc_for_each_bit(row, rows) {
		struct pmc_row *hw = &pmc_pmu.rows[row];

		hw->limit = hw->mask - (hw->mask >> 4);
		period = min(period, hw->mask >> EVENTS_PER_NS_SHIFT);
	}
	pmc_pmu.fold_period = max_t(u64, period, FOLD_PERIOD_MIN);
}

static enum pmc_reason __init probe_core_pmu(void)
{
	unsigned int cpu;
	u32 rows = 0;

	/* A paravirtual guest cannot execute RDPMC. */
	if (cpu_feature_enabled(X86_FEATURE_XENPV))
		return PMC_REASON_HYPERVISOR;
	if (!pmc_intel_detect() && !pmc_amd_detect())
		return PMC_REASON_NO_PMU;

	cpus_read_lock();
	for_each_online_cpu(cpu)
		smp_call_function_single(cpu, add_core, NULL, true);
	cpus_read_unlock();
	for (unsigned int type = 0; type < pmc_pmu.ncores; type++)
		rows |= pmc_pmu.cores[type].info.rows;
	if (!(rows & PMC_ROW_GENERAL(0)))
		return PMC_REASON_NO_PMU;

	if (pmc_pmu.vendor == PMC_VENDOR_INTEL) {
		pmc_iap_describe(rows & PMC_GENERAL_ROWS);
		pmc_iaf_describe(rows & PMC_FIXED_ROWS);
	} else {
		pmc_amd_describe(rows);
	}
	set_wrap_limits(rows);
	return registers_work() ? PMC_REASON_NONE : PMC_REASON_BROKEN_PMU;
}

void __init pmc_pmu_probe(void)
{
	if (tsc_khz && !check_tsc_unstable())
		pmc_pmu.tsc_mult = div_u64((u64)NSEC_PER_MSEC << PMC_TSC_SHIFT, tsc_khz);

	switch (boot_cpu_data.x86_vendor) {
	case X86_VENDOR_INTEL:
		pmc_pmu.vendor = PMC_VENDOR_INTEL;
		break;
	case X86_VENDOR_AMD:
	case X86_VENDOR_HYGON:
		pmc_pmu.vendor = PMC_VENDOR_AMD;
		break;
	}

	pmc_pmu.absent = probe_core_pmu();
	if (!pmc_pmu.absent) {
		pmc_uncore_describe();
		return;
	}

	if (boot_cpu_has(X86_FEATURE_HYPERVISOR))
		pmc_pmu.absent = PMC_REASON_HYPERVISOR;
	pmc_class_iap.rows = 0;
	pmc_class_iaf.rows = 0;
	pmc_class_k8.rows = 0;
	pmc_pmu.cores[0] = (struct pmc_core){};
	pmc_pmu.ncores = 1;
	pr_info("%s: only the TSC and software events can be counted\n",
		pmc_pmu.absent == PMC_REASON_HYPERVISOR ? "the hypervisor offers no PMU" :
							  "the CPU has no PMU that we can drive");
}
