// SPDX-License-Identifier: GPL-2.0-only
/* The job that lists the CPU's events, with their unit masks. */
#include "group.h"
#include "tool.h"

static void list_events(void)
{
	const char *event = __builtin_cpu_is("amd") ? AMD_NAMED_EVENT : "all_branches";

	report(measure_printing(PRINTING("list -v"), event), "list");
}

JOB("list", list_events);
