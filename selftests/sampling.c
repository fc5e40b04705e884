// SPDX-License-Identifier: GPL-2.0-only
/* What sampling must get right on each kind of PMU. */
#include "record/log.h"
#include "support/rows.h"
#include "support/test.h"

#define ROUNDS	    5
#define STORM_MS    400
#define UNKNOWN_NMI "NMI received for unknown reason"

/* The linker names the two ends of such a section. */
extern const char major_start[] __asm__("__start_major"), major_end[] __asm__("__stop_major");
extern const char minor_start[] __asm__("__start_minor"), minor_end[] __asm__("__stop_minor");

static __attribute__((noinline, flatten, section("major"))) void three_quarters(void)
{
	work(6);
}

static __attribute__((noinline, flatten, section("minor"))) void one_quarter(void)
{
	work(2);
}

static void split_work(void)
{
	for (int i = 0; i < ROUNDS; i++) {
		three_quarters();
		one_quarter();
	}
}

static void expect_split(struct __test_metadata *_metadata, int log, pid_t pid)
{
	uint64_t all = 0, major = 0, minor = 0;

	for_each_sample(sample, log) {
		uint64_t pc = sample->pl_pc[0];

		if (sample->pl_pid != (uint32_t)pid)
			continue;
		all++;
		major += pc >= (uintptr_t)major_start && pc < (uintptr_t)major_end;
		minor += pc >= (uintptr_t)minor_start && pc < (uintptr_t)minor_end;
	}
	ASSERT_LT(0, all);
	EXPECT_BETWEEN(7400, 7600, 10000 * major / all);
	EXPECT_BETWEEN(2400, 2600, 10000 * minor / all);
}

/* Runs @child to its end under @id, and returns the closed log. */
static int sample_child(pmc_id_t id, pid_t child)
{
	int log = log_begin();

	LIB(pmc_attach(id, child));
	LIB(pmc_start(id));
	child_finish(child);
	LIB(pmc_close_logfile());
	return log;
}

TEST(a_task_has_count_over_period_samples_where_it_worked)
{
	pid_t child;
	pmc_id_t id;
	int log;

	NEED_PMU();
	pin_to_cpu(0);
	child = child_create(split_work);
	id = sampler(every(PERIOD, instructions()), 0, PMC_CPU_ANY);
	log = sample_child(id, child);

	EXPECT_WORK(8 * ROUNDS, count_of(id));
	EXPECT_SAMPLES(count_of(id), PERIOD, 1, log_sums(log, id).samples);
	expect_split(_metadata, log, child);
}

TEST(so_has_a_cpu)
{
	pid_t child;
	pmc_id_t id;
	int log;

	NEED_PMU();
	NEED_ROOT();
	NEED_TWO_CPUS();
	pin_to_cpu(1);
	child = child_create(split_work);
	pin_to_cpu(0);
	id = sampler(every(PERIOD, instructions()), 0, 1);
	log = log_begin();
	LIB(pmc_start(id));
	child_finish(child);
	LIB(pmc_close_logfile());

	EXPECT_SAMPLES(count_of(id), PERIOD, 1, log_sums(log, id).samples);
	expect_split(_metadata, log, child);
	for_each_sample(sample, log)
		ASSERT_EQ(1, PMC_CALLCHAIN_CPUFLAGS_TO_CPU(sample->pl_cpuflags));
}

/* No visit to a CPU is as long as a period. */
static void hop_and_sleep(void)
{
	for (int i = 0; i < 100; i++) {
		pin_to_cpu(i / 2 % 2);
		spin(PERIOD / 5);
		usleep(1);
	}
}

TEST(a_period_carries_over_switches_and_migrations)
{
	pmc_id_t id;
	int log;

	NEED_PMU();
	NEED_TWO_CPUS();
	pin_to_cpu(0);
	id = sampler(every(PERIOD, instructions()), 0, PMC_CPU_ANY);
	log = sample_child(id, child_create(hop_and_sleep));
	EXPECT_WORK(4, count_of(id));
	EXPECT_SAMPLES(count_of(id), PERIOD, 2, log_sums(log, id).samples);
}

TEST(several_events_sample_beside_counting_pmcs)
{
	const struct pmc_event_config events[] = { every(3 * PERIOD, instructions()),
						   every(2 * PERIOD, branches()) };
	const char *const names[] = { "instructions", "branches" };
	struct raw_group counter = DESCRIBE(OPEN_PMU(), 0, instructions());
	/* Two counters have room for only one event beside the counting one. */
	int log, n = general_rows() + fixed_rows() > 2 ? 2 : 1;
	pmc_id_t ids[2];
	pid_t child;

	pin_to_cpu(0);
	child = child_create(split_work);
	counter = group_allocate(counter);
	group_watch(&counter, child);
	LIB(pmc_allocate_encoded(events, names, n, PMC_MODE_TS, 0, PMC_CPU_ANY, ids));
	log = sample_child(ids[0], child);

	EXPECT_COUNT(group_count(&counter, 0), count_of(ids[0]));
	EXPECT_WORK(8 * ROUNDS, 2 * count_of(ids[n - 1]) / (3 - n));
	for (int i = 0; i < n; i++)
		EXPECT_SAMPLES(count_of(ids[i]), events[i].count, 1, log_sums(log, ids[i]).samples);
}

static void nap_often(void)
{
	for (int i = 0; i < 300; i++) {
		spin(1 + 7 * i);
		usleep(500);
	}
}

/* A row that overflows just before a switch has stopped by the time that AMD's NMI comes. */
TEST(a_late_nmi_is_claimed)
{
	int fd = OPEN_PMU(), messages;
	uint64_t strays = driver_stats(fd).out_stray_nmis;

	NEED_ROOT();
	messages = kernel_log_open();
	sample_child(sampler(every(5003, in_rings(0, instructions())), 0, PMC_CPU_ANY),
		     child_create(nap_often));
	EXPECT_FALSE(kernel_log_has(messages, UNKNOWN_NMI));
	if (in_lab() && is_amd())
		EXPECT_LT(strays, driver_stats(fd).out_stray_nmis);
}

static void fork_for_a_while(void)
{
	for (uint64_t end = now_ns() + STORM_MS * 1000000ULL; now_ns() < end;) {
		pid_t child = fork();

		if (!child)
			_exit(0);
		CHECK(child > 0 && waitpid(child, NULL, 0) == child);
	}
}

FIXTURE(storm)
{
	long mincount;
};

FIXTURE_SETUP(storm)
{
	NEED_PMU();
	NEED_ROOT();
	self->mincount = read_setting(MINCOUNT_SETTING);
	write_setting(MINCOUNT_SETTING, 1);
}

FIXTURE_TEARDOWN_PARENT(storm)
{
	write_setting(MINCOUNT_SETTING, self->mincount);
}

TEST_F(storm, at_the_shortest_period_is_throttled_and_leaves_no_unknown_nmi)
{
	const struct pmc_event_config event = every(1, in_rings(0, instructions()));
	pmc_id_t tasks = sampler(event, PMC_F_INHERIT | PMC_F_CALLCHAIN, PMC_CPU_ANY);
	int messages = kernel_log_open(), ncpus = cpu_count(), log;
	pid_t forkers[ncpus];
	struct log_sums sums;

	for (int cpu = 0; cpu < ncpus; cpu++) {
		if (is_online(cpu))
			pin_to_cpu(cpu);
		forkers[cpu] = child_create(fork_for_a_while);
		LIB(pmc_attach(tasks, forkers[cpu]));
	}
	log = log_begin();
	LIB(pmc_start(tasks));
	for (int cpu = 0; cpu < ncpus; cpu++) {
		if (is_online(cpu))
			LIB(pmc_start(sampler(event, 0, cpu)));
		child_resume(forkers[cpu]);
	}
	for (int cpu = 0; cpu < ncpus; cpu++)
		child_finish(forkers[cpu]);
	LIB(pmc_close_logfile());

	sums = log_sums(log, PMC_ID_INVALID);
	EXPECT_LT(0, sums.samples);
	EXPECT_LT(0, sums.throttles);
	EXPECT_FALSE(kernel_log_has(messages, UNKNOWN_NMI));
}

TEST_HARNESS_MAIN
