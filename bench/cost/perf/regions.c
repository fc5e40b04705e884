// SPDX-License-Identifier: GPL-2.0-only
/* perf has no regions, so their rows have targets in instructions. */
#include "cost.h"

static void mark_regions(void)
{
}

JOB("regions", mark_regions);
