// SPDX-License-Identifier: GPL-2.0-only
/* pmcctl info: the machine's counters, who holds them, and whether counting works. */
#include <argp.h>
#include <inttypes.h>
#include <string.h>

#include "command.h"
#include "encoding.h"
#include "info.h"

#define LABEL "%-10s"

static const struct argp_option option_list[] = {
	{ "cpu", 'C', "LIST", 0, "Show the rows of these CPUs only, such as 0,2-5", 0 },
	{},
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	if (key != 'C')
		return ARGP_ERR_UNKNOWN;
	*(const char **)state->input = arg;
	return 0;
}

static const struct argp parser = {
	.options = option_list,
	.parser = parse_option,
	.doc = "Show the counters and who holds them, or why counting cannot work.\v"
	       "Examples:\n"
	       "  pmcctl info\n"
	       "  sudo pmcctl info -C 0-3     # with other users' details\n\n"
	       "It takes the PMU for a moment, to find out whether it can. The exit status is 1 if hardware events cannot be counted now.",
};

static void print_core_type(const struct pmc_core_type *type)
{
	printf(LABEL "%d general and %d fixed counters\n",
	       !type->id       ? "Cores" :
	       is_e_core(type) ? "E cores" :
				 "P cores",
	       __builtin_popcount(type->rows & (PMC_ROW_FIXED(0) - 1)),
	       __builtin_popcount(type->rows >> PMC_ROW_FIXED_SHIFT));
}

static void print_cpu(const struct pmc_op_getcpuinfo *machine)
{
	const struct pmc_cpuinfo *info;

	must(pmc_cpuinfo(&info));
	printf(LABEL "%s, family %#x, model %#x, stepping %u", "CPU",
	       pmc_name_of_cputype(info->pm_cputype), machine->out_family, machine->out_model,
	       machine->out_stepping);
	if (machine->out_perfmon)
		printf(", perfmon version %u", machine->out_perfmon);
	putchar('\n');
	for (uint32_t i = 0; i < machine->out_ncore_types; i++)
		print_core_type(&machine->out_core_types[i]);
}

static const char *rights(uint32_t flags)
{
	if (flags & PMC_INFO_PRIVILEGED)
		return "any task or CPU, in user and kernel mode";
	if (flags & PMC_INFO_SYSTEM_MODES)
		return "your own tasks or whole CPUs, in user mode; more needs CAP_PERFMON";
	return "your own tasks, in user mode; more needs CAP_PERFMON";
}

static void print_verdict(const char *obstacle)
{
	printf(LABEL, "Status");
	put_text(obstacle ?: "counting works", stdout);
	putchar('\n');
}

/* A class, or a subclass, is a run of rows whose names differ only in their number. */
static void print_class(const struct pmc_cpuinfo *info, const struct pmc_info *row, int nrows)
{
	uint32_t width = 0;

	for (uint32_t i = 0; i < info->pm_nclass; i++)
		if (info->pm_classes[i].pm_class == row->pm_class)
			width = info->pm_classes[i].pm_width;
	printf("%-9.*s %4d %5u ", (int)(strrchr(row->pm_name, '-') - row->pm_name), row->pm_name,
	       nrows, width);
	for (uint32_t caps = row->pm_caps; caps; caps &= caps - 1)
		printf(" %s", pmc_name_of_capability(caps & -caps) ?: "?");
	putchar('\n');
}

static void print_classes(int cpu)
{
	struct pmc_pmcinfo *table = rows_of_cpu(cpu);
	const struct pmc_info *rows = table->pm_pmcs;
	const struct pmc_cpuinfo *info;

	must(pmc_cpuinfo(&info));
	puts("\nClass     Rows Width  Capabilities");
	for (uint32_t first = 0, end = 1; first < info->pm_npmc; end++) {
		if (end < info->pm_npmc && rows[end].pm_class == rows[first].pm_class &&
		    rows[end].pm_subclass == rows[first].pm_subclass)
			continue;
		print_class(info, &rows[first], end - first);
		first = end;
	}
	free(table);
}

static void print_statistics(const struct pmc_driverstats *stats, uint32_t flags)
{
	const struct {
		const char *name;
		uint64_t value;
	} lines[] = {
		{ "groups now", stats->pm_groups },
		{ "watched tasks now", stats->pm_targets },
		{ "kernel hooks now", stats->pm_hooks },
		{ "calls", stats->pm_syscalls },
		{ "failed calls", stats->pm_syscall_errors },
		{ "take-overs of the PMU", stats->pm_takeovers },
		{ "placements", stats->pm_plans },
		{ "tasks lost", stats->pm_tasks_lost },
		{ "writes by others", stats->pm_tamperings },
	};

	printf("\n" LABEL "%s%s\n", "Driver", flags & PMC_INFO_PMU_TAKEN ? "has the PMU" : "idle",
	       flags & PMC_INFO_WATCHDOG_PAUSED ? "; the NMI watchdog is paused" : "");
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		printf("  %-22s %" PRIu64 "\n", lines[i].name, lines[i].value);
}

static int report(const struct cpulist *cpus)
{
	struct pmc_op_getcpuinfo machine;
	struct pmc_driverstats stats;
	int error;

	/* Before the trial, which would show in both. */
	must(pmc_machine(&machine, sizeof(machine)));
	must(pmc_get_driver_stats(&stats));

	print_cpu(&machine);
	printf(LABEL "%s\n", "Access", rights(machine.out_flags));
	error = machine.out_reason ? ENODEV : try_the_pmu();
	print_verdict(machine.out_reason ? pmc_explain(machine.out_reason) :
		      error		 ? pmc_error() :
					   NULL);
	print_classes(cpus->cpus[0]);
	if (!machine.out_reason && print_holders(cpus, error != EBUSY))
		print_perf_users();
	print_statistics(&stats, machine.out_flags);
	return error ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int info(int argc, char **argv)
{
	const char *list = NULL;
	int status = EXIT_FAILURE;
	struct cpulist cpus;

	parse_arguments(&parser, argc, argv, 0, &list);
	raise_capabilities();
	cpus = cpulist_parse(list);
	if (pmc_init()) {
		print_verdict(pmc_error());
		print_signing_advice();
	} else {
		status = report(&cpus);
	}
	free(cpus.cpus);
	return status;
}

SUBCOMMAND("info", info, "Show the counters and who holds them, or why counting fails");
