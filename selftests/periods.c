// SPDX-License-Identifier: GPL-2.0-only
/* How often samples come: mincount, frequencies and throttling. */
#include <fcntl.h>

#include "record/log.h"
#include "support/test.h"

FIXTURE(mincount)
{
	long before;
};

FIXTURE_SETUP(mincount)
{
	NEED_PMU();
	NEED_ROOT();
	self->before = read_setting(MINCOUNT_SETTING);
	pin_to_cpu(0);
}

FIXTURE_TEARDOWN_PARENT(mincount)
{
	write_setting(MINCOUNT_SETTING, self->before);
}

static uint64_t period_of(pmc_id_t id)
{
	uint64_t period;

	LIB(pmc_period(id, &period));
	return period;
}

static struct log_sums sample_work(pmc_id_t id, int units)
{
	int log = log_begin();

	LIB(pmc_start(id));
	work(units);
	LIB(pmc_stop(id));
	LIB(pmc_close_logfile());
	return log_sums(log, id);
}

TEST_F(mincount, is_1000_by_default)
{
	NEED_LAB();
	EXPECT_EQ(1000, self->before);
}

TEST_F(mincount, is_never_below_one)
{
	int fd = open(MINCOUNT_SETTING, O_WRONLY);

	EXPECT_EQ(1, write(fd, "1", 1));
	EXPECT_EQ(-1, write(fd, "0", 1));
	EXPECT_EQ(-1, write(fd, "-5", 2));
	EXPECT_EQ(1, read_setting(MINCOUNT_SETTING));
}

static pmc_id_t ask_for(uint64_t period)
{
	return sampler(every(period, instructions()), PMC_F_THREAD, PMC_CPU_ANY);
}

/* The warnings are rate-limited, so these two may have to ask again. */
TEST_F(mincount, raises_an_allocation_and_warns)
{
	int messages = kernel_log_open();
	pmc_id_t id;

	write_setting(MINCOUNT_SETTING, PERIOD);
	EXPECT_EQ(PERIOD + 1, period_of(ask_for(PERIOD + 1)));
	EXPECT_EQ(PERIOD, period_of(ask_for(PERIOD)));
	EXPECT_FALSE(kernel_log_has(messages, "mincount"));
	EXPECT_TRUE(EVENTUALLY((id = ask_for(77), kernel_log_has(messages, "period of 77;"))));
	EXPECT_EQ(PERIOD, period_of(id));
	EXPECT_EQ(PERIOD, sample_work(id, 1).least_period);
}

TEST_F(mincount, raises_a_new_period_and_warns)
{
	pmc_id_t id = ask_for(3 * PERIOD);
	int messages = kernel_log_open();

	write_setting(MINCOUNT_SETTING, PERIOD);
	EXPECT_EQ(3 * PERIOD, sample_work(id, 1).least_period);
	EXPECT_TRUE(EVENTUALLY(!pmc_set(id, 78) && kernel_log_has(messages, "period of 78;")));
	EXPECT_EQ(PERIOD, period_of(id));
	EXPECT_EQ(PERIOD, sample_work(id, 1).least_period);
}

TEST_F(mincount, warns_at_a_limited_rate)
{
	int messages = kernel_log_open(), warnings = 0;
	pmc_id_t id = ask_for(PERIOD);

	write_setting(MINCOUNT_SETTING, PERIOD);
	/* Earlier tests may have used the rate up, and silence would prove nothing. */
	ASSERT_TRUE(EVENTUALLY(!pmc_set(id, 1) && kernel_log_has(messages, "mincount")));
	for (int i = 0; i < 200; i++)
		LIB(pmc_set(id, 1));
	while (kernel_log_has(messages, "mincount"))
		warnings++;
	EXPECT_GE(50, warnings);
}

static pmc_id_t by_frequency(uint64_t hertz)
{
	return sampler(every(hertz, instructions()), PMC_F_THREAD | PMC_F_FREQUENCY, PMC_CPU_ANY);
}

TEST_F(mincount, bounds_a_frequency)
{
	pmc_id_t id = by_frequency(1000000);

	write_setting(MINCOUNT_SETTING, 5 * WORK_UNIT);
	EXPECT_EQ(100000, period_of(id));
	EXPECT_EQ(5 * WORK_UNIT, sample_work(id, 22).least_period);
}

static uint64_t throttles(void)
{
	struct pmc_driverstats stats;

	LIB(pmc_get_driver_stats(&stats));
	return stats.pm_throttles;
}

/* The work is not fixed, as a busy host spaces an emulator's NMIs out and throttling is rare. */
TEST_F(mincount, of_one_is_throttled_and_the_count_stays_exact)
{
	const uint64_t turns = 20000, enough = throttles() + 3;
	struct pmc_log_totals totals;
	struct log_sums sums;
	uint64_t done = 0;
	pmc_id_t id;
	int log;

	write_setting(MINCOUNT_SETTING, 1);
	id = ask_for(1);
	EXPECT_EQ(1, period_of(id));
	log = log_begin();
	LIB(pmc_start(id));
	do {
		spin(turns);
		done += 2 * turns;
	} while (throttles() < enough);
	LIB(pmc_stop(id));
	LIB(pmc_close_logfile());
	LIB(pmc_log_totals(&totals));

	sums = log_sums(log, id);
	EXPECT_LT(0, sums.throttles);
	EXPECT_EQ(sums.throttles, totals.throttles);
	/* Silicon counts each interrupt as an instruction. */
	EXPECT_BETWEEN(least_count(done), done + done / 10 + (in_lab() ? 0 : sums.samples),
		       count_of(id));
}

/* A busy host takes time from a guest that has no events to show for it, hence the low bound. */
TEST(a_frequency_is_met_and_the_weights_add_up)
{
	const uint64_t hertz = 200;
	struct pmc_reading reading;
	struct log_sums sums;
	uint64_t due;
	pmc_id_t id;
	int log;

	NEED_PMU();
	pin_to_cpu(0);
	id = by_frequency(hertz);
	log = log_begin();
	LIB(pmc_start(id));
	do {
		work(5);
		LIB(pmc_read_full(id, &reading));
	} while (reading.running < 1000000000);
	LIB(pmc_close_logfile());

	sums = log_sums(log, id);
	due = hertz * reading.running / 1000000000;
	EXPECT_BETWEEN(due / (in_lab() ? 4 : 2), 2 * due, sums.samples);
	EXPECT_BETWEEN(count_of(id) / 10 * 9, count_of(id), sums.weight);
}

TEST_HARNESS_MAIN
