// SPDX-License-Identifier: GPL-2.0-only
/* Subcommands that need libdw live in a second executable, so that the others start fast. */
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "pmcctl.h"

#define PROFILER "libexec/pmc/pmcctl-profile"

static int run_in_profiler(int argc, char **argv)
{
	/* Relative to pmcctl's folder: in the build tree, then installed. */
	static const char *const places[] = { PROFILER, "../" PROFILER };
	char **args = must_have(calloc(argc + 2, sizeof(*args)));
	char self[PATH_MAX];
	const char *folder;

	if (!realpath("/proc/self/exe", self))
		die("cannot find pmcctl's own folder through /proc/self/exe: %m");
	folder = dirname(self);
	memcpy(args + 1, argv, argc * sizeof(*args));
	args[0] = "pmcctl";
	args[1] = strchr(argv[0], ' ') + 1;

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		char path[PATH_MAX + sizeof("/../" PROFILER)];

		snprintf(path, sizeof(path), "%s/%s", folder, places[i]);
		execv(path, args);
		if (errno != ENOENT)
			die("cannot run %s: %m", path);
	}
	die("%s/../%s is missing; install pmcctl again", folder, PROFILER);
}

static int report(int argc, char **argv)
{
	return run_in_profiler(argc, argv);
}

SUBCOMMAND("report", report, "Show where a recording's samples fell");

static int top(int argc, char **argv)
{
	return run_in_profiler(argc, argv);
}

SUBCOMMAND("top", top, "Show live where samples fall");
