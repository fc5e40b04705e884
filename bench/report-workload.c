// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: report-workload SECONDS
 *
 * Spends that much CPU time in 4,096 different stacks, 8 to 23 calls deep, of 16 functions.
 */
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#define PATHS 4096

static volatile uint64_t sink;
static void (*const steps[16])(uint64_t path, int depth);

#define STEP(name)                                                           \
	static __attribute__((noinline)) void name(uint64_t path, int depth) \
	{                                                                    \
		if (depth)                                                   \
			steps[path % 16](path / 7, depth - 1);               \
		for (int i = depth ? 0 : 300; i >= 0; i--)                   \
			sink += __LINE__;                                    \
	}

STEP(accept_client)
STEP(parse_request)
STEP(check_access)
STEP(plan_query)
STEP(scan_index)
STEP(read_page)
STEP(join_rows)
STEP(sort_rows)
STEP(hash_key)
STEP(compare_keys)
STEP(allocate_row)
STEP(copy_row)
STEP(take_lock)
STEP(write_journal)
STEP(format_reply)
STEP(send_reply)

static void (*const steps[16])(uint64_t path, int depth) = {
	accept_client, parse_request, check_access, plan_query,	  scan_index,	read_page,
	join_rows,     sort_rows,     hash_key,	    compare_keys, allocate_row, copy_row,
	take_lock,     write_journal, format_reply, send_reply,
};

int main(int argc, char **argv)
{
	const long seconds = argc > 1 ? strtol(argv[1], NULL, 10) : 1;

	while (clock() / CLOCKS_PER_SEC < seconds)
		for (uint64_t i = 0; i < PATHS; i++)
			accept_client(i * 0x9e3779b97f4a7c15, 7 + i % 16);
	return EXIT_SUCCESS;
}
