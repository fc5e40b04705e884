// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <stdarg.h>
#include <unistd.h>

#include "cpulist.h"
#include "cpus.h"

#define NO_NUMBER INT_MIN

static __attribute__((format(printf, 1, 2))) int read_number(const char *format, ...)
{
	char path[PATH_MAX], line[32];
	int number = NO_NUMBER;
	va_list args;
	FILE *file;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	file = fopen(path, "re");
	if (!file)
		return number;
	if (fgets(line, sizeof(line), file))
		number = strtol(line, NULL, 10);
	fclose(file);
	return number;
}

static int read_id(int cpu, const char *name)
{
	int id = read_number("/sys/devices/system/cpu/cpu%d/topology/%s", cpu, name);

	if (id == NO_NUMBER)
		die("cannot read the %s of CPU %d from /sys; use -A", name, cpu);
	return id < 0 ? 0 : id;
}

/* As perf names them. */
static void label(struct cpu *cpu, enum rows rows)
{
	char *end = cpu->label;

	if (rows == ROWS_CPU)
		sprintf(end, "CPU%d", cpu->number);
	if (rows == ROWS_CPU || !rows_are_cpus(rows))
		return;
	end += sprintf(end, "S%d", read_id(cpu->number, "physical_package_id"));
	if (rows != ROWS_SOCKET)
		end += sprintf(end, "-D%d", read_id(cpu->number, "die_id"));
	if (rows == ROWS_CORE)
		sprintf(end, "-C%d", read_id(cpu->number, "core_id"));
}

void cpus_choose(struct cpus *cpus, const struct options *options)
{
	struct cpulist list = cpulist_parse(options->cpus);

	cpus->n = list.n;
	cpus->items = must_have(calloc(list.n, sizeof(*cpus->items)));
	for (int i = 0; i < list.n; i++) {
		cpus->items[i].number = list.cpus[i];
		label(&cpus->items[i], options->rows);
	}
	free(list.cpus);
}

static const struct pmc_info *rows_of(struct cpu *cpu)
{
	if (!cpu->info)
		must(pmc_pmcinfo(cpu->number, &cpu->info));
	return cpu->info->pm_pmcs;
}

static bool is_first_of_domain(const struct cpus *cpus, struct cpu *cpu,
			       const struct pmc_event_config *config)
{
	const struct pmc_info *rows = rows_of(cpu);
	int nrows = must(pmc_npmc(cpu->number)), row = 0;

	while (row < nrows && (rows[row].pm_class != config->class_id ||
			       rows[row].pm_subclass != config->subclass))
		row++;
	/* Without such a row, the driver's refusal says it best. */
	for (struct cpu *other = cpus->items; other < cpu && row < nrows; other++)
		if (rows_of(other)[row].pm_domain == rows[row].pm_domain)
			return false;
	return true;
}

bool cpu_counts(const struct cpus *cpus, struct cpu *cpu, const struct event *event)
{
	if (event->source == SOURCE_SHARED)
		return is_first_of_domain(cpus, cpu, &event->config);
	return !event->config.core_types ||
	       event->config.core_types & 1U << rows_of(cpu)->pm_core_type;
}

enum guests kvm_guests(void)
{
	static const char *const modules[] = { "/sys/module/kvm_intel", "/sys/module/kvm_amd" };

	/* Each guest holds a reference to the module. One that is built in has no count. */
	for (size_t i = 0; i < ARRAY_SIZE(modules); i++)
		if (!access(modules[i], F_OK))
			return read_number("%s/refcnt", modules[i]) > 0 ? GUESTS_PRESENT :
									  GUESTS_POSSIBLE;
	return GUESTS_NONE;
}

bool smt_is_active(void)
{
	return read_number("/sys/devices/system/cpu/smt/active") > 0;
}
