// SPDX-License-Identifier: GPL-2.0-only
/* Lists of CPUs, as -C and sysfs write them. */
#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "cpulist.h"
#include "pmcctl.h"

#define ONLINE_FILE "/sys/devices/system/cpu/online"

static bool take_number(const char **text, unsigned long *number)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	*number = strtoul(*text, &end, 10);
	*text = end;
	return *number < CPUS_MAX;
}

static bool mark_cpus(const char *text, bool *marks)
{
	for (;; text++) {
		unsigned long first, last;

		if (!take_number(&text, &first))
			return false;
		last = first;
		if (*text == '-') {
			text++;
			if (!take_number(&text, &last) || last < first)
				return false;
		}
		memset(marks + first, true, last - first + 1);
		if (*text != ',')
			return !*text;
	}
}

/* The caller frees it. */
static char *read_online(void)
{
	FILE *file = fopen(ONLINE_FILE, "re");
	char *text;

	if (!file || fscanf(file, "%ms", &text) != 1)
		die("cannot read " ONLINE_FILE ": %m; is sysfs mounted?");
	fclose(file);
	return text;
}

struct cpulist cpulist_parse(const char *text)
{
	bool online[CPUS_MAX] = { false }, chosen[CPUS_MAX] = { false };
	struct cpulist list = { must_have(malloc(CPUS_MAX * sizeof(int))), 0 };
	char *online_text = read_online();

	if (!mark_cpus(online_text, online))
		die("cannot understand " ONLINE_FILE);
	if (!mark_cpus(text ?: online_text, chosen))
		die("'%s' is not a list of CPUs, such as 0,2-5", text);
	for (int cpu = 0; cpu < CPUS_MAX; cpu++) {
		if (!chosen[cpu])
			continue;
		if (!online[cpu])
			die("CPU %d is not online; those that are: %s", cpu, online_text);
		list.cpus[list.n++] = cpu;
	}
	free(online_text);
	return list;
}

void cpulist_print(const struct cpulist *list, FILE *out)
{
	for (int first = 0, last; first < list->n; first = last + 1) {
		last = first;
		while (last + 1 < list->n && list->cpus[last + 1] == list->cpus[last] + 1)
			last++;
		fprintf(out, "%s%d", first ? "," : "", list->cpus[first]);
		if (last > first)
			fprintf(out, "-%d", list->cpus[last]);
	}
}
