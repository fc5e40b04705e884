// SPDX-License-Identifier: MIT
/*
 * Loads libpfm4 and points it at one table.
 *
 * libpfm4 has global state, and only its environment can tell it which CPU to
 * describe. So it gets a link namespace of its own, with its own C library and
 * thus its own environment. The program's LIBPFM_* variables cannot reach it,
 * and the program's own use of libpfm4 never sees ours.
 *
 * Its table "ix86arch" is never opened: once it has been, every pfm_terminate()
 * of libpfm4 4.13 frees it again. intel.c has those few names.
 */
#include <dlfcn.h>
#include <link.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

#include "pfm.h"

#define LIBRARY "libpfm.so.4"
#define FORCE	"LIBPFM_FORCE_PMU="

static struct pfm pfm;
static __typeof__(pfm_initialize) *initialize;
static __typeof__(pfm_terminate) *terminate;
static __typeof__(uselocale) *its_uselocale;
static char ***its_environ;

static bool bind_all(void *library)
{
	pfm.find_event = dlsym(library, "pfm_find_event");
	pfm.get_event_attr_info = dlsym(library, "pfm_get_event_attr_info");
	pfm.get_event_info = dlsym(library, "pfm_get_event_info");
	pfm.get_event_next = dlsym(library, "pfm_get_event_next");
	pfm.get_os_event_encoding = dlsym(library, "pfm_get_os_event_encoding");
	pfm.get_pmu_info = dlsym(library, "pfm_get_pmu_info");
	pfm.strerror = dlsym(library, "pfm_strerror");
	initialize = dlsym(library, "pfm_initialize");
	terminate = dlsym(library, "pfm_terminate");
	its_uselocale = dlsym(library, "uselocale");
	its_environ = dlsym(library, "environ");
	return pfm.find_event && pfm.get_event_attr_info && pfm.get_event_info &&
	       pfm.get_event_next && pfm.get_os_event_encoding && pfm.get_pmu_info &&
	       pfm.strerror && initialize && terminate && its_uselocale && its_environ &&
	       its_environ != &environ;
}

static int note_interpreter(struct dl_phdr_info *program, size_t size, void *found)
{
	(void)size;
	for (int i = 0; i < program->dlpi_phnum; i++)
		*(bool *)found |= program->dlpi_phdr[i].p_type == PT_INTERP;
	return 1;
}

static bool is_static(void)
{
	bool has_interpreter = false;

	dl_iterate_phdr(note_interpreter, &has_interpreter);
	return !has_interpreter;
}

static int load(void)
{
	static bool loaded;
	void *library;

	if (loaded)
		return 0;
	/* A static program has no namespaces, but what it loads gets its own C library anyway. */
	library = dlmopen(is_static() ? LM_ID_BASE : LM_ID_NEWLM, LIBRARY, RTLD_LAZY);
	if (!library)
		return libpmc_fail(
			ENOPKG,
			"the CPU's own names need libpfm4, so install it (Debian: apt install libpfm4): %s",
			dlerror());
	loaded = bind_all(library);
	if (loaded)
		return 0;
	dlclose(library);
	return libpmc_fail(ENOPKG, "%s is not the libpfm4 that names need; install it again",
			   LIBRARY);
}

/* With @setting as libpfm4's whole environment, which it keeps pointers into. */
static void restart(const char *setting)
{
	static char current[PMC_NAME_MAX + sizeof(FORCE)];
	static char *environment[3];

	/* A second C library has set up its <ctype.h> tables only in the thread that loaded it. */
	its_uselocale(LC_GLOBAL_LOCALE);
	if (!strcmp(current, setting))
		return;
	terminate();
	snprintf(current, sizeof(current), "%s", setting);
	environment[0] = current;
	/* A forced name is a prefix, and 32-bit libpfm4 has "coreduo" before "core". */
	environment[1] = strcmp(setting, FORCE "core") ? NULL : "LIBPFM_DISABLED_PMUS=coreduo";
	*its_environ = environment;
	initialize();
}

const struct pfm *libpmc_pfm_open(const char *table)
{
	char setting[PMC_NAME_MAX + sizeof(FORCE)];

	if (load())
		return NULL;
	snprintf(setting, sizeof(setting), FORCE "%s", table);
	restart(setting);
	return &pfm;
}

static bool get_table(int id, pfm_pmu_info_t *info)
{
	*info = (pfm_pmu_info_t){ .size = sizeof(*info) };
	return pfm.get_pmu_info(id, info) == PFM_SUCCESS;
}

/* A newer libpfm4 has more tables than our header's PFM_PMU_MAX. */
#define TABLE_IDS 1024

int libpmc_pfm_first_event(const char *table)
{
	pfm_pmu_info_t info;

	for (int id = 0; id < TABLE_IDS; id++) {
		if (get_table(id, &info) && info.is_present && !strcmp(info.name, table))
			return info.first_event;
	}
	return -1;
}

/* A libpfm4 that is newer than our list of models may recognise this machine. */
static const char *detect(void)
{
	static const char *found;
	static bool tried;
	pfm_pmu_info_t info;

	if (tried || load())
		return found;
	tried = true;
	/* perf's tables would read all of tracefs. */
	restart("LIBPFM_DISABLED_PMUS=perf,unc,rapl,ix86arch");
	/* The tables that we can name stay "present" once they have been open. */
	for (int id = 0; !found && id < TABLE_IDS; id++) {
		if (get_table(id, &info) && info.is_present && info.type == PFM_PMU_TYPE_CORE &&
		    !libpmc_model_named(word_of(info.name)))
			found = info.name;
	}
	return found;
}

int libpmc_pfm_tables(const struct target *target, struct pfm_table *tables)
{
	const struct model *model = libpmc_model(target);
	const char *core = model->name;
	int n = 0;

	/* Detection cannot tell a hybrid CPU's cores apart. */
	if (model->design == DESIGN_UNKNOWN && !target->named &&
	    target->machine->out_ncore_types == 1 && detect())
		core = detect();
	if (wants(target, core_unit(target)) && strcmp(core, "ix86arch") != 0)
		tables[n++] = (struct pfm_table){ core, core_unit(target) };
	if (model->uncore && target->units & UNITS_UNCORE)
		tables[n++] = (struct pfm_table){ model->uncore,
						  is_amd(target) ? UNIT_L3 : UNIT_UCP };
	return n;
}
