// SPDX-License-Identifier: GPL-2.0-only
/* AMD's counters, from K8 to PerfMonV2: their registers and CPUID leaves. */
#include "pmu.h"

#define MSR_GLOBAL_STATUS	0xc0000300
#define MSR_GLOBAL_CONTROL	0xc0000301
#define MSR_GLOBAL_STATUS_CLEAR 0xc0000302
#define MSR_GLOBAL_STATUS_SET	0xc0000303
#define MSR_LEGACY_SELECT0	0xc0010000
#define MSR_LEGACY_COUNTER0	0xc0010004
/* From here on, each select is followed by its counter. */
#define MSR_CORE 0xc0010200
#define MSR_L3	 0xc0010230
#define MSR_DF	 0xc0010240

#define LEGACY_COUNTERS	  4
#define STATUS_LBR_FROZEN BIT(58)

/* The first four DF counters, then L3's, then the rest of DF's. */
enum { RDPMC_DF = 6, RDPMC_L3 = 10, RDPMC_MORE_DF = 16, RDPMC_END = 28 };

#define CPUID_TOPOLOGY	    BIT(22)
#define CPUID_CORE_COUNTERS BIT(23)
#define CPUID_DF_COUNTERS   BIT(24)
#define CPUID_L3_COUNTERS   BIT(28)
#define CPUID_CACHE_SHARERS BITS(25, 14)
#define L3_SUBLEAF	    3

static bool has_core_extension(void)
{
	return machine.model.core.gp > LEGACY_COUNTERS;
}

static struct msr core_msr(struct counter *counter, bool is_value)
{
	return is_value ? msr_of(&counter->value, counter_mask(), PLAIN) :
			  msr_of(&counter->select, machine.model.select_bits, PLAIN);
}

static struct msr global_msr(struct vcpu *v, u32 number)
{
	u64 counters = global_counter_bits(v);

	switch (number) {
	case MSR_GLOBAL_STATUS:
		return msr_of(&v->global_status, 0, READ_ONLY);
	case MSR_GLOBAL_CONTROL:
		return msr_of(&v->global_control, counters, PLAIN);
	case MSR_GLOBAL_STATUS_CLEAR:
		/* Linux writes all ones here, so silicon has no reserved bit. */
		return msr_of(&v->global_status, ~0ULL, CLEARS_BITS);
	default:
		return msr_of(&v->global_status, counters | STATUS_LBR_FROZEN, SETS_BITS);
	}
}

struct msr amd_msr(struct vcpu *v, u32 number)
{
	if (in_range(number, MSR_LEGACY_SELECT0, 2 * LEGACY_COUNTERS))
		return core_msr(&v->gp[number % LEGACY_COUNTERS], number >= MSR_LEGACY_COUNTER0);
	if (in_range(number, MSR_CORE, 2 * v->core->gp) && has_core_extension())
		return core_msr(&v->gp[(number - MSR_CORE) / 2], number % 2);
	if (number >= MSR_GLOBAL_STATUS && number <= MSR_GLOBAL_STATUS_SET && has_global_control())
		return global_msr(v, number);
	return number >= MSR_DF ? df_msr(v, number - MSR_DF) : l3_msr(v, number - MSR_L3);
}

static struct msr shared_counter(const struct vcpu *v, u32 index)
{
	if (index < RDPMC_L3)
		return df_msr(v, 2 * (index - RDPMC_DF) + 1);
	if (index < RDPMC_MORE_DF)
		return l3_msr(v, 2 * (index - RDPMC_L3) + 1);
	return df_msr(v, 2 * (index - RDPMC_MORE_DF + RDPMC_L3 - RDPMC_DF) + 1);
}

bool amd_rdpmc(struct vcpu *v, u32 index, u64 *value)
{
	struct msr msr;

	if (index < (u32)v->core->gp) {
		counters_update(v);
		*value = counter_read(v, (int)index);
		return true;
	}
	if (index < RDPMC_DF || index >= RDPMC_END)
		return false;
	msr = shared_counter(v, index);
	if (!msr.value)
		return false;
	*value = bank_read(&msr);
	return true;
}

void amd_cpuid(u32 leaf, u32 subleaf, struct cpuid *id)
{
	const struct model *model = &machine.model;

	if (leaf == 0x80000001) {
		id->ecx |= has_core_extension() ? CPUID_CORE_COUNTERS : 0;
		id->ecx |= model->df.counters ? CPUID_DF_COUNTERS : 0;
		id->ecx |= model->l3.counters ? CPUID_L3_COUNTERS | CPUID_TOPOLOGY : 0;
	} else if (leaf == 0x8000001d && subleaf == L3_SUBLEAF && model->l3.counters) {
		id->eax = (id->eax & ~CPUID_CACHE_SHARERS) | (machine.cpus_per_l3 - 1) << 14;
	} else if (leaf == 0x80000022 && has_global_control()) {
		*id = (struct cpuid){ .eax = 1, .ebx = model->core.gp | model->df.counters << 10 };
	}
}
