// SPDX-License-Identifier: GPL-2.0-only
/* The job for the subcommands that look at the machine. */
#include "group.h"
#include "tool.h"

static void inspect(void)
{
	report(measure_printing(PRINTING("info"), "TSC"), "info");
	report(measure_printing(PRINTING("encode branch-misses"), "0x"), "encode");
	report(measure_printing(PRINTING("check -v"), "instructions"), "check");
}

JOB("inspect", inspect);
