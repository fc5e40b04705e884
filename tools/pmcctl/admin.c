// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl disable and enable: keeping PMCs off a row, and undoing that. */
#include <argp.h>
#include <string.h>
#include <strings.h>

#include "info.h"

struct options {
	const char *cpus;
	const char *row;
};

static const struct argp_option option_list[] = {
	{ "cpu", 'C', "LIST", 0, "Only on these CPUs, such as 0,2-5", 0 },
	{},
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct options *options = state->input;

	switch (key) {
	case 'C':
		options->cpus = arg;
		return 0;
	case ARGP_KEY_ARG:
		if (options->row)
			die("name one row at a time");
		options->row = arg;
		return 0;
	case ARGP_KEY_NO_ARGS:
		die("name a row; `pmcctl info` lists them");
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

/* A row goes by its name or its index. */
static int find_row(const char *word, int cpu)
{
	struct pmc_pmcinfo *table = rows_of_cpu(cpu);
	int index = must(pmc_npmc(cpu));
	char number[16];

	while (index--) {
		snprintf(number, sizeof(number), "%d", index);
		if (!strcmp(word, number) || !strcasecmp(word, table->pm_pmcs[index].pm_name))
			break;
	}
	free(table);
	if (index < 0)
		die("there is no row '%s'; `pmcctl info` lists them", word);
	return index;
}

static bool is_enabled(int cpu, int row)
{
	struct pmc_pmcinfo *table = rows_of_cpu(cpu);
	bool enabled = table->pm_pmcs[row].pm_enabled;

	free(table);
	return enabled;
}

/* On all of @cpus or on none, as the driver does for PMC_CPU_ANY. */
static void disable_on(const struct cpulist *cpus, int row)
{
	int *changed = must_have(calloc(cpus->n, sizeof(int))), nchanged = 0;

	for (int i = 0; i < cpus->n; i++) {
		bool was_enabled = is_enabled(cpus->cpus[i], row);

		if (pmc_disable(cpus->cpus[i], row)) {
			complain("CPU %d: %s", cpus->cpus[i], pmc_error());
			while (nchanged)
				must(pmc_enable(changed[--nchanged], row));
			exit(EXIT_OURS);
		}
		if (was_enabled)
			changed[nchanged++] = cpus->cpus[i];
	}
	free(changed);
}

static int switch_row(int argc, char **argv, bool on, const char *doc)
{
	const struct argp parser = { option_list, parse_option, "ROW", doc, NULL, NULL, NULL };
	struct options options = { NULL, NULL };
	struct cpulist cpus;
	int row;

	parse_arguments(&parser, argc, argv, 0, &options);
	cpus = cpulist_parse(options.cpus);
	row = find_row(options.row, cpus.cpus[0]);
	if (!options.cpus)
		must(on ? pmc_enable(PMC_CPU_ANY, row) : pmc_disable(PMC_CPU_ANY, row));
	else if (!on)
		disable_on(&cpus, row);
	else
		for (int i = 0; i < cpus.n; i++)
			must(pmc_enable(cpus.cpus[i], row));
	free(cpus.cpus);
	return EXIT_SUCCESS;
}

static int run_disable(int argc, char **argv)
{
	return switch_row(
		argc, argv, false,
		"Keep every PMC off a counter, until `pmcctl enable` or a reload of the module.\v"
		"ROW is a name or a number from `pmcctl info`. Running PMCs move to other counters; if they cannot, nothing changes.\n\n"
		"Examples:\n"
		"  sudo pmcctl disable IAP-3\n"
		"  sudo pmcctl disable -C 0,2-5 K8-0");
}

static int run_enable(int argc, char **argv)
{
	return switch_row(argc, argv, true,
			  "Let PMCs use a counter again after `pmcctl disable`.\v"
			  "ROW is a name or a number from `pmcctl info`.\n\n"
			  "Examples:\n"
			  "  sudo pmcctl enable IAP-3\n"
			  "  sudo pmcctl enable -C 0,2-5 K8-0");
}

SUBCOMMAND("disable", run_disable, "Keep every PMC off a counter");
SUBCOMMAND("enable", run_enable, "Let PMCs use a disabled counter again");
