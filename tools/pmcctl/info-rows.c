// SPDX-License-Identifier: GPL-2.0-only
/* Who holds each row, in words. */
#include <inttypes.h>
#include <string.h>

#include "info.h"

struct pmc_pmcinfo *rows_of_cpu(int cpu)
{
	struct pmc_pmcinfo *table;

	must(pmc_pmcinfo(cpu, &table));
	return table;
}

static const char *use_of(const struct pmc_info *row)
{
	bool known = row->pm_ownerpid > 0;

	if (row->pm_rowdisp == PMC_DISP_STANDALONE)
		return known && row->pm_mode == PMC_MODE_SS ? "system-wide sampling" :
							      "system-wide";
	return known && row->pm_mode == PMC_MODE_TS ? "sampling tasks" : "tasks";
}

static void describe_owner(const struct pmc_info *row, char text[HOLDER_MAX])
{
	const char *use = use_of(row);
	const char *event = row->pm_event == PMC_EV_RAW ? NULL : pmc_name_of_event(row->pm_event);
	int length;

	if (row->pm_ownerpid > 0)
		length = snprintf(text, HOLDER_MAX, "%s: %.100s (%#" PRIx64 ") for %s, pid %d", use,
				  event ?: "event", (uint64_t)row->pm_select,
				  process_name(row->pm_ownerpid), row->pm_ownerpid);
	else
		length = snprintf(text, HOLDER_MAX, "%s: for a process that you cannot see", use);
	if (row->pm_npmcs > 1)
		snprintf(text + length, HOLDER_MAX - length, ", and %u more", row->pm_npmcs - 1);
}

static const char *other_holder(const struct pmc_info *row, bool pmu_is_free)
{
	switch (row->pm_holder) {
	case PMC_HOLDER_FIRMWARE:
		return "firmware";
	case PMC_HOLDER_ERRATUM:
		return "unused, because of an erratum";
	case PMC_HOLDER_ABSENT:
		return "absent on this type of core";
	case PMC_HOLDER_KERNEL:
		if (row->pm_caps & PMC_CAP_DOMWIDE)
			return "the kernel's uncore driver";
		if (!pmu_is_free && row->pm_enabled)
			return "the kernel's perf_event";
		break;
	}
	return row->pm_enabled ? "free" : "disabled";
}

void describe_holder(const struct pmc_info *row, bool pmu_is_free, char text[HOLDER_MAX])
{
	if (row->pm_holder == PMC_HOLDER_PMC)
		describe_owner(row, text);
	else
		snprintf(text, HOLDER_MAX, "%s", other_holder(row, pmu_is_free));
}

static void print_line(int index, const char *name, const struct cpulist *cpus, const char *holder)
{
	char *list;
	size_t size;
	FILE *out = must_have(open_memstream(&list, &size));

	cpulist_print(cpus, out);
	fclose(out);
	printf("%3d  %-9s %-9s ", index, name, list);
	put_text(holder, stdout);
	putchar('\n');
	free(list);
}

/* One line for each distinct holder, with all the CPUs where it has the row. */
static void print_row(struct pmc_pmcinfo *const *tables, int ncpus, int index, bool pmu_is_free)
{
	char(*holders)[HOLDER_MAX] = must_have(calloc(ncpus, HOLDER_MAX));
	struct cpulist alike = { must_have(calloc(ncpus, sizeof(int))), 0 };

	for (int i = 0; i < ncpus; i++)
		describe_holder(&tables[i]->pm_pmcs[index], pmu_is_free, holders[i]);
	for (int first = 0; first < ncpus; first++) {
		if (!holders[first][0])
			continue;
		alike.cpus[0] = tables[first]->pm_cpu;
		alike.n = 1;
		for (int i = first + 1; i < ncpus; i++) {
			if (strcmp(holders[i], holders[first]) != 0)
				continue;
			alike.cpus[alike.n++] = tables[i]->pm_cpu;
			holders[i][0] = '\0';
		}
		print_line(index, tables[first]->pm_pmcs[index].pm_name, &alike, holders[first]);
	}
	free(alike.cpus);
	free(holders);
}

bool print_holders(const struct cpulist *cpus, bool pmu_is_free)
{
	struct pmc_pmcinfo **tables = must_have(calloc(cpus->n, sizeof(struct pmc_pmcinfo *)));
	int nrows = must(pmc_npmc(cpus->cpus[0]));
	bool kernel_holds = false;

	for (int i = 0; i < cpus->n; i++) {
		tables[i] = rows_of_cpu(cpus->cpus[i]);
		for (const struct pmc_info *row = tables[i]->pm_pmcs;
		     row < tables[i]->pm_pmcs + nrows; row++)
			kernel_holds |= row->pm_holder == PMC_HOLDER_KERNEL &&
					(!pmu_is_free || row->pm_caps & PMC_CAP_DOMWIDE);
	}
	puts("\nRow  Name      CPUs      Holder");
	/* TSC and SOFT have room for everyone. */
	for (int index = 0; index < nrows; index++)
		if (tables[0]->pm_pmcs[index].pm_mask)
			print_row(tables, cpus->n, index, pmu_is_free);
	for (int i = 0; i < cpus->n; i++)
		free(tables[i]);
	free(tables);
	return kernel_holds;
}
