// SPDX-License-Identifier: GPL-2.0-only
/* Reading and writing the PMU's registers, and when that faults. */
#include <stdio.h>

#include "pmu.h"

/*
 * Where either vendor has PMU registers. An access here faults unless the model has the
 * register; any other MSR is QEMU's.
 */
static const struct {
	u32 first, last;
} pmu_msrs[] = {
	{ 0xc1, 0xca },		    /* counters */
	{ 0x10f, 0x10f },	    /* TSX force abort */
	{ 0x186, 0x18f },	    /* selects */
	{ 0x1a6, 0x1a7 },	    /* offcore */
	{ 0x309, 0x318 },	    /* fixed counters */
	{ 0x329, 0x329 },	    /* topdown metrics */
	{ 0x345, 0x345 },	    /* capabilities */
	{ 0x38d, 0x396 },	    /* global registers, of the core and the uncore */
	{ 0x3b0, 0x3cf },	    /* uncore */
	{ 0x4c1, 0x4ca },	    /* full-width counters */
	{ 0x1900, 0x19ff },	    /* perfmon v6 */
	{ 0xc0000300, 0xc0000303 }, /* PerfMonV2 */
	{ 0xc0010000, 0xc0010007 }, /* K8 */
	{ 0xc0010200, 0xc001027f }, /* core, L3 and DF */
};

bool is_pmu_msr(u32 number)
{
	for (size_t i = 0; i < G_N_ELEMENTS(pmu_msrs); i++)
		if (number >= pmu_msrs[i].first && number <= pmu_msrs[i].last)
			return true;
	return false;
}

static struct msr find(struct vcpu *v, u32 number)
{
	return machine.model.amd ? amd_msr(v, number) : intel_msr(v, number);
}

static void trace(const struct vcpu *v, const char *access, u32 number, u64 value, bool valid)
{
	if (machine.trace)
		fprintf(stderr, "pmu: cpu%d %s %#x = %#lx%s\n", v->index, access, number, value,
			valid ? "" : ": #GP");
}

u64 msr_load(const struct msr *msr)
{
	return msr->kind == CLEARS_BITS || msr->kind == SETS_BITS ? 0 : *msr->value;
}

void msr_store(const struct msr *msr, u64 value)
{
	if (msr->kind == SIGN_EXTENDS)
		*msr->value = (u64)(int32_t)value & counter_mask();
	else if (msr->kind == CLEARS_BITS)
		*msr->value &= ~value;
	else if (msr->kind == SETS_BITS)
		*msr->value |= value;
	else
		*msr->value = value;
}

static u64 core_read(struct vcpu *v, const struct msr *msr)
{
	counters_update(v);
	for (int i = 0; i < v->core->gp; i++)
		if (msr->value == &v->gp[i].value)
			return counter_read(v, i);
	return msr_load(msr);
}

static void core_write(struct vcpu *v, const struct msr *msr, u64 value)
{
	counters_update(v);
	msr_store(msr, value);
	counters_reprogram(v);
}

bool msr_read(struct vcpu *v, u32 number, u64 *value)
{
	struct msr msr = find(v, number);

	*value = 0;
	if (msr.value) {
		*value = msr.bank ? bank_read(&msr) : core_read(v, &msr);
		v->rdmsrs++;
	}
	trace(v, "rdmsr", number, *value, msr.value);
	return msr.value;
}

bool msr_write(struct vcpu *v, u32 number, u64 value)
{
	struct msr msr = find(v, number);
	bool valid = msr.value && msr.kind != READ_ONLY && !(value & ~msr.bits);

	trace(v, "wrmsr", number, value, valid);
	if (!valid)
		return false;
	if (msr.bank)
		bank_write(&msr, value);
	else
		core_write(v, &msr, value);
	v->wrmsrs++;
	return true;
}
