// SPDX-License-Identifier: MIT
/* Times a loop with libpmc: a group of two counters, read before and after without a syscall. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include <pmc.h>

#define ROUNDS 1000000
#define EVENTS 2

static void must(int result)
{
	if (result)
		errx(1, "%s", pmc_error());
}

int main(void)
{
	const char *const events[EVENTS] = { "instructions:u", "cycles:u" };
	pmc_value_t before[EVENTS], after[EVENTS];
	unsigned int rounds = ROUNDS;
	pmc_id_t ids[EVENTS];

	must(pmc_allocate_many(events, EVENTS, PMC_MODE_TC, PMC_F_THREAD, PMC_CPU_ANY, ids, 0));
	must(pmc_start(ids[0]));

	must(pmc_read_many(ids[0], before, EVENTS));
	__asm__ volatile("1: dec %0; jnz 1b" : "+r"(rounds));
	must(pmc_read_many(ids[0], after, EVENTS));

	for (int i = 0; i < EVENTS; i++)
		printf("%" PRIu64 " %s\n", after[i] - before[i], events[i]);
	must(pmc_release(ids[0]));
	return 0;
}
