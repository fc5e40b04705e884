// SPDX-License-Identifier: GPL-2.0-only
/* The rows that LIKWID can do, with direct access to the registers, which is its fastest. */
#include <errno.h>
#include <likwid.h>

#include "group.h"
#include "tool.h"

#define PERFCTR "likwid-perfctr", "-M", "0", "-f", "-C", "0", "-g", events, "-o", "counts.csv"

static const char events[] = "INSTR_RETIRED_ANY:FIXC0,CPU_CLK_UNHALTED_CORE:FIXC1,"
			     "BR_INST_RETIRED_ALL_BRANCHES:PMC0,BR_MISP_RETIRED_ALL_BRANCHES:PMC1";

static void empty_region(void)
{
	likwid_markerStartRegion("empty");
	likwid_markerStopRegion("empty");
}

static void mark_under_likwid(void)
{
	int nevents = MAX_EVENTS, calls;
	double counts[MAX_EVENTS], seconds;

	likwid_markerInit();
	report(measure_call(empty_region, CALLS(300)), "region/4");
	likwid_markerStartRegion("proof");
	proof_work();
	likwid_markerStopRegion("proof");
	likwid_markerGetRegion("proof", &nevents, counts, &seconds, &calls);
	expect(counts[0] >= PROOF_INSTRUCTIONS, "LIKWID gives no count");
	likwid_markerClose();
}

JOB("under-likwid", mark_under_likwid);

static void count_with_likwid(void)
{
	struct invocation invocation = { .tool = WORDS(PERFCTR), .command = WORDS("true") };

	fclose(output_of(WORDS(PERFCTR, "-m", program_invocation_name, "under-likwid")));
	report(measure_tool(&invocation, BACK_TO_BACK(2)), "stat");
}

JOB("likwid", count_with_likwid);
