// SPDX-License-Identifier: GPL-2.0-only
/* The job that marks regions, alone and under `pmcctl stat --regions`. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "group.h"
#include "tool.h"

#define PAIRS CALLS(100000)

static void empty_region(void)
{
	pmc_region_begin("empty");
	pmc_region_end("empty");
}

static void mark_under_pmcctl(void)
{
	report(measure_call(empty_region, PAIRS), "region/4");
	pmc_region_begin("proof");
	proof_work();
	pmc_region_end("proof");
}

JOB("regions-under-pmcctl", mark_under_pmcctl);

static void check_regions(FILE *output)
{
	uint64_t pairs = 0, proof = 0, calls, count;
	char line[BUFSIZ], name[16], event[16];

	while (fgets(line, sizeof(line), output)) {
		if (sscanf(line, "%15[^,],%" SCNu64 ",%" SCNu64 ",,%15[^,]", name, &calls, &count,
			   event) != 4 ||
		    strcmp(event, "instructions") != 0)
			continue;
		if (!strcmp(name, "empty"))
			pairs = calls;
		else
			proof = count;
	}
	expect(pairs == (uint64_t)PAIRS.runs + PAIRS.batch && proof >= PROOF_INSTRUCTIONS * 0.99,
	       "pmcctl shows %" PRIu64 " pairs and %" PRIu64 " instructions", pairs, proof);
}

static void mark_regions(void)
{
	FILE *output;

	report(measure_call(empty_region, PAIRS), "region-without-pmcctl");
	output = output_of(WORDS(TOOL, "stat", "--regions", "-x,", "-e", FOUR_EVENTS, "--",
				 program_invocation_name, "regions-under-pmcctl",
				 native ? "--native" : NULL));
	check_regions(output);
	fclose(output);
}

JOB("regions", mark_regions);
