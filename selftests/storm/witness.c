// SPDX-License-Identifier: GPL-2.0-only
/* Counts a loop of known length again and again, while the owners are free to count it too. */
#include <errno.h>
#include <unistd.h>

#include "parts.h"

static bool is_excused(int error)
{
	const struct storm *storm = &board->storm;

	return error == ENOSPC || (error == ECANCELED && storm->evictions) ||
	       (error == EBUSY && (storm->rivals || storm->scarcity)) ||
	       (error == ENOMEM && storm->scarcity);
}

static void judge(struct reading reading)
{
	if (reading.status & PMC_STATUS_SPOILED &&
	    (board->storm.evictions || board->storm.scarcity))
		board->spoiled++;
	else if (!reading.status && reading.values[0] == LOOP_INSTRUCTIONS)
		board->exact++;
	else
		fail("the witness counted %ju, with status %#x", (uintmax_t)reading.values[0],
		     reading.status);
}

static void count_loop(void)
{
	pid_t child = child_create_workload("loop", NULL);
	struct raw_group group = DESCRIBE(open_file(), PMC_F_START_ON_EXEC, instructions());
	int error = try_allocate(&group) ?: try_attach(&group, child);

	if (error && !is_excused(error))
		MUST(error);
	advertise(child);
	child_finish(child);
	if (!error)
		judge(group_read(&group));
	close(group.fd);
}

void run_witness(void)
{
	for (;;)
		count_loop();
}
