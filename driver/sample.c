// SPDX-License-Identifier: GPL-2.0-only
/*
 * Rows that interrupt, and the NMI.
 *
 * A row is armed by setting its counter just short of overflow while it stands
 * still. From then until it is disarmed only the NMI handler touches it, so the
 * two need no more than cpu->sampling.armed between them.
 */
#include "log.h"
#include "regs.h"

#include <asm/apic.h>
#include <asm/nmi.h>

/* An NMI may come after its overflow has been dealt with; on AMD that is common. */
#define STRAY_WINDOW (HZ / 10)

/*
 * Throttling. Over a burst, NMIs must on average be MIN_SPACING plus twice their
 * handler's cost apart, or sampling pauses for the difference. A period that is
 * no longer than entering and leaving an NMI is held to eight times that cost.
 */
#define BURST	     128
#define TIMED_EVERY  16
#define SHORT_PERIOD 1000
#define MIN_SPACING  (8 * NSEC_PER_USEC)
#define MIN_PAUSE    (500 * NSEC_PER_USEC)
#define MAX_PAUSE    (100 * NSEC_PER_MSEC)

/* A row that overflows this often within one NMI would never let the CPU out of it. */
#define ROUNDS_MAX 4

static bool by_frequency(const struct pmc_armed_row *armed)
{
	return armed->group->flags & PMC_F_FREQUENCY;
}

static __always_inline struct pmc_armed_row *armed_row(struct pmc_cpu *cpu, size_t row)
{
	struct pmc_armed_row *armed = &cpu->sampling.rows[row];

	/* Or the compiler works the address out anew at each use. */
	OPTIMIZER_HIDE_VAR(armed);
	return armed;
}

static noinline void set_throttled(struct pmc_armed_row *armed, bool throttled)
{
	struct pmc_sampler *sampler = armed->sampler;

	sampler->throttled = throttled;
	sampler->left = sampler->period;
	sampler->ran = 0;
	pmc_sideband_throttle(armed, throttled);
}

/* A throttled row counts on, so its total stays exact, but is set far from its overflow. */
static __always_inline void set_counter(struct pmc_cpu *cpu, size_t row)
{
	struct pmc_armed_row *armed = armed_row(cpu, row);
	bool paused = unlikely(cpu->sampling.paused_until) &&
		      (cpu->sampling.all_paused || !armed->group->privileged);
	s64 left;

	if (unlikely(armed->sampler->throttled != paused))
		set_throttled(armed, paused);
	left = paused ? S64_MAX : armed->sampler->left;
	armed->value = -(clamp(left, armed->reach.least, armed->reach.most) & -armed->reach.step);
	/* The second row of a pair holds the top 16 bits. */
	if (unlikely(armed->pmc->needs[0].paired))
		pmc_wrmsr(pmc_pmu.rows[row + 1].counter_msr, 0xffff);
	pmc_wrmsr(armed->hw.counter_msr, armed->value & armed->hw.mask);
}

static __always_inline void book(struct pmc_armed_row *armed, u64 value, u64 now)
{
	u64 delta = (value - armed->value) & armed->hw.mask;
	struct pmc_sampler *sampler = armed->sampler;

	local64_add(delta, armed->count);
	sampler->left -= delta;
	sampler->ran += now - armed->since;
	armed->since = now;
}

static void unmask_nmi(void)
{
	/* apic_write() is a static call that is not exported. */
	apic->write(APIC_LVTPC, APIC_DM_NMI);
}

static __always_inline void expect_strays(struct pmc_cpu_sampling *sampling)
{
	WRITE_ONCE(sampling->strays_until, jiffies + STRAY_WINDOW);
}

static void arm(struct pmc_cpu *cpu, struct pmc_group *group, unsigned int index, unsigned int row)
{
	struct pmc_armed_row *armed = &cpu->sampling.rows[row];

	*armed = (struct pmc_armed_row){
		.group = group,
		.pmc = &group->pmcs[index],
		.sampler = this_cpu_ptr(group->samplers) + index,
		.count = &this_cpu_ptr(group->counts)->values[index],
		.hw = pmc_pmu.rows[row],
		.reach = pmc_period_reach(&group->pmcs[index], &pmc_pmu.rows[row]),
		.since = pmc_clock(),
	};
	cpu->sampling.count_nmi |= pmc_needs_privilege(armed->pmc);
	pmc_period_resume(armed->sampler, armed->pmc, by_frequency(armed));
	cpu->sampling.short_periods |= !by_frequency(armed) &&
				       armed->sampler->period < SHORT_PERIOD;
	if (!group->privileged)
		cpu->sampling.unprivileged_rows |= BIT(row);
	set_counter(cpu, row);
}

static void begin_burst(struct pmc_cpu_sampling *sampling, u64 now)
{
	sampling->burst = 0;
	sampling->unprivileged = 0;
	sampling->burst_start = now;
}

static void check_pause(struct pmc_cpu *cpu)
{
	u64 now = pmc_clock();
	s64 left = cpu->sampling.paused_until - now;

	/* A pause that is too long dates from before the clock was reset. */
	if (left > 0 && left <= MAX_PAUSE)
		return pmc_switch_start_timer(cpu, left);
	cpu->sampling.paused_until = 0;
	begin_burst(&cpu->sampling, now);
}

/* The plan is loaded, with its sampling rows standing still. */
void pmc_sample_enter(struct pmc_cpu *cpu, const struct pmc_plan *plan)
{
	struct pmc_cpu_sampling *sampling = &cpu->sampling;
	u32 rows = 0;

	if (plan->enabled_rows & ~cpu->driven)
		return;
	if (unlikely(sampling->paused_until))
		check_pause(cpu);
	sampling->count_nmi = false;
	sampling->short_periods = false;
	sampling->unprivileged_rows = 0;
	pmc_for_each_use(use, plan) {
		if (!use->group->samplers || !this_cpu_ptr(use->counts)->counting)
			continue;
		for (unsigned int i = 0; i < use->npmcs; i++)
			if (use->source[i] < PMC_ROWS_MAX)
				arm(cpu, use->group, i, use->source[i]);
		rows |= use->rows;
	}
	if (!rows)
		return;

	if (!sampling->ever_armed)
		unmask_nmi();
	sampling->ever_armed |= rows;
	/* The handler must find the rows described. */
	smp_store_release(&sampling->armed, rows);
	pmc_regs_program(cpu, plan, plan->enabled_rows & ~cpu->running & ~rows);
}

/* A sample that is due by now is taken when the PMC next runs on this CPU. */
void pmc_sample_leave(struct pmc_cpu *cpu, const struct pmc_plan *plan)
{
	struct pmc_cpu_sampling *sampling = &cpu->sampling;
	u32 rows = sampling->armed;
	u64 now;

	/* Their counts do not go through the fold. */
	pmc_for_each_bit(row, plan->sampling_rows)
		cpu->delta[row] = 0;
	if (!rows)
		return;

	if (!pmc_pmu.masks_nmi)
		expect_strays(sampling);
	WRITE_ONCE(sampling->armed, 0);
	barrier();
	pmc_regs_program(cpu, plan, (plan->enabled_rows & ~cpu->running) | rows);

	now = pmc_clock();
	pmc_for_each_bit(row, rows) {
		struct pmc_armed_row *armed = &sampling->rows[row];

		book(armed, pmc_rdpmc(&armed->hw), now);
		if (by_frequency(armed))
			pmc_period_shorten(armed->sampler, armed->pmc);
	}
}

static __always_inline void take_sample(struct pmc_armed_row *armed, struct pt_regs *regs)
{
	struct pmc_sampler *sampler = armed->sampler;
	u64 weight = sampler->period;

	/* A period that is shorter than the NMI's delay has passed several times. */
	if (unlikely(-sampler->left >= (s64)weight))
		weight *= div64_u64(-sampler->left, weight) + 1;
	sampler->left += weight;
	pmc_capture(armed, weight, regs);
	if (by_frequency(armed))
		pmc_period_adapt(sampler, armed->pmc);
}

/* Returns the rows that had overflowed. The top bit tells, and is cheaper than the status. */
static __always_inline u32 serve_overflows(struct pmc_cpu *cpu, struct pt_regs *regs, u64 now)
{
	u32 rows = READ_ONCE(cpu->sampling.armed), served = 0;

	pmc_for_each_bit(row, rows) {
		struct pmc_armed_row *armed = armed_row(cpu, row);
		u64 value = pmc_rdpmc(&armed->hw);

		if ((value & armed->hw.mask) > armed->hw.mask >> 1)
			continue;
		book(armed, value, now);
		if (armed->sampler->left <= 0 && !armed->sampler->throttled)
			take_sample(armed, regs);
		served |= BIT(row);
	}
	return served;
}

static noinline void pause(struct pmc_cpu_sampling *sampling, u64 now, u64 length, bool all)
{
	if (sampling->paused_until && (sampling->all_paused || !all))
		return;
	sampling->paused_until = now + clamp_t(u64, length, MIN_PAUSE, MAX_PAUSE);
	sampling->all_paused = all;
	pmc_count_stat(throttles);
	irq_work_queue(&sampling->pause_work);
}

/* The cheapest NMI stands for all, so that a hypervisor's interruptions throttle nothing. */
static noinline void time_nmi(struct pmc_cpu_sampling *sampling, u64 entered)
{
	u64 now = pmc_clock(), due, elapsed;

	if (sampling->burst == TIMED_EVERY)
		sampling->least_cost = U64_MAX;
	sampling->least_cost = min(sampling->least_cost, now - entered);
	if (sampling->burst < BURST)
		return;

	due = BURST * (MIN_SPACING + (sampling->short_periods ? 8 : 2) * sampling->least_cost);
	elapsed = now - sampling->burst_start;
	/* Whatever the clock says, a burst that let no interrupt in has had all of the CPU. */
	if (irq_work_is_pending(&sampling->probe))
		due = max(due, 2 * elapsed);
	/* An ordinary user must not be able to silence a privileged profile. */
	if (elapsed < due)
		pause(sampling, now, due - elapsed, sampling->unprivileged < BURST / 2);
	/* Only such rows can overflow again before the NMI has returned. */
	if (sampling->count_nmi || sampling->short_periods)
		irq_work_queue(&sampling->probe);
	begin_burst(sampling, now);
}

static __always_inline void police(struct pmc_cpu_sampling *sampling, u64 entered, u32 served)
{
	if (served & sampling->unprivileged_rows)
		sampling->unprivileged++;
	if (unlikely(++sampling->burst % TIMED_EVERY == 0))
		time_nmi(sampling, entered);
}

static __always_inline void acknowledge(u32 rows)
{
	if (pmc_pmu.global_clear_msr && rows)
		pmc_wrmsr(pmc_pmu.global_clear_msr, pmc_global_bits(rows));
	/* Intel masks the NMI when it sends one, and some hypervisors do so for AMD too. */
	unmask_nmi();
}

/* perf can turn a stopped row on again. Intel then masks the NMI; AMD has only its status. */
static bool has_interrupted(u32 rows)
{
	if (apic->read(APIC_LVTPC) & APIC_LVT_MASKED)
		return true;
	return pmc_pmu.vendor == PMC_VENDOR_AMD && pmc_pmu.global_ctrl_msr &&
	       pmc_rdmsr(MSR_AMD64_PERF_CNTR_GLOBAL_STATUS) & rows;
}

/* Claiming another's NMI would hide a hardware error, so go by evidence where there is any. */
static noinline bool claim_stray(struct pmc_cpu *cpu)
{
	u32 rows = cpu->sampling.ever_armed & cpu->driven;

	if (!(rows && has_interrupted(rows)) &&
	    !time_in_range(jiffies, cpu->sampling.strays_until - STRAY_WINDOW,
			   cpu->sampling.strays_until))
		return false;
	pmc_count_stat(stray_nmis);
	acknowledge(rows);
	return true;
}

/* Last, so that the next period holds as little of the handler as it can. */
static __always_inline void rearm(struct pmc_cpu *cpu, u32 rows)
{
	pmc_for_each_bit(row, rows)
		set_counter(cpu, row);
	acknowledge(rows);
}

/* An overflow while the NMI was masked raised none, so look again after unmasking. */
static noinline void serve_again(struct pmc_cpu *cpu, struct pt_regs *regs, u64 entered)
{
	/* After the pause, only a broken counter could go on overflowing. */
	for (unsigned int round = 1; round <= ROUNDS_MAX + PMC_ROWS_MAX; round++) {
		u32 served = serve_overflows(cpu, regs, entered);

		if (!served)
			break;
		/* It may have raised one after all. */
		expect_strays(&cpu->sampling);
		if (round == ROUNDS_MAX)
			pause(&cpu->sampling, entered, ROUNDS_MAX * (pmc_clock() - entered), true);
		rearm(cpu, served);
	}
}

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	struct pmc_cpu *cpu = this_cpu_ptr(pmc_cpus);
	u64 entered = pmc_clock();
	u32 served = serve_overflows(cpu, regs, entered);

	if (likely(served)) {
		if (!pmc_pmu.masks_nmi)
			expect_strays(&cpu->sampling);
		pmc_count_stat(nmis);
		rearm(cpu, served);
	} else if (!claim_stray(cpu)) {
		return NMI_DONE;
	}
	if (cpu->sampling.count_nmi)
		serve_again(cpu, regs, entered);
	police(&cpu->sampling, entered, served);
	return NMI_HANDLED;
}

/* First, as perf's handler would acknowledge our overflows if Intel PT has armed it. */
int pmc_sample_hook(void)
{
	return register_nmi_handler(NMI_LOCAL, on_nmi, NMI_FLAG_FIRST, "pmc");
}

void pmc_sample_unhook(void)
{
	unsigned int cpu;

	unregister_nmi_handler(NMI_LOCAL, "pmc");
	for_each_possible_cpu(cpu) {
		irq_work_sync(&per_cpu_ptr(pmc_cpus, cpu)->sampling.pause_work);
		irq_work_sync(&per_cpu_ptr(pmc_cpus, cpu)->sampling.probe);
	}
}

static void begin_pause(struct irq_work *work)
{
	pmc_switch_reload(NULL);
}

static void arrive(struct irq_work *probe)
{
}

void __init pmc_sample_init(struct pmc_cpu *cpu)
{
	cpu->sampling.pause_work = IRQ_WORK_INIT_HARD(begin_pause);
	cpu->sampling.probe = IRQ_WORK_INIT_HARD(arrive);
	cpu->sampling.strays_until = jiffies - 1;
}
