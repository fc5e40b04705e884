// SPDX-License-Identifier: GPL-2.0-only
/* The jobs that perf has nothing like. Their rows have targets in instructions. */
#include "cost.h"

static void mark_regions(void)
{
}

JOB("regions", mark_regions);

static void inspect(void)
{
}

JOB("inspect", inspect);
