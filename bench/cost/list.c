// SPDX-License-Identifier: GPL-2.0-only
/* The job that lists the CPU's events, with their unit masks. */
#include <string.h>

#include "group.h"
#include "tool.h"

static bool mentions(FILE *text, const char *word)
{
	char line[BUFSIZ];

	while (fgets(line, sizeof(line), text))
		if (strcasestr(line, word))
			return true;
	return false;
}

/* The shell is there to redirect, and its cost is subtracted as the command's. */
static void list_events(void)
{
	struct invocation invocation = {
		.tool = WORDS("sh", "-c", "exec " TOOL " list -v >&2"),
		.command = WORDS("sh", "-c", ":"),
	};
	const char *event = __builtin_cpu_is("amd") ? AMD_NAMED_EVENT : "all_branches";
	FILE *list = output_of(invocation.tool);

	expect(mentions(list, event), "the list lacks %s", event);
	fclose(list);
	report(measure_tool(&invocation, BACK_TO_BACK(2)), "list");
}

JOB("list", list_events);
