// SPDX-License-Identifier: GPL-2.0-only
/* <pmclog.h> on made-up logs. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>

#include <pmclog.h>

#include "../support/test.h"
#include "synth.h"

#define DATA_OFFSET_AT 40
#define DATA_SIZE_AT   48

#define EVERY_RECORD                                                                  \
	"event 8 dummy\nevent 7 loops cpu period chain\nbuildid abcd /lib/b\n"        \
	"exec 10 a\nmap 10 0x1000 0x200 0x30 build=0102 /bin/a\n"                     \
	"data 10 0x3000 1 0 - /bin/a\nmap 10 0x2000 1 0 inode=5.6 /lib/b\n"           \
	"comm 10 10 renamed\nfork 10 11 10 10\ncomm 10 11 worker\nfork 20 20 10 11\n" \
	"cpu 3\nperiod 77\nsample 1 10 11 -65536 -65520 0x1010 0x1020\nround\n"       \
	"switch 10 11 5\ncount 10 10 900\nlost 12\nthrottle\n"                        \
	"use 8\nsample 1 10 10 0xc00c1e\nexit 10 11\nexit 10 10\n"

#define EVERY_EVENT                                                              \
	"init|pmc 7 loops 1000|exec 10 a /bin/a|"                                \
	"map 10 1000 200 30 /bin/a id=0102 inode=0.0|"                           \
	"map 10 2000 1 0 /lib/b id=abcd inode=5.6|name 10 renamed|"              \
	"thread 10 11 from 10 |thread 10 11 from 0 worker|fork 10 11 20|"        \
	"sample 7 10 11 cpu=3 user=0 period=77 kernel=2 "                        \
	"ffffffffffff0000 ffffffffffff0010 1010 1020|"                           \
	"switch 7 10 11 5|count 7 10 900|lost 7 12|throttled 7 0|cookie c00c1e|" \
	"thread-exit 11|exit 10|close|"

#define THREE_SAMPLES "event 1 e\nsample 3 1 1 0x10\n"
#define SAMPLE_SIZE   40

static void describe_sample(const struct pmclog_ev_callchain *cc, FILE *out)
{
	fprintf(out, "sample %u %u %u cpu=%u user=%u period=%" PRIu64 " kernel=%u", cc->pl_pmcid,
		cc->pl_pid, cc->pl_tid, PMC_CALLCHAIN_CPUFLAGS_TO_CPU(cc->pl_cpuflags),
		PMC_CALLCHAIN_CPUFLAGS_TO_USERMODE(cc->pl_cpuflags), cc->pl_period, cc->pl_nkernel);
	for (uint32_t i = 0; i < cc->pl_npc; i++)
		fprintf(out, " %" PRIx64, cc->pl_pc[i]);
}

static void describe_mapping(const struct pmclog_ev_map_in *mi, FILE *out)
{
	fprintf(out, "map %d %" PRIx64 " %" PRIx64 " %" PRIx64 " %s id=", mi->pl_pid, mi->pl_start,
		mi->pl_size, mi->pl_offset, mi->pl_pathname);
	for (uint32_t i = 0; i < mi->pl_file.pl_build_id_size; i++)
		fprintf(out, "%02x", mi->pl_file.pl_build_id[i]);
	fprintf(out, " inode=%" PRIu64 ".%" PRIu64, mi->pl_file.pl_inode,
		mi->pl_file.pl_generation);
}

static void describe(const struct pmclog_ev *ev, FILE *out)
{
	const typeof(ev->pl_u) *u = &ev->pl_u;

	if (ev->pl_type == PMCLOG_TYPE_INITIALIZE)
		fputs("init", out);
	else if (ev->pl_type == PMCLOG_TYPE_PMCALLOCATE)
		fprintf(out, "pmc %u %s %" PRIu64, u->pl_a.pl_pmcid, u->pl_a.pl_evname,
			u->pl_a.pl_rate);
	else if (ev->pl_type == PMCLOG_TYPE_PROCEXEC)
		fprintf(out, "exec %d %s %s", u->pl_x.pl_pid, u->pl_x.pl_pcomm,
			u->pl_x.pl_pathname);
	else if (ev->pl_type == PMCLOG_TYPE_MAP_IN)
		describe_mapping(&u->pl_mi, out);
	else if (ev->pl_type == PMCLOG_TYPE_PROC_CREATE)
		fprintf(out, "name %d %s", u->pl_pc.pl_pid, u->pl_pc.pl_pcomm);
	else if (ev->pl_type == PMCLOG_TYPE_THR_CREATE)
		fprintf(out, "thread %d %d from %d %s", u->pl_tc.pl_pid, u->pl_tc.pl_tid,
			u->pl_tc.pl_oldtid, u->pl_tc.pl_tdname);
	else if (ev->pl_type == PMCLOG_TYPE_PROCFORK)
		fprintf(out, "fork %d %d %d", u->pl_f.pl_oldpid, u->pl_f.pl_oldtid,
			u->pl_f.pl_newpid);
	else if (ev->pl_type == PMCLOG_TYPE_CALLCHAIN)
		describe_sample(&u->pl_cc, out);
	else if (ev->pl_type == PMCLOG_TYPE_PROCCSW)
		fprintf(out, "switch %u %d %d %" PRIu64, u->pl_c.pl_pmcid, u->pl_c.pl_pid,
			u->pl_c.pl_tid, u->pl_c.pl_value);
	else if (ev->pl_type == PMCLOG_TYPE_PROCEXIT)
		fprintf(out, "count %u %u %" PRIu64, u->pl_e.pl_pmcid, u->pl_e.pl_pid,
			u->pl_e.pl_value);
	else if (ev->pl_type == PMCLOG_TYPE_DROPNOTIFY)
		fprintf(out, "%s %u %" PRIu64, u->pl_dn.pl_reason ? "throttled" : "lost",
			u->pl_dn.pl_pmcid, u->pl_dn.pl_count);
	else if (ev->pl_type == PMCLOG_TYPE_USERDATA)
		fprintf(out, "cookie %x", u->pl_u.pl_userdata);
	else if (ev->pl_type == PMCLOG_TYPE_THR_EXIT)
		fprintf(out, "thread-exit %d", u->pl_te.pl_tid);
	else if (ev->pl_type == PMCLOG_TYPE_SYSEXIT)
		fprintf(out, "exit %d", u->pl_se.pl_pid);
	else
		fputs(ev->pl_type == PMCLOG_TYPE_CLOSELOG ? "close" : "?", out);
	fputc('|', out);
}

struct result {
	char text[4096];
	int samples;
	bool closed;
	struct pmclog_ev last;
};

static void drain(void *log, struct result *result)
{
	FILE *out = fmemopen(result->text, sizeof(result->text), "a");

	while (!pmclog_read(log, &result->last)) {
		describe(&result->last, out);
		result->samples += result->last.pl_type == PMCLOG_TYPE_CALLCHAIN;
		result->closed |= result->last.pl_type == PMCLOG_TYPE_CLOSELOG;
	}
	fclose(out);
}

static void *open_as_file(struct bytes log)
{
	int fd = memfd_create("log", 0);

	if (pwrite(fd, log.data, log.size, 0) != (ssize_t)log.size)
		abort();
	return pmclog_open(fd);
}

static struct result read_file(struct bytes log)
{
	void *reader = open_as_file(log);
	struct result result = {};

	drain(reader, &result);
	pmclog_close(reader);
	return result;
}

static uint64_t *header_field(struct bytes log, size_t offset)
{
	return (uint64_t *)(log.data + offset);
}

TEST(a_file_gives_every_event)
{
	struct result result = read_file(synth_log(EVERY_RECORD));

	EXPECT_STREQ(EVERY_EVENT, result.text);
	EXPECT_EQ(PMCLOG_EOF, result.last.pl_state);
}

TEST(a_pipe_fed_byte_by_byte_gives_the_same)
{
	struct bytes log = synth_log("pipe\n" EVERY_RECORD);
	void *reader = pmclog_open(PMCLOG_FD_NONE);
	struct result result = {};

	for (size_t i = 0; i < log.size; i++) {
		ASSERT_EQ(0, pmclog_feed(reader, log.data + i, 1));
		drain(reader, &result);
		ASSERT_EQ(PMCLOG_REQUIRE_DATA, result.last.pl_state);
	}
	ASSERT_EQ(0, pmclog_feed(reader, NULL, 0));
	drain(reader, &result);
	EXPECT_STREQ(EVERY_EVENT, result.text);
	EXPECT_EQ(PMCLOG_EOF, result.last.pl_state);
}

/* FreeBSD's way: the stream is never ended, and the reader never says EOF. */
TEST(a_file_fed_whole_gives_the_same)
{
	struct bytes log = synth_log(EVERY_RECORD);
	void *reader = pmclog_open(PMCLOG_FD_NONE);
	struct result result = {};

	ASSERT_EQ(0, pmclog_feed(reader, log.data, log.size));
	EXPECT_EQ(-1, pmclog_feed(reader, log.data, log.size));
	EXPECT_EQ(EBUSY, errno);
	drain(reader, &result);
	EXPECT_STREQ(EVERY_EVENT, result.text);
	EXPECT_EQ(PMCLOG_REQUIRE_DATA, result.last.pl_state);
}

TEST(a_live_pipe_delivers_each_round_after_the_next)
{
	struct bytes log = synth_log("pipe\n" THREE_SAMPLES "round\nsample 2 1 1 0x20\nround\n");
	struct result result = {};
	void *reader;
	int ends[2];

	ASSERT_EQ(0, pipe2(ends, O_NONBLOCK));
	reader = pmclog_open(ends[0]);
	EXPECT_EQ(-1, pmclog_feed(reader, log.data, 1));
	ASSERT_EQ((ssize_t)log.size, write(ends[1], log.data, log.size));
	drain(reader, &result);
	EXPECT_EQ(3, result.samples);
	EXPECT_EQ(PMCLOG_REQUIRE_DATA, result.last.pl_state);
	close(ends[1]);
	drain(reader, &result);
	EXPECT_EQ(5, result.samples);
	EXPECT_TRUE(result.closed);
}

TEST(events_come_in_time_order_across_rounds)
{
	void *reader = open_as_file(
		synth_log("event 1 e\n"
			  "time 30\nsample 1 1 1 3\ntime 10\nsample 1 1 1 1\nround\n"
			  "time 50\nsample 1 1 1 5\ntime 20\nsample 1 1 1 2\nround\n"
			  "time 3000000060\nsample 1 1 1 6\ntime 40\nsample 1 1 1 4\n"));
	struct pmclog_ev ev;
	uint64_t next = 1;

	while (!pmclog_read(reader, &ev)) {
		if (ev.pl_type != PMCLOG_TYPE_CALLCHAIN)
			continue;
		EXPECT_EQ(next, ev.pl_u.pl_cc.pl_pc[0]);
		EXPECT_EQ(10 * (long)next, ev.pl_ts.tv_nsec);
		EXPECT_EQ(next == 6 ? 3 : 0, ev.pl_ts.tv_sec);
		next++;
	}
	EXPECT_EQ(7U, next);
}

TEST(a_log_without_rounds_is_not_held_whole)
{
	struct bytes head = synth_log("pipe\nevent 1 e\n");
	struct bytes log = synth_log("pipe\nevent 1 e\nsample 100000 1 1 0x10\n");
	void *reader = pmclog_open(PMCLOG_FD_NONE);
	struct pmclog_ev ev;
	int feeds = 0;

	ASSERT_EQ(0, pmclog_feed(reader, head.data, head.size));
	for (; pmclog_read(reader, &ev) && feeds < 30; feeds++)
		ASSERT_EQ(0, pmclog_feed(reader, log.data + head.size, log.size - head.size));
	EXPECT_EQ(PMCLOG_OK, ev.pl_state);
}

TEST(a_torn_tail_beyond_the_data_is_ignored)
{
	struct bytes log = synth_log("unclosed\n" THREE_SAMPLES "raw 0900000002002800ffff\n");
	struct result result;

	*header_field(log, DATA_SIZE_AT) = 3 * SAMPLE_SIZE;
	result = read_file(log);
	EXPECT_EQ(3, result.samples);
	EXPECT_FALSE(result.closed);
	EXPECT_EQ(PMCLOG_EOF, result.last.pl_state);
	EXPECT_CONTAINS("pmc 1 rc0 ", result.text);
}

TEST(a_data_size_of_zero_means_to_the_end)
{
	struct bytes log = synth_log("unclosed\n" THREE_SAMPLES "raw 00000000000000000000\n");
	struct result result;

	*header_field(log, DATA_SIZE_AT) = 0;
	result = read_file(log);
	EXPECT_EQ(3, result.samples);
	EXPECT_FALSE(result.closed);
	EXPECT_EQ(PMCLOG_EOF, result.last.pl_state);
}

TEST(a_file_cut_anywhere_gives_its_whole_records)
{
	struct bytes log = synth_log(THREE_SAMPLES);
	const size_t data = *header_field(log, DATA_OFFSET_AT);

	while (log.size-- > data) {
		int whole = (log.size - data) / SAMPLE_SIZE;
		struct result result = read_file(log);

		whole = whole < 3 ? whole : 3;
		ASSERT_EQ(PMCLOG_EOF, result.last.pl_state);
		ASSERT_EQ(whole, result.samples);
		ASSERT_EQ((int64_t)data + whole * SAMPLE_SIZE, result.last.pl_offset);
		ASSERT_FALSE(result.closed);
	}
}

TEST(a_pipe_that_ends_within_a_record_is_not_closed)
{
	struct bytes log = synth_log("pipe\n" THREE_SAMPLES);
	struct result result;

	log.size--;
	result = read_file(log);
	EXPECT_EQ(2, result.samples);
	EXPECT_FALSE(result.closed);
	EXPECT_EQ(PMCLOG_EOF, result.last.pl_state);
}

TEST(damage_is_reported_with_its_offset_after_the_events_before_it)
{
	static const char *const cases[][2] = {
		{ "0900000002000400", "impossible size" },
		{ "ffff000002000800", "impossible type" },
		{ "0900000002000010", "past the end" },
		{ "09000000020010006300000000000000", "unknown event id" },
		{ "0900000002002000010000000000000000000000000000000000000000000000",
		  "do not fit" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char script[200], place[40];
		struct result result;
		struct bytes log;

		snprintf(script, sizeof(script), "event 1 e\ntime 0\nsample 1 1 1 1\nraw %s\n",
			 cases[i][0]);
		log = synth_log(script);
		snprintf(place, sizeof(place), "offset %" PRIu64 ":",
			 *header_field(log, DATA_OFFSET_AT) + SAMPLE_SIZE);
		result = read_file(log);
		EXPECT_EQ(1, result.samples);
		EXPECT_EQ(PMCLOG_ERROR, result.last.pl_state);
		EXPECT_CONTAINS(place, pmc_error());
		EXPECT_CONTAINS(cases[i][1], pmc_error());
	}
}

TEST(other_files_are_refused_by_name)
{
	static const char *const cases[][2] = {
		{ "", "empty" },
		{ "PERFILE2", "ends within its header" },
		{ "#!/bin/sh\necho hello\n", "not a log" },
		{ "2ELIFREP12345678", "big-endian" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct bytes log = { .data = (char *)cases[i][0], .size = strlen(cases[i][0]) };

		EXPECT_EQ(PMCLOG_ERROR, read_file(log).last.pl_state);
		EXPECT_CONTAINS(cases[i][1], pmc_error());
	}
	EXPECT_EQ(PMCLOG_ERROR, read_file(synth_log("pipe\nraw 5100000000000800\n")).last.pl_state);
	EXPECT_CONTAINS("compressed", pmc_error());
}

TEST_HARNESS_MAIN
