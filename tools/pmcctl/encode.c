// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl encode: shows the register values that specs stand for. */
#include <argp.h>
#include <stdlib.h>

#include <pmc.h>

#include "encoding.h"
#include "names-options.h"
#include "pmcctl.h"

struct request {
	const char *model;
	struct pmc_spec *specs;
	int n;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;

	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &request->model;
	else if (key == ARGP_KEY_ARG)
		must(pmc_split_specs(arg, &request->specs, &request->n));
	else if (key == ARGP_KEY_NO_ARGS)
		die("name an event to encode, as in `pmcctl encode cycles:u`");
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp parser = {
	.parser = parse_option,
	.args_doc = "SPEC...",
	.children = (const struct argp_child[]){ { .argp = &names_parser }, { 0 } },
	.doc = "Prints a line for each event: its spec, its class, its select value, and the value "
	       "of its extra register if it has one.\v"
	       "Examples:\n"
	       "  pmcctl encode mem_load_retired.l3_miss:u\n"
	       "  pmcctl encode --cpu core l2_rqsts,core=all,cachestate=i\n"
	       "  pmcctl encode --cpu wsm offcore_response_0,rsp=dmnd_rfo+local_dram",
};

/* The driver picks the rings of a spec that names none; here that shows as both. */
static uint64_t shown_select(const struct pmc_event_config *event, uint64_t select)
{
	return is_core_event(event) && !(select & RINGS) ? select | RINGS : select;
}

static void print_config(const char *spec, const struct pmc_event_config *event, int type)
{
	const struct pmc_config *config = &event->config[type];

	put_text(spec, stdout);
	printf(" %s 0x%jx", pmc_name_of_class(event->class_id),
	       (uintmax_t)shown_select(event, config->select));
	if (config->extra)
		printf(" 0x%jx", (uintmax_t)config->extra);
}

static void print_event(const char *spec, const struct pmc_event_config *event, const char *model)
{
	struct pmc_op_getcpuinfo machine;

	if (model || !event->core_types) {
		print_config(spec, event, 0);
		putchar('\n');
		return;
	}
	must(pmc_machine(&machine, sizeof(machine)));
	for (int type = 0; type < PMC_CORE_TYPES_MAX; type++) {
		if (!(event->core_types & 1U << type))
			continue;
		print_config(spec, event, type);
		puts(is_e_core(&machine.out_core_types[type]) ? " (cpu_atom)" : " (cpu_core)");
	}
}

static int run_encode(int argc, char **argv)
{
	struct request request = { 0 };

	parse_arguments(&parser, argc, argv, 0, &request);
	for (int i = 0; i < request.n; i++) {
		struct pmc_event_config event;

		must(pmc_encode(request.specs[i].spec, request.model, &event));
		print_event(request.specs[i].spec, &event, request.model);
	}
	pmc_free_specs(request.specs, request.n);
	return EXIT_SUCCESS;
}

SUBCOMMAND("encode", run_encode, "Show the register values of events");
