// SPDX-License-Identifier: GPL-2.0-only
/* How many events lie between two samples. */
#include "driver.h"

#include <linux/moduleparam.h>

#define FREQUENCY_MAX 100000
#define PERIOD_MAX    BIT_ULL(40) /* when sampling by frequency */
#define SETTING_MAX   BIT_ULL(62)

/* The first periods are guesses, so they are corrected in full. Later ones only by a part. */
#define EARLY_SAMPLES	4
#define SMOOTHING_SHIFT 3

/* An event has become rare when a sample is this many intervals late. */
#define OVERDUE 4

#define CODE_INSTRUCTIONS_ALL 0x01c0

static unsigned int mincount = 1000;

static int set_mincount(const char *text, const struct kernel_param *param)
{
	return param_set_uint_minmax(text, param, 1, UINT_MAX);
}

static const struct kernel_param_ops mincount_ops = { .set = set_mincount, .get = param_get_uint };
module_param_cb(mincount, &mincount_ops, &mincount, 0644);
MODULE_PARM_DESC(mincount, "The shortest sampling period, at least 1 (default: 1000)");

/* The group is stopped. Leaves in @count what is in force. */
int pmc_period_set(struct pmc *pmc, u64 *count, bool frequency)
{
	unsigned int least = READ_ONCE(mincount);

	if (*count > SETTING_MAX || (frequency && !*count))
		return -EINVAL;
	if (frequency) {
		*count = min_t(u64, *count, FREQUENCY_MAX);
		WRITE_ONCE(pmc->interval, NSEC_PER_SEC / (u32)*count);
	} else if (*count < least) {
		pr_warn_ratelimited(
			"%s asked for a sampling period of %llu; raised to mincount, %u\n",
			current->comm, *count, least);
		*count = least;
	}
	pmc->setting = *count;
	return 0;
}

/* Before a row is armed: starts afresh if the PMC has a new setting. */
void pmc_period_resume(struct pmc_sampler *sampler, const struct pmc *pmc, bool frequency)
{
	u64 setting = pmc->setting ?: 1;

	if (sampler->setting == setting)
		return;
	*sampler = (struct pmc_sampler){
		.period = frequency ? READ_ONCE(mincount) : setting,
		.setting = setting,
		.throttled = sampler->throttled,
	};
	sampler->left = sampler->period;
}

/* The period that would give the PMC's frequency, at @events in the time that it ran. */
static u64 fitting_period(const struct pmc_sampler *sampler, const struct pmc *pmc, u64 events)
{
	u64 ran = sampler->ran;
	/* An interval has at most 30 bits, so this leaves room for the product. */
	unsigned int excess = max(fls64(events), 34) - 34;

	return div64_u64((events >> excess) * READ_ONCE(pmc->interval), ran >> excess ?: 1);
}

static u64 bounded(u64 period)
{
	return clamp_t(u64, period, READ_ONCE(mincount), PERIOD_MAX);
}

/* After a sample, when sampling by frequency. */
void pmc_period_adapt(struct pmc_sampler *sampler, const struct pmc *pmc)
{
	s64 period = sampler->period, step = bounded(fitting_period(sampler, pmc, period)) - period;

	if (sampler->samples < EARLY_SAMPLES)
		sampler->samples++;
	else
		step >>= SMOOTHING_SHIFT;
	sampler->period = bounded(period + step);
	sampler->left += sampler->period - period;
	sampler->ran = 0;
}

/* Between samples: brings the next one forward if the event has become rare. */
void pmc_period_shorten(struct pmc_sampler *sampler, const struct pmc *pmc)
{
	u64 seen = sampler->period - sampler->left;
	s64 left;

	if (sampler->left <= 0 || sampler->ran < (u64)OVERDUE * READ_ONCE(pmc->interval))
		return;
	left = bounded(fitting_period(sampler, pmc, seen));
	if (left >= sampler->left)
		return;
	sampler->period = seen + left;
	sampler->left = left;
	sampler->samples = 0;
}

struct pmc_reach pmc_period_reach(const struct pmc *pmc, const struct pmc_row *row)
{
	s64 most = min_t(u64, row->mask >> 1, S32_MAX);

	/* Errata HSW11, BDM11 and BDM55. */
	if ((pmc->needs[0].select & PMC_SELECT_CODE) == CODE_INSTRUCTIONS_ALL)
		return (struct pmc_reach){ 128, most, 64 };
	/* Nehalem and Haswell misbehave below 32, and some others at 1. */
	if (pmc_pmu.quirks & (PMC_QUIRK_RESET | PMC_QUIRK_SMT_LEAK))
		return (struct pmc_reach){ 32, most, 1 };
	return (struct pmc_reach){ 2, most, 1 };
}
