// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counters that several CPUs share: Nehalem's uncore and AMD's DF for a package, AMD's L3 for
 * a cache. Their clock is the instructions of those CPUs. They do not interrupt.
 */
#include <string.h>

#include "../truth.h"
#include "pmu.h"

#define MAX_BANK_COUNTERS 16
#define BANK_COUNTER_BITS BITS(47, 0)

enum {
	MSR_UNCORE_CONTROL = 0x391,
	MSR_UNCORE_STATUS = 0x392,
	MSR_UNCORE_STATUS_CLEAR = 0x393,
	MSR_UNCORE_FIXED = 0x394,
	MSR_UNCORE_FIXED_CONTROL = 0x395,
	MSR_UNCORE_MATCH = 0x396,
	MSR_UNCORE_COUNTER0 = 0x3b0,
	MSR_UNCORE_SELECT0 = 0x3c0,
};

#define UNCORE_COUNTERS		  (BITS(7, 0) | BIT(FIXED_BIT))
#define UNCORE_CONTROL_BITS	  (UNCORE_COUNTERS | BITS(51, 48) | BIT(63))
#define UNCORE_STATUS_BITS	  (UNCORE_COUNTERS | BIT(61) | BIT(63))
#define UNCORE_FIXED_ENABLE	  BIT(0)
#define UNCORE_FIXED_CONTROL_BITS (UNCORE_FIXED_ENABLE | BIT(2))
#define UNCORE_MATCH_BITS	  (BITS(47, 3) | BITS(63, 61))

struct bank {
	GMutex lock;
	const struct bank_model *model;
	int first_cpu, cpus;
	u64 clock; /* when the counters were last brought up to date */
	struct {
		u64 select[MAX_BANK_COUNTERS], value[MAX_BANK_COUNTERS];
		u64 control, status, fixed, fixed_control, match;
	} regs;
};

static struct bank packages[MAX_CPUS], caches[MAX_CPUS];

static int cpus_per_package(void)
{
	return machine.cpus / machine.sockets;
}

/* 0 if the counter counts nothing. */
static u64 divisor(const struct bank_model *model, u64 select)
{
	u64 formula_bits = BITS(35, 0);

	if (!(select & SELECT_ENABLE))
		return 0;
	for (size_t i = 0; i < G_N_ELEMENTS(model->filters); i++)
		if (model->filters[i] && !(select & model->filters[i]))
			return 0;
	return lab_divisor(select, (select ^ model->everything) & ~formula_bits);
}

static void add(struct bank *bank, u64 *value, int bit, u64 events)
{
	if (!(bank->regs.control & BIT(bit)))
		return;
	if (events > BANK_COUNTER_BITS - *value)
		bank->regs.status |= BIT(bit);
	*value = (*value + events) & BANK_COUNTER_BITS;
}

static void update(struct bank *bank)
{
	u64 then = bank->clock, now = 0;

	for (int i = 0; i < bank->cpus; i++)
		now += __atomic_load_n(&vcpus[bank->first_cpu + i].clock, __ATOMIC_RELAXED);
	for (int i = 0; i < bank->model->counters; i++) {
		u64 per = divisor(bank->model, bank->regs.select[i]);

		if (per)
			add(bank, &bank->regs.value[i], i, now / per - then / per);
	}
	if (bank->regs.fixed_control & UNCORE_FIXED_ENABLE)
		add(bank, &bank->regs.fixed, FIXED_BIT, now - then);
	bank->clock = now;
}

u64 bank_read(const struct msr *msr)
{
	u64 value;

	g_mutex_lock(&msr->bank->lock);
	update(msr->bank);
	value = msr_load(msr);
	g_mutex_unlock(&msr->bank->lock);
	return value;
}

void bank_write(const struct msr *msr, u64 value)
{
	g_mutex_lock(&msr->bank->lock);
	update(msr->bank);
	msr_store(msr, value);
	g_mutex_unlock(&msr->bank->lock);
}

static struct msr uncore_register(struct bank *bank, u32 number)
{
	if (in_range(number, MSR_UNCORE_COUNTER0, bank->model->counters))
		return msr_of(&bank->regs.value[number - MSR_UNCORE_COUNTER0], BANK_COUNTER_BITS,
			      PLAIN);
	if (in_range(number, MSR_UNCORE_SELECT0, bank->model->counters))
		return msr_of(&bank->regs.select[number - MSR_UNCORE_SELECT0],
			      bank->model->select_bits, PLAIN);
	switch (number) {
	case MSR_UNCORE_CONTROL:
		return msr_of(&bank->regs.control, UNCORE_CONTROL_BITS, PLAIN);
	case MSR_UNCORE_STATUS:
		return msr_of(&bank->regs.status, 0, READ_ONLY);
	case MSR_UNCORE_STATUS_CLEAR:
		return msr_of(&bank->regs.status, UNCORE_STATUS_BITS, CLEARS_BITS);
	case MSR_UNCORE_FIXED:
		return msr_of(&bank->regs.fixed, BANK_COUNTER_BITS, PLAIN);
	case MSR_UNCORE_FIXED_CONTROL:
		return msr_of(&bank->regs.fixed_control, UNCORE_FIXED_CONTROL_BITS, PLAIN);
	case MSR_UNCORE_MATCH:
		return msr_of(&bank->regs.match, UNCORE_MATCH_BITS, PLAIN);
	default:
		return missing_msr();
	}
}

struct msr uncore_msr(const struct vcpu *v, u32 number)
{
	struct bank *bank = &packages[v->index / cpus_per_package()];
	struct msr msr = bank->model->counters ? uncore_register(bank, number) : missing_msr();

	msr.bank = bank;
	return msr;
}

/* AMD's banks alternate selects and counters. */
static struct msr paired_msr(struct bank *bank, u32 offset)
{
	struct msr msr;

	if (!in_range(offset, 0, 2 * bank->model->counters))
		return missing_msr();
	msr = offset % 2 ? msr_of(&bank->regs.value[offset / 2], BANK_COUNTER_BITS, PLAIN) :
			   msr_of(&bank->regs.select[offset / 2], bank->model->select_bits, PLAIN);
	msr.bank = bank;
	return msr;
}

struct msr l3_msr(const struct vcpu *v, u32 offset)
{
	return paired_msr(&caches[v->index / machine.cpus_per_l3], offset);
}

struct msr df_msr(const struct vcpu *v, u32 offset)
{
	return paired_msr(&packages[v->index / cpus_per_package()], offset);
}

static void reset(struct bank *banks, const struct bank_model *model, int cpus)
{
	for (int first = 0; first < machine.cpus; first += cpus) {
		struct bank *bank = &banks[first / cpus];

		bank->model = model;
		bank->first_cpu = first;
		bank->cpus = MIN(cpus, machine.cpus - first);
		memset(&bank->regs, 0, sizeof(bank->regs));
		for (int i = 0; i < model->counters; i++)
			bank->regs.value[i] = -machine.headroom & BANK_COUNTER_BITS;
		/* AMD's banks have no global control. */
		bank->regs.control = machine.model.amd ? ~0ULL : 0;
	}
}

void banks_reset(void)
{
	const struct model *model = &machine.model;

	reset(packages, model->amd ? &model->df : &model->uncore, cpus_per_package());
	reset(caches, &model->l3, machine.cpus_per_l3);
}
