// SPDX-License-Identifier: GPL-2.0-only
/* The job that drives a group with the C library's system calls, and nothing else. */
#include "bare.h"

static uint64_t values[MAX_EVENTS + 1];

static void start_and_stop(void)
{
	bare_start();
	bare_stop();
}

static void read_all(void)
{
	bare_read(values);
}

/* What Linux charges for reaching a driver at all. */
static void ask_for_nothing(void)
{
	expect(ioctl(bare_file, _IO(0xff, 0xff)) < 0, "an unknown ioctl succeeds");
}

static uint64_t instructions_in_proof(void)
{
	uint64_t before;

	read_all();
	before = values[0];
	proof_work();
	read_all();
	return values[0] - before;
}

static void count_barely(void)
{
	bare_open();
	report(measure_call(ask_for_nothing, CALLS(10000)), "ioctl-unknown");
	report(measure_call(start_and_stop, CALLS(5000)), "ioctl-start+stop/4");
	expect(!instructions_in_proof() && values[0], "a start and a stop do not count");
	bare_start();
	report(measure_call(read_all, CALLS(10000)), "ioctl-read/4");
	expect(instructions_in_proof() >= PROOF_INSTRUCTIONS, "the read gives no count");
}

JOB("ioctls", count_barely);
