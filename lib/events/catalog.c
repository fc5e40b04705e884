// SPDX-License-Identifier: MIT
#include "events.h"

int libpmc_find_named(const struct spec *spec, const struct target *target, struct event *event)
{
	(void)spec, (void)target, (void)event;
	return NOT_FOUND;
}

int libpmc_unknown_event(const struct spec *spec, const struct target *target)
{
	(void)target;
	return libpmc_fail(EINVAL, "unknown event '%.*s'; `pmcctl list` shows the names",
			   WORD(spec->name));
}

int pmc_use_event_file(const char *path)
{
	return libpmc_fail(EOPNOTSUPP, "%s: event files are not read yet", path);
}
