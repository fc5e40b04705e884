// SPDX-License-Identifier: GPL-2.0-only
#include <pmc.h>

#include "names-options.h"
#include "pmcctl.h"

enum { OPTION_CPU = 256, OPTION_EVENTS };

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	if (key == OPTION_CPU)
		*(const char **)state->input = arg;
	else if (key == OPTION_EVENTS)
		must(pmc_use_event_file(arg));
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

const struct argp names_parser = {
	.options =
		(const struct argp_option[]){
			{ "cpu", OPTION_CPU, "MODEL", 0,
			  "For this CPU, by libpfm4's name (skl, amd64_fam19h_zen4, ...) or coreduo; needs no driver",
			  0 },
			{ "events", OPTION_EVENTS, "FILE", 0,
			  "Also read names from this perfmon or pmu-events JSON file or folder",
			  0 },
			{ 0 },
		},
	.parser = parse_option,
};
