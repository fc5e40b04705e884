// SPDX-License-Identifier: GPL-2.0-only
/* Intel's architectural perfmon, versions 1 to 6: its registers and CPUID leaves. */
#include "pmu.h"

enum {
	MSR_PMC0 = 0xc1,
	MSR_TSX_FORCE_ABORT = 0x10f,
	MSR_SELECT0 = 0x186,
	MSR_OFFCORE0 = 0x1a6,
	MSR_FIXED0 = 0x309,
	MSR_METRICS = 0x329,
	MSR_CAPABILITIES = 0x345,
	MSR_FIXED_CONTROL = 0x38d,
	MSR_GLOBAL_STATUS = 0x38e,
	MSR_GLOBAL_CONTROL = 0x38f,
	MSR_GLOBAL_STATUS_RESET = 0x390,
	MSR_GLOBAL_STATUS_SET = 0x391,
	MSR_GLOBAL_IN_USE = 0x392,
	MSR_FULL_WIDTH_PMC0 = 0x4c1,
	MSR_V6_PMC0 = 0x1900,
	MSR_V6_FIXED0 = 0x1980,
};

#define V6_STRIDE 4

#define CAPABILITY_FULL_WIDTH BIT(13)
#define CAPABILITY_METRICS    BIT(15)
#define GLOBAL_METRICS	      BIT(48)
#define IN_USE_PMI	      BIT(63)
#define RDPMC_METRICS	      BIT(29)
#define RDPMC_FIXED	      BIT(30)

#define CPUID_1_ECX_PDCM	    BIT(15)
#define CPUID_7_EDX_TSX_FORCE_ABORT BIT(13)
#define CPUID_7_EDX_HYBRID	    BIT(15)
#define CPUID_A_EDX_NO_ANY_THREAD   BIT(15)
#define ARCHITECTURAL_EVENTS	    7

static bool has_any_thread(void)
{
	return machine.model.select_bits & SELECT_ANY_THREAD;
}

static bool has_fixed(const struct vcpu *v, u32 index)
{
	return index < MAX_FIXED && (v->core->fixed & BIT(index));
}

static u64 fixed_control_bits(const struct vcpu *v)
{
	u64 nibble = has_any_thread() ? 0xf : 0xb, bits = 0;

	for (int i = 0; i < MAX_FIXED; i++)
		if (has_fixed(v, i))
			bits |= nibble << 4 * i;
	return bits;
}

static u64 control_bits(const struct vcpu *v)
{
	return global_counter_bits(v) | (v->core->topdown ? GLOBAL_METRICS : 0);
}

/* Beside the counters': buffer and condition change; the uncore; trace and the freezes. */
static u64 status_bits(const struct vcpu *v)
{
	int version = machine.model.version;

	return control_bits(v) | BITS(63, 62) | (version >= 3 ? BIT(61) : 0) |
	       (version >= 4 ? BIT(55) | BITS(60, 58) : 0);
}

static u64 capabilities(const struct vcpu *v)
{
	return (machine.model.full_width_writes ? CAPABILITY_FULL_WIDTH : 0) |
	       (v->core->topdown ? CAPABILITY_METRICS : 0);
}

static u64 in_use(const struct vcpu *v)
{
	u64 bits = 0, selects = 0;

	for (int i = 0; i < MAX_GP; i++) {
		bits |= event_of(v->gp[i].select) ? BIT(i) : 0;
		selects |= v->gp[i].select;
	}
	for (int i = 0; i < MAX_FIXED; i++) {
		bits |= v->fixed[i].select & (SELECT_USR | SELECT_OS) ? BIT(FIXED_BIT + i) : 0;
		selects |= v->fixed[i].select;
	}
	return bits | (selects & SELECT_INT ? IN_USE_PMI : 0);
}

static struct msr computed(struct vcpu *v, u64 value)
{
	v->computed = value;
	return msr_of(&v->computed, 0, READ_ONLY);
}

static struct msr control_msr(struct vcpu *v, u32 number)
{
	bool version_4 = machine.model.version >= 4;

	if (number == MSR_CAPABILITIES)
		return computed(v, capabilities(v));
	if (number == MSR_FIXED_CONTROL)
		return msr_of(&v->fixed_control, fixed_control_bits(v), PLAIN);
	if (number == MSR_GLOBAL_STATUS)
		return msr_of(&v->global_status, 0, READ_ONLY);
	if (number == MSR_GLOBAL_CONTROL)
		return msr_of(&v->global_control, control_bits(v), PLAIN);
	if (number == MSR_GLOBAL_STATUS_RESET)
		return msr_of(&v->global_status, status_bits(v), CLEARS_BITS);
	if (number == MSR_GLOBAL_STATUS_SET && version_4)
		return msr_of(&v->global_status, status_bits(v) & ~BIT(63), SETS_BITS);
	if (number == MSR_GLOBAL_IN_USE && version_4)
		return computed(v, in_use(v));
	if (number == MSR_METRICS && v->core->topdown)
		return msr_of(&v->metrics, ~0ULL, PLAIN);
	if (number == MSR_TSX_FORCE_ABORT && (machine.model.errata & TSX_TAKES_PMC3))
		return msr_of(&v->force_abort, BIT(0), PLAIN);
	return uncore_msr(v, number);
}

/* Version 6 gives each counter a block of aliases: its value, and then its select. */
static u32 resolve_alias(u32 number)
{
	u32 general = (number - MSR_V6_PMC0) / V6_STRIDE, place = number % V6_STRIDE;
	u32 fixed = (number - MSR_V6_FIXED0) / V6_STRIDE;

	if (general < MAX_GP && place <= 1)
		return (place ? MSR_SELECT0 : MSR_FULL_WIDTH_PMC0) + general;
	return fixed < MAX_FIXED && !place ? MSR_FIXED0 + fixed : number;
}

struct msr intel_msr(struct vcpu *v, u32 number)
{
	const struct core *core = v->core;

	if (machine.model.version >= 6)
		number = resolve_alias(number);
	if (in_range(number, MSR_SELECT0, core->gp))
		return msr_of(&v->gp[number - MSR_SELECT0].select, machine.model.select_bits,
			      PLAIN);
	if (in_range(number, MSR_PMC0, core->gp))
		return msr_of(&v->gp[number - MSR_PMC0].value, ~0ULL, SIGN_EXTENDS);
	if (in_range(number, MSR_FULL_WIDTH_PMC0, core->gp) && machine.model.full_width_writes)
		return msr_of(&v->gp[number - MSR_FULL_WIDTH_PMC0].value, counter_mask(), PLAIN);
	if (has_fixed(v, number - MSR_FIXED0))
		return msr_of(&v->fixed[number - MSR_FIXED0].value, counter_mask(), PLAIN);
	if (in_range(number, MSR_OFFCORE0, 2) && core->offcore_events[number - MSR_OFFCORE0])
		return msr_of(&offcore_registers(v)[number - MSR_OFFCORE0], core->offcore_bits,
			      PLAIN);
	return has_global_control() ? control_msr(v, number) : missing_msr();
}

bool intel_rdpmc(struct vcpu *v, u32 index, u64 *value)
{
	const u64 *source;

	if (index < (u32)v->core->gp)
		source = &v->gp[index].value;
	else if (has_fixed(v, index - RDPMC_FIXED))
		source = &v->fixed[index - RDPMC_FIXED].value;
	else if (index == RDPMC_METRICS && v->core->topdown)
		source = &v->metrics;
	else
		return false;
	counters_update(v);
	*value = *source;
	return true;
}

static struct cpuid perfmon_leaf(void)
{
	const struct model *model = &machine.model;
	/* Every core of Alder Lake reports only the counters that both types have. */
	const struct core *core = is_hybrid() ? &model->small_core : &model->core;
	int contiguous_fixed = __builtin_ctz(~core->fixed);
	struct cpuid id = {};

	if (!model->version)
		return id;
	id.eax = model->version | core->gp << 8 | model->width << 16 | ARCHITECTURAL_EVENTS << 24;
	if (has_global_control())
		id.edx = (contiguous_fixed - model->unreported_fixed) | model->width << 5;
	if (model->version >= 5) {
		id.ecx = core->fixed;
		id.edx |= has_any_thread() ? 0 : CPUID_A_EDX_NO_ANY_THREAD;
	}
	return id;
}

void intel_cpuid(const struct vcpu *v, u32 leaf, u32 subleaf, struct cpuid *id)
{
	if (leaf == 1 && has_global_control()) {
		id->ecx |= CPUID_1_ECX_PDCM;
	} else if (leaf == 7 && subleaf == 0) {
		id->edx |= is_hybrid() ? CPUID_7_EDX_HYBRID : 0;
		id->edx |= machine.model.errata & TSX_TAKES_PMC3 ? CPUID_7_EDX_TSX_FORCE_ABORT : 0;
	} else if (leaf == 0xa) {
		*id = perfmon_leaf();
	} else if (leaf == 0x1a && is_hybrid()) {
		*id = (struct cpuid){ .eax = v->core->hybrid_type << 24 | 1 };
	}
}
