// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl evict: takes the PMU from all its owners. */
#include <argp.h>

#include <pmc.h>

#include "pmcctl.h"

static const struct argp parser = {
	.doc = "Take every counter from every owner, and give the PMU back to the kernel.\v"
	       "The owners keep running, and get an error in place of their counts. They can allocate anew.\n\n"
	       "Example:\n"
	       "  sudo pmcctl evict && perf stat ./app",
};

static int evict(int argc, char **argv)
{
	parse_arguments(&parser, argc, argv, 0, NULL);
	must(pmc_evict());
	return EXIT_SUCCESS;
}

SUBCOMMAND("evict", evict, "Take every counter from every owner");
