// SPDX-License-Identifier: GPL-2.0-only
/* The rings, and what libpmc's log holds beside samples. */
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>

#include "record/log.h"
#include "support/rows.h"
#include "support/test.h"

#define STEPS 4

TEST(a_full_ring_counts_each_sample_that_it_loses)
{
	struct raw_group group =
		sampling(0, DESCRIBE(OPEN_PMU(), PMC_F_THREAD, every(PERIOD, instructions())));
	struct raw_ring ring = ring_open(group.fd, getpagesize());
	uint64_t samples = 0, lost, lost_before = driver_stats(group.fd).out_records_lost;
	struct pollfd ready = { .fd = group.fd, .events = POLLIN };
	const struct perf_event_header *record;

	group = group_allocate(group);
	EXPECT_EQ(0, poll(&ready, 1, 0));
	group_start(&group);
	work(12);
	group_stop(&group);
	EXPECT_EQ(1, poll(&ready, 1, 0));

	while (ring_next(&ring, PERF_RECORD_SAMPLE))
		samples++;
	EXPECT_EQ(0, poll(&ready, 1, 0));
	MUST(try_log_op(group.fd, PMC_OP_FLUSHLOG));
	record = ring_next(&ring, PERF_RECORD_LOST);
	ASSERT_NE(NULL, record);
	lost = ((const uint64_t *)record)[2];
	EXPECT_LT(0, samples);
	EXPECT_SAMPLES(group_count(&group, 0), PERIOD, 1, samples + lost);
	EXPECT_EQ(lost_before + lost, driver_stats(group.fd).out_records_lost);
}

TEST(writelog_waits_for_room)
{
	int fd = open_device(), error, written = 0;
	struct raw_ring ring = ring_open(fd, getpagesize());

	while (!(error = try_log_op(fd, PMC_OP_WRITELOG)))
		ASSERT_GT(getpagesize(), ++written);
	EXPECT_EQ(EAGAIN, error);
	while (ring_next(&ring, PERF_RECORD_SAMPLE))
		written--;
	EXPECT_EQ(0, written);
	EXPECT_EQ(0, try_log_op(fd, PMC_OP_WRITELOG));
}

TEST(rings_are_charged_to_their_user)
{
	const uint32_t half = 512 << 10;
	struct raw_ring ring;
	int first, second;

	NEED_ROOT();
	ASSERT_EQ(0, setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 0, 0 }));
	become_member(ALICE);
	first = open_device();
	second = open_device();
	EXPECT_EQ(EDQUOT, try_configure_log(first, 2 * half));
	ring = ring_open(first, half);
	EXPECT_EQ(EDQUOT, try_configure_log(second, half));

	/* A mapping keeps the memory, and so the charge. */
	MUST(try_log_op(first, PMC_OP_CLOSELOG));
	EXPECT_EQ(EDQUOT, try_configure_log(second, half));
	munmap(ring.header, getpagesize() + 2 * (size_t)half);
	EXPECT_EQ(0, try_configure_log(second, half));
}

static uint64_t cookies_in(int log)
{
	uint64_t digits = 0;

	for_each_event(ev, log)
		if (ev->pl_type == PMCLOG_TYPE_USERDATA)
			digits = 10 * digits + ev->pl_u.pl_u.pl_userdata;
	return digits;
}

TEST(cookies_are_written_flushed_and_closed)
{
	int log = log_begin();

	LIB(pmc_writelog(1));
	LIB(pmc_writelog(2));
	LIB(pmc_flush_logfile());
	EXPECT_EQ(12, cookies_in(log));
	EXPECT_FALSE(log_sums(log, PMC_ID_INVALID).closed);

	LIB(pmc_writelog(3));
	LIB(pmc_close_logfile());
	EXPECT_EQ(123, cookies_in(log));
	EXPECT_TRUE(log_sums(log, PMC_ID_INVALID).closed);
	EXPECT_EQ(-1, pmc_writelog(4));
	EXPECT_EQ(EINVAL, errno);
}

static bool delivers_cookie(void *reader)
{
	struct pmclog_ev ev;

	while (!pmclog_read(reader, &ev))
		if (ev.pl_type == PMCLOG_TYPE_USERDATA)
			return true;
	return false;
}

TEST(a_pipe_delivers_the_last_record_while_the_log_is_open)
{
	void *reader;
	int ends[2];

	ASSERT_EQ(0, pipe2(ends, O_NONBLOCK));
	reader = pmclog_open(ends[0]);
	LIB(pmc_configure_logfile(ends[1]));
	LIB(pmc_writelog(1));
	EXPECT_TRUE(EVENTUALLY(delivers_cookie(reader)));
}

TEST(closing_the_log_stops_its_groups)
{
	struct pmc_reading reading;
	pmc_id_t id;

	NEED_PMU();
	id = sampler(every(PERIOD, instructions()), 0, PMC_CPU_ANY);
	log_begin();
	LIB(pmc_start(id));
	LIB(pmc_close_logfile());
	LIB(pmc_read_full(id, &reading));
	EXPECT_EQ(PMC_STATE_STOPPED, reading.state);
	EXPECT_EQ(-1, pmc_start(id));
	EXPECT_EQ(ENODATA, errno);
}

TEST(a_failed_write_is_remembered_until_the_next_log)
{
	struct pmc_log_totals totals;
	int ends[2];

	NEED_PMU();
	ASSERT_EQ(0, pipe(ends));
	LIB(pmc_configure_logfile(ends[1]));
	close(ends[0]);
	EXPECT_EQ(-1, pmc_close_logfile());
	EXPECT_EQ(-1, pmc_log_totals(&totals));
	EXPECT_EQ(EPIPE, errno);
	log_begin();
	LIB(pmc_log_totals(&totals));
}

static pmc_id_t counter(struct pmc_event_config event, uint32_t flags)
{
	const char *name = "counted";
	pmc_id_t id;

	LIB(pmc_allocate_encoded(&event, &name, 1, PMC_MODE_TC, flags, PMC_CPU_ANY, &id));
	return id;
}

TEST(each_process_logs_its_count_at_exit)
{
	uint64_t of_parent = 0, of_child = 0, types = 0;
	pid_t parent;
	pmc_id_t id;
	int log;

	NEED_PMU();
	parent = child_create_workload("launch", "loop");
	id = counter(instructions(), PMC_F_LOG_PROCEXIT | PMC_F_INHERIT | PMC_F_START_ON_EXEC);
	log = log_begin();
	LIB(pmc_attach(id, parent));
	child_finish(parent);
	LIB(pmc_close_logfile());

	for_each_event(ev, log) {
		const struct pmclog_ev_procexit *end = &ev->pl_u.pl_e;

		types |= 1ULL << ev->pl_type;
		if (ev->pl_type == PMCLOG_TYPE_PROCEXIT && end->pl_pmcid == id)
			*(end->pl_pid == (uint32_t)parent ? &of_parent :
							    &of_child) += end->pl_value;
	}
	EXPECT_COUNT(LAUNCH_PARENT_INSTRUCTIONS, of_parent);
	EXPECT_COUNT(LAUNCH_CHILD_INSTRUCTIONS + LOOP_INSTRUCTIONS, of_child);
	EXPECT_TRUE(types & 1 << PMCLOG_TYPE_PROCFORK);
	EXPECT_TRUE(types & 1 << PMCLOG_TYPE_PROCEXEC);
	EXPECT_TRUE(types & 1 << PMCLOG_TYPE_MAP_IN);
	EXPECT_TRUE(types & 1 << PMCLOG_TYPE_SYSEXIT);
}

TEST(the_counts_of_switches_add_up)
{
	uint64_t sum = 0, parts = 0;
	pid_t child;
	pmc_id_t id;
	int log;

	NEED_PMU();
	child = child_create(work_in_steps);
	id = counter(instructions(), PMC_F_LOG_PROCCSW);
	log = log_begin();
	LIB(pmc_attach(id, child));
	LIB(pmc_start(id));
	for (int i = 0; i < STEPS; i++)
		child_step(child);
	child_kill(child);
	LIB(pmc_close_logfile());

	for_each_event(ev, log) {
		if (ev->pl_type != PMCLOG_TYPE_PROCCSW)
			continue;
		EXPECT_EQ(child, ev->pl_u.pl_c.pl_tid);
		sum += ev->pl_u.pl_c.pl_value;
		parts++;
	}
	EXPECT_LE(STEPS, parts);
	EXPECT_WORK(STEPS, sum);
	EXPECT_EQ(count_of(id), sum);
}

/* Of groups from before the log and from after it. */
TEST(the_writer_is_neither_counted_nor_sampled)
{
	pmc_id_t process, thread, sampled;
	int log;

	NEED_PMU();
	process = counter(instructions(), 0);
	thread = counter(instructions(), PMC_F_THREAD);
	LIB(pmc_attach(process, 0));
	log = log_begin();
	sampled = sampler(every(1009, instructions()), 0, PMC_CPU_ANY);
	LIB(pmc_start(thread));
	LIB(pmc_start(process));
	LIB(pmc_start(sampled));
	for (int i = 0; i < 100; i++)
		LIB(pmc_flush_logfile());
	LIB(pmc_stop(process));
	LIB(pmc_stop(thread));
	LIB(pmc_close_logfile());

	EXPECT_GE(count_of(thread), count_of(process));
	EXPECT_LT(0, log_sums(log, sampled).samples);
	for_each_sample(sample, log)
		ASSERT_EQ(gettid(), sample->pl_tid);
}

TEST(no_nmi_handler_or_kprobe_outlasts_the_last_release)
{
	struct raw_group plain = DESCRIBE(OPEN_PMU(), 0, instructions());
	struct raw_group group = sampling(0, DESCRIBE(plain.fd, 0, every(PERIOD, instructions())));
	uint64_t hooks, released;

	/* Those of an earlier test linger. */
	ASSERT_TRUE(EVENTUALLY(driver_stats(plain.fd).out_hooks == 0));
	plain = group_allocate(plain);
	hooks = driver_stats(plain.fd).out_hooks;
	MUST(try_configure_log(group.fd, 0));
	group = started(group);
	work(1);
	EXPECT_EQ(hooks + 2, driver_stats(group.fd).out_hooks);
	MUST(try_log_op(group.fd, PMC_OP_CLOSELOG));
	group_release(&group);
	group_release(&plain);

	/* The promise is a second; an emulator on a loaded host gets more. */
	released = now_ns();
	ASSERT_TRUE(EVENTUALLY(driver_stats(group.fd).out_hooks == 0));
	EXPECT_TRUE(in_lab() || now_ns() - released < (1000 + POLL_MS) * 1000000ULL);
}

TEST_HARNESS_MAIN
