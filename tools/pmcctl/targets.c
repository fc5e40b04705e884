// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "pmcctl.h"
#include "targets.h"

void targets_add(struct targets *targets, pid_t id)
{
	for (int i = 0; i < targets->n; i++)
		if (targets->ids[i] == id)
			return;
	targets->ids = must_have(reallocarray(targets->ids, targets->n + 1, sizeof(pid_t)));
	targets->ids[targets->n++] = id;
}

void targets_parse(struct targets *targets, const char *list, bool are_threads)
{
	/* Blanks too, as pidof and pgrep print them. */
	static const char separators[] = " ,\n";
	const char *next = list;

	if (targets->n && targets->are_threads != are_threads)
		die("-p and -t do not go together; give processes or threads");
	targets->are_threads = are_threads;
	do {
		char *end;
		long id = strtol(next, &end, 10);

		if (!isdigit(*next) || id < 1 || id > INT_MAX || !strchr(separators, *end))
			die("'%s' is not a list of %s ids, such as 1234,1240", list,
			    are_threads ? "thread" : "process");
		targets_add(targets, id);
		next = end + strspn(end, separators);
	} while (*next);
}
