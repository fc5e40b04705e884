// SPDX-License-Identifier: GPL-2.0-only
/* Every event and unit mask of every supported CPU encodes as libpfm4 itself encodes it. */
#include <perfmon/pfmlib.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "events/events.h"

const struct pmc_op_getcpuinfo *libpmc_machine(void)
{
	abort();
}

static int compared, wrong;

static bool agrees(const struct pmc_event_config *event, const uint64_t *codes)
{
	uint64_t select = event->config[0].select;

	if (event->class_id == PMC_CLASS_UCF)
		select = 0xff;
	/* libpfm4 leaves it to the kernel to choose all slices and threads. */
	if (event->subclass == PMC_SUBCLASS_L3)
		select &= UINT32_MAX;
	return select == (codes[0] & ~(SELECT_RINGS | SELECT_CONTROL)) &&
	       event->config[0].extra == codes[1];
}

static void compare(const char *table, const char *event, const char *mask)
{
	uint64_t codes[8] = { 0 };
	pfm_pmu_encode_arg_t arg = { .codes = codes, .count = 8, .size = sizeof(arg) };
	struct pmc_event_config config;
	char spec[512], *canonical = NULL;
	bool needs_pebs;

	arg.fstr = &canonical;
	snprintf(spec, sizeof(spec), "%s%s%s", event, *mask ? ":" : "", mask);
	if (pfm_get_os_event_encoding(spec, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &arg))
		return;
	needs_pebs = arg.count > 1 && strstr(canonical, ":ldlat=");
	free(canonical);
	for (const char *separator = ":._-"; *separator; separator++) {
		int ret;

		if (*mask)
			spec[strlen(event)] = *separator;
		ret = pmc_encode(spec, table, &config);
		compared++;
		if (needs_pebs ? ret && strstr(pmc_error(), "PEBS") :
				 !ret && agrees(&config, codes))
			continue;
		/* With '_' or '-', the whole may be another event's name. */
		snprintf(spec + 256, 256, "%s_%s", event, mask);
		if (strchr("_-", *separator) && pfm_find_event(spec + 256) >= 0)
			continue;
		if (wrong++ < 5)
			printf("# %s: 0x%jx 0x%jx, not 0x%llx 0x%llx %s\n", spec,
			       (uintmax_t)codes[0], (uintmax_t)codes[1], config.config[0].select,
			       config.config[0].extra, ret ? pmc_error() : "");
	}
}

static void compare_event(const char *table, int index)
{
	pfm_event_info_t event = { .size = sizeof(event) };

	pfm_get_event_info(index, PFM_OS_NONE, &event);
	compare(table, event.name, "");
	for (int i = 0; i < event.nattrs; i++) {
		pfm_event_attr_info_t mask = { .size = sizeof(mask) };

		pfm_get_event_attr_info(index, i, PFM_OS_NONE, &mask);
		if (mask.type == PFM_ATTR_UMASK)
			compare(table, event.name, mask.name);
	}
}

/* Using libpfm4 beside libpmc also shows that neither disturbs the other. */
static int compare_table(const char *table)
{
	setenv("LIBPFM_FORCE_PMU", table, 1);
	pfm_initialize();
	setenv("LIBPFM_FORCE_PMU", "netburst", 1);
	for (int id = 0; id < PFM_PMU_MAX; id++) {
		pfm_pmu_info_t info = { .size = sizeof(info) };

		if (pfm_get_pmu_info(id, &info) || !info.is_present)
			continue;
		for (int i = info.first_event; i != -1; i = pfm_get_event_next(i))
			compare_event(table, i);
	}
	printf("# %d spellings, %d wrong\n", compared, wrong);
	return wrong || !compared;
}

static int tests, failures;

static void test_table(const char *table)
{
	int status;

	/* Debian 12's libpfm4 lacks these. */
	if (!table || !strcmp(table, "coreduo") || !strcmp(table, "glp") ||
	    !strncmp(table, "adl", 3) || strstr(table, "zen5"))
		return;
	fflush(stdout);
	if (!fork())
		exit(compare_table(table));
	wait(&status);
	failures += status != 0;
	printf("%sok %d %s\n", status ? "not " : "", ++tests, table);
}

int main(void)
{
	for (const struct model *model = NULL; (model = libpmc_next_model(model));) {
		if (libpmc_model_named(word_of(model->name)) != model)
			continue;
		test_table(model->name);
		if (model->uncore && libpmc_model_named(word_of(model->uncore)) == model)
			test_table(model->uncore);
	}
	test_table("ix86arch");
	printf("1..%d\n", tests);
	return failures != 0;
}
