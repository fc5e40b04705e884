// SPDX-License-Identifier: GPL-2.0-only
/* Intel's architectural performance monitoring, and its programmable counters. */
#include "intel.h"

#include <asm/perf_event.h>

#define LEAF_PERFMON	  0x0a
#define LEAF_HYBRID	  0x1a
#define LEAF_PERFMON_EXT  0x23
#define LEAF7_PERFMON_EXT BIT(8) /* in EAX of subleaf 1 */
#define EXT_HAS_COUNTERS  BIT(1) /* in EAX */
#define EXT_HAS_UMASK2	  BIT(0) /* in EBX */
#define EXT_HAS_EQUAL	  BIT(1) /* in EBX */

#define CAP_FULL_WIDTH_WRITE BIT_ULL(13)
#define UMASK_ALL_AGENTS     BIT_ULL(13)
#define UMASK_ALL_CORES	     BIT_ULL(15)
#define SELECT_IN_TX	     BIT_ULL(32)
#define SELECT_EQUAL	     BIT_ULL(36)
#define SELECT_UMASK2	     GENMASK_ULL(47, 40)
#define EXTRA_PROBE	     0x1 /* valid in every extra register */

/* The legacy registers of higher counters have other uses. */
#define LEGACY_GENERAL_MAX 8
#define LEGACY_FIXED_MAX   4

static u32 low_bits(unsigned int n)
{
	return BIT(min(n, 31U)) - 1;
}

static bool has_extended_leaf(void)
{
	u32 eax, ebx, ecx, edx;

	if (boot_cpu_data.cpuid_level < LEAF_PERFMON_EXT)
		return false;
	cpuid_count(7, 1, &eax, &ebx, &ecx, &edx);
	return eax & LEAF7_PERFMON_EXT;
}

static void read_extended_leaf(struct pmc_core *core, u32 *general, u32 *fixed)
{
	u32 eax, ebx, ecx, edx;

	cpuid_count(LEAF_PERFMON_EXT, 0, &eax, &ebx, &ecx, &edx);
	if (ebx & EXT_HAS_UMASK2)
		core->select_bits |= SELECT_UMASK2;
	if (ebx & EXT_HAS_EQUAL)
		core->select_bits |= SELECT_EQUAL;
	if (eax & EXT_HAS_COUNTERS)
		cpuid_count(LEAF_PERFMON_EXT, 1, general, fixed, &ecx, &edx);
}

static u32 fixed_counters(union cpuid10_edx edx, u32 bitmap)
{
	unsigned int n = edx.split.num_counters_fixed;

	if (pmc_pmu.perfmon < 2)
		return 0;
	/* Some early CPUs report too few of their three. A hypervisor means what it says. */
	if (pmc_pmu.perfmon < 5 && !boot_cpu_has(X86_FEATURE_HYPERVISOR))
		n = max(n, 3U);
	return low_bits(n) | (pmc_pmu.perfmon >= 5 ? bitmap : 0);
}

/* A hypervisor may pass the model through, and fault on these registers or ignore them. */
static bool extra_works(u32 msr)
{
	unsigned long flags;
	bool works;
	u64 value;

	/* A register that holds zero is not in use, and perf must not start on it meanwhile. */
	local_irq_save(flags);
	works = !rdmsrq_safe(msr, &value);
	if (works && !value && boot_cpu_has(X86_FEATURE_HYPERVISOR)) {
		works = !wrmsrq_safe(msr, EXTRA_PROBE) && !rdmsrq_safe(msr, &value) &&
			value == EXTRA_PROBE;
		wrmsrq_safe(msr, 0);
	}
	local_irq_restore(flags);
	return works;
}

static void find_extras(struct pmc_core *core)
{
	const struct pmc_intel_extra *extras = core->model->extras;

	for (const struct pmc_intel_extra *e = extras; e->code; e++)
		if (extra_works(pmc_extra_msrs[e->reg]))
			core->extras |= BIT(e->reg);
	if (extras[0].code && extras[1].code)
		core->second_offcore = extras[0].code ^ extras[1].code;
}

static void identify(struct pmc_core *core)
{
	union cpuid10_eax eax;
	union cpuid10_edx edx;
	u32 ebx, ecx, general, fixed;

	cpuid(LEAF_PERFMON, &eax.full, &ebx, &ecx, &edx.full);
	general = low_bits(eax.split.num_counters);
	fixed = fixed_counters(edx, ecx);
	if (boot_cpu_has(X86_FEATURE_HYBRID_CPU))
		core->info.id = cpuid_eax(LEAF_HYBRID);
	core->info.missing_events = ebx | ~low_bits(eax.split.mask_length);

	core->select_bits = PMC_SELECT_COMMON;
	if (pmc_pmu.perfmon >= 3 && !edx.split.anythread_deprecated)
		core->select_bits |= PMC_SELECT_ANYTHREAD;
	if (boot_cpu_has(X86_FEATURE_RTM) || boot_cpu_has(X86_FEATURE_HLE))
		core->select_bits |= SELECT_IN_TX;

	if (has_extended_leaf()) {
		read_extended_leaf(core, &general, &fixed);
	} else if (core->info.id && core->info.id >> 24 != PMC_INTEL_ATOM_TYPE &&
		   eax.split.num_counters == 6) {
		/* Alder and Raptor Lake announce only what both types of core have. */
		general = low_bits(8);
		fixed = low_bits(4);
	}
	core->info.rows = (general & low_bits(LEGACY_GENERAL_MAX)) |
			  (fixed & low_bits(LEGACY_FIXED_MAX)) << PMC_GENERAL_MAX;

	core->model = pmc_intel_model(core->info.id);
	find_extras(core);
}

bool __init pmc_intel_detect(void)
{
	union cpuid10_eax eax;

	if (pmc_pmu.vendor != PMC_VENDOR_INTEL || boot_cpu_data.cpuid_level < LEAF_PERFMON)
		return false;
	eax.full = cpuid_eax(LEAF_PERFMON);
	if (!eax.split.version_id || !eax.split.bit_width)
		return false;

	pmc_pmu.perfmon = eax.split.version_id;
	pmc_pmu.identify = identify;
	pmc_pmu.masks_nmi = !boot_cpu_has(X86_FEATURE_HYPERVISOR);
	pmc_pmu.quirks = pmc_intel_model(0)->quirks;
	if (pmc_pmu.perfmon >= 2) {
		pmc_pmu.global_ctrl_msr = MSR_CORE_PERF_GLOBAL_CTRL;
		pmc_pmu.global_clear_msr = MSR_CORE_PERF_GLOBAL_OVF_CTRL;
	}
	/* This microcode uses counter 3 for transactions. */
	if (boot_cpu_has(X86_FEATURE_TSX_FORCE_ABORT) &&
	    !boot_cpu_has(X86_FEATURE_RTM_ALWAYS_ABORT))
		pmc_pmu.faulty_rows = PMC_ROW_GENERAL(3);
	return true;
}

void __init pmc_iap_describe(u32 rows)
{
	union cpuid10_eax eax = { .full = cpuid_eax(LEAF_PERFMON) };
	unsigned int width = min_t(unsigned int, eax.split.bit_width, 64);
	bool full_width = false;
	u64 capabilities;

	if (boot_cpu_has(X86_FEATURE_PDCM) &&
	    !rdmsrq_safe(MSR_IA32_PERF_CAPABILITIES, &capabilities))
		full_width = capabilities & CAP_FULL_WIDTH_WRITE;

	pmc_class_iap.rows = rows;
	pmc_class_iap.width = width;
	pmc_for_each_bit(row, rows) {
		pmc_pmu.rows[row] = (struct pmc_row){
			.mask = GENMASK_ULL(width - 1, 0),
			.rdpmc = row,
			.select_msr = MSR_ARCH_PERFMON_EVENTSEL0 + row,
			.counter_msr = (full_width ? MSR_IA32_PMC0 : MSR_IA32_PERFCTR0) + row,
			/* The legacy register extends bit 31 as a sign. */
			.write_width = full_width ? width : min(width, 31U),
		};
	}
}

static u32 general_rows(const struct pmc_intel_model *model, u64 select)
{
	u8 event = select, umask = select >> 8;

	/* Event 0 exists only as a name for the fixed counters. */
	if (!event)
		return 0;
	for (const struct pmc_intel_rule *rule = model->rules; rule->rows; rule++)
		if (event >= rule->first && event <= rule->last &&
		    (umask & rule->umask_bits) == rule->umask)
			return rule->rows;
	return PMC_GENERAL_ROWS;
}

static enum pmc_reason translate_extra(struct pmc_need *need, const struct pmc_core *core)
{
	const struct pmc_intel_extra *extras = core->model->extras, *own = extras;

	while (own->code && own->code != (need->select & PMC_SELECT_CODE))
		own++;
	if (!own->code)
		return need->extra ? PMC_REASON_EXTRA : PMC_REASON_NONE;

	/* Offcore events are kept under their first code, and may use either register. */
	if (own->reg == PMC_EXTRA_OFFCORE1)
		need->select ^= core->second_offcore;
	for (const struct pmc_intel_extra *e = extras; e->code; e++)
		if ((e == own ||
		     (e->reg != PMC_EXTRA_FRONTEND && own->reg != PMC_EXTRA_FRONTEND)) &&
		    !(need->extra & ~e->valid) && core->extras & BIT(e->reg))
			need->extras |= BIT(e->reg);
	return need->extras ? PMC_REASON_NONE : PMC_REASON_EXTRA;
}

static bool sees_others(u64 select)
{
	u8 event = select;

	if (select & PMC_SELECT_ANYTHREAD)
		return true;
	if (!(pmc_pmu.quirks & PMC_QUIRK_BUS_EVENTS))
		return false;
	if (event >= 0x21 && event <= 0x32)
		return select & UMASK_ALL_CORES;
	return event >= 0x60 && event <= 0x7f && select & (UMASK_ALL_CORES | UMASK_ALL_AGENTS);
}

static enum pmc_reason translate(struct pmc *pmc, const struct pmc_config *config,
				 unsigned int type, u64 open_rings)
{
	const struct pmc_core *core = &pmc_pmu.cores[type];
	struct pmc_need *need = &pmc->needs[type];

	if (config->select & ~core->select_bits)
		return PMC_REASON_SELECT;
	/* The filter for transactions does not work on the sibling's events. */
	if (config->select & SELECT_IN_TX && config->select & PMC_SELECT_ANYTHREAD)
		return PMC_REASON_SELECT;
	need->select = pmc_choose_rings(pmc, config->select, open_rings);
	need->extra = config->extra;
	need->rows = general_rows(core->model, need->select) | pmc_iaf_rows(need->select);
	need->rows &= core->info.rows;
	pmc->sees_others |= sees_others(need->select);
	return translate_extra(need, core);
}

struct pmc_class_desc pmc_class_iap __ro_after_init = {
	.id = PMC_CLASS_IAP,
	.name = "IAP",
	.caps = PMC_CAPS_PROGRAMMABLE | PMC_CAP_INTERRUPT | PMC_CAP_USER | PMC_CAP_SYSTEM,
	.core = true,
	.translate = translate,
};
